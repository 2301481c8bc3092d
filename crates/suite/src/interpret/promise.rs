//! Assertions in a promise that nothing waits for, or whose failure is caught.

use sprag_grammars::testing::{ApiRole, FINISHERS, Op, REPORTERS};
use sprag_syntax::suite::Term;

use super::call::Call;
use super::trace::Extent;
use super::{Interpreter, meaning};
use crate::model::ConditionKind;
use crate::model::value::{global, spine};

/// Whether `binding` keeps a promise under a name that is never used.
pub fn is_forgotten(m: &Interpreter, binding: &Term) -> bool {
    let is_promise = |link: &Term| {
        matches!(
            m.vocabulary.link(&link.label),
            Some(ApiRole::Rejects | ApiRole::Resolves)
        ) || m.vocabulary.method(&link.label) == Some(ApiRole::RunsIfAwaited)
    };
    let uses = |function: &Term| {
        function
            .walk()
            .filter(|part| *part == binding.part(0))
            .count()
    };
    binding.part(1).op == Op::Call
        && spine(binding.part(1)).any(is_promise)
        && m.trace.stack.last().map(uses) == Some(1)
}

/// If `call` catches what its operands reject with, their checks from `first` on go unheard.
pub fn absorb(m: &mut Interpreter, call: &Call, first: usize) {
    let passes_on = |handler: &Term| match m.function(handler) {
        Some(function) => reports(&function.code),
        None => handler.op == Op::Symbol,
    };
    let absorbs = first < m.trace.checks.len()
        && matches!(meaning::of(m, &call.callee), Some((ApiRole::Absorbs, _)));
    if absorbs && !passes_on(call.first()) {
        mark_swallowed(m, first, call.code);
    }
}

fn reports(code: &Term) -> bool {
    let is_success =
        code.op == Op::Call && code.parts.len() == 1 && FINISHERS.contains(&&*code.part(0).label);
    let is_report = code.op == Op::Throw || REPORTERS.contains(&&*code.label);
    !is_success && (is_report || code.parts.iter().any(reports))
}

/// The test calls `done`: with an error to fail, or else to end.
pub fn finish(m: &mut Interpreter, call: &Call) -> Term {
    if call.first().is(Op::Builtin, "error") {
        m.trace.jump = Some(Extent::Failure);
    } else {
        let guard = m.guard(
            ConditionKind::Unawaited,
            global("the test has not ended"),
            call.code,
        );
        m.trace.may_exit(Extent::Function, guard);
        m.trace.endings += 1;
    }
    Term::default()
}

/// A check of what a task gave hears the failures inside that task.
pub fn join(m: &mut Interpreter, subject: &Term) {
    let is_task = |link: &&Term| {
        link.op == Op::Call
            && matches!(
                m.vocabulary.anywhere(&link.part(0).label),
                Some(ApiRole::Spawns | ApiRole::Swallows)
            )
    };
    if let Some(task) = spine(subject).find(is_task) {
        mark_propagated(m, 0, task.hash);
    }
}

/// The callback that `call` stands for does run, as far as the checks from `first` on go.
pub fn mark_propagated(m: &mut Interpreter, first: usize, call: u64) {
    for check in &mut m.trace.checks[first..] {
        check.conditions.retain(|guard| guard.written != call);
    }
}

/// The checks from `first` on cannot fail their test, because of `code`.
pub fn mark_swallowed(m: &mut Interpreter, first: usize, code: &Term) {
    let guard = m.guard(ConditionKind::Swallowed, global("a failure is heard"), code);
    for check in &mut m.trace.checks[first..] {
        check.conditions.push(guard.clone());
    }
}
