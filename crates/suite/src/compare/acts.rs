//! The call whose effect a check looks at, as in `notify(user)` before `assert not mail.sent`.
//!
//! Such a check calls no code under test, so the last call of that code before it is its subject.

use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::Call;

use super::edit::TestEdit;
use super::preparation::{Fault, Unprepared};
use super::quote::is_in_own_test;
use super::rework::Rework;
use super::strength::is_absence;
use crate::impact::is_under_test;
use crate::model::value::spine;
use crate::model::{Check, Test};

/// A check that reads as it did, after an act that is gone or has other inputs.
pub fn changed<'t>(tests @ [old, new]: [&'t Test; 2], edit: &TestEdit) -> Option<Unprepared<'t>> {
    let [before, after] = tests.map(Test::effect_hashes);
    if before.is_subset(&after) {
        return None;
    }
    let fresh = new.effects.iter().filter(|it| !before.contains(&it.hash));
    let fresh = Vec::from_iter(fresh.filter_map(Term::as_call));
    old.checks.iter().find_map(|check| {
        let act = act_of(check, old, edit).filter(|it| !after.contains(&it.hash))?;
        let new = successor(check, tests)?;
        let fault = match fresh.iter().all(|it| new.claim.subject.contains(it)) {
            true => dropped(act, check, edit),
            false => swapped(act, &fresh, edit),
        };
        let fault = fault.filter(|_| is_in_own_test(old, check))?;
        Some(Unprepared {
            old: check,
            new,
            fault,
        })
    })
}

/// Of the new checks that are written as `check` is, one that claims the same, or else the one in
/// its position.
fn successor<'t>(check: &Check, [old, new]: [&'t Test; 2]) -> Option<&'t Check> {
    let alike = |test: &'t Test| test.checks.iter().filter(|it| it.written == check.written);
    let position = alike(old).position(|it| std::ptr::eq(it, check))?;
    let same = alike(new).find(|it| it.claim == check.claim);
    same.or_else(|| alike(new).take(position + 1).last())
}

fn act_of<'t>(check: &Check, test: &'t Test, edit: &TestEdit) -> Option<Call<'t>> {
    let is_act = |call: &Call| is_under_test(edit.impact, &test.place.source.path, call);
    let mut own = spine(&check.claim.subject).filter_map(Term::as_call);
    if check.is_incidental || check.is_shared || own.any(|it| is_act(&it)) {
        return None;
    }
    let earlier = test
        .effects
        .get(test.ambient_effects..check.effects_before)?
        .iter();
    let last = earlier.filter_map(Term::as_call).rfind(is_act);
    last.filter(|it| !check.claim.subject.contains(it))
}

/// Without its act a check fails, unless it asks that nothing happened.
fn dropped(act: Call, check: &Check, edit: &TestEdit) -> Option<Fault> {
    let name = &act.callee().label;
    (is_absence(&check.claim) && !edit.production().lost(name))
        .then(|| Fault::Dropped(name.to_string()))
}

fn swapped(act: Call, fresh: &[Call], edit: &TestEdit) -> Option<Fault> {
    let namesakes = fresh
        .iter()
        .filter(|it| it.callee().label == act.callee().label);
    let differences = namesakes.map(|it| edit.difference(&act, it));
    let least = differences.min_by_key(|it| it.change)?;
    (!least.is_explained() && !Rework(edit).excuses(least.change)).then_some(Fault::Swapped(least))
}
