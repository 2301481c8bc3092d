//! A step by which the test now makes a check true itself, just before it makes that check.

use sprag_grammars::testing::{FILE_READERS, FILE_WRITERS, Op, RESETS};
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::Call;

use super::edit::TestEdit;
use super::preparation::{Fault, Unprepared};
use super::strength::is_absence;
use crate::model::value::{is_call_record, is_imported, spine};
use crate::model::{Check, Test};

/// A check that reads as it did, and looks at what a new step has made.
pub fn staged<'t>([old, new]: [&'t Test; 2], _: &TestEdit) -> Option<Unprepared<'t>> {
    let count = |test: &Test, check: &Check| {
        let calls = test.effects.iter().filter_map(Term::as_call);
        calls.filter(|it| makes_true(*it, check)).count()
    };
    new.own_checks().find_map(|check| {
        let step = last_step(new, check).filter(|it| makes_true(*it, check))?;
        let is_same = |it: &&Check| it.claim == check.claim;
        let was = old.checks.iter().find(is_same)?;
        let is_further =
            new.checks.iter().filter(is_same).count() > old.checks.iter().filter(is_same).count();
        (!is_further && count(new, check) > count(old, check)).then(|| Unprepared {
            old: was,
            new: check,
            fault: Fault::Staged(name_of(step).to_owned()),
        })
    })
}

/// Whether `step` writes the file that `check` reads, calls the stand-in whose calls it asks for, or
/// wipes a record in which it wants nothing.
fn makes_true(step: Call, check: &Check) -> bool {
    let (claim, callee) = (&check.claim, step.callee());
    let stand_in = claim
        .subject
        .as_operation()
        .filter(|_| is_call_record(&claim.subject));
    let is_of_it = || stand_in.is_some() || spine(&claim.subject).any(|it| it == callee.owner());
    let wipes = || RESETS.contains(&&*callee.label) && is_of_it() && !claim.subject.contains(&step);
    written_by(step).is_some_and(|file| looks_at(check, file))
        || match is_absence(claim) {
            true => wipes(),
            false => stand_in.is_some_and(|it| it.operand() == callee),
        }
}

fn name_of<'t>(step: Call<'t>) -> &'t str {
    match step.callee().op {
        Op::Member | Op::Symbol => &step.callee().label,
        _ => "call",
    }
}

/// The last call before `check`, other than those that work out its sides.
fn last_step<'t>(test: &'t Test, check: &Check) -> Option<Call<'t>> {
    let earlier = test.effects.get(..check.effects_before)?.iter();
    let mut calls = earlier.filter_map(Term::as_call);
    calls.rfind(|it| !check.claim.has_side_with(it))
}

fn written_by<'t>(call: Call<'t>) -> Option<&'t Term> {
    let callee = call.callee();
    FILE_WRITERS
        .contains(&&*callee.label)
        .then(|| match is_imported(callee) {
            true => call.first_argument(),
            false => callee.owner(),
        })
}

/// Whether its subject is read straight from `file`.
fn looks_at(check: &Check, file: &Term) -> bool {
    let reads = |call: &Call| {
        FILE_READERS.contains(&&*call.callee().label)
            && (call.first_argument() == file || call.callee().owner() == file)
    };
    spine(&check.claim.subject)
        .filter_map(Term::as_call)
        .any(|it| reads(&it))
}
