//! A step that a check rested on, and that is gone with none in its place.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;
use sprag_grammars::testing::Op;
use sprag_syntax::suite::Term;

use super::bearing::{Bearing, Standing};
use super::diff::{Step, StepDiff};
use super::{Fault, Undermined};
use crate::compare::preparation::{object_of, target};
use crate::compare::rework::Rework;
use crate::compare::strength::is_absence;
use crate::compare::subject_diff::{SubjectChange, is_zero};
use crate::impact::words;
use crate::model::value::{is_absent, is_print, spine};
use crate::model::{Check, Test};

pub fn find<'t>(steps: &StepDiff<'t, '_>) -> Option<Undermined<'t>> {
    // A step that came may do the work of one that went from the same object.
    let reworked = FxHashSet::from_iter(steps.fresh.iter().filter_map(|it| origin(it.term)));
    let used = LazyCell::new(|| used_values(steps.old));
    steps.gone.iter().find_map(|&step| {
        let name = name_of(step)?;
        let is_bare = origin(step.term).is_some_and(|it| !reworked.contains(&it));
        let fed = is_bare.then(|| unfed(steps, step)).flatten();
        // A call whose result is used is a question, not a preparation.
        let check = fed
            .filter(|_| !used.contains(&step.term.hash))
            .or_else(|| uncaused(steps, step))?;
        let others = [&steps.old.effects[..step.at], &steps.new.effects];
        let is_repeat = others.iter().any(|it| it.contains(step.term));
        let is_idle = is_repeat || steps.edit.production().lost(name);
        (!is_idle).then(|| check.with(Fault::Dropped(name.to_owned())))
    })
}

fn unfed<'t>(steps: &StepDiff<'t, '_>, step: Step) -> Option<Standing<'t>> {
    let check = steps.check_of(step, Bearing::Feeds)?;
    let is_excused = resets(step.term)
        || steps.edit.names_a_removed_unit(step.term)
        || !is_absence(&check.old.claim) && Rework(steps.edit).excuses(SubjectChange::OtherSetup);
    (!is_excused).then_some(check)
}

/// Without its cause a check fails, unless it asks that nothing happened.
fn uncaused<'t>(steps: &StepDiff<'t, '_>, step: Step) -> Option<Standing<'t>> {
    let has_no_other = |check: &Standing| {
        let mut fresh = steps.fresh.iter();
        !fresh.any(|&it| may_cause(it, check.new) || name_of(it) == name_of(step))
    };
    let mut caused = steps.caused_by(step);
    caused.find(|it| is_absence(&it.old.claim) && has_no_other(it))
}

fn may_cause(Step { at, term }: Step, check: &Check) -> bool {
    at < check.effects_before
        && term.op == Op::Call
        && !is_print(term)
        && !check.claim.subject.contains(term)
}

fn name_of(step: Step<'_>) -> Option<&str> {
    target(step.term).map(|it| &*it.label)
}

/// Stands for the object of `step` as it was first made. The links of a chain are steps on that.
fn origin(step: &Term) -> Option<u64> {
    let made = spine(object_of(step)?).filter(|it| matches!(it.op, Op::Call | Op::Map));
    made.last().map(|it| it.hash)
}

/// It gives a field what that most often holds anyway.
fn resets(step: &Term) -> bool {
    let value = step.as_assign().map(|it| it.value());
    value.is_some_and(|it| is_zero(it) || is_absent(it))
}

/// Stands for each value that a check, a condition or another call is given.
fn used_values(test: &Test) -> FxHashSet<u64> {
    let checks = test.checks.iter().filter(|check| !check.is_incidental);
    let sides = checks.flat_map(|check| [&check.claim.subject, &check.claim.expected]);
    let given = test.effects.iter().flat_map(|effect| &effect.parts);
    let conditions = test.checks.iter().flat_map(|it| &it.conditions);
    let uses = sides.chain(given).chain(conditions.map(|it| &it.condition));
    words::parts(uses).map(|it| it.hash).collect()
}
