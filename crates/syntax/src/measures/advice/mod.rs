//! What to move out of a function, and what that leaves.

mod exits;
mod pieces;
mod plan;
#[cfg(test)]
mod tests;

use std::ops::{Range, RangeInclusive};

use self::pieces::Subject;
use super::{Function, Outline};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Metric {
    Complexity,
    Lines,
}

/// Code to move into a new function.
#[derive(Clone, Debug, PartialEq)]
pub struct Extraction {
    pub span: Range<u32>,
    pub lines: RangeInclusive<u32>,
    /// Its first few words.
    pub opening: String,
    /// Otherwise it is a run of statements.
    pub is_expression: bool,
    /// The new function's value.
    pub value: u32,
    /// The `if`s that the caller needs to pass on a `return`, `break` or `continue` in it.
    pub checks: u32,
}

/// A stretch of code with its share of a function's value.
#[derive(Clone, Debug, PartialEq)]
pub struct Share {
    pub lines: RangeInclusive<u32>,
    pub value: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Advice {
    /// In source order; no two overlap.
    pub extractions: Vec<Extraction>,
    /// The function's value once all of them are made: exact for complexity, close for lines.
    pub left: u32,
    /// In source order.
    pub costliest: Vec<Share>,
}

impl Outline<'_> {
    /// The line on which each logical line of production code starts, sorted.
    pub fn logical_lines(&self) -> Vec<u32> {
        let marks = self.lines.iter();
        let marks = marks.filter(|mark| !self.units[mark.unit].function.test_only);
        marks.map(|mark| mark.node.line()).collect()
    }

    /// How to bring `function` down to `allowed` with new functions of at most `limit`.
    pub fn advice(&self, function: &Function, metric: Metric, allowed: u32, limit: u32) -> Advice {
        let Some(unit) = self.unit_of(function) else {
            return Advice::default();
        };
        let subject = Subject::new(self, unit, metric);
        let (pieces, left) = plan::best(&subject, allowed, limit);
        Advice {
            extractions: pieces.iter().map(pieces::Piece::extraction).collect(),
            left,
            costliest: subject.costliest(),
        }
    }
}
