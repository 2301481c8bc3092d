//! The code that a shell runs itself when a command names it: functions, and sourced files.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use tree_sitter::Node;

use super::Shell;

const MOST_SOURCED: usize = 24;

/// Gives the path and the text of the file that `source` is asked for, in a shell of this state.
pub type Sources<'s> = &'s dyn Fn(&str, &Shell) -> Option<(String, String)>;

/// Keeps the sourced files, whose functions outlive their reading.
pub(super) type Shelf = [OnceCell<Parsed>; MOST_SOURCED];

pub(super) struct Parsed {
    /// Of a sourced file.
    pub path: Option<String>,
    pub text: String,
    pub tree: tree_sitter::Tree,
}

impl Parsed {
    pub fn new(path: Option<String>, script: &str) -> Self {
        thread_local!(static KEPT: crate::kept::Kept<String, tree_sitter::Tree> = Default::default());
        let text = script.replace("\r\n", "\n") + "\n";
        let afresh = || {
            let mut parser = crate::tree::new_parser(&sprag_grammars::shell_grammar());
            parser.parse(&text, None).expect("nothing cancels a parse")
        };
        let tree = KEPT.with(|kept| kept.get(text.clone(), afresh));
        Self { path, text, tree }
    }
}

/// With the script that holds it.
type Code<'t> = (&'t Parsed, Node<'t>);

pub(super) struct Library<'t> {
    sources: Sources<'t>,
    free: std::slice::Iter<'t, OnceCell<Parsed>>,
    functions: BTreeMap<&'t str, Code<'t>>,
}

impl<'t> Library<'t> {
    pub fn new(sources: Sources<'t>, shelf: &'t Shelf) -> Self {
        Self {
            sources,
            free: shelf.iter(),
            functions: BTreeMap::new(),
        }
    }

    pub fn define(&mut self, script: &'t Parsed, function: Node<'t>) {
        let name = function.child_by_field_name("name");
        let name = name.and_then(|it| script.text.get(it.byte_range()));
        let body = function.child_by_field_name("body").map(|it| (script, it));
        self.functions.extend(name.zip(body));
    }

    pub fn code_of(&mut self, words: &[String], shell: &Shell) -> Option<Code<'t>> {
        match words {
            [verb, file, ..] if verb == "source" || verb == "." => {
                let (path, text) = (self.sources)(file, shell)?;
                let script = self
                    .free
                    .next()?
                    .get_or_init(|| Parsed::new(Some(path), &text));
                Some((script, script.tree.root_node()))
            }
            _ => self.functions.get(words.first()?.as_str()).copied(),
        }
    }
}
