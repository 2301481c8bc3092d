//! What an assertion says, in one form for every way to spell it.

use std::fmt;

use sprag_grammars::testing::Op;
use sprag_syntax::suite::{Term, mix};

pub use super::reading::{claims, is_condition};
use super::value::{is_call_record, is_computed};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    /// Fits the expected value, which may have wildcards.
    Equal,
    /// Equal after JavaScript's conversions.
    Coerced,
    Truthy,
    Less,
    AtMost,
    Contains,
    /// Is one of the expected values.
    Among,
    Starts,
    Ends,
    Matches,
    Instance,
    /// Fails with an error of the expected type.
    Throws,
}

#[derive(Clone, PartialEq)]
pub struct Claim {
    pub subject: Term,
    pub relation: Relation,
    /// False where the claim is that the relation does not hold.
    pub holds: bool,
    pub expected: Term,
}

impl Claim {
    pub fn new(subject: &Term, relation: Relation, holds: bool, expected: &Term) -> Self {
        Self {
            subject: subject.clone(),
            relation,
            holds,
            expected: expected.clone(),
        }
    }

    pub fn is(&self, relation: Relation, holds: bool) -> bool {
        self.relation == relation && self.holds == holds
    }

    pub fn affirmed(&self) -> Self {
        Self::new(&self.subject, self.relation, true, &self.expected)
    }

    /// Whether `part` is in its subject or its expected value.
    pub fn has_side_with(&self, part: &Term) -> bool {
        self.subject.contains(part) || self.expected.contains(part)
    }

    /// Equal for equal claims, whichever side of `==` each value stands on.
    pub fn key(&self) -> u64 {
        let mut sides = [self.subject.hash, self.expected.hash];
        if self.relation == Relation::Equal {
            sides.sort_unstable();
        }
        sides
            .into_iter()
            .fold(2 * self.relation as u64 + u64::from(self.holds), mix)
    }

    /// The same claim as one about the expected value.
    pub fn turned(&self) -> Option<Self> {
        let (relation, holds) = match self.relation {
            Relation::Equal | Relation::Coerced => (self.relation, self.holds),
            Relation::Less => (Relation::AtMost, !self.holds),
            Relation::AtMost => (Relation::Less, !self.holds),
            Relation::Contains => (Relation::Among, self.holds),
            _ => return None,
        };
        Some(Self::new(&self.expected, relation, holds, &self.subject))
    }

    /// With the side that the code under test computes as the subject.
    pub(super) fn oriented(self) -> Self {
        let rank = |side: &Term| match side.is_data {
            true => 0,
            false => 1 + u8::from(is_computed(side)),
        };
        let is_backwards = rank(&self.subject) < rank(&self.expected) || self.subject.op == Op::Any;
        if !is_backwards || self.is_about_a_record() || self.expected.op == Op::Any {
            return self;
        }
        self.turned().unwrap_or(self)
    }

    /// The code fills the calls of a stand-in, and an empty list that is held against a full one.
    fn is_about_a_record(&self) -> bool {
        is_call_record(&self.subject)
            || self.subject.op == Op::List
                && self.subject.parts.is_empty()
                && self.expected.op == Op::List
    }
}

impl fmt::Display for Claim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verbs = match self.relation {
            Relation::Equal | Relation::Coerced => ["!=", "=="],
            Relation::Truthy => ["is falsy", "is truthy"],
            Relation::Less => [">=", "<"],
            Relation::AtMost => [">", "<="],
            Relation::Contains => ["lacks", "contains"],
            Relation::Among => ["is not in", "is in"],
            Relation::Starts => ["does not start with", "starts with"],
            Relation::Ends => ["does not end with", "ends with"],
            Relation::Matches => ["does not match", "matches"],
            Relation::Instance => ["is no", "is a"],
            Relation::Throws => ["does not fail with", "fails with"],
        };
        let verb = verbs[usize::from(self.holds)];
        f.write_str(format!("{} {verb} {}", self.subject, self.expected).trim_end())
    }
}
