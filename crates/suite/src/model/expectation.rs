//! A call that a strict mock expects. Such a mock fails the test on any other call.

use sprag_grammars::testing::{Builtin, Meaning, Op};
use sprag_syntax::suite::Term;

use super::claim::{Claim, Relation};
use super::value::{builtin, global, list};
use super::{Check, meaning};

pub const ANY_NUMBER: Meaning = "[0, _]";

pub struct Expectation {
    pub method: Term,
    /// A list, one wildcard for them all, or all the matchers that a request must meet.
    pub arguments: Term,
    /// How often. A wildcard sets no limit.
    pub least: Term,
    pub most: Term,
}

impl Expectation {
    pub fn new(method: &str, arguments: Term, bounds: &Term) -> Option<Self> {
        let [least, most] = <&[Term; 2]>::try_from(&bounds.parts[..]).ok()?.clone();
        Some(Self {
            method: global(method),
            arguments,
            least,
            most,
        })
    }

    /// What a link with this `meaning` says of `counts`. One may be a range, whose end is not in it.
    pub fn bounds(meaning: Meaning, counts: &[Term]) -> Term {
        match counts {
            [range] if range.is_builtin(Builtin::Range) => {
                meaning::value("[a, b - 1]", &range.parts)
            }
            _ => meaning::value(meaning, counts),
        }
    }

    pub fn claim(self) -> Claim {
        let expected = list(vec![self.arguments, self.least, self.most]);
        let subject = builtin(Builtin::Calls, &self.method);
        Claim::new(&subject, Relation::Equal, true, &expected)
    }

    pub fn of(check: &Check) -> Option<Self> {
        let method = check.claim.subject.operand_of(Builtin::Calls)?;
        let parts = <&[Term; 3]>::try_from(&check.claim.expected.parts[..]).ok();
        let [arguments, least, most] = parts.filter(|_| check.is_incidental)?.clone();
        Some(Self {
            method: method.clone(),
            arguments,
            least,
            most,
        })
    }

    /// The test fails if the call does not come.
    pub fn is_required(&self) -> bool {
        self.least.number() != Some(0.0)
    }

    /// Whether it allows every number of calls that `other` does.
    pub fn allows_counts_of(&self, other: &Self) -> bool {
        let is_up_to = |low: &Term, high: &Term| {
            let numbers = low.number().zip(high.number());
            low == high
                || low.number() == Some(0.0)
                || high.op == Op::Any
                || numbers.is_some_and(|(low, high)| low <= high)
        };
        is_up_to(&self.least, &other.least) && is_up_to(&other.most, &self.most)
    }
}
