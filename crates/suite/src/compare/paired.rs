//! The tests of both sides, with what is known of each pair of them.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::edit::TestEdit;
use super::lookalikes::Lookalikes;
use super::pairing::{TestWithRows, pair};
use super::pool::Item;
use super::repeats::OldAssertions;
use super::rework::Rework;
use super::scenes::Scenes;
use super::slots::Slots;
use crate::impact::ChangeImpact;
use crate::model::Check;
use crate::model::claim::Relation;

pub struct PairedTests<'t> {
    pub base: &'t [TestWithRows<'t>],
    pub new: &'t [TestWithRows<'t>],
    pub impact: &'t ChangeImpact<'t>,
    /// For each test of the base, the index of the one that it became.
    pub successors: Vec<Option<usize>>,
    inherited: FxHashSet<usize>,
    fresh: OnceCell<Lookalikes>,
    lookalikes: Vec<OnceCell<Vec<usize>>>,
    assertions: Vec<OnceCell<OldAssertions>>,
    scenes: Scenes<'t>,
    slots: Slots,
    edits: RefCell<FxHashMap<(usize, usize), Rc<TestEdit<'t>>>>,
}

impl<'t> PairedTests<'t> {
    pub fn new(
        base: &'t [TestWithRows<'t>],
        new: &'t [TestWithRows<'t>],
        impact: &'t ChangeImpact<'t>,
    ) -> Self {
        let successors = pair(base, new);
        Self {
            base,
            new,
            impact,
            inherited: successors.iter().flatten().copied().collect(),
            successors,
            fresh: OnceCell::new(),
            lookalikes: vec![OnceCell::new(); base.len()],
            assertions: base.iter().map(|_| OnceCell::new()).collect(),
            scenes: Scenes::default(),
            slots: Slots::default(),
            edits: RefCell::default(),
        }
    }

    pub fn successor(&self, old: usize) -> Option<&'t TestWithRows<'t>> {
        self.successors[old].map(|at| &self.new[at])
    }

    /// Whether it is a test that the base did not have.
    pub fn is_fresh(&self, new: usize) -> bool {
        !self.inherited.contains(&new)
    }

    pub fn edit(&self, old: usize, new: usize) -> Rc<TestEdit<'t>> {
        let make = || {
            Rc::new(TestEdit::new(
                self.impact,
                [&self.base[old], &self.new[new]],
            ))
        };
        self.edits
            .borrow_mut()
            .entry((old, new))
            .or_insert_with(make)
            .clone()
    }

    /// Those of the test of `old`, if `new` comes from another assertion of what that test became.
    pub fn assertions_beside(&self, old: &Item, new: &Item) -> Option<&OldAssertions> {
        let is_beside = old.check.written != new.check.written
            && self.successors[old.test_index] == Some(new.test_index);
        let tests = [&self.base[old.test_index], &self.new[new.test_index]];
        is_beside.then(|| self.assertions[old.test_index].get_or_init(|| OldAssertions::of(tests)))
    }

    /// Whether `new` only makes once more a check that stood beside `old`.
    pub fn only_repeats(&self, old: &Item, new: &Item) -> bool {
        self.assertions_beside(old, new)
            .is_some_and(|it| it.repeat(new.check))
    }

    /// Whether a test of the base keeps its title.
    pub fn lives_on(&self, old: usize) -> bool {
        let title = self.base[old].first().title();
        self.successor(old)
            .is_some_and(|it| it.first().title() == title)
    }

    /// Whether the test of `old` lives on, and still goes the whole way to it.
    fn is_undisturbed(&self, old: &Item) -> bool {
        let successor = self.successor(old.test_index);
        self.lives_on(old.test_index) && successor.is_some_and(|it| self.scenes.stands_in(old, it))
    }

    /// Whether `new` is made after other steps than `old` was, though its test still takes those.
    pub fn is_of_another_case(&self, old: &Item, new: &Item) -> bool {
        self.is_undisturbed(old) && !self.scenes.is_shared_by(old, new.test)
    }

    pub fn is_in_place(&self, old: &Item, new: &Item) -> bool {
        self.successors[old.test_index] == Some(new.test_index) && self.slots.are_same(old, new)
    }

    /// Whether `new` was added to the test of `old` at another place, and to ask something else.
    pub fn is_added_elsewhere(&self, old: &Item, new: &Item) -> bool {
        self.successors[old.test_index] == Some(new.test_index)
            && self.lives_on(old.test_index)
            && !(asks_the_same(old.check, new.check)
                || old.check.is_indirect
                || self.slots.are_same(old, new))
            && !Rework(&self.edit(old.test_index, new.test_index)).has_lost_names()
    }

    /// Whether `new`, which is not in the successor of its test, looks at the stand-in that `old` did.
    pub fn are_of_one_stand_in(&self, old: &Item, new: &Item) -> bool {
        let is_as_written = old.check.written == new.check.written;
        let is_lookalike = || self.lookalikes(old.test_index).contains(&new.test_index);
        !self.is_of_another_case(old, new)
            && (old.check.history == new.check.history
                || is_as_written && self.successors[old.test_index].is_none()
                || self.is_fresh(new.test_index) && (is_as_written || is_lookalike()))
    }

    /// The fresh tests that are most like a test of the base.
    pub fn lookalikes(&self, old: usize) -> &[usize] {
        let index = || {
            let fresh = self.new.iter().enumerate().filter(|it| self.is_fresh(it.0));
            Lookalikes::among(&Vec::from_iter(fresh))
        };
        self.lookalikes[old].get_or_init(|| self.fresh.get_or_init(index).of(&self.base[old]))
    }
}

/// A subject has one value at a time, and any number of parts.
fn asks_the_same(old: &Check, new: &Check) -> bool {
    let (before, after) = (&old.claim, &new.claim);
    let are_other_parts = [before.relation, after.relation] == [Relation::Contains; 2]
        && before.expected != after.expected;
    old.written == new.written
        || (&before.subject, old.history) == (&after.subject, new.history) && !are_other_parts
}
