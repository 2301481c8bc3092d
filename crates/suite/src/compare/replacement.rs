//! Whether a new check is good enough to take the place of an old one.

use std::rc::Rc;

use sprag_grammars::testing::Op;

use super::base_conditions::BaseConditions;
use super::candidates::{Candidate, MAX_CANDIDATES};
use super::edit::TestEdit;
use super::pool::Item;
use super::rank::{Rank, asks_as_much, asks_for_a_part, is_now_missing, is_opposite, is_sharper};
use super::rework::Rework;
use super::stated::has_value;
use super::strength::Weight;
use super::subject_diff::{SubjectChange, is_mock};
use crate::impact::words::WordChange;
use crate::model::claim::Claim;
use crate::model::value::{is_drawn, is_stand_in};
use crate::model::{Check, ConditionKind, PathCondition};

pub struct Replacement<'c, 't> {
    pub old: &'c Item<'t>,
    pub candidate: &'c Candidate<'t>,
    /// Of the two tests that make the checks.
    pub edit: Rc<TestEdit<'t>>,
    pub is_in_successor: bool,
    /// The new check comes from another assertion that the test itself already had.
    pub is_of_a_neighbour: bool,
}

impl Replacement<'_, '_> {
    fn claims(&self) -> (&Claim, &Claim) {
        (self.old.claim(), self.candidate.new.claim())
    }

    /// Whether it asks as much of the same subject, where the values alone cannot order the two.
    pub fn is_as_strong(&self) -> bool {
        let (before, after) = self.claims();
        !asks_for_a_part(before, after)
            && !self.candidate.is_broader(self.old)
            && (self.candidate.weight < Weight::Weaker
                || asks_as_much(before, after) && self.is_value_explained()
                || is_now_missing(before, after)
                || self.is_text_as_in_code())
    }

    fn is_value_explained(&self) -> bool {
        let (before, after) = self.claims();
        let (old, new) = (&before.expected, &after.expected);
        let left = || WordChange::of_terms(old, new).left;
        !old.is_data && self.edit.difference(old, new).is_explained()
            || left().iter().any(|word| self.edit.reach().lost(word))
            || self.edit.constructs(old, new)
    }

    /// A text that the code has cut short, or made longer, can be asked for in no other way.
    fn is_text_as_in_code(&self) -> bool {
        let (before, after) = self.claims();
        let (old, new) = (&before.expected, &after.expected);
        before.is(after.relation, after.holds)
            && matches!(
                (old.op, new.op),
                (Op::Text, Op::Text) | (Op::Regex, Op::Regex)
            )
            && 2 * new.label.len() > old.label.len()
            && self
                .edit
                .reach()
                .explains_all(&WordChange::of_terms(old, new))
    }

    /// The value that was expected is now expected of something else, where the code now puts it.
    pub fn has_moved(&self) -> bool {
        let (before, after) = self.claims();
        self.candidate.difference.change == SubjectChange::OtherSubject
            && has_value(&after.expected, &before.expected)
            && !asks_for_a_part(before, after)
            && self.is_as_good()
            && self
                .edit
                .carries_over(self.old.check, self.candidate.new.check)
    }

    /// It reads the same field or call, and asks for something of a lower rank that is not new to
    /// the code.
    pub fn is_demoted(&self) -> bool {
        let (before, after) = self.claims();
        let entered = || WordChange::of_terms(&before.expected, &after.expected).entered;
        self.candidate.weight == Weight::Weaker
            && self.candidate.difference.is_explained()
            && before.subject.is(after.subject.op, &after.subject.label)
            && Rank::of(after) < Rank::of(before)
            && !(is_opposite(before, after) || is_inverted(self.old, &self.candidate.new))
            && !entered().iter().any(|it| self.edit.reach().gained(it))
    }

    /// Another assertion of the same test pins a value in its place.
    pub fn is_sharper(&self) -> bool {
        let ((before, after), new) = (self.claims(), &self.candidate.new);
        new.check.written != self.old.check.written
            && self.is_in_successor
            && is_sharper(before, after)
            && self.is_as_good()
    }

