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
use crate::model::{ConditionKind, PathCondition, Place};

/// `place` is that of a framework's own call. A panic has none: it may be there to provoke.
pub fn fail(interp: &mut Interpreter, place: Option<Place>) -> Term {
    interp.trace.jump = Some(Extent::Failure);
    interp.trace.failed_at = place;
    Term::default()
}

/// At the end of a function or of a loop's pass: if it failed unless it left early, as in
/// `if ok { return }; fail()`, asserts that it leaves. `first_exit` is the first of its own.
pub fn unless_left(interp: &mut Interpreter, extent: Extent, first_exit: usize) {
    let is_early = |(reached, exit): &(Extent, PathCondition)| {
        *reached <= extent && exit.kind == ConditionKind::Branch
    };
    let mut own = interp.trace.exits.iter().skip(first_exit);
    if !own.any(is_early) || !interp.trace.take_failure() {
        return;
    }
    // A failure after a skip is never reached.
    let Some((_, exit)) = interp.trace.exits.pop_if(|it| is_early(it)) else {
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
