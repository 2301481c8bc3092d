//! A syntax tree copied into one array by a single cursor walk.
//!
//! Every reader of a file then scans the array, which costs a fraction of a cursor step per
//! node and needs no recursion.

#[expect(unsafe_code, reason = "is tree-sitter's allocator")]
mod arena;
mod component;
#[expect(unsafe_code, reason = "calls cursor.c")]
mod cursor;
#[expect(unsafe_code, reason = "calls dense.c")]
mod dense;
mod flatten;
mod graft;
pub mod layout;
mod names;
mod node;
mod noise;
mod parser;
mod reading;
mod repair;
mod roles;
#[cfg(test)]
mod tests;

use std::rc::Rc;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use sprag_grammars::Language;

use self::component::Script;
pub(crate) use self::flatten::opens_with_key;
pub(crate) use self::names::Kind;
use self::names::Names;
pub use self::node::Node;
pub(crate) use self::parser::new as new_parser;
use self::roles::RoleIndex;
pub(crate) use self::roles::Roles;
use crate::kept::Kept;
use crate::suite::Term;

pub const MAX_BYTES: usize = 4 << 20;
/// How much of a larger file is read to see whether it is binary.
const SAMPLE_BYTES: usize = 64 << 10;
const SNIPPET_BYTES: usize = 2 << 10;
/// In levels of the syntax tree.
pub const MAX_DEPTH: u32 = 5_000;

/// Why a file has no tree, and so no facts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Unmeasured {
    Binary,
    TooLarge,
    TooDeep,
    /// It took more steps to parse than any real code does.
    TooTangled,
}

pub struct Tree {
    /// Of the code: in a component, that of its script blocks.
    language: Language,
    component: Option<Component>,
    names: &'static Names,
    roles: &'static RoleIndex,
    text: String,
    /// In pre-order, so that a node's descendants follow it.
    slots: Vec<Slot>,
    line_starts: Vec<u32>,
    has_errors: bool,
    /// The share of the budget that parsing it takes, at most.
    effort: f32,
    unmeasured: Option<Unmeasured>,
    pub(crate) lowered: OnceLock<Term>,
    pub(crate) outline: OnceLock<Term>,
}

struct Component {
    language: Language,
    scripts: Vec<Script>,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Slot {
    kind: u16,
    field: u16,
    start: u32,
    end: u32,
    parent: u32,
    /// The index just past the last descendant.
    after: u32,
}

impl Tree {
    /// A file that cannot be measured gives an empty tree that says why.
    pub fn parse(language: Language, bytes: &[u8]) -> Self {
        Self::try_parse(language, bytes).unwrap_or_else(|reason| Self {
            unmeasured: Some(reason),
            ..Self::empty(language, String::new())
        })
    }

    /// For a piece of code that is likely to be asked for again.
    pub(crate) fn of_snippet(language: Language, code: &str) -> Rc<Self> {
        thread_local!(static KEPT: Kept<(Language, String), Rc<Tree>> = Kept::default());
        let parse = || Rc::new(Self::parse(language, code.as_bytes()));
        match code.len() {
            ..=SNIPPET_BYTES => KEPT.with(|kept| kept.get((language, code.to_owned()), parse)),
            _ => parse(),
        }
    }

    /// The same tree as [`Self::parse`] gives, made faster if `earlier` has much of its text.
    pub fn parse_after(earlier: &Self, bytes: &[u8]) -> Self {
        if let Some(component) = &earlier.component {
            return Self::parse(component.language, bytes);
        }
        let text = (bytes.len() <= MAX_BYTES).then(|| crate::text::source(earlier.language, bytes));
        let text = text.filter(|it| !noise::is_noisy(it.as_bytes()));
        let grafted = text.and_then(|it| graft::parse(earlier, it));
        grafted.unwrap_or_else(|| Self::parse(earlier.language, bytes))
    }

    fn empty(language: Language, text: String) -> Self {
        let component = language.markup().map(|markup| Component {
            language,
            scripts: component::scripts(markup, &text),
        });
        let language =
            (component.as_ref()).map_or(language, |it| component::language_of(&it.scripts));
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes());
        let line_starts = [0].into_iter().chain(breaks.map(|at| at as u32 + 1));
        let root = Slot {
            after: 1,
            ..Slot::default()
        };
        Self {
            language,
            component,
            names: Names::of(language),
            roles: RoleIndex::of(language),
            slots: vec![root],
            line_starts: line_starts.collect(),
            text,
            has_errors: false,
            effort: 0.0,
            unmeasured: None,
            lowered: OnceLock::new(),
            outline: OnceLock::new(),
        }
    }

    fn try_parse(language: Language, bytes: &[u8]) -> Result<Self, Unmeasured> {
        let too_large = bytes.len() > MAX_BYTES;
        let bytes = if too_large {
            &bytes[..SAMPLE_BYTES]
        } else {
            bytes
        };
        let text = crate::text::source(language, bytes);
        let noisy = noise::is_noisy(text.as_bytes());
        if noisy && noise::starts_with_noise(text.as_bytes()) {
            return Err(Unmeasured::Binary);
        }
        if too_large {
            return Err(Unmeasured::TooLarge);
        }
        let mut tree = Self::empty(language, text);
        reading::fill(&mut tree)?;
        if noisy && tree.has_errors && noise::is_loose(&tree) {
            return Err(Unmeasured::Binary);
        }
        Ok(tree)
    }

    /// Whether the grammar alone reads it otherwise. Asking costs a parse.
    pub fn is_repaired(&self) -> bool {
        self.unmeasured.is_none() && reading::unrepaired(self).as_ref() != Ok(&self.slots)
    }

    /// Of the code: in a component, that of its script blocks.
    pub fn language(&self) -> Language {
        self.language
    }

    /// `None` unless the file is a component.
    pub(crate) fn scripts(&self) -> Option<&[Script]> {
        Some(&self.component.as_ref()?.scripts)
    }

    /// The source, with `\n` for every line end.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn source(&self) -> &String {
        &self.text
    }

    pub fn has_errors(&self) -> bool {
        self.has_errors
    }

    pub fn unmeasured(&self) -> Option<Unmeasured> {
        self.unmeasured
    }

    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    /// Counts from 1.
    pub fn line_at(&self, byte: u32) -> u32 {
        self.line_starts.partition_point(|&start| start <= byte) as u32
    }
}
