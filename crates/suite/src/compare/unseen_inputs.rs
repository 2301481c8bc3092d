//! An input that no subject shows, since its result comes back through a buffer, a socket or a
//! program.

use rustc_hash::FxHashMap;
use sprag_grammars::testing::Op;
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::Call;

use super::edit::TestEdit;
use super::means::is_idle;
use super::plumbing::may_be_plumbing;
use super::preparation::{Fault, Unprepared};
use super::rework::Rework;
use super::stated::pieces;
use super::subject_diff::{Difference, SubjectChange};
use crate::model::{Check, Test};

/// So many steps that went are held against so many that came.
const MOST_STEPS: usize = 32;

/// A check that reads as it did, after a step in the test itself that differs only in a stated value.
pub fn swapped<'t>(tests @ [old, new]: [&'t Test; 2], edit: &TestEdit) -> Option<Unprepared<'t>> {
    if old.body == new.body {
        return None;
    }
    let fresh = Vec::from_iter(steps_beyond(new, old).into_iter().map(|it| it.1));
    steps_beyond(old, new).into_iter().find_map(|(at, step)| {
        let alike = fresh.iter().filter(|it| is_revalued(step, it));
        let difference = alike
            .map(|it| edit.difference(step, it))
            .min_by_key(|it| it.change)?;
        let is_swapped = !difference.is_explained()
            && !is_weighed_with_a_check(old, step, &difference.old)
            && !is_still_given(&difference, &fresh)
            && !Rework(edit).excuses(SubjectChange::OtherSetup);
        let (old, new) = is_swapped.then(|| next_check(at, tests))??;
        let fault = Fault::Swapped(difference);
        Some(Unprepared { old, new, fault })
    })
}

/// Whether the comparison of checks has seen `step`, or its `value`.
fn is_weighed_with_a_check(test: &Test, step: &Term, value: &Term) -> bool {
    test.own_checks().any(|check| {
        check.claim.expected.contains(value)
            || check.claim.subject.contains(step) && !may_be_plumbing(test, check)
    })
}

/// The old value is in another step, or is a text that only gained words.
fn is_still_given(Difference { old, new, .. }: &Difference, steps: &[&Term]) -> bool {
    let [before, after] = [old, new].map(pieces);
    let mut later = after.iter();
    after.len() > before.len() && before.iter().all(|piece| later.any(|it| it == piece))
        || steps.iter().any(|it| it.contains(old))
}

/// The effects that `test` has more often than `other`, each with its place.
fn steps_beyond<'t>(test: &'t Test, other: &Test) -> Vec<(usize, &'t Term)> {
    let mut counts = FxHashMap::<_, usize>::default();
    for effect in &other.effects {
        *counts.entry(effect.hash).or_default() += 1;
    }
    let is_spare = |(_, effect): &(usize, &Term)| {
        let left = counts.entry(effect.hash).or_default();
        let is_spare = *left == 0;
        *left = left.saturating_sub(1);
        is_spare
    };
    let spare = test.effects.iter().enumerate().filter(is_spare);
    let acts = spare
        .filter(|(at, it)| *at >= test.ambient_effects && !it.as_call().is_some_and(is_no_input));
    acts.take(MOST_STEPS).collect()
}

/// The text of a `patch` names a place, and what it answers is compared apart.
fn is_no_input(call: Call) -> bool {
    is_idle(call) || call.callee().is(Op::Symbol, "patch")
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

/// The first check after the effect at this place that is still written as it was.
fn next_check(at: usize, [old, new]: [&Test; 2]) -> Option<(&Check, &Check)> {
    let mut later = old.own_checks().filter(|it| it.effects_before > at);
    later.find_map(|was| Some((was, new.own_checks().find(|it| it.written == was.written)?)))
}
