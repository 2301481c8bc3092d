//! A check that reads as it did, after a preparation that no longer does.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_grammars::testing::{ApiRole, Op, TestVocabulary};
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::{Call, View};

use super::edit::TestEdit;
use super::means::is_lookup;
use super::pool::Item;
use super::quote::is_in_own_test;
use super::rework::Rework;
use super::stated::keeps_data;
use super::strength::is_absence;
use super::subject_diff::{Difference, SubjectChange, is_zero};
use crate::impact::words;
use crate::model::value::{is_absent, is_computed, is_of_a_stand_in, named, spine, without_await};
use crate::model::{Check, Test};

pub struct Unprepared<'t> {
    pub old: &'t Check,
    pub new: &'t Check,
    pub fault: Fault,
}

/// What became of a step before the check.
pub enum Fault {
    /// The one of this name is gone.
    Dropped(String),
    Swapped(Difference),
    /// A new one of this name makes what is checked.
    Staged(String),
    /// The one of this name now comes after the check.
    Early(String),
}

/// A check that reads as it did, though a step that fed its subject is gone.
pub fn unprepared<'t>([old, new]: [&'t Test; 2], edit: &TestEdit) -> Option<Unprepared<'t>> {
    let [before, after] = [old, new].map(steps);
    let kept = new.effect_hashes();
    // A method that came may do the work of one that went.
    let fresh = after.keys().filter(|it| before.get(it) < after.get(it));
    let reworked = FxHashSet::from_iter(fresh.map(|(object, _)| *object));
    let is_gone = |action: &&Term| {
        let is_rarer =
            |step: Step| after.get(&step) < before.get(&step) && !reworked.contains(&step.0);
        !kept.contains(&action.hash) && step(action).is_some_and(is_rarer) && !resets(action)
    };
    let used = LazyCell::new(|| used_values(old));
    let mut gone = old.effects.iter().filter(is_gone);
    gone.find_map(|action| {
        // A call whose result is used is a question, not a preparation.
        let was = fed_check(old, action).filter(|_| !used.contains(&action.hash))?;
        let new = new.checks.iter().find(|it| it.claim == was.claim)?;
        let name = &target(action)?.label;
        let is_excused = edit.production().lost(name)
            || edit.names_a_removed_unit(action)
            || !is_absence(&was.claim) && Rework(edit).excuses(SubjectChange::OtherSetup);
        let fault = Fault::Dropped(name.to_string());
        (!is_excused).then_some(Unprepared {
            old: was,
            new,
            fault,
        })
    })
}

/// Stands for an object as it was first made, with the name of one of its methods or fields.
type Step<'t> = (u64, &'t str);

/// The links of a chain are steps on the object that it starts from.
fn step(action: &Term) -> Option<Step<'_>> {
    let made = spine(object_of(action)?).filter(|it| matches!(it.op, Op::Call | Op::Map));
    Some((made.last()?.hash, &target(action)?.label))
}

/// How often a test takes each.
fn steps(test: &Test) -> FxHashMap<Step<'_>, usize> {
    let mut steps = FxHashMap::default();
    for step in test.effects.iter().filter_map(step) {
        *steps.entry(step).or_default() += 1;
    }
    steps
}

/// It gives a field what that most often holds anyway.
fn resets(action: &Term) -> bool {
    let value = action.as_assign().map(|it| it.value());
    value.is_some_and(|it| is_zero(it) || is_absent(it))
}

/// A call that fed the subject of a check, or a stand-in, and that is now given other inputs.
pub fn swapped<'t>([old, new]: [&'t Test; 2], edit: &TestEdit) -> Option<Unprepared<'t>> {
    if old.effects.len() != new.effects.len() {
        return None;
    }
    let kept = new.effect_hashes();
    let pairs = old.effects.iter().zip(&new.effects);
    let mut edited =
        pairs.filter(|(was, now)| target(was) == target(now) && !kept.contains(&was.hash));
    edited.find_map(|(action, now)| {
        let (old, difference) = match canned(old, action).zip(canned(new, now)) {
            Some((before, after)) => (
                later_checks(old, action).next()?,
                edit.difference_in_answers(before, after),
            ),
            None => (fed_check(old, action)?, edit.difference(action, now)),
        };
        let new = new.checks.iter().find(|it| it.claim == old.claim)?;
        let is_swapped =
            !difference.is_explained() && !Rework(edit).excuses(SubjectChange::OtherSetup);
        let fault = Fault::Swapped(difference);
        is_swapped.then_some(Unprepared { old, new, fault })
    })
}

