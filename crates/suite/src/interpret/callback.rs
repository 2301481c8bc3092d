//! Calls of code outside the suite, which may call the functions that it is given.

use sprag_grammars::testing::{ApiRole, Builtin, Op};
use sprag_syntax::suite::Term;

use super::call::{Call, invoke};
use super::{Interpreter, flow, meaning, promise};
use crate::model::ConditionKind;
use crate::model::value::{builtin, global, number};

/// A call of something that the suite does not define. It may call the functions it is given.
pub fn outside(m: &mut Interpreter, call: &Call) -> Term {
    let word = meaning::of(m, &call.callee).map(|(word, _)| word);
    let run = |m: &mut Interpreter| {
        call.arguments
            .iter()
            .map(|argument| run_within(m, argument, call))
            .collect::<Vec<_>>()
    };
    let is_certain =
        word == Some(ApiRole::Runs) || word == Some(ApiRole::RunsIfAwaited) && !call.is_dropped;
    let (first_check, endings) = (m.trace.checks.len(), m.trace.endings);
    let arguments = if is_certain {
        run(m)
    } else if matches!(word, Some(ApiRole::Swallows | ApiRole::Absorbs)) {
        flow::swallowed(m, call.code, run)
    } else {
        let guard = m.guard(
            ConditionKind::Callback,
            global(&call.callee.label),
            call.code,
        );
        flow::under(m, guard, run)
    };
    let effect = Term::plain(
        Op::Call,
        [std::slice::from_ref(&call.callee), &arguments].concat(),
    );
    if is_certain && let [only] = &arguments[..] {
        return if only.is(Op::Builtin, "function") {
            only.part(0)
        } else {
            only
        }
        .clone();
    }
    claim_callbacks(m, first_check, &effect, endings);
    m.trace.record(&effect, call.is_dropped);
    effect
}

/// Notes which call the checks from `first` on wait for. A test that ends in one of its callbacks
/// does wait for it.
fn claim_callbacks(m: &mut Interpreter, first: usize, call: &Term, endings: u32) {
    let depth = m.trace.conditions.len();
    let conditions = m.trace.checks[first..]
        .iter_mut()
        .filter_map(|check| check.conditions.get_mut(depth));
    conditions
        .filter(|guard| {
            matches!(
                guard.kind,
                ConditionKind::Callback | ConditionKind::Swallowed
            )
        })
        .for_each(|guard| guard.written = call.hash);
    if m.trace.endings > endings {
        promise::mark_propagated(m, first, call.hash);
    }
}

/// Hands `value` to code that may call the functions in it.
pub fn release(m: &mut Interpreter, value: &Term, code: &Term) -> Term {
    let call = Call {
        code,
        callee: global("a callback"),
        arguments: Vec::new(),
        is_dropped: true,
    };
    let guard = m.guard(ConditionKind::Callback, call.callee.clone(), code);
    flow::under(m, guard, |m| run_within(m, value, &call))
}

/// `value`, with each function in it run once and replaced by what it gives.
fn run_within(m: &mut Interpreter, value: &Term, call: &Call) -> Term {
    if matches!(value.op, Op::List | Op::Map | Op::Pair)
        && value.walk().any(|part| part.op == Op::Closure)
    {
        let parts = value.parts.iter().map(|part| run_within(m, part, call));
        return Term::new(value.op, &value.label, parts.collect());
    }
    let Some(function) = m.function(value) else {
        return value.clone();
    };
    let parameters = function.code.part(0).parts.iter().enumerate();
    let unknown = |(at, parameter): (usize, &Term)| match parameter.part(1).op {
        Op::Nothing => builtin(Builtin::Parameter, &number(at as f64)),
        _ => Term::default(),
    };
    let mut arguments: Vec<_> = parameters.map(unknown).collect();
    if let ("then", [first, ..]) = (&*call.callee.label, &mut arguments[..]) {
        *first = Term::plain(Op::Await, vec![call.callee.part(0).clone()]);
    }
    let exits = m.trace.exits.len();
    let result = invoke(m, value, &arguments, None);
    m.trace.jump = None;
    m.trace.exits.truncate(exits);
    builtin(Builtin::Function, &result)
}
