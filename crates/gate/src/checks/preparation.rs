//! A check that something is absent, which no longer puts anything there first.

use sprag_grammars::testing::Op;
use sprag_syntax::suite::Term;

use super::claim::{Claim, Relation};
use super::model::{Check, Test};
use super::value::{spine, truth, without_await};

pub struct Unprepared<'t> {
    pub old: &'t Check,
    pub new: &'t Check,
    /// What the test used to do to the subject.
    pub action: &'t Term,
}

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

/// Whether an object that nothing was done to would pass.
fn is_absence(claim: &Claim) -> bool {
    let expected = &claim.expected;
    match (claim.relation, claim.holds) {
        (Relation::Truthy | Relation::Contains, false) => true,
        (Relation::Equal, true) => {
            truth(expected) == Some(false) || expected.op == Op::List && expected.parts.is_empty()
        }
        _ => false,
    }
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