fn fed_check<'t>(test: &'t Test, action: &Term) -> Option<&'t Check> {
    let receiver = receiver(action)?;
    later_checks(test, action).find(|it| spine(&it.claim.subject).any(|it| it == receiver))
}

fn later_checks<'t>(test: &'t Test, action: &Term) -> impl Iterator<Item = &'t Check> + use<'t> {
    let before = test.effects.iter().take_while(|it| *it != action).count();
    let checks = test.checks.iter();
    checks.filter(move |it| !it.is_incidental && it.effects_before > before)
}

/// The data that `action` has a stand-in answer with.
fn canned<'t>(test: &Test, action: &'t Term) -> Option<&'t Term> {
    let vocabulary = TestVocabulary::of(test.place.source.language);
    let target = target(action)?;
    let answer = match action.view() {
        View::Call(call) if vocabulary.method(&target.label) == Some(ApiRole::Stub) => {
            Some(call.first_argument())
        }
        View::Call(call) => named(call.arguments(), "return_value"),
        _ => action
            .as_assign()
            .filter(|_| is_of_a_stand_in(target))
            .map(|it| it.value()),
    };
    answer.filter(|it| it.is_data)
}

/// Whether the same assertion is about all the same values, and the test itself gives the
/// checked call no others.
pub fn is_prepared_further(old: &Item, new: &Item) -> bool {
    let (before, after) = (old.claim(), new.claim());
    before.is(after.relation, after.holds)
        && (before.expected == after.expected || is_computed(&before.expected))
        && keeps_data(&before.expected, &after.expected)
        && keeps_data(&before.subject, &after.subject)
        && (old.test.body == new.test.body
            || is_in_own_test(old.test, old.check)
                && is_asked_alike(&before.subject, &after.subject))
}

/// Whether the two differ only in the object that their last method is called on.
fn is_asked_alike(old: &Term, new: &Term) -> bool {
    let (old, new) = (without_await(old), without_await(new));
    let is_same = |(old, new): (&Term, &Term)| old == new || is_asked_alike(old, new);
    let methods = old
        .as_call()
        .zip(new.as_call())
        .filter(|it| it.0.callee().op == Op::Member);
    match methods {
        Some((old, new)) => {
            old.callee().label == new.callee().label && old.arguments() == new.arguments()
        }
        None => {
            old.is(new.op, &new.label)
                && !old.is_data
                && old.parts.len() == new.parts.len()
                && std::iter::zip(&old.parts, &new.parts).all(is_same)
        }
    }
}

/// Whether `test` gives `value` to `object` in a step of its own.
pub fn hands_over(test: &Test, value: &Term, object: &Term) -> bool {
    let mut steps = test
        .effects
        .iter()
        .filter(|it| receiver(it) == Some(object));
    steps.any(|step| step.parts[1..].iter().any(|it| keeps_data(value, it)))
}

/// Whether `test` still makes `old`, and `new` is not made by any of the same calls.
pub fn is_another_object(test: &Test, old: &Term, new: &Term) -> bool {
    let makers = || spine(old).filter_map(Term::as_call);
    let is_shared = |maker: Call| {
        let mut calls = new.walk().of_kind(Op::Call).filter_map(Term::as_call);
        calls.any(|it| it.callee().label == maker.callee().label)
    };
    let is_still_made = |it: Call| test.effects.contains(&it);
    !makers().any(is_shared) && makers().next().is_some_and(is_still_made)
}

/// The method that `action` calls, or the field that it sets.
fn target(action: &Term) -> Option<&Term> {
    match action.view() {
        View::Call(call) => Some(call.callee()),
        View::Assign(assignment) => Some(assignment.target()),
        _ => None,
    }
}

fn object_of(action: &Term) -> Option<&Term> {
    let owner = without_await(target(action)?.as_member()?.owner());
    matches!(owner.op, Op::Call | Op::Map).then_some(owner)
}

/// The object that `action` hands something to.
fn receiver(action: &Term) -> Option<&Term> {
    object_of(action).filter(|_| action.parts.len() > 1 && !target(action).is_some_and(is_lookup))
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
