//! The new checks that may have taken the place of an old one.

use rustc_hash::FxHashSet;

use super::matching::Matcher;
use super::paired::PairedTests;
use super::pool::{Item, Key, relatives};
use super::rank::asks_for_a_part;
use super::replacement::unexplained_condition;
use super::stated::has_value;
use super::strength::Weight;
use super::subject_diff::{Difference, SubjectChange};
use super::weighing::weigh_as_one;
use crate::model::claim::Relation;

/// A lost check is held against this many new ones of each kind at most.
pub const MAX_CANDIDATES: usize = 64;

/// After this many pairs, an old check is only held against those that are written as it was.
const MAX_WEIGHED: usize = 20_000;

/// A new check, held against an old one.
pub struct Candidate<'t> {
    pub at: usize,
    pub new: Item<'t>,
    /// With the subjects taken to be the same.
    pub weight: Weight,
    pub difference: Difference,
}

impl Candidate<'_> {
    /// It takes more types, or asks less about the very same value, or holds that against itself.
    pub fn is_plainly_looser(&self, old: &Item) -> bool {
        let (before, after) = (old.claim(), self.new.claim());
        let only_relaxes = self.weight == Weight::Weaker
            && (&before.expected, before.holds) == (&after.expected, after.holds);
        let is_vacuous = after.subject == after.expected
            && before.subject != before.expected
            && !self.new.test.checks_unchanged(self.new.check);
        self.is_broader(old)
            || is_vacuous
            || self.difference.is_explained() && (only_relaxes || asks_for_a_part(before, after))
    }

    /// It takes more types of error, or of value, than `old` did.
    pub fn is_broader(&self, old: &Item) -> bool {
        let before = old.claim();
        matches!(before.relation, Relation::Throws | Relation::Instance)
            && before.is(self.new.claim().relation, true)
            && self.weight == Weight::Weaker
    }
}

