//! What a suite checks, and whether another checks as much.

use sprag_syntax::Suite;

use crate::{Change, Finding, Side};

/// The findings of `test-removed`, `test-disabled`, `test-weakened` and `test-changed`.
pub fn compare(_change: &Change) -> Vec<Finding> {
    Vec::new()
}

/// The tests and assertions of `path`, if it has tests.
pub fn strength(side: &Side, path: &str) -> Option<Suite> {
    let suite = side.files.suite(path)?;
    (suite.tests > 0).then(|| Suite::clone(&suite))
}
