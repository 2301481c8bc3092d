//! Assertions in a promise that nothing waits for, or whose failure is caught.

use sprag_grammars::testing::{ApiRole, Builtin, FINISHERS, Op, REPORTERS};
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::{Call, Let};

use super::call::Invocation;
use super::{caught, flow, race, tasks};
use crate::interpret::Interpreter;
use crate::interpret::framework::meaning;
use crate::interpret::trace::Extent;
use crate::model::ConditionKind;
use crate::model::value::{global, spine};

/// Does `work`, whose checks count for nothing if the promise that makes them `is_dropped`.
pub fn if_awaited(
    interp: &mut Interpreter,
    is_dropped: bool,
    code: &Term,
    work: impl FnOnce(&mut Interpreter) -> Term,
) -> Term {
    if !is_dropped {
        return work(interp);
    }
    let condition = interp.condition(ConditionKind::Unawaited, global("awaited"), code);
    flow::under(interp, condition, work)
}

/// Whether `binding` keeps a promise under a name that is never used.
pub fn is_forgotten(interp: &Interpreter, binding: Let) -> bool {
    let vocabulary = interp.vocabulary;
    let is_promise = |link: &Term| {
        matches!(
            vocabulary.link(&link.label),
            Some(ApiRole::Rejects | ApiRole::Resolves)
        ) || vocabulary.method(&link.label) == Some(ApiRole::RunsIfAwaited)
    };
    let uses = |function: &Term| {
        function
            .walk()
            .filter(|it| *it == binding.pattern())
            .count()
    };
    let is_async = |call: Call| {
        let callee = interp.lookup(&call.callee().label).unwrap_or_default();
        binding.pattern().op == Op::Name
            && interp
                .function_code(&callee)
                .is_some_and(|it| it.is_async())
    };
    let call = binding.value().as_call();
    call.is_some_and(|it| spine(&it).any(is_promise) || is_async(it))
        && interp.trace.stack.last().map(uses) == Some(1)
}

/// Applies what `call` does to the promises among its operands, which made the checks from `first`
/// on. Gives its value, if that is only theirs.
pub fn combine(interp: &mut Interpreter, call: &Invocation, first: usize) -> Option<Term> {
    match meaning::role(interp, &call.callee)? {
        ApiRole::Races => return race::outcome(interp, call, first),
        ApiRole::Gathers(value) => return tasks::gather(interp, call, first, value),
        ApiRole::Schedules => tasks::schedule(interp, call, first),
        ApiRole::Heeds => tasks::heed(interp, call.callee.owner()),
        ApiRole::Absorbs if !passes_on(interp, call.first()) => {
            mark_swallowed(interp, first, call.code);
        }
        _ => {}
    }
    None
}

/// If `call`, which has this `role`, lets a rejection go, notes the call that this comes from.
pub fn note_caught(interp: &mut Interpreter, role: Option<ApiRole>, call: &Invocation) {
    let mut effects = interp.trace.effects.all.iter();
    if role == Some(ApiRole::Absorbs)
        && !passes_on(interp, call.first())
        && let Some(at) = effects.rposition(|it| it == call.callee.owner())
    {
        caught::note(interp, at..at + 1, call.code);
    }
}

/// Whether `handler` fails the test with the error that it is given.
pub fn passes_on(interp: &Interpreter, handler: &Term) -> bool {
    match interp.function(handler) {
        Some(function) => reports(&function.code),
        None => handler.op == Op::Symbol,
    }
}

fn reports(code: &Term) -> bool {
    let is_success =
        |call: Call| call.arguments().is_empty() && FINISHERS.contains(&&*call.callee().label);
    let is_report = code.op == Op::Throw || REPORTERS.contains(&&*code.label);
    !code.as_call().is_some_and(is_success) && (is_report || code.parts.iter().any(reports))
}

/// The test calls `done`: with an error to fail, or else to end.
pub fn finish(interp: &mut Interpreter, call: &Invocation) -> Term {
    if call.first().is_builtin(Builtin::Error) {
        interp.trace.jump = Some(Extent::Failure);
    } else {
        let is_running = global("the test has not ended");
        let condition = interp.condition(ConditionKind::Unawaited, is_running, call.code);
        interp.trace.may_exit(Extent::Function, condition);
        interp.trace.endings += 1;
    }
    Term::default()
}

/// A check of what a task gave passes on the failures inside that task.
pub fn join(interp: &mut Interpreter, subject: &Term) {
    let is_task = |call: &Call| {
        let role = interp.vocabulary.anywhere(&call.callee().label);
        matches!(role, Some(ApiRole::Spawns | ApiRole::Swallows))
    };
    if let Some(task) = spine(subject).filter_map(Term::as_call).find(is_task) {
        mark_propagated(interp, 0, task.hash);
    }
}

/// The callback that `call` stands for does run, as far as the checks from `first` on go.
pub fn mark_propagated(interp: &mut Interpreter, first: usize, call: u64) {
    for check in &mut interp.trace.checks[first..] {
        check.conditions.retain(|it| it.written != call);
    }
}

/// The checks from `first` on cannot fail their test, because of `code`.
pub fn mark_swallowed(interp: &mut Interpreter, first: usize, code: &Term) {
    let condition = flow::swallowing(interp, code);
    for check in &mut interp.trace.checks[first..] {
        check.conditions.push(condition.clone());
    }
}
