//! Finds for each check of the base one in the new snapshot that is at least as strong.
//!
//! A new check stands for one old check, so that a copy of a surviving assertion pays for
//! nothing. The exception is a true duplicate: the same claim after the same history.

use std::cell::Cell;

use tracing::debug;

use super::heirs::Heirs;
use super::outcome::{CheckOutcome, LossClassifier};
use super::paired::PairedTests;
use super::pieces::{is_narrowed, is_taken_apart};
use super::plumbing::Plumbing;
use super::pool::{Item, Key, Pool, relatives};
use super::strength::{self, Weight};
use super::weighing::{self, at_best};
use super::{expectations, guards};
use crate::model::claim::Relation;
use crate::model::expectation::Expectation;
use crate::model::value::is_stand_in;
use crate::model::{Check, Place};

/// After this many equal checks with more in their way, the rest are taken to be like them.
pub const MAX_TRIES: usize = 32;
/// A stronger check is looked for among this many about one subject.
pub const MAX_RELATIVES: usize = 256;

pub struct Matcher<'t, 'r> {
    /// The checks of the new side.
    pub pool: Pool<'t>,
    pub tests: &'r PairedTests<'t>,
    pub heirs: Heirs<'r, 't>,
    /// How many pairs of checks have been laid over each other.
    pub weighed: Cell<usize>,
    /// While it is set, no other new check is a candidate.
    pub focus: Option<usize>,
}

/// The live checks of the base that were not kept, each with its outcome.
pub fn outcomes<'t>(tests: &PairedTests<'t>) -> Vec<(Item<'t>, CheckOutcome<'t>)> {
    let is_untouched = |old: usize| {
        tests
            .successor(old)
            .is_some_and(|new| new.content_hash == tests.base[old].content_hash)
    };
    let mut open = Item::all(tests.base);
    open.retain(|old| !is_untouched(old.test_index) && old.is_live());
    if open.is_empty() {
        return Vec::new();
    }
    let mut pool = Pool::new(Item::all(tests.new));
    let untouched = (0..tests.base.len()).filter(|&old| is_untouched(old));
    let untouched = untouched.filter_map(|old| tests.successors[old]);
    for at in Vec::from_iter(untouched.flat_map(|test| pool.all(Key::Test(test)))) {
        pool.spend(at);
    }
    let mut matcher = Matcher {
        pool,
        tests,
        heirs: Heirs::new(tests),
        weighed: Cell::new(0),
        focus: None,
    };
    let is_expected = |old: &mut Item| Expectation::of(old.check).is_some();
    let mut expected = Vec::from_iter(open.extract_if(.., is_expected));
    expected.retain(|old| !matcher.stayed(old, |_, _| true));
    expected.retain(|old| !matcher.moved(old));
    let mut outcomes = expectations::outcomes(&mut matcher, expected);
    matcher.strike_out_kept(&mut open);
    outcomes.extend(LossClassifier::new(matcher).outcomes(open));
    outcomes
}