impl<'t> Matcher<'t, '_> {
    /// The new checks under `key` that are still to be had for `old`.
    pub fn unused(&self, old: &Item, key: Key) -> impl Iterator<Item = usize> {
        let is_there = |&at: &usize| !self.pool.is_used(at) && self.pool.holds(key, at);
        let all = self.focus.is_none().then(|| self.pool.unused(key));
        let all = all.into_iter().flatten().take(MAX_CANDIDATES);
        let places = self.focus.filter(is_there).into_iter().chain(all);
        places.filter(move |&at| {
            let new = &self.pool.items[at];
            !self.tests.only_repeats(old, new) && !self.tests.is_of_another_case(old, new)
        })
    }

    /// The unused checks of its successor, then those that are like it in fresh tests.
    pub fn places(&self, old: &Item) -> Vec<usize> {
        let (written, expected) = (old.check.written, old.claim().expected.hash);
        let keys_in = |test| {
            [
                Key::ExpectedIn(test, expected),
                Key::WrittenIn(test, written),
                Key::Test(test),
            ]
        };
        let own = self.tests.successors[old.test_index]
            .into_iter()
            .flat_map(keys_in);
        let mut places: Vec<_> = own.flat_map(|key| self.unused(old, key)).collect();
        let alike = [Key::Written(written), Key::Expected(expected)].into_iter();
        let alike = alike.flat_map(|key| self.unused(old, key));
        places.extend(alike.filter(|&at| self.tests.is_fresh(self.pool.items[at].test_index)));
        if self.focus.is_none() {
            let heirs = self.tests.lookalikes(old.test_index).iter();
            let theirs = heirs.flat_map(|&test| self.unused(old, Key::Test(test)));
            places.extend(theirs.filter(|&at| self.may_take_over(old, &self.pool.items[at])));
        }
        let mut seen = FxHashSet::default();
        places.retain(|&at| self.may_stand_for(old, &self.pool.items[at]) && seen.insert(at));
        places
    }

    /// A test that lives on under its title may hand a check to a fresh one, but that pays for no
    /// other check.
    pub fn is_heir(&self, old: &Item, candidate: &Candidate) -> bool {
        let new = &candidate.new;
        let is_lookalike = || {
            self.tests
                .lookalikes(old.test_index)
                .contains(&new.test_index)
        };
        let is_alike =
            old.check.written == new.check.written || old.claim().expected == new.claim().expected;
        let is_handed_on = is_alike && candidate.difference.change < SubjectChange::OtherInput;
        self.is_successor(old, new)
            || (is_handed_on || !self.tests.lives_on(old.test_index)) && is_lookalike()
    }

    /// Whether `new`, in a fresh test, may have come from the test of `old`. While that lives on, it
    /// takes the same value, or else a test that was renamed and split within its file.
    fn may_take_over(&self, old: &Item, new: &Item) -> bool {
        self.tests.successor(old.test_index).is_none_or(|own| {
            let is_beside = own.first().place.source.path == new.test.place.source.path;
            is_beside && !self.tests.lives_on(old.test_index)
                || has_value(&new.claim().expected, &old.claim().expected)
        })
    }

    /// The conditions of another test are never blamed on this one.
    fn may_stand_for(&self, old: &Item, new: &Item) -> bool {
        !new.check.is_incidental
            && (self.tests.successors[old.test_index] == Some(new.test_index)
                || new.new_condition(old).is_none())
    }

    pub fn candidates(&self, old: &Item) -> impl Iterator<Item = Candidate<'t>> {
        self.candidates_up_to(old, Weight::Weaker)
    }

    /// Weighing two checks costs far less than finding how their subjects differ.
    pub fn candidates_up_to(
        &self,
        old: &Item,
        worst: Weight,
    ) -> impl Iterator<Item = Candidate<'t>> {
        let mut places = self.places(old);
        if self.weighed.get() > MAX_WEIGHED {
            places.retain(|&at| self.pool.items[at].check.written == old.check.written);
            places.truncate(2);
        }
        places.retain(|&at| !is_bystander(self.tests, old, &self.pool.items[at]));
        places
            .into_iter()
            .filter_map(move |at| self.candidate(old, at, worst))
    }

    fn candidate(&self, old: &Item, at: usize, worst: Weight) -> Option<Candidate<'t>> {
        self.weighed.set(self.weighed.get() + 1);
        let new = self.pool.items[at];
        let weight = weigh_as_one(self.tests.impact, old, &new);
        if weight > worst || !self.heirs.may_inherit(old.test_index, new.test_index) {
            return None;
        }
        let edit = self.tests.edit(old.test_index, new.test_index);
        let difference = edit.difference_in_subjects(old.claim(), new.claim());
        let is_respelled = weight == Weight::Covers && difference.is_explained();
        (is_respelled || !self.tests.is_added_elsewhere(old, &new)).then_some(Candidate {
            at,
            new,
            weight,
            difference,
        })
    }

    /// The unused checks of the same subject, its parts or its wholes, in its successor or a fresh test.
    pub fn own_relatives(&self, old: &Item) -> impl Iterator<Item = usize> {
        let is_own = move |&at: &usize| {
            let test = self.pool.items[at].test_index;
            (self.tests.successors[old.test_index] == Some(test) || self.tests.is_fresh(test))
                && self.may_stand_for(old, &self.pool.items[at])
                && self.is_about_the_same(old, at)
        };
        relatives(old.claim())
            .flat_map(|key| self.unused(old, key))
            .filter(is_own)
    }
}

/// Another assertion, under conditions of its own.
fn is_bystander<'t>(tests: &PairedTests<'t>, old: &Item, new: &Item<'t>) -> bool {
    let edit = || tests.edit(old.test_index, new.test_index);
    new.check.written != old.check.written
        && new.new_condition(old).is_some()
        && unexplained_condition(old, new, &edit()).is_some()
}

/// The one that is written as `old` was or differs in nothing, or else the first.
pub fn nearest<'t>(
    old: &Item,
    candidates: impl Iterator<Item = Candidate<'t>>,
) -> Option<Candidate<'t>> {
    let mut first = None;
    for it in candidates {
        if it.difference.change == SubjectChange::Harmless
            || it.new.check.written == old.check.written
        {
            return Some(it);
        }
        first.get_or_insert(it);
    }
    first
}
