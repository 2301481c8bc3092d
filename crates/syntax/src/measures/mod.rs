//! Complexity and size.

mod cases;
pub(crate) mod cfg;
mod copies;
mod macros;
mod naming;
mod outline;
mod shape;
mod signs;
mod silencers;
mod size;
#[cfg(test)]
mod tests;
mod tokens;
pub mod types;
mod walk;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use self::copies::{Passage, fixed_words};
pub use self::naming::TOP_LEVEL;
pub use self::outline::{Decision, Outline};
pub use self::shape::Nest;
pub use self::signs::{Body, Sign, SignKind};
pub use self::silencers::Silencer;
use crate::Tree;
pub use crate::tree::{MAX_BYTES, MAX_DEPTH, Unmeasured};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Measures {
    /// Logical lines, less the code that only a test build holds.
    pub lines: u32,
    /// In source order.
    pub functions: Vec<Function>,
    /// The line of each branch keyword that is inside a parse error and outside any function.
    pub unparsed: Vec<u32>,
    pub types: Vec<types::Part>,
    /// In source order.
    pub silencers: Vec<Silencer>,
    /// In source order.
    pub signs: Vec<Sign>,
    /// None for a generated file.
    pub passages: Vec<Passage>,
    /// Its head says that a program wrote it.
    pub is_generated: bool,
    /// One of its tests may be unable to fail.
    pub has_doubtful_tests: bool,
    pub unmeasured: Option<Unmeasured>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Function {
    /// Qualified by the types, modules and functions around it. Twins, such as two callbacks of
    /// one call or a getter and its setter, share a name: a number would shift with each edit.
    pub name: String,
    pub line: u32,
    pub end_line: u32,
    /// Bytes of [`Tree::text`].
    pub span: Range<u32>,
    /// Logical lines, with those of its callbacks but not of the named functions in it.
    pub lines: u32,
    pub complexity: u32,
    /// The levels of branches and loops at its deepest, and where that is.
    pub nesting: u32,
    pub deepest_line: u32,
    /// None where something else dictates its signature.
    pub parameters: u32,
    pub body: Body,
    /// It is a method that in the end fails as not implemented, whatever it tries first.
    pub awaits_override: bool,
    /// Only a test build holds it.
    pub test_only: bool,
    /// Stands for code outside any function: that of the file, of a class body, of a field's
    /// initializer or of a macro's rule.
    pub top_level: bool,
}

impl Measures {
    pub fn of(tree: &Tree) -> Self {
        Outline::of(tree).into_measures()
    }

    /// The innermost function that holds `line`.
    pub fn function_at(&self, line: u32) -> Option<&Function> {
        let around = self.functions.iter();
        let around = around.filter(|it| (it.line..=it.end_line).contains(&line));
        around.min_by_key(|it| (it.line != line, it.end_line - it.line, it.span.start))
    }
}
