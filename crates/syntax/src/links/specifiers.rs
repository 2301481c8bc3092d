//! What a script may import, read without a parse. It tells which files are worth one.

use std::sync::LazyLock;

use regex::bytes::Regex;
use serde::{Deserialize, Serialize};
use sprag_grammars::imports::SCRIPT_LOADERS;

use super::{FILE_SCOPE, Import, When};
use crate::secrets::hidden;

/// Those of comments and strings too. `None` where one is not spelled out in one piece, or the
/// script makes a loader of its own.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Specifiers(Option<Vec<Box<str>>>);

/// A keyword or a loader, any comments and brackets, and a string with what follows it.
static SPECIFIER: LazyLock<Regex> = LazyLock::new(|| {
    let loaders = SCRIPT_LOADERS.map(|it| it.rsplit('.').next().unwrap_or(it));
    let gap = r"(?:\s|/\*(?s:.*?)\*/|//.*)*";
    let lead = format!(r"from|(?:{})(?:{gap}(?:<.*?>)?\()*", loaders.join("|"));
    let pattern = format!(r#"(?-u)(?:{lead}){gap}["'`]([^"'`\n]*)["'`](\s*\+)?"#);
    Regex::new(&pattern).expect("a valid pattern")
});

impl Specifiers {
    pub fn of(text: &str) -> Self {
        let specifier = |found: regex::bytes::Captures| {
            let written = &text[found.get(1)?.range()];
            let is_plain = found.get(2).is_none() && !written.contains('\\');
            is_plain.then(|| hidden(written).into())
        };
        let all = SPECIFIER.captures_iter(text.as_bytes()).map(specifier);
        Self(
            (!text.contains("createRequire"))
                .then(|| all.collect())
                .flatten(),
        )
    }

    /// `None` if there may be others.
    pub fn imports(&self) -> Option<Vec<Import>> {
        let import = |written: &str| Import {
            written: written.into(),
            bindings: Vec::new(),
            when: When::Load,
            scope: FILE_SCOPE,
            line: 0,
        };
        Some(self.0.as_ref()?.iter().map(|it| import(it)).collect())
    }
}
