//! What a file imports and which modules it declares, as written.

use serde::{Deserialize, Serialize};

use crate::Tree;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Links {}

impl Links {
    pub fn of(_tree: &Tree) -> Self {
        Self::default()
    }
}
