//! A team's own structural patterns.

mod document;
#[cfg(test)]
mod tests;

use std::error::Error;
use std::iter::successors;
use std::ops::Range;
use std::sync::Arc;

use ast_grep_config::{DeserializeEnv, Rule};
use ast_grep_core::{AstGrep, Matcher as _, Pattern};
use serde_json::{Value, json};
use sprag_grammars::roles::Role;

use self::document::{Dialect, Document};
use crate::{Language, Node, Tree};

/// An ast-grep pattern or rule, compiled for one language.
pub struct Matcher {
    rule: Rule,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Occurrence {
    pub line: u32,
    pub span: Range<u32>,
    /// The span of the innermost statement around it.
    pub statement: Range<u32>,
}

/// Says why the pattern is valid neither in `language` nor, without one, in any.
pub fn validate(
    pattern: Option<&str>,
    rule: Option<&Value>,
    language: Option<Language>,
) -> Result<(), String> {
    let mut complaint = String::new();
    for language in language.map_or(Language::ALL.to_vec(), |only| vec![only]) {
        match Matcher::new(pattern, rule, language) {
            Ok(_) => return Ok(()),
            Err(error) => complaint = error,
        }
    }
    let language = language.map_or("any language", Language::name);
    Err(format!(
        "the pattern is not valid in {language}: {complaint}"
    ))
}

impl Matcher {
    pub fn new(
        pattern: Option<&str>,
        rule: Option<&Value>,
        language: Language,
    ) -> Result<Self, String> {
        // For a component, a pattern must parse as the code of a script block.
        let language = language.markup().map_or(language, |_| Language::TypeScript);
        let rule = rule
            .cloned()
            .unwrap_or_else(|| json!({ "pattern": pattern }));
        let rule = serde_json::from_value(rule).map_err(|error| error.to_string())?;
        let rule = DeserializeEnv::new(Dialect(language)).deserialize_rule(rule);
        let rule = rule.map_err(|error| root_cause(&error))?;
        match rule.potential_kinds() {
            Some(_) => Ok(Self { rule }),
            None => Err("it could match any node; give it code to match, or a `kind`".to_owned()),
        }
    }

    /// A test on the text alone, which spares most files a parse.
    pub fn may_match(&self, text: &str) -> bool {
        let word = match &self.rule {
            Rule::Pattern(pattern) => Pattern::fixed_string(pattern),
            _ => return true,
        };
        !word.contains(char::is_alphanumeric) || text.contains(&*word)
    }

    /// In source order.
    pub fn occurrences(&self, tree: &Arc<Tree>) -> Vec<Occurrence> {
        let document = AstGrep::doc(Document::new(tree.clone()));
        let root = document.root();
        let nodes = root
            .find_all(&self.rule)
            .map(|found| tree.node(found.node_id() as u32));
        let occurrence = |node: Node| {
            let statement = [node]
                .into_iter()
                .chain(node.ancestors())
                .find(|up| up.is(Role::Line));
            Occurrence {
                line: node.line(),
                span: node.span(),
                statement: statement.unwrap_or(node).span(),
            }
        };
        nodes.map(occurrence).collect()
    }
}

fn root_cause(error: &(dyn Error + 'static)) -> String {
    let last = successors(Some(error), |&error| error.source()).last();
    last.unwrap_or(error).to_string().replace('µ', "$")
}
