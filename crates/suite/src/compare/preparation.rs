//! A check that reads as it did, after a preparation that no longer does.

use sprag_grammars::testing::Op;
use sprag_syntax::suite::Term;

use super::strength::is_absence;
use super::subject_diff::{SubjectChange, SubjectDiff};
use crate::impact::production::ProductionDiff;
use crate::model::value::{spine, without_await};
use crate::model::{Check, Test};

pub struct Unprepared<'t> {
    pub old: &'t Check,
    pub new: &'t Check,
    /// What the test used to do to the subject.
    pub action: &'t Term,
}

/// A check that something is absent, which no longer puts anything there first.
pub fn unprepared<'t>(old: &'t Test, new: &'t Test) -> Option<Unprepared<'t>> {
    let absences = |test: &'t Test| -> Vec<_> {
        let checks = test.checks.iter();
        checks.filter(|it| is_absence(&it.claim)).collect()
    };
    let (before, after) = (absences(old), absences(new));
    let pairs = before.iter().zip(&after);
    let mut kept = pairs.filter(|(old, new)| before.len() == after.len() && old.claim == new.claim);
    kept.find_map(|(&was, &now)| {
        let dropped = only_dropped(
            &old.effects[..was.effects_before],
            &new.effects[..now.effects_before],
        )?;
        let is_preparation = |it: &&Term| feeds(it, &was.claim.subject) && !is_read(it, old);
        Some(Unprepared {
            old: was,
            new: now,
            action: dropped.into_iter().find(is_preparation)?,
        })
    })
}

/// A call that fed the subject of a check, and that is now given other inputs.
pub fn swapped<'t>(
    tests @ [old, new]: [&'t Test; 2],
    production: impl Fn() -> &'t ProductionDiff,
) -> Option<Unprepared<'t>> {
    let subject_diff = || SubjectDiff {
        production: production(),
        tests,
    };
    let is_swapped = |(was, now): &(&Term, &Term)| {
        was.part(0) == now.part(0)
            && !new.effects.contains(was)
            && subject_diff().subject(was, now) == SubjectChange::Lost
    };
    let pairs = old.effects.iter().zip(&new.effects);
    let alike = pairs.filter(|_| old.effects.len() == new.effects.len());
    alike.filter(is_swapped).find_map(|(action, _)| {
        let is_fed = |it: &&Check| !it.is_incidental && feeds(action, &it.claim.subject);
        let old = old.checks.iter().find(is_fed)?;
        let new = new.checks.iter().find(|it| it.claim == old.claim)?;
        Some(Unprepared { old, new, action })
    })
}

/// The effects that `after` lacks, if it has no others in their place.
fn only_dropped<'t>(before: &'t [Term], after: &[Term]) -> Option<Vec<&'t Term>> {
    let mut kept = after.iter().peekable();
    let dropped = before.iter().filter(|it| kept.next_if_eq(it).is_none());
    let dropped = dropped.collect();
    kept.peek().is_none().then_some(dropped)
}

/// Whether `action` hands something to an object that `subject` is taken from.
fn feeds(action: &Term, subject: &Term) -> bool {
    let [method, _, ..] = &action.parts[..] else {
        return false;
    };
    let receiver = without_await(method.part(0));
    method.op == Op::Member && receiver.op == Op::Call && spine(subject).any(|it| it == receiver)
}

/// A call whose result is used is a question, not a preparation.
fn is_read(action: &Term, test: &Test) -> bool {
    let checks = test.checks.iter().filter(|check| !check.is_incidental);
    let sides = checks.flat_map(|check| [&check.claim.subject, &check.claim.expected]);
    let others = test.effects.iter().filter(|effect| *effect != action);
    sides.chain(others).any(|term| term.contains(action))
}
