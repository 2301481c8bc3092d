//! A step by which the test now makes a check true itself, just before it makes that check.

use sprag_grammars::testing::{FILE_READERS, FILE_WRITERS, Op, RESETS};
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::Call;

use super::{Fault, Undermined};
use crate::compare::strength::is_absence;
use crate::model::claim::Claim;
use crate::model::value::{is_absent, is_call_record, is_imported, is_print, spine};
use crate::model::{Check, Test};

/// A check that reads as it did, and looks at what a new step has made.
pub fn staged<'t>([old, new]: [&'t Test; 2]) -> Option<Undermined<'t>> {
    let count = |test: &Test, check: &Check| {
        let calls = test.effects.iter().filter_map(Term::as_call);
        calls.filter(|it| makes_true(*it, check)).count()
    };
    let mut checks = new.checks.iter().filter(|it| !it.is_incidental);
    checks.find_map(|check| {
        let step = last_step(new, check).filter(|it| makes_true(*it, check))?;
        // A step that changes an object in place shows in the subjects that are read from it.
        let is_shown = spine(&check.claim.subject)
            .filter_map(Term::as_call)
            .skip(1)
            .any(|it| it.term() == step.term());
        let is_alike = |it: &&Check| match is_shown {
            true => it.written == check.written,
            false => it.claim == check.claim,
        };
        let alike = |test: &'t Test| test.checks.iter().filter(is_alike);
        let was = alike(old).next()?;
        let is_further = alike(new).count() > alike(old).count();
        (!is_further && count(new, check) > count(old, was)).then(|| Undermined {
            old: was,
            new: check,
            fault: Fault::Staged(name_of(step).to_owned()),
        })
    })
}

/// Whether `step` writes the file that `check` reads, wipes a record in which it wants nothing, or
/// calls the stand-in whose calls it asks for.
fn makes_true(step: Call, check: &Check) -> bool {
    let subject = &check.claim.subject;
    written_by(step).is_some_and(|file| looks_at(check, file))
        || match is_absence(&check.claim) {
            true => wipes(step, &check.claim),
            false => is_call_record(subject) && subject.parts.first() == Some(step.callee()),
        }
}

fn wipes(
    step: Call,
    Claim {
        subject, expected, ..
    }: &Claim,
) -> bool {
    let is_of_it = || spine(subject).any(|it| it == step.callee().owner());
    // A later call that takes inputs or may fail does work of its own, for which the reset prepares.
    let does_work =
        |it: Call| (!it.arguments().is_empty() || is_absent(expected)) && !step.contains(&it);
    let is_state = || {
        !spine(subject)
            .find_map(Term::as_call)
            .is_some_and(does_work)
    };
    is_reset(step) && (is_call_record(subject) || is_of_it() && is_state())
}

fn name_of<'t>(step: Call<'t>) -> &'t str {
    match step.callee().op {
        Op::Member | Op::Symbol => &step.callee().label,
        _ => "call",
    }
}

/// The last call before the subject of `check` is read, other than those that work out its sides
/// or only print.
fn last_step<'t>(test: &'t Test, check: &Check) -> Option<Call<'t>> {
    let earlier = &test.effects[..check.effects_before];
    let read = spine(&check.claim.subject)
        .find_map(Term::as_call)
        .filter(|it| is_reader(*it));
    let end = read.and_then(|read| earlier.iter().rposition(|it| it == read.term()));
    let mut calls = earlier[..end.unwrap_or(earlier.len())]
        .iter()
        .filter_map(Term::as_call);
    let is_aside =
        |it: Call| check.claim.has_side_with(&it) || is_print(&it) && !makes_true(it, check);
    calls.rfind(|it| is_reset(*it) || !is_aside(*it))
}

fn is_reset(call: Call) -> bool {
    RESETS.contains(&&*call.callee().label)
}

fn is_reader(call: Call) -> bool {
    FILE_READERS.contains(&&*call.callee().label)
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
        is_reader(*call) && (call.first_argument() == file || call.callee().owner() == file)
    };
    spine(&check.claim.subject)
        .filter_map(Term::as_call)
        .any(|it| reads(&it))
}