impl<'t> Matcher<'t, '_> {
    fn strike_out_kept(&mut self, open: &mut Vec<Item<'t>>) {
        // Two mocks or two empty lists read alike, and only their names tell which check went.
        let is_same =
            |old: &Check, new: &Check| (old.history, old.written) == (new.history, new.written);
        open.retain(|old| !self.stayed(old, is_same));
        open.retain(|old| !self.stayed(old, |old, new| old.history == new.history));
        open.retain(|old| !self.stayed(old, |old, new| old.written == new.written));
        open.retain(|old| !self.stayed(old, |_, _| true) && !old.check.is_incidental);
        open.retain(|old| !self.is_duplicate(old));
        let gained = self.pool.mark();
        open.retain(|old| !self.moved(old));
        open.retain(|old| {
            !self.is_outdone(old)
                && !is_narrowed(&self.pool, old)
                && !is_taken_apart(&self.pool, old)
        });
        // A test that lives on may need its new checks for its own old ones.
        self.pool
            .release(gained, |new| !self.tests.is_fresh(new.test_index));
        let mut plumbing = Plumbing::new(self.tests);
        for old in open.extract_if(.., |old| plumbing.includes(old)) {
            debug!("{old} only served the test's own setup");
        }
        guards::strike_out(self, open);
    }

    pub fn is_successor(&self, old: &Item, new: &Item) -> bool {
        self.tests.successors[old.test_index] == Some(new.test_index)
    }

    /// The first of the checks at these places that has nothing more in its way.
    fn find(&self, old: &Item, places: impl Iterator<Item = usize>) -> Option<usize> {
        places
            .take(MAX_TRIES)
            .find(|&at| is_as_good(old, &self.pool.items[at]))
    }

    fn keep(&mut self, old: &Item, found: Option<usize>) -> bool {
        let Some(at) = found else {
            return false;
        };
        let new = self.pool.spend(at);
        debug!("{old} is kept by {new}");
        true
    }

    /// Whether its test still makes its claim, in a check that `is_alike` in some further way.
    fn stayed(&mut self, old: &Item<'t>, is_alike: fn(&Check, &Check) -> bool) -> bool {
        let Some(test) = self.tests.successors[old.test_index] else {
            return false;
        };
        let equals = self.pool.unused(Key::ClaimIn(test, old.claim().key()));
        let fits = |&at: &usize| {
            let new = &self.pool.items[at];
            is_alike(old.check, new.check) && !self.tests.only_repeats(old, new)
        };
        let found = self.find(old, equals.take(MAX_TRIES).filter(fits));
        self.keep(old, found)
    }

    fn moved(&mut self, old: &Item<'t>) -> bool {
        let equals = self.pool.unused(Key::Claim(old.claim().key()));
        let found = self.find(
            old,
            equals
                .take(MAX_RELATIVES)
                .filter(|&at| self.is_about_the_same(old, at)),
        );
        self.keep(old, found)
    }

    /// A list that a test fills, or a mock that it makes, looks like those of every other test,
    /// and like another one of its own.
    pub fn is_about_the_same(&self, old: &Item, at: usize) -> bool {
        let new = &self.pool.items[at];
        if self.is_successor(old, new) {
            return self.pool.is_used(at) || !self.tests.only_repeats(old, new);
        }
        !is_stand_in(&old.claim().subject) || self.tests.are_of_one_stand_in(old, new)
    }

    /// A duplicate in an untouched test stands in for a test that went whole, not for a part of one.
    fn is_duplicate(&mut self, old: &Item<'t>) -> bool {
        let may_stand_in = |&at: &usize| {
            let new = &self.pool.items[at];
            self.tests.successors[old.test_index].is_none()
                || self.tests.is_fresh(new.test_index)
                || self.is_successor(old, new)
                    && (old.check.is_indirect || old.test.repeats(old.check))
        };
        let equals = self
            .pool
            .all(Key::ClaimAfter(old.check.history, old.claim().key()));
        let found = self.find(old, equals.filter(may_stand_in));
        self.keep(old, found)
    }

    /// A new check that is stronger may stand for several old ones.
    fn is_outdone(&self, old: &Item) -> bool {
        let own = self.tests.successors[old.test_index]
            .map(|test| Key::SubjectIn(test, old.claim().subject.hash));
        let own = own
            .into_iter()
            .flat_map(|key| self.pool.all(key).take(MAX_RELATIVES));
        let others =
            relatives(old.claim()).flat_map(|key| self.pool.unused(key).take(MAX_RELATIVES));
        let stronger = own.chain(others).find(|&at| {
            let new = &self.pool.items[at];
            (!self.pool.is_used(at) || self.makes_redundant(new, old))
                && self.is_about_the_same(old, at)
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
            && new.claim().subject == old.claim().subject
            && may_imply(new, old)
    }

    pub fn weigh(&self, old: &Item, new: &Item) -> Option<Weight> {
        weighing::weigh(self.tests.impact, old, new)
    }
}

/// Whether `other` makes another claim after the same steps, which could show all that `old` asks.
pub fn may_imply(other: &Item, old: &Item) -> bool {
    other.check.history == old.check.history
        && other.claim() != old.claim()
        && !asks_exact_type(old.check)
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
    keeps_await && at_best(old, new) == Weight::Covers && new.new_condition(old).is_none()
}
