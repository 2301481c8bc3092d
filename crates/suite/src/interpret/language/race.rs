//! `Promise.race`, which waits only for the first of its promises.
//!
//! A timer that can only reject is a deadline, and takes nothing from the other. One that resolves
//! may end the test before the other's checks are made.

use sprag_grammars::testing::Op;
use sprag_syntax::suite::Term;

use super::call::Invocation;
use super::function::parameter_name;
use super::tasks;
use crate::interpret::Interpreter;
use crate::model::ConditionKind;
use crate::model::value::without_await;

const DEADLINE: &str = "never resolves";

/// The value of `call`, whose one function gave `result`. It is marked if that is an executor which
/// makes no use of its `resolve`.
pub fn made_by(interp: &Interpreter, call: &Invocation, result: &Term) -> Term {
    let executor = interp.function_code(call.first());
    let executor = executor.filter(|_| call.callee.is(Op::Symbol, "Promise"));
    let is_deadline = executor.is_some_and(|it| match it.parameters() {
        [resolve, _] => !it
            .body()
            .contains(&Term::leaf(Op::Name, parameter_name(resolve))),
        _ => false,
    });
    match is_deadline {
        true => Term::new(Op::Other, DEADLINE, vec![result.clone()]),
        false => result.clone(),
    }
}

/// The one promise that can win, if the race `call` is against deadlines. In any other race, the
/// checks from `first` on may come too late.
pub fn outcome(interp: &mut Interpreter, call: &Invocation, first: usize) -> Option<Term> {
    if call.first().op != Op::List {
        return None;
    }
    let can_win = |it: &&Term| !without_await(it).is(Op::Other, DEADLINE);
    if let [only] = Vec::from_iter(call.first().parts.iter().filter(can_win))[..]
        && !call.is_dropped
    {
        return Some(only.clone());
    }
    tasks::obstruct(interp, call, first, ConditionKind::Unawaited);
    None
}
