//! From the outcomes of checks to the losses that are reported.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use sprag_grammars::testing::Op;
use sprag_syntax::suite::{Term, mix};

use super::base_conditions::BaseConditions;
use super::handed;
use super::idle::is_left_idle;
use super::loss::{Cause, Loss, Origin};
use super::matching::outcomes;
use super::outcome::CheckOutcome;
use super::paired::PairedTests;
use super::pairing::TestWithRows;
use super::pool::Item;
use super::steps::{self, Fault};
use super::subject_diff::{Difference, SubjectChange};
use crate::impact::{ChangeImpact, Removals};
use crate::model::value::is_of_a_stand_in;
use crate::model::{Check, ConditionKind, PathCondition, Test};

pub fn losses(base: &[Test], new: &[Test], impact: &ChangeImpact, is_read_only: bool) -> Vec<Loss> {
    let (old_tests, new_tests) = (TestWithRows::gather(base), TestWithRows::gather(new));
    let tests = PairedTests::new(&old_tests, &new_tests, impact);
    let mut by_test = vec![Vec::new(); old_tests.len()];
    for (old, outcome) in outcomes(&tests) {
        by_test[old.test_index].push((old, outcome));
    }
    let survivors = Survivors::of(new, base);
    let mut losses = Vec::new();
    for (index, outcomes) in by_test.iter().enumerate() {
        let case = Case {
            old: &old_tests[index],
            new: tests.successor(index),
            index,
            tests: &tests,
            removals: OnceCell::new(),
            feature: OnceCell::new(),
        };
        let mut found = case.losses(outcomes, &survivors);
        if is_read_only
            && !blocks(&found)
            && let Some(edit) = case.edit(&survivors)
        {
            found = vec![edit];
        }
        losses.extend(found);
    }
    losses
}

fn blocks(losses: &[Loss]) -> bool {
    losses.iter().any(|loss| loss.cause.blocks())
}

/// What the new side holds anywhere.
struct Survivors<'t> {
    tests: &'t [Test],
    content_hashes: FxHashSet<u64>,
    /// The effects of the tests that are not as they were.
    fresh_effects: FxHashSet<u64>,
    /// Tests with the code around them.
    whole: FxHashSet<u64>,
    handed: handed::Suites<'t>,
}

impl<'t> Survivors<'t> {
    fn of(new: &'t [Test], base: &'t [Test]) -> Self {
        let known: FxHashSet<_> = base.iter().map(Test::content_hash).collect();
        let fresh = new
            .iter()
            .filter(|test| test.is_live() && !known.contains(&test.content_hash()));
        Self {
            tests: new,
            content_hashes: new.iter().map(Test::content_hash).collect(),
            fresh_effects: fresh
                .flat_map(|test| &test.effects)
                .map(|effect| effect.hash)
                .collect(),
            whole: new
                .iter()
                .map(|test| mix(test.setup_hash, test.content_hash()))
                .collect(),
            handed: handed::Suites::new([base, new]),
        }
    }

    fn runs_all_of(&self, test: &Test) -> bool {
        self.whole
            .contains(&mix(test.setup_hash, test.content_hash()))
            || test
                .effects
                .iter()
                .all(|effect| self.fresh_effects.contains(&effect.hash))
    }
}

/// A test of the base, and what it became.
struct Case<'c, 't> {
    old: &'c TestWithRows<'t>,
    new: Option<&'c TestWithRows<'t>>,
    index: usize,
    tests: &'c PairedTests<'t>,
    removals: OnceCell<Removals<'t>>,
    /// The removed feature that all of it went with.
    feature: OnceCell<Option<String>>,
}

impl Case<'_, '_> {
    fn loss(&self, cause: Cause) -> Loss {
        Loss::new(cause, self.old.first(), self.new.map(TestWithRows::first))
    }

    fn losses(&self, outcomes: &[(Item, CheckOutcome)], survivors: &Survivors) -> Vec<Loss> {
        if self
            .new
            .is_some_and(|new| new.content_hash == self.old.content_hash)
        {
            return Vec::new();
        }
        if let Some(condition) = self.new_skip().filter(|_| self.is_same_test(outcomes)) {
            let mut loss = self.loss(Cause::Disabled).at_condition(condition);
            if !self.tests.impact.touches(&condition.place.source.path) {
                loss.origin = Some(Origin::SkippingHelper);
            }
            return vec![loss];
        }
        let own = outcomes
            .iter()
            .filter(|(old, _)| self.new.is_some() || !old.check.is_shared);
        let checked = own.map(|(old, outcome)| self.check_loss(old, outcome));
        let mut losses: Vec<_> = checked.chain(self.smoke_loss(survivors)).collect();
        if !blocks(&losses) {
            let loss = self.step_loss();
            losses.extend(loss.or_else(|| self.handed_loss(survivors)));
        }
        if !blocks(&losses)
            && let Some(loss) = self.collection_loss(survivors)
        {
            return vec![loss];
        }
        losses
    }

