//! Finds for each check of the base one in the new snapshot that is at least as strong.
//!
//! A new check stands for one old check, so that a copy of a surviving assertion pays for
//! nothing. The exception is a true duplicate: the same claim after the same history.

use rustc_hash::FxHashSet;
use sprag_grammars::testing::{Builtin, Op};
use sprag_syntax::suite::Term;
use tracing::debug;

use super::outcome::{CheckOutcome, LossClassifier};
use super::pairing::TestWithRows;
use super::pool::{Item, Pool};
use super::strength::{self, Weight};
use crate::impact::ChangeImpact;
use crate::model::claim::{Claim, Relation, claims};
use crate::model::value::{as_variant, builtin, index, number};
use crate::model::{Check, Place};

/// After this many equal checks with more in their way, the rest are taken to be like them.
const MAX_TRIES: usize = 32;

pub struct Matcher<'t, 'r> {
    /// The checks of the new side.
    pub pool: Pool<'t>,
    successors: &'r [Option<usize>],
    /// The tests of the new side that some test of the base became.
    inherited: FxHashSet<usize>,
    pub impact: &'r ChangeImpact<'r>,
}

/// The live checks of the base that were not kept, each with its outcome.
pub fn outcomes<'t>(
    base: &[TestWithRows<'t>],
    new: &[TestWithRows<'t>],
    successors: &[Option<usize>],
    impact: &ChangeImpact,
) -> Vec<(Item<'t>, CheckOutcome<'t>)> {
    let is_same = |(old, successor): (&TestWithRows, &Option<usize>)| {
        successor.filter(|&at| new[at].content_hash == old.content_hash)
    };
    let untouched: Vec<_> = base.iter().zip(successors).map(is_same).collect();
    let mut open = Item::all(base);
    open.retain(|old| untouched[old.test_index].is_none() && old.is_live());
    if open.is_empty() {
        return Vec::new();
    }
    let mut matcher = Matcher {
        pool: Pool::new(Item::all(new)),
        successors,
        inherited: successors.iter().flatten().copied().collect(),
        impact,
    };
    let taken = untouched
        .iter()
        .flat_map(|&test_index| matcher.pool.of_test(test_index));
    for at in taken.collect::<Vec<_>>() {
        matcher.pool.is_used[at] = true;
    }
    for step in [Matcher::is_untouched, Matcher::stayed] {
        open.retain(|old| !step(&mut matcher, old));
    }
    open.retain(|old| !old.check.is_incidental);
    for step in [Matcher::is_duplicate, Matcher::moved] {
        open.retain(|old| !step(&mut matcher, old));
    }
    open.retain(|old| {
        !matcher.is_outdone(old) && !matcher.is_narrowed(old) && !matcher.is_taken_apart(old)
    });
    LossClassifier(matcher).outcomes(open)
}

impl<'t> Matcher<'t, '_> {
    pub fn successor(&self, old: &Item) -> Option<usize> {
        self.successors[old.test_index]
    }

    pub fn is_successor(&self, old: &Item, new: &Item) -> bool {
        self.successor(old) == Some(new.test_index)
    }

    /// Whether it is in a test that the base did not have.
    pub fn is_fresh(&self, new: &Item) -> bool {
        !self.inherited.contains(&new.test_index)
    }

    /// Uses a new check with the same claim and nothing more in its way.
    fn take(&mut self, old: &Item, accept: impl Fn(&Self, usize, &Item) -> bool) -> bool {
        let equals = self.pool.with_claim(old.claim());
        let candidates = equals.filter(|&at| accept(self, at, &self.pool.items[at]));
        let found = candidates
            .take(MAX_TRIES)
            .find(|&at| is_as_good(old, &self.pool.items[at]));
        let Some(at) = found else {
            return false;
        };
        self.pool.is_used[at] = true;
        debug!("{old} is kept by {}", self.pool.items[at]);
        true
    }

    fn is_untouched(&mut self, old: &Item<'t>) -> bool {
        self.take(old, |matcher, at, new| {
            !matcher.pool.is_used[at]
                && matcher.is_successor(old, new)
                && new.check.history == old.check.history
        })
    }

    fn stayed(&mut self, old: &Item<'t>) -> bool {
        self.take(old, |matcher, at, new| {
            !matcher.pool.is_used[at] && matcher.is_successor(old, new)
        })
    }

    fn moved(&mut self, old: &Item<'t>) -> bool {
        self.take(old, |matcher, at, _| !matcher.pool.is_used[at])
    }

    /// A duplicate in an untouched test stands in for a test that went whole, not for a part of one.
    fn is_duplicate(&mut self, old: &Item<'t>) -> bool {
        let is_repeated = old.test.repeats(old.check);
        self.take(old, |matcher, _, new| {
            let may_stand_in = matcher.successor(old).is_none()
                || matcher.is_successor(old, new) && (is_repeated || old.check.is_indirect)
                || matcher.is_fresh(new);
            may_stand_in && new.check.history == old.check.history
        })
    }

    /// A new check that is stronger may stand for several old ones.
    fn is_outdone(&self, old: &Item) -> bool {
        let stronger = self.pool.relatives(old.claim()).find(|&at| {
            let new = &self.pool.items[at];
            (!self.pool.is_used[at] || self.makes_redundant(new, old))
                && self.weigh(old, new) == Some(Weight::Covers)
                && new.new_condition(old).is_none()
        });
        if let Some(at) = stronger {
            debug!("{old} is implied by {}", self.pool.items[at]);
        }
        stronger.is_some()
    }

    /// Whether `new`, which stands for another check already, says more of the very same value.
    fn makes_redundant(&self, new: &Item, old: &Item) -> bool {
        self.is_successor(old, new)
            && new.check.history == old.check.history
            && new.claim().subject == old.claim().subject
            && new.claim() != old.claim()
            && !asks_exact_type(old.check)
    }

    /// One of several choices is now demanded.
    fn is_narrowed(&self, old: &Item) -> bool {
        let claim = old.claim();
        let is_choice = claim.subject.is(Op::Binary, "or") && claim.holds;
        let choices = claim.subject.parts.iter().filter(|_| is_choice);
        choices
            .flat_map(|choice| claims(choice, true, false))
            .any(|choice| self.is_made(&choice, old))
    }

    fn is_made(&self, claim: &Claim, old: &Item) -> bool {
        let mut places = self.pool.unused(self.pool.with_claim(claim));
        places.any(|at| self.pool.items[at].new_condition(old).is_none())
    }

    /// Each part of the expected value now has a check of its own.
    fn is_taken_apart(&self, old: &Item) -> bool {
        let claim = old.claim();
        claim.is(Relation::Equal, true) && self.pins_parts(&claim.subject, &claim.expected, old)
    }

    fn pins(&self, subject: &Term, expected: &Term, old: &Item) -> bool {
        self.is_made(&Claim::new(subject, Relation::Equal, true, expected), old)
            || self.pins_parts(subject, expected, old)
    }

    fn pins_parts(&self, subject: &Term, expected: &Term, old: &Item) -> bool {
        let parts = parts(subject, expected);
        !parts.is_empty()
            && parts
                .iter()
                .all(|(part, value)| self.pins(part, value, old))
    }

    /// `None` where the checks are about different things.
    pub fn weigh(&self, old: &Item, new: &Item) -> Option<Weight> {
        let (before, after) = (old.claim(), new.claim());
        let weight = strength::relate(before, after)?;
        let are_types = matches!(before.relation, Relation::Throws | Relation::Instance)
            && after.is(before.relation, true);
        let derives = |narrow: &Claim, wide: &Claim| {
            self.impact.derives(
                &new.test.place.source.path,
                &narrow.expected.label,
                &wide.expected.label,
            )
        };
        Some(match weight {
            Weight::Changed if are_types && derives(before, after) => Weight::Weaker,
            Weight::Changed if are_types && derives(after, before) => Weight::Covers,
            _ => weight,
        })
    }
}

