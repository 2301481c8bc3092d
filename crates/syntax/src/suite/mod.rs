//! The tests of a file and what they check.

pub mod build;
mod count;
mod declarations;
mod expansion;
mod lower;
mod term;
pub mod view;

use serde::{Deserialize, Serialize};

pub use self::declarations::{Declaration, DeclarationKind, go_declarations};
pub use self::expansion::expand;
pub use self::lower::{lower, lower_items, lower_outline, lower_piece, lower_text};
pub use self::term::{Term, mix};
use crate::Tree;

/// A cheap count of what a file holds, as written: table rows are not expanded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Suite {
    pub tests: u32,
    /// Assertions that pin a value or an error.
    pub exact: u32,
    /// Assertions that pin a part or a range.
    pub partial: u32,
    /// Assertions that ask only for truth, presence or difference.
    pub loose: u32,
}

impl Suite {
    pub fn of(tree: &Tree) -> Self {
        count::count(tree)
    }

    pub fn assertions(&self) -> u32 {
        self.exact + self.partial + self.loose
    }

    /// Three points for an exact assertion, two for a partial one and one for a loose one.
    pub fn score(&self) -> u32 {
        3 * self.exact + 2 * self.partial + self.loose
    }
}
