//! `await`, and promises that run beside the test. A check in one counts only if its failure comes back.

use sprag_grammars::testing::{ApiRole, Meaning, Op};
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::{Await, Let};

use super::call::Invocation;
use super::expression::eval;
use super::function::invoke;
use super::promise;
use crate::interpret::Interpreter;
use crate::interpret::framework::{meaning, queries};
use crate::model::value::{global, named, truth};
use crate::model::{ConditionKind, PathCondition};

/// The option with which `gather` gives errors as results.
const KEEPS_ERRORS: &str = "return_exceptions";
/// It waits for tasks, and leaves their errors in them.
const WAITS_ONLY: &str = "wait";

/// `binding` has made the checks from `first` on, and may hold a promise that waits for them.
pub fn note_checks(interp: &mut Interpreter, binding: Let, first: usize) {
    let checks = first..interp.trace.checks.len();
    if !checks.is_empty() && binding.value().op == Op::Call {
        let name = binding.pattern().label.clone();
        interp.trace.effects.checked_in.push((name, checks));
    }
}

/// Puts `call` in the way of the checks of its promises: those from `first` on, and those of the
/// variables that it names.
pub fn obstruct(interp: &mut Interpreter, call: &Invocation, first: usize, kind: ConditionKind) {
    let condition = interp.condition(kind, global("a failure is heard"), call.code);
    let is_named = |name: &str| call.code.contains(&Term::leaf(Op::Name, name));
    let kept = interp
        .trace
        .effects
        .checked_in
        .iter()
        .filter(|it| is_named(&it.0));
    let places = kept.flat_map(|it| it.1.clone());
    for at in places.chain(first..interp.trace.checks.len()) {
        if let Some(check) = interp.trace.checks.get_mut(at) {
            check.conditions.push(condition.clone());
        }
    }
}

/// `None` where the failures of its promises are lost.
pub fn gather(
    interp: &mut Interpreter,
    call: &Invocation,
    first: usize,
    value: Meaning,
) -> Option<Term> {
    let option = named(&call.arguments, KEEPS_ERRORS);
    let kind = match option.is_some_and(|it| truth(it) != Some(false)) {
        true => ConditionKind::Swallowed,
        false if call.is_dropped => ConditionKind::Unawaited,
        false => return Some(meaning::value(value, &call.arguments)),
    };
    obstruct(interp, call, first, kind);
    None
}

pub fn schedule(interp: &mut Interpreter, call: &Invocation, first: usize) {
    let condition = PathCondition {
        written: call.term().hash,
        ..interp.condition(ConditionKind::Unawaited, global("awaited"), call.code)
    };
    for check in &mut interp.trace.checks[first..] {
        check.conditions.push(condition.clone());
        interp.trace.effects.has_tasks = true;
    }
}

pub fn awaited(interp: &mut Interpreter, code: Await) -> Term {
    let value = eval(interp, code.operand());
    heed_if_passed_on(interp, &value);
    if interp.is_function(&value) {
        return invoke(interp, &value, &[], None);
    }
    if value.is_data || matches!(value.op, Op::Await | Op::Closure | Op::Map | Op::List) {
        return value;
    }
    queries::once_found(&value).unwrap_or_else(|| Term::plain(Op::Await, vec![value]))
}

fn heed_if_passed_on(interp: &mut Interpreter, value: &Term) {
    let only_waits = |it: &Term| {
        it.as_call().is_some_and(|it| {
            *it.callee().label == *WAITS_ONLY || named(it.arguments(), KEEPS_ERRORS).is_some()
        })
    };
    if interp.trace.effects.has_tasks && !only_waits(value) {
        heed(interp, value);
    }
}

/// The failures of the tasks in `value` reach the test.
pub fn heed(interp: &mut Interpreter, value: &Term) {
    let is_task = |it: &&Term| {
        let role = meaning::role(interp, &it.parts[0]);
        matches!(role, Some(ApiRole::Schedules | ApiRole::Swallows))
    };
    let tasks = Vec::from_iter(
        value
            .walk()
            .of_kind(Op::Call)
            .filter(is_task)
            .map(|it| it.hash),
    );
    for task in tasks {
        promise::mark_propagated(interp, 0, task);
    }
}
