//! Complexity and size.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Tree;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Measures {
    /// Logical lines, less the code that only a test build holds.
    pub lines: u32,
    /// In source order.
    pub functions: Vec<Function>,
    /// The line of each branch keyword that is inside a parse error and outside any function.
    pub unparsed: Vec<u32>,
    pub unmeasured: Option<Unmeasured>,
}

/// Why a file has no measures.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Unmeasured {
    Binary,
    TooLarge,
    TooDeep,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Function {
    /// Qualified by the types, modules and functions around it.
    pub name: String,
    pub line: u32,
    pub end_line: u32,
    /// Bytes of [`Tree::text`].
    pub span: Range<u32>,
    pub lines: u32,
    pub complexity: u32,
    /// Only a test build holds it.
    pub test_only: bool,
    /// Stands for the file's code outside any function.
    pub top_level: bool,
}

impl Measures {
    pub fn of(_tree: &Tree) -> Self {
        Self::default()
    }
}
