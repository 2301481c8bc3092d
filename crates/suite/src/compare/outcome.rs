//! What became of a check that the new side does not make as it was.
//!
//! A check was *rewritten* if another asks as much in its place, and the change of the code explains
//! each way in which the two differ. Anything less is a loss.

use std::cmp::Reverse;
use std::fmt;

use rustc_hash::FxHashMap;
use tracing::debug;

use super::candidates::{Candidate, nearest};
use super::counterparts::counterparts;
use super::edit::TestEdit;
use super::matching::Matcher;
use super::overturned;
use super::pool::{Item, Key};
use super::preparation::is_prepared_further;
use super::quote::is_in_own_test;
use super::rank::{Rank, asks_as_much, asks_for_a_part, spells_out};
use super::replacement::{Replacement, unexplained_condition};
use super::stated::{has_value, literals, pieces};
use super::strength::{self, Weight};
use super::subject_diff::{Difference, SubjectChange, are_other_fields, is_further_input};
use crate::model::claim::Relation;
use crate::model::value::{is_computed, spine};
use crate::model::{PathCondition, Test};

#[derive(Clone)]
pub enum CheckOutcome<'t> {
    Kept,
    /// It asks as much, and the change of the code explains how it differs.
    Rewritten(Item<'t>, Difference),
    /// It asks as much of another value, though nothing that it reaches changed.
    Changed(Item<'t>, Difference),
    /// It was rewritten while the stub of this name was filled in.
    Respecified(Item<'t>, String),
    Obstructed(&'t PathCondition),
    Weakened(Item<'t>),
    /// Another subject or other inputs took its place.
    Replaced(Item<'t>, Difference),
    Missing,
}

impl CheckOutcome<'_> {
    /// No new check asks as much in its place.
    pub fn is_lost(&self) -> bool {
        matches!(self, Self::Weakened(_) | Self::Replaced(..) | Self::Missing)
    }
}

impl fmt::Display for CheckOutcome<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Kept => write!(f, "is kept in another spelling"),
            Self::Rewritten(new, it) => write!(
                f,
                "became {new}, which asks as much; the change of the code explains {it}"
            ),
            Self::Changed(new, _) => {
                write!(f, "became {new}, though nothing that it reaches changed")
            }
            Self::Respecified(new, stub) => {
                write!(f, "became {new}, while the stub `{stub}` was filled in")
            }
            Self::Obstructed(it) => write!(f, "now depends on line {}", it.place.lines.start()),
            Self::Weakened(new) => write!(f, "became {new}, which asks less"),
            Self::Replaced(new, it) => write!(f, "gave way to {new}; nothing explains {it}"),
            Self::Missing => write!(f, "has no counterpart"),
        }
    }
}

type Step<'t, 'r> = fn(&mut LossClassifier<'t, 'r>, &Item<'t>) -> Option<CheckOutcome<'t>>;

pub struct LossClassifier<'t, 'r> {
    matcher: Matcher<'t, 'r>,
    /// For how many old values a new check stands so far.
    paid: FxHashMap<usize, usize>,
}

impl<'t, 'r> LossClassifier<'t, 'r> {
    pub fn new(matcher: Matcher<'t, 'r>) -> Self {
        Self {
            matcher,
            paid: FxHashMap::default(),
        }
    }

    pub fn outcomes(mut self, open: Vec<Item<'t>>) -> Vec<(Item<'t>, CheckOutcome<'t>)> {
        let counterparts = counterparts(&self.matcher, &open);
        let mut found = vec![None; open.len()];
        // A strong check has the first pick, since a weak one can do with what is left.
        let mut order: Vec<_> = (0..open.len()).collect();
        order.sort_by_cached_key(|&at| Reverse(Rank::of(open[at].claim())));
        for (step, is_in_place) in Self::steps() {
            order.retain(|&at| {
                self.matcher.focus = counterparts[at].filter(|_| is_in_place);
                if !is_in_place || self.matcher.focus.is_some() {
                    found[at] = step(&mut self, &open[at]);
                }
                found[at].is_none()
            });
        }
        let found = found.into_iter();
        let outcomes = std::iter::zip(open, found.map(|it| it.unwrap_or(CheckOutcome::Missing)));
        let mut outcomes = Vec::from_iter(outcomes);
        overturned::follow(&mut outcomes);
        let outcomes = outcomes.into_iter().inspect(|(old, outcome)| {
            debug!("{old} {outcome}");
            if let CheckOutcome::Weakened(new) | CheckOutcome::Replaced(new, _) = outcome {
                debug!(
                    "  it was read as `{}`, and now as `{}`",
                    old.claim(),
                    new.claim()
                );
            }
        });
        outcomes
            .filter(|(_, it)| !matches!(it, CheckOutcome::Kept))
            .collect()
    }

    /// Each with whether it looks only at a check's counterpart, which is the surest match.
    fn steps() -> Vec<(Step<'t, 'r>, bool)> {
        let equals: &[Step] = &[
            Self::obstructed_in_place,
            Self::prepared_further,
            Self::as_written,
            Self::of_same_subject,
            Self::implied,
            Self::respelled,
            Self::obstructed_elsewhere,
            Self::revalued,
            Self::loosened_in_place,
            |it, old| it.carried_over(old, |it| it.has_moved()),
            |it, old| it.rewritten_with_its_test(old, true),
            |it, old| it.rewritten_with_its_test(old, false),
            // Last, so that a weak check takes no equal from a strong one.
            |it, old| it.carried_over(old, |it| it.is_sharper()),
        ];
        let lessers: &[Step] = &[Self::weakened, Self::replaced];
        let mut steps = Vec::new();
        for group in [equals, lessers] {
            for is_in_place in [true, false] {
                steps.extend(group.iter().map(|step| (*step, is_in_place)));
            }
        }
        steps
    }

    fn item(&self, at: usize) -> Item<'t> {
        self.matcher.pool.items[at]
    }

    fn edit(&self, old: &Item, new: &Item) -> std::rc::Rc<TestEdit<'t>> {
        self.matcher.tests.edit(old.test_index, new.test_index)
    }

    fn replacement<'c>(
        &self,
        old: &'c Item<'t>,
        candidate: &'c Candidate<'t>,
    ) -> Replacement<'c, 't> {
        let edit = self.edit(old, &candidate.new);
        let Item { test, check, .. } = candidate.new;
        let beside = self.matcher.tests.assertions_beside(old, &candidate.new);
        Replacement {
            is_of_a_neighbour: beside.is_some_and(|it| it.make(check))
                && is_in_own_test(test, check),
            old,
            candidate,
            edit,
            is_in_successor: self.matcher.is_successor(old, &candidate.new),
        }
    }

    /// Lets the check at `at` stand for `old`. One that pins several values stands for as many, and
    /// for every piece of text that they hold.
    fn pay(&mut self, old: &Item, at: usize) {
        if spells_out(self.item(at).claim(), old.claim()) {
            return;
        }
        let values = |item: &Item| literals(&item.claim().expected).len().max(1);
        let pinned = values(&self.item(at));
        let paid = self.paid.entry(at).or_default();
        *paid += values(old);
        if *paid >= pinned {
            self.matcher.pool.spend(at);
        }
    }

    /// The outcome of a check that asks as much as before, and differs so.
    fn rewritten(&self, old: &Item, new: Item<'t>, difference: Difference) -> CheckOutcome<'t> {
        let is_in_place = old.check.history == new.check.history;
        if !is_in_place && !(self.matcher.heirs).may_inherit(old.test_index, new.test_index) {
            return CheckOutcome::Missing;
        }
        let edit = self.edit(old, &new);
        if let Some(condition) = unexplained_condition(old, &new, &edit) {
            return CheckOutcome::Obstructed(condition);
        }
        let reach = edit.reach();
        if let Some(stub) = reach
            .filled_stub
            .filter(|_| is_respecified(old, &new, &difference))
        {
            CheckOutcome::Respecified(new, stub.to_owned())
        } else if reach.is_changed
            || edit.explains_value(&old.claim().expected, &new.claim().expected)
        {
            CheckOutcome::Rewritten(new, difference)
        } else {
            CheckOutcome::Changed(new, difference)
        }
    }

    fn obstructed_in_place(&mut self, old: &Item<'t>) -> Option<CheckOutcome<'t>> {
        let test = self.matcher.tests.successors[old.test_index]?;
        self.obstructed(old, Key::ClaimIn(test, old.claim().key()))
    }

    /// Another test's conditions are its own, as long as this one lives on.
    fn obstructed_elsewhere(&mut self, old: &Item<'t>) -> Option<CheckOutcome<'t>> {
        if self.matcher.tests.successors[old.test_index].is_some() {
            return None;
        }
        self.obstructed(old, Key::Claim(old.claim().key()))
    }

    /// The same claim is made, behind a new condition or without its `await`.
    fn obstructed(&mut self, old: &Item<'t>, key: Key) -> Option<CheckOutcome<'t>> {
        let at = self.matcher.unused(old, key).next()?;
        let new = self.matcher.pool.spend(at);
        let production = self.matcher.tests.impact.production();
        let is_synchronous =
            spine(&new.claim().subject).any(|it| production.signatures().is_new(&it.label));
        Some(match is_synchronous || new.new_condition(old).is_some() {
            true => self.rewritten(old, new, Difference::default()),
            false => CheckOutcome::Weakened(new),
        })
    }

    /// The assertion reads as it did, and a helper only adds to what its subject is built from.
    fn prepared_further(&mut self, old: &Item<'t>) -> Option<CheckOutcome<'t>> {
        let key = Key::WrittenIn(
            self.matcher.tests.successors[old.test_index]?,
            old.check.written,
        );
        let fits = |&at: &usize| {
            let new = self.item(at);
            is_prepared_further(old, &new) && new.new_condition(old).is_none()
        };
        let at = self.matcher.unused(old, key).find(fits)?;
        let new = self.item(at);
        let difference = self
            .edit(old, &new)
            .difference_in_subjects(old.claim(), new.claim());
        if !is_only_prepared_otherwise(&difference, old, &new) {
            return None;
        }
        self.matcher.pool.spend(at);
        Some(match difference.change {
            SubjectChange::Harmless => CheckOutcome::Kept,
            _ => CheckOutcome::Rewritten(new, difference),
        })
    }

    /// The assertion reads as it did, and both its sides are worked out from a setup that differs.
    fn as_written(&mut self, old: &Item<'t>) -> Option<CheckOutcome<'t>> {
        let (before, test) = (old.claim(), self.matcher.tests.successors[old.test_index]?);
        let edit = self.matcher.tests.edit(old.test_index, test);
        let difference = |at: usize| {
            let after = self.item(at).claim();
            let is_alike = before.is(after.relation, after.holds) && asks_as_much(before, after);
            let both = edit
                .difference(&before.subject, &after.subject)
                .or_worse(edit.difference(&before.expected, &after.expected));
            (is_alike && both.is_explained()).then_some((at, both))
        };
        if !is_computed(&before.expected) {
            return None;
        }
        let (at, both) = self
            .matcher
            .unused(old, Key::WrittenIn(test, old.check.written))
            .find_map(difference)?;
        Some(self.with_other_value(old, at, both))
    }

    /// The very same subject is held to another value, in the same test.
    fn of_same_subject(&mut self, old: &Item<'t>) -> Option<CheckOutcome<'t>> {
        let key = Key::SubjectIn(
            self.matcher.tests.successors[old.test_index]?,
            old.claim().subject.hash,
        );
        let is_changed = |&at: &usize| {
            let new = self.item(at);
            self.matcher.weigh(old, &new) == Some(Weight::Changed)
                && !self.matcher.tests.is_added_elsewhere(old, &new)
        };
        let at = self.matcher.unused(old, key).find(is_changed)?;
        Some(self.with_other_value(old, at, Difference::default()))
    }

    /// The same demand of a subject that is spelled or prepared otherwise.
    fn respelled(&mut self, old: &Item<'t>) -> Option<CheckOutcome<'t>> {
        let fits = |it: &Candidate| {
            it.difference.is_explained() && !asks_for_a_part(old.claim(), it.new.claim())
        };
        let covering = self.matcher.candidates_up_to(old, Weight::Covers);
        let Candidate { at, difference, .. } = nearest(old, covering.filter(fits))?;
        let new = self.item(at);
        if !spells_out(new.claim(), old.claim()) {
            self.matcher.pool.spend(at);
        }
        let is_kept =
            difference.change == SubjectChange::Harmless && new.new_condition(old).is_none();
        Some(if is_kept {
            CheckOutcome::Kept
        } else {
            self.rewritten(old, new, difference)
        })
    }

    /// A check of something that is worked out from the subject asks as much.
    fn implied(&mut self, old: &Item<'t>) -> Option<CheckOutcome<'t>> {
        let weighed = |at: usize| {
            let new = self.item(at);
            let weight = strength::by_derived(old.claim(), new.claim())?;
            new.new_condition(old).is_none().then_some((weight, at))
        };
        match self
            .matcher
            .places(old)
            .into_iter()
            .filter_map(weighed)
            .min()?
        {
            (Weight::Covers, _) => Some(CheckOutcome::Kept),
            (Weight::Changed, at) => Some(self.with_other_value(old, at, Difference::default())),
            (Weight::Weaker, _) => None,
        }
    }

    /// As strong a demand of the same subject, with another value.
    fn revalued(&mut self, old: &Item<'t>) -> Option<CheckOutcome<'t>> {
        let is_changed = |&at: &usize| {
            let new = self.item(at);
            let weight = self.matcher.weigh(old, &new);
            weight.is_some_and(|it| it < Weight::Weaker)
                && !self.matcher.tests.is_added_elsewhere(old, &new)
        };
        let relative = self
            .matcher
            .own_relatives(old)
            .find(is_changed)
            .map(|at| (at, Difference::default()));
        let respelled = || {
            let fits = |it: &Candidate<'t>| {
                it.difference.is_explained() && self.replacement(old, it).is_as_strong()
            };
            let best = nearest(old, self.matcher.candidates(old).filter(fits))?;
            Some((best.at, best.difference))
        };
        let (at, difference) = relative.or_else(respelled)?;
        Some(self.with_other_value(old, at, difference))
    }

    fn with_other_value(
        &mut self,
        old: &Item<'t>,
        at: usize,
        subjects: Difference,
    ) -> CheckOutcome<'t> {
        let (new, before) = (self.item(at), old.claim());
        let is_whole = spine(&before.subject)
            .skip(1)
            .any(|it| *it == new.claim().subject);
        // A value may stand for each of its parts, and for the type and the message of an error.
        if !is_whole && before.relation != Relation::Throws {
            self.pay(old, at);
        }
        let values = difference_in_values(&self.matcher, old, &new);
        let is_same = values.change == SubjectChange::Harmless;
        if is_same && subjects.change == SubjectChange::Harmless && new.new_condition(old).is_none()
        {
            return CheckOutcome::Kept;
        }
        let values = Difference {
            change: SubjectChange::Follows,
            ..values
        };
        self.rewritten(old, new, values.or_worse(subjects))
    }

    /// Its subject is now held to a lower rank, so no check of another subject is its equal.
    fn loosened_in_place(&mut self, old: &Item<'t>) -> Option<CheckOutcome<'t>> {
        let is_guard = |new: &Item| {
            let mut of_parts = self
                .matcher
                .unused(old, Key::Whole(new.claim().subject.hash));
            of_parts.any(|at| self.matcher.is_successor(old, &self.item(at)))
        };
        let fits = |it: &Candidate<'t>| {
            self.matcher.tests.is_in_place(old, &it.new)
                && self.replacement(old, it).is_demoted()
                && !is_guard(&it.new)
        };
        let at = self.matcher.candidates(old).find(fits)?.at;
        Some(CheckOutcome::Weakened(self.matcher.pool.spend(at)))
    }

    /// Its question is asked in another form.
    fn carried_over(
        &mut self,
        old: &Item<'t>,
        does: fn(&Replacement) -> bool,
    ) -> Option<CheckOutcome<'t>> {
        let fits = |it: &Candidate<'t>| does(&self.replacement(old, it));
        let Candidate {
            at,
            new,
            mut difference,
            ..
        } = self.matcher.candidates(old).find(fits)?;
        self.pay(old, at);
        difference.change = SubjectChange::Follows;
        Some(self.rewritten(old, new, difference))
    }

    /// Where a test was reworked with the code, a check need only have its equal in it. Those whose
    /// value is still expected choose first.
    fn rewritten_with_its_test(
        &mut self,
        old: &Item<'t>,
        needs_its_value: bool,
    ) -> Option<CheckOutcome<'t>> {
        let fits = |it: &Candidate<'t>| {
            (!needs_its_value || has_value(&it.new.claim().expected, &old.claim().expected))
                && self.matcher.is_heir(old, it)
                && self.replacement(old, it).is_of_a_rework()
        };
        let least = |it: &Candidate| {
            (
                it.new.check.written != old.check.written,
                it.new.claim().relation != old.claim().relation && !needs_its_value,
                Rank::of(it.new.claim()),
                it.difference.change,
            )
        };
        let Candidate {
            at,
            new,
            difference,
            ..
        } = self
            .matcher
            .candidates(old)
            .filter(fits)
            .min_by_key(least)?;
        self.pay(old, at);
        Some(self.rewritten(old, new, difference))
    }

    /// A lesser demand of the same subject, or of a part of it.
    fn weakened(&mut self, old: &Item<'t>) -> Option<CheckOutcome<'t>> {
        let is_about_it = |&at: &usize| {
            let new = self.item(at);
            self.matcher.weigh(old, &new).is_some()
                || spine(&new.claim().subject).any(|it| *it == old.claim().subject)
        };
        let relative = self.matcher.own_relatives(old).find(is_about_it);
        // While its test lives on, a lesser check elsewhere is no form of this one.
        let successor = self.matcher.tests.successors[old.test_index];
        let is_in_place = |it: &Candidate| successor.is_none_or(|test| test == it.new.test_index);
        let respelled = || {
            self.matcher
                .candidates(old)
                .find(|it| is_in_place(it) && it.difference.is_explained())
                .map(|it| it.at)
        };
        let at = relative.or_else(respelled)?;
        Some(CheckOutcome::Weakened(self.matcher.pool.spend(at)))
    }

    /// What stands in its place, to show beside it.
    fn replaced(&mut self, old: &Item<'t>) -> Option<CheckOutcome<'t>> {
        let test = self.matcher.tests.successors[old.test_index]?;
        let unlikeness = |it: &Candidate| {
            (
                it.new.check.written != old.check.written,
                it.new.claim().expected != old.claim().expected,
            )
        };
        let own = self
            .matcher
            .candidates(old)
            .filter(|it| it.new.test_index == test);
        let Candidate { at, difference, .. } = own.min_by_key(unlikeness)?;
        Some(CheckOutcome::Replaced(
            self.matcher.pool.spend(at),
            difference,
        ))
    }
}

/// How the expected values differ: harmlessly, or as a change of the code may call for.
fn difference_in_values(matcher: &Matcher, old: &Item, new: &Item) -> Difference {
    let (before, after) = (old.claim(), new.claim());
    if is_extended(old, new) || matcher.weigh(old, new) == Some(Weight::Covers) {
        Difference::default()
    } else if before.expected.is_data || !before.is(after.relation, after.holds) {
        Difference::of_values(&before.expected, &after.expected)
    } else {
        matcher
            .tests
            .edit(old.test_index, new.test_index)
            .difference(&before.expected, &after.expected)
    }
}

/// Whether the subjects of two checks that read alike differ in no more than how they are built.
fn is_only_prepared_otherwise(difference: &Difference, old: &Item, new: &Item) -> bool {
    let is_item = difference.new.exists() && is_further_input(&difference.new, false);
    let looks_elsewhere =
        are_other_fields(&difference.old, &difference.new) && old.test.body != new.test.body;
    difference.change != SubjectChange::StandIn
        && (difference.is_explained()
            || !(is_item || difference.is_in_condition || looks_elsewhere))
}

/// That a stub fails is no specification, and a test may follow the signature that it is given.
fn is_respecified(old: &Item, new: &Item, difference: &Difference) -> bool {
    let expects_otherwise = old.claim().expected != new.claim().expected
        || !old.claim().is(new.claim().relation, new.claim().holds);
    old.claim().relation != Relation::Throws && (expects_otherwise || !difference.is_explained())
}

/// The expected value keeps all that it had, and gains only what the test now puts in.
fn is_extended(old: &Item, new: &Item) -> bool {
    let (before, after) = (&old.claim().expected, &new.claim().expected);
    let mut kept = pieces(before).into_iter().peekable();
    let mut added = pieces(after);
    added.retain(|piece| kept.next_if_eq(piece).is_none());
    let inputs = |test: &Test| -> Vec<_> { test.effects.iter().flat_map(pieces).collect() };
    let is_put_in = || {
        let (earlier, now) = (inputs(old.test).concat(), inputs(new.test).concat());
        now.len() > earlier.len()
            && added.iter().any(|piece| !earlier.contains(piece))
            && added.iter().all(|piece| now.contains(piece))
    };
    kept.peek().is_none() && !added.is_empty() && !is_computed(after) && is_put_in()
}
