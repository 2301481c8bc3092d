//! Calls that fail a test outright. What they assert is that they are not reached.
//!
//! In a branch, that is the branch's other side, which [`flow`](crate::interpret::language::flow)
//! sees to. Here are the other ways not to reach one: an early exit, and a callback that is never
//! called.

use sprag_grammars::testing::Builtin;
use sprag_syntax::suite::Term;

use super::assertion::{claims_of, record};
use crate::interpret::Interpreter;
use crate::interpret::trace::Extent;
use crate::model::claim::{Claim, Relation};
use crate::model::value::{builtin, global, not, number};
use crate::model::{ConditionKind, Place};

/// `place` is that of a framework's own call. A panic has none: it may be there to provoke.
pub fn fail(interp: &mut Interpreter, place: Option<Place>) -> Term {
    interp.trace.jump = Some(Extent::Failure);
    interp.trace.failed_at = place;
    Term::default()
}

/// At the end of a function or of a loop's pass: if it failed unless it left early, as in
/// `if ok { return }; fail()`, asserts that it leaves. `first_exit` is the first of its own.
pub fn unless_left(interp: &mut Interpreter, extent: Extent, first_exit: usize) {
    let Some((reached, exit)) = interp.trace.exits.get(first_exit..).and_then(<[_]>::last) else {
        return;
    };
    let is_early_exit = *reached <= extent && exit.kind == ConditionKind::Branch;
    if !is_early_exit || !interp.trace.take_failure() {
        return;
    }
    let Some((_, exit)) = interp.trace.exits.pop() else {
        return;
    };
    for claim in claims_of(interp, &not(&exit.condition), true) {
        let check = record(interp, claim, Term::nothing());
        (check.place, check.written) = (exit.place.clone(), exit.written);
    }
}

/// At the end of a callback that `caller` was given: if it failed, asserts that it is not called.
pub fn unless_uncalled(interp: &mut Interpreter, caller: &str) {
    if interp.trace.take_failure()
        && let Some(place) = interp.trace.failed_at.take()
    {
        let calls = builtin(Builtin::Calls, &builtin(Builtin::Function, &global(caller)));
        let claim = Claim::new(&calls, Relation::Equal, true, &number(0.0));
        record(interp, claim, Term::nothing()).place = place;
    }
}