    fn is_as_good(&self) -> bool {
        self.has_its_rank() && self.is_sound()
    }

    /// About the real code, under no new condition, and no copy of a check that there was.
    fn is_sound(&self) -> bool {
        let ((before, after), new) = (self.claims(), &self.candidate.new);
        let is_real = !is_mock(&after.subject) || is_stand_in(&before.subject);
        is_real
            && !self.is_of_a_neighbour
            && unexplained_condition(self.old, new, &self.edit).is_none()
            && (!is_copy(new) || is_copy(self.old))
    }

    fn has_its_rank(&self) -> bool {
        let ((before, after), new) = (self.claims(), &self.candidate.new);
        let is_as_written = self.old.check.written == new.check.written && !after.expected.is_data;
        (is_as_written || new.test.checks_unchanged(new.check) || asks_as_much(before, after))
            && !self.candidate.is_plainly_looser(self.old)
    }

    /// Whether it will do because its test was reworked with the code.
    pub fn is_of_a_rework(&self) -> bool {
        let (before, after) = self.claims();
        is_inverted(self.old, &self.candidate.new)
            || (self.has_its_rank() || self.is_turned_round())
                && self.is_sound()
                && Rework(&self.edit).are_akin(&before.subject, &after.subject)
                && self.is_excused()
    }

    /// There and not there are two answers to one question, of whatever rank.
    fn is_turned_round(&self) -> bool {
        let (before, after) = self.claims();
        self.candidate.difference.is_explained()
            && is_opposite(before, after)
            && self.edit.reach().is_reworked()
    }

    fn is_excused(&self) -> bool {
        let difference = &self.candidate.difference;
        Rework(&self.edit).excuses(difference.change)
            && (difference.is_explained()
                || !Rework(&self.edit).abandons_a_case(&self.old.claim().subject))
    }
}

/// What is in the way of `new`, and is no condition of `old` as it was or as the code calls for.
pub fn unexplained_condition<'t>(
    old: &Item,
    new: &Item<'t>,
    edit: &TestEdit,
) -> Option<&'t PathCondition> {
    let (before, after) = (&old.check.conditions, &new.check.conditions);
    let is_gone = |was: &&PathCondition| {
        is_branch(was) && after.iter().all(|it| it.condition != was.condition)
    };
    let became = |was: &PathCondition, now: &PathCondition| {
        let difference = edit.difference_in_branches(&was.condition, &now.condition);
        let is_loop = [old, new].iter().all(|it| is_drawn(&it.claim().subject));
        difference.is_explained() || is_loop && Rework(edit).excuses(difference.change)
    };
    let is_rewritten = |now: &PathCondition| {
        is_branch(now)
            && after.len() <= before.len()
            && edit.reach().is_changed
            && before.iter().filter(is_gone).any(|was| became(was, now))
    };
    let earlier = BaseConditions::new(old.conditions());
    new.new_conditions(old, &earlier)
        .find(|it| !is_rewritten(it) && !earlier.became(it, edit))
}

fn is_branch(condition: &PathCondition) -> bool {
    condition.kind == ConditionKind::Branch && !condition.is_never_true()
}

/// Its test makes the same assertion twice in a row.
fn is_copy(item: &Item) -> bool {
    let own = item.check;
    let is_same = |it: &Check| {
        (&it.claim, it.history) == (&own.claim, own.history) && it.place.lines != own.place.lines
    };
    !own.claim.subject.is_data && item.test.checks.iter().take(MAX_CANDIDATES).any(is_same)
}

/// A call gave back the object that it was given and no longer does, and the test says more beside.
fn is_inverted(old: &Item, new: &Item) -> bool {
    let (before, after) = (old.claim(), new.claim());
    let is_argument = before
        .subject
        .as_call()
        .is_some_and(|it| it.arguments().contains(&before.expected));
    is_argument
        && !before.expected.parts.is_empty()
        && before.is(after.relation, !after.holds)
        && (&before.subject, &before.expected) == (&after.subject, &after.expected)
        && new.test.checks.len() > old.test.checks.len()
        && new.new_condition(old).is_none()
}
