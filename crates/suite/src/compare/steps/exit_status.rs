//! A program that a test still runs, and whose failure no longer fails it.

use sprag_grammars::testing::{EXIT_STATUSES, Op};
use sprag_syntax::suite::Term;

use super::{Fault, Undermined};
use crate::compare::handed;
use crate::model::value::without_await;
use crate::model::{Check, ConditionKind, Test};

/// The check that came with the old call, as one does with `check=True`.
pub fn unheard<'t>([old, new]: [&'t Test; 2]) -> Option<Undermined<'t>> {
    // Beside assertions, a helper's program only prepares.
    let is_smoke = handed::is_smoke(old);
    let counts = |it: &&Check| it.is_incidental && !it.is_shared && (is_smoke || !it.is_indirect);
    let mut own = old.checks.iter().filter(counts);
    let check = own.find(|check| {
        run_of(&check.claim.subject)
            .is_some_and(|run| hears(old, run) && new.effects.contains(run) && !hears(new, run))
    })?;
    Some(Undermined {
        old: check,
        new: check,
        fault: Fault::Unheard,
    })
}

/// The call whose exit status `subject` is.
fn run_of(subject: &Term) -> Option<&Term> {
    let status = subject.as_member()?;
    let run = Some(without_await(status.owner())).filter(|it| it.op == Op::Call);
    run.filter(|_| EXIT_STATUSES.contains(&status.name()))
}

fn hears(test: &Test, run: &Term) -> bool {
    let is_heard = |check: &&Check| {
        check
            .conditions
            .iter()
            .all(|it| it.kind != ConditionKind::Swallowed)
    };
    let mut checks = test.checks.iter().filter(is_heard);
    checks.any(|it| it.claim.subject == *run || run_of(&it.claim.subject) == Some(run))
}
