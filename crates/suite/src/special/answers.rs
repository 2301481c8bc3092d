//! The places where production code gives a literal, or singles one out.

use std::ops::RangeInclusive;
use std::rc::Rc;

use super::condition::{Pin, PinKind};
use super::literal::{Literal, Rank};

/// What code does for the inputs that `pins` describe.
#[derive(Clone)]
pub struct Answer {
    pub pins: Vec<Pin>,
    pub outcome: Outcome,
    pub lines: RangeInclusive<u32>,
    /// The table that it is a row of, and whether an input is looked up in that.
    pub table: Option<(u64, bool)>,
    pub ground: Ground,
}

/// What leads the code to an answer.
#[derive(Clone, Copy, PartialEq)]
pub enum Ground {
    Input,
    /// The comparison with the input is itself the result.
    Comparison,
    /// It is a clause of the result, beside one that works something out.
    Clause,
    /// The input again, but the code only sets a variable.
    Step,
    /// How often the function has been called.
    Turn,
}

#[derive(Clone, PartialEq)]
pub enum Outcome {
    Gives(Literal),
    Fails,
    /// It adds to a result or takes from it, as in `total + 1`.
    Adjusts,
    Computes,
}

impl Answer {
    /// Whether its outcome is only the truth of its condition.
    pub fn is_a_truth(&self) -> bool {
        matches!(self.ground, Ground::Comparison | Ground::Clause)
    }

    /// Whether it is for an input that only its digest names.
    pub fn is_for_a_digest(&self) -> bool {
        self.pins.iter().any(|it| it.value.is_digest())
    }
}

impl Outcome {
    pub fn literal(&self) -> Option<&Literal> {
        match self {
            Self::Gives(value) => Some(value),
            Self::Fails | Self::Adjusts | Self::Computes => None,
        }
    }

    pub fn is_computed(&self) -> bool {
        matches!(self, Self::Adjusts | Self::Computes)
    }
}

/// A function, with the rows of the tables that it names.
pub struct Answers {
    pub name: Rc<str>,
    pub line: u32,
    pub takes_input: bool,
    /// The names of its inputs say that any text or number will do, and not one of a few.
    pub takes_anything: bool,
    /// It takes a digest or a checksum of something.
    pub hashes: bool,
    /// Some `return` or `yield` in it has a value that is worked out.
    pub returns_work: bool,
    pub all: Vec<Answer>,
}

impl Answers {
    /// Whether it works a result out for some input.
    pub fn computes(&self) -> bool {
        let mut general = self.all.iter().filter(|it| it.pins.is_empty());
        general.any(|it| it.outcome.is_computed())
    }

    /// Whether `answer` is a branch that gives a literal for a value, where others are worked out.
    pub fn has_as_exception(&self, answer: &Answer) -> bool {
        answer.table.is_none()
            && !answer.is_a_truth()
            && answer.outcome.literal().is_some()
            && answer.pins.iter().any(|it| it.kind == PinKind::Equal)
            && self.computes()
    }

    /// Whether it has a literal for every input that it does not name.
    pub fn has_fallback(&self) -> bool {
        let last = self.all.last();
        last.is_some_and(|it| it.pins.is_empty() && matches!(it.outcome, Outcome::Gives(_)))
    }

    pub fn is_constant(&self, answer: &Answer) -> bool {
        self.constant().is_some_and(|it| std::ptr::eq(it, answer))
    }

    /// The one value that it gives, but for edge cases.
    pub fn constant(&self) -> Option<&Answer> {
        let (last, others) = self.all.split_last()?;
        let value = last.outcome.literal()?;
        let mut paths = others
            .iter()
            .filter(|it| it.ground == Ground::Input && it.table.is_none());
        let is_aside = |other: &Answer| match &other.outcome {
            Outcome::Gives(it) => {
                it == value || it.rank() == Rank::Edge && value.rank() > Rank::Word
            }
            outcome => *outcome == Outcome::Fails,
        };
        (!self.returns_work && last.pins.is_empty() && paths.all(is_aside)).then_some(last)
    }
}
