//! A file that the test now writes itself, just before it checks that file.

use sprag_grammars::testing::{FILE_READERS, FILE_WRITERS};
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::Call;

use super::edit::TestEdit;
use super::preparation::{Fault, Unprepared};
use crate::model::value::{is_imported, spine};
use crate::model::{Check, Test};

/// A check that reads as it did, and looks at what a new step has written.
pub fn staged<'t>([old, new]: [&'t Test; 2], _: &TestEdit) -> Option<Unprepared<'t>> {
    let writes = |test: &Test, file: &Term| {
        let calls = test.effects.iter().filter_map(Term::as_call);
        calls.filter(|it| written_by(*it) == Some(file)).count()
    };
    new.own_checks().find_map(|check| {
        let step = last_step(new, check)?;
        let file = written_by(step).filter(|it| looks_at(check, it))?;
        let was = old.checks.iter().find(|it| it.claim == check.claim)?;
        (writes(new, file) > writes(old, file)).then(|| Unprepared {
            old: was,
            new: check,
            fault: Fault::Staged(step.callee().label.to_string()),
        })
    })
}

/// The last call before `check`, other than those that work out its sides.
fn last_step<'t>(test: &'t Test, check: &Check) -> Option<Call<'t>> {
    let earlier = test.effects.get(..check.effects_before)?.iter();
    let mut calls = earlier.filter_map(Term::as_call);
    calls.rfind(|it| !check.claim.subject.contains(it) && !check.claim.expected.contains(it))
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
