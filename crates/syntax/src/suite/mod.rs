//! The tests of a file and what they check.

pub mod build;
mod count;
mod declarations;
mod expansion;
mod lower;
mod term;
pub mod view;

use serde::{Deserialize, Serialize};
use sprag_grammars::testing::TestVocabulary;

pub(crate) use self::declarations::go_skeleton;
pub use self::declarations::{Declaration, DeclarationKind, go_declarations};
pub use self::expansion::expand;
pub use self::lower::{lower, lower_items, lower_outline, lower_piece, lower_text};
pub use self::term::{Label, Term, Walk, mix};
use crate::{Language, Tree};

/// A cheap count by names, which tells whether a file is worth reading as tests.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Suite {
    pub tests: u32,
    pub assertions: u32,
}

/// Whether a Python file looks as if unittest would find tests in it, read without a parse.
#[derive(Serialize, Deserialize)]
pub struct HasCases(pub bool);

impl HasCases {
    pub fn of(text: &str) -> Self {
        Self(text.contains("TestCase") && text.contains("def test"))
    }
}

impl Suite {
    pub fn of(tree: &Tree) -> Self {
        count::count(tree)
    }

    /// Whether it has any test, where that shows without a parse.
    pub fn has_tests_quickly(
        language: Language,
        text: impl FnOnce() -> Option<String>,
    ) -> Option<bool> {
        if language != Language::Go {
            return None;
        }
        let traits = &TestVocabulary::of(language).traits;
        let declarations = go_declarations(&text()?);
        let mut names = declarations.iter().flat_map(|it| &it.names);
        Some(names.any(|it| traits.has_test_prefix(it)))
    }
}