    /// A test that is only like the old one has its own conditions, unless it took over its checks.
    fn is_same_test(&self, outcomes: &[(Item, CheckOutcome)]) -> bool {
        let old = self.old.first();
        self.tests.lives_on(self.index)
            || old.checks.iter().all(|check| check.is_incidental)
            || outcomes
                .iter()
                .any(|(_, it)| matches!(it, CheckOutcome::Obstructed(_)))
    }

    /// Where the unit that a check is about went too, it has that cause, and else this one.
    fn unless_gone(&self, cause: Cause, run: &Test, check: Option<&Check>) -> Cause {
        let removals = self.removals.get_or_init(|| {
            let all = self.tests.impact.removals(&self.old.runs);
            all.without(|name| self.still_calls(name))
        });
        let of_whole = || {
            let is_renamed = self
                .new
                .is_none_or(|new| new.first().title() != run.title());
            self.feature
                .get_or_init(|| {
                    if is_renamed {
                        removals.of_whole(run)
                    } else {
                        None
                    }
                })
                .clone()
        };
        let unit = removals.under(run, check);
        let unit = unit
            .or_else(|| removals.spoken_of_by(check?))
            .or_else(|| self.tests.impact.file_that_lost(check?))
            .or_else(of_whole);
        unit.filter(|it| !self.still_calls(it))
            .map_or(cause, Cause::WentWith)
    }

    /// A method that left its class may live on in a base class, and a function under another name.
    fn still_calls(&self, name: &str) -> bool {
        let Some(new) = self.tests.successors[self.index] else {
            return false;
        };
        let effects = self.tests.new[new].runs.iter().flat_map(|it| &it.effects);
        let mut calls = effects.filter_map(Term::as_call);
        calls.any(|it| it.callee().is(Op::Member, name))
            || self.tests.edit(self.index, new).heir_of(name).is_some()
    }

    /// A test that may be deleted may still not be left where it seems to run and does not.
    fn collection_loss(&self, survivors: &Survivors) -> Option<Loss> {
        let old = self.old.first();
        if self.new.is_some_and(|new| new.first().name == old.name) {
            return None;
        }
        let file = self.tests.impact.new_source(&old.place.source.path)?;
        let is_lost = old.is_live() && !old.is_example && is_left_idle(old, &file, survivors.tests);
        is_lost.then(|| self.loss(Cause::Removed))
    }

    fn step_loss(&self) -> Option<Loss> {
        let edit = (self.tests).edit(self.index, self.tests.successors[self.index]?);
        let ([old, new], found) = steps::undermined(&edit)?;
        let was = |cause| self.loss(cause).of_check(old, found.old);
        let became = |cause| was(cause).now(new, found.new);
        Some(match found.fault {
            Fault::Dropped(step) => became(Cause::Unprepared(step)),
            Fault::Staged(step) => became(Cause::Staged(step)),
            Fault::Early(step) => became(Cause::Early(step)),
            Fault::Swapped(difference) => became(Cause::Replaced).differing(&difference),
            Fault::Unheard => was(Cause::Dropped),
        })
    }

    fn handed_loss(&self, survivors: &Survivors) -> Option<Loss> {
        let edit = (self.tests).edit(self.index, self.tests.successors[self.index]?);
        if let Some((call, handler)) = handed::newly_caught(&edit) {
            let loss = self.loss(Cause::Obstructed(ConditionKind::Swallowed));
            return Some(loss.of_values(&call.to_string(), "").at_condition(handler));
        }
        let withheld = survivors.handed.withheld(&edit)?;
        let cause = match withheld.cause.clone() {
            cause @ (Cause::Dropped | Cause::Replaced) => {
                self.unless_gone(cause, self.old.first(), None)
            }
            cause => cause,
        };
        let places = edit.tests.map(|it| &it.first().place);
        Some(self.loss(cause).of_handed(places, &withheld))
    }

