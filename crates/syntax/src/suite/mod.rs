//! The tests of a file and what they check.

use serde::{Deserialize, Serialize};

use crate::Tree;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Suite {}

impl Suite {
    pub fn of(_tree: &Tree) -> Self {
        Self::default()
    }
}
