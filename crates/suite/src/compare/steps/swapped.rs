//! A step that a check rested on, and that is now taken with other inputs.

use sprag_grammars::testing::Op;
use sprag_syntax::suite::Term;

use super::bearing::Bearing;
use super::diff::{Step, StepDiff};
use super::{Fault, Undermined};
use crate::compare::plumbing::may_be_plumbing;
use crate::compare::preparation::target;
use crate::compare::rework::Rework;
use crate::compare::stated::pieces;
use crate::compare::subject_diff::{Difference, SubjectChange};
use crate::model::Test;

pub fn find<'t>(steps: &StepDiff<'t, '_>) -> Option<Undermined<'t>> {
    steps.gone.iter().find_map(|&step| {
        let own = match steps.answer(step.term) {
            Some(_) => Bearing::Answers,
            None => Bearing::Feeds,
        };
        let mut bearings = [own, Bearing::Causes, Bearing::Precedes].into_iter();
        bearings.find_map(|it| swap(steps, step, it))
    })
}

fn swap<'t>(steps: &StepDiff<'t, '_>, step: Step, bearing: Bearing) -> Option<Undermined<'t>> {
    let rivals = steps.rivals(step).iter().map(|it| it.term);
    let mut rivals = rivals
        .filter(|it| takes_its_place(step.term, it, bearing))
        .peekable();
    rivals.peek()?;
    let check = steps.check_of(step, bearing)?;
    let differences = rivals.map(|it| difference(steps, [step.term, it], bearing));
    let least = differences.min_by_key(|it| it.change)?;
    let is_swapped = !least.is_explained() && !is_excused(steps, step, &least, bearing);
    is_swapped.then(|| check.with(Fault::Swapped(least)))
}

/// The less is known of a step's bearing, the more its rival must be like it.
fn takes_its_place(old: &Term, new: &Term, bearing: Bearing) -> bool {
    match bearing {
        Bearing::Answers | Bearing::Feeds => target(old) == target(new),
        Bearing::Causes => {
            let calls = old.as_call().zip(new.as_call());
            calls.is_some_and(|(old, new)| old.callee().label == new.callee().label)
        }
        Bearing::Precedes => is_revalued(old, new),
    }
}

/// Whether the two are alike but for their literals.
fn is_revalued(old: &Term, new: &Term) -> bool {
    let are_alike = || {
        old.label == new.label
            && old.parts.len() == new.parts.len()
            && std::iter::zip(&old.parts, &new.parts).all(|(old, new)| is_revalued(old, new))
    };
    old == new
        || old.op == new.op
            && (matches!(old.op, Op::Text | Op::Number | Op::Constant) || are_alike())
}

fn difference(steps: &StepDiff, [old, new]: [&Term; 2], bearing: Bearing) -> Difference {
    match (bearing, steps.answer(old).zip(steps.answer(new))) {
        (Bearing::Answers, Some((old, new))) => steps.edit.difference_in_answers(old, new),
        (Bearing::Answers, None) => Difference::default(),
        _ => steps.edit.difference(old, new),
    }
}

fn is_excused(steps: &StepDiff, step: Step, difference: &Difference, bearing: Bearing) -> bool {
    let Difference {
        old, new, change, ..
    } = difference;
    let mut holders = steps.rivals(step).iter().filter(|it| it.term.contains(old));
    let rework = Rework(steps.edit);
    match bearing {
        Bearing::Causes => rework.excuses(*change),
        Bearing::Precedes => {
            is_weighed_with_a_check(steps.old, step.term, old)
                || has_gained_words(old, new)
                || holders.next().is_some()
                || rework.excuses(SubjectChange::OtherSetup)
        }
        // The value may have moved to a step of another kind.
        Bearing::Answers | Bearing::Feeds => {
            old.op != Op::Constant && holders.any(|it| target(it.term) != target(step.term))
                || rework.excuses(SubjectChange::OtherSetup)
        }
    }
}

/// Whether the comparison of checks has seen `step`, or its `value`.
fn is_weighed_with_a_check(test: &Test, step: &Term, value: &Term) -> bool {
    test.own_checks().any(|check| {
        check.claim.expected.contains(value)
            || check.claim.subject.contains(step) && !may_be_plumbing(test, check)
    })
}

fn has_gained_words(old: &Term, new: &Term) -> bool {
    let [before, after] = [old, new].map(pieces);
    let mut later = after.iter();
    after.len() > before.len() && before.iter().all(|piece| later.any(|it| it == piece))
}