    /// What keeps every run of the test from counting, and did not before.
    fn new_skip(&self) -> Option<&PathCondition> {
        let old = self.old.runs.iter().find(|run| run.is_live())?;
        let inside = old.checks.iter().flat_map(|check| &check.conditions);
        let earlier = self
            .old
            .runs
            .iter()
            .flat_map(|run| &run.conditions)
            .chain(inside);
        let base_conditions =
            BaseConditions::new(earlier.filter(|condition| !condition.is_never_true()));
        let edit = (self.tests).edit(self.index, self.tests.successors[self.index]?);
        let is_new = |condition: &PathCondition, run| {
            !base_conditions.allows(condition, run) && !base_conditions.became(condition, &edit)
        };
        let skips = self.new?.runs.iter().map(|run| {
            run.conditions
                .iter()
                .find(|condition| is_new(condition, run))
        });
        skips.collect::<Option<Vec<_>>>()?.first().copied()
    }

    fn check_loss(&self, old: &Item, outcome: &CheckOutcome) -> Loss {
        let loss = |cause| self.loss(cause).of_check(old.test, old.check);
        let became = |cause, new: &Item| loss(cause).now(new.test, new.check);
        let unless_gone = |cause| self.unless_gone(cause, old.test, Some(old.check));
        match outcome {
            CheckOutcome::Rewritten(new, it) => became(self.rewrite(old, new), new).differing(it),
            CheckOutcome::Changed(new, it) => became(Cause::Changed, new).differing(it),
            CheckOutcome::Respecified(new, stub) => became(Cause::Respecified(stub.clone()), new),
            CheckOutcome::Weakened(new) => became(unless_gone(Cause::Loosened), new),
            CheckOutcome::Replaced(new, it) => became(self.replacement(old, it), new).differing(it),
            CheckOutcome::Obstructed(it) => loss(obstruction(it)).at_condition(it),
            CheckOutcome::Kept | CheckOutcome::Missing => loss(unless_gone(self.absence())),
        }
    }

    fn rewrite(&self, old: &Item, new: &Item) -> Cause {
        let edit = self.tests.edit(old.test_index, new.test_index);
        match old.check.written == new.check.written && !edit.reach().is_changed {
            true => Cause::Prepared,
            false => Cause::Followed,
        }
    }

    /// No unit that went excuses a stand-in in its place.
    fn replacement(&self, old: &Item, difference: &Difference) -> Cause {
        match difference.change == SubjectChange::StandIn && is_of_a_stand_in(&difference.new) {
            true => Cause::Replaced,
            false => self.unless_gone(Cause::Replaced, old.test, Some(old.check)),
        }
    }

    fn absence(&self) -> Cause {
        if self.new.is_some() {
            Cause::Dropped
        } else {
            Cause::Removed
        }
    }

    /// A test with no assertion still shows that its code runs.
    fn smoke_loss(&self, survivors: &Survivors) -> Option<Loss> {
        let is_smoke = |run: &&&Test| run.is_live() && !run.is_example && handed::is_smoke(run);
        let lost = self
            .old
            .runs
            .iter()
            .filter(is_smoke)
            .find(|run| !survivors.runs_all_of(run))?;
        let does_work = |run: &&Test| {
            !run.effects.is_empty()
                && (lost.checks.is_empty()
                    || run
                        .checks
                        .iter()
                        .any(|check| !check.conditions.iter().any(PathCondition::is_never_true)))
        };
        let live = |test: &TestWithRows| test.runs.iter().filter(|run| run.is_live()).count();
        let is_kept = self
            .new
            .is_some_and(|new| new.runs.iter().any(does_work) && live(new) >= live(self.old));
        (!is_kept).then(|| self.loss(self.unless_gone(self.absence(), lost, None)))
    }

    fn edit(&self, survivors: &Survivors) -> Option<Loss> {
        let is_edited = |run: &&&Test| {
            !survivors.content_hashes.contains(&run.content_hash()) && !run.is_idle_example()
        };
        let edited = self.old.runs.iter().find(is_edited)?;
        let after = self
            .new
            .iter()
            .flat_map(|new| &new.runs)
            .map(|run| run.content_hash());
        Some(
            self.loss(Cause::Edited)
                .identified_by(after.fold(edited.content_hash(), mix)),
        )
    }
}

fn obstruction(condition: &PathCondition) -> Cause {
    match condition.kind {
        ConditionKind::Skip | ConditionKind::Focus => Cause::Disabled,
        kind => Cause::Obstructed(kind),
    }
}