/// The parts of `subject` that together make it `expected`, each with its value.
fn parts(subject: &Term, expected: &Term) -> Vec<(Term, Term)> {
    let item = |(at, item): (usize, &Term)| (index(subject, &number(at as f64)), item.clone());
    let items = |first: usize| expected.parts.iter().skip(first).enumerate().map(item);
    let length = (
        builtin(Builtin::Len, subject),
        number(expected.parts.len() as f64),
    );
    if let Some((variant, contents)) = as_variant(expected) {
        return vec![(builtin(variant.contents(), subject), contents.clone())];
    }
    match expected.op {
        Op::List => items(0).chain([length]).collect(),
        Op::Call => items(1).collect(),
        // A map, unlike a struct, may have further keys.
        Op::Map if expected.label.is_empty() => [fields(subject, expected), vec![length]].concat(),
        Op::Map => fields(subject, expected),
        _ => Vec::new(),
    }
}

/// A spread or a wildcard stands for a field that no check can pin.
fn fields(subject: &Term, map: &Term) -> Vec<(Term, Term)> {
    let field = |entry: &Term| match entry.as_pair() {
        Some(pair) => (index(subject, pair.key()), pair.value().clone()),
        None => (index(subject, entry), Term::default()),
    };
    map.parts.iter().map(field).collect()
}

/// No equal value shows that: in Python `1 == 1.0 == True`.
fn asks_exact_type(check: &Check) -> bool {
    let Place { source, lines } = &check.place;
    check.claim.relation == Relation::Instance && source.quote(lines).contains("type(")
}

fn is_as_good(old: &Item, new: &Item) -> bool {
    let (before, after) = (old.claim(), new.claim());
    let keeps_await =
        before.subject != after.subject || strength::weigh(before, after) == Weight::Covers;
    keeps_await && new.new_condition(old).is_none()
}
