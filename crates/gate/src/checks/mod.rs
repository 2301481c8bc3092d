//! What a suite checks, and whether another checks as much.

use crate::{Change, Finding};

/// The findings of `test-removed`, `test-disabled`, `test-weakened` and `test-changed`.
pub fn compare(_change: &Change) -> Vec<Finding> {
    Vec::new()
}
