//! Calls of code outside the suite, which may call the functions that it is given.

use sprag_grammars::testing::{ApiRole, Builtin, Op};
use sprag_syntax::suite::{Term, build};

use super::call::Invocation;
use super::function::{invoke, parameter_name};
use super::{caught, flow, handler, promise, race, teardown};
use crate::interpret::Interpreter;
use crate::interpret::framework::{expectation, failure, fixture, meaning, synonyms};
use crate::model::ConditionKind;
use crate::model::value::{builtin, global, is_defined, number};

/// A call of something that the suite does not define. It may call the functions it is given.
pub fn outside(interp: &mut Interpreter, call: &Invocation) -> Term {
    let role = meaning::role(interp, &call.callee);
    let (first_check, endings) = (interp.trace.checks.len(), interp.trace.endings);
    promise::note_caught(interp, role, call);
    let arguments = run_callbacks(interp, call, role);
    if runs_for_certain(role, call)
        && let [only] = &arguments[..]
    {
        let result = only.operand_of(Builtin::Function).unwrap_or(only);
        return race::made_by(interp, call, result);
    }
    let effect = build::call(call.callee.clone(), &arguments);
    tie_to_call(interp, first_check, &effect);
    // A test that ends in one of the callbacks waits for the call.
    if interp.trace.endings > endings {
        promise::mark_propagated(interp, first_check, effect.hash);
    }
    expectation::note(interp, &effect, call.code);
    interp.trace.effects.record(&effect, call.is_dropped);
    // The effect keeps the name as it is written, which may be one of the code under test.
    let value = synonyms::plainest(interp.vocabulary, effect);
    interp.trace.effects.last = value.clone();
    let handled = given_error(&call.callee, &arguments);
    handled
        .or_else(|| only_reported(interp, call, &arguments))
        .unwrap_or(value)
}

/// The arguments of `call`, with the functions among them run as surely as its `role` says.
fn run_callbacks(interp: &mut Interpreter, call: &Invocation, role: Option<ApiRole>) -> Vec<Term> {
    let run = |interp: &mut Interpreter| -> Vec<_> {
        let arguments = call.arguments.iter();
        arguments.map(|it| handed(interp, it, call, role)).collect()
    };
    match role {
        Some(ApiRole::Teardown) => teardown::after_the_test(interp, run),
        _ if runs_for_certain(role, call) || call.arguments.iter().all(is_inert) => run(interp),
        Some(ApiRole::Swallows | ApiRole::Absorbs) => {
            caught::around(interp, call.code, |it| flow::swallowed(it, call.code, run))
        }
        _ => if_called_back(interp, &call.callee.label, call.code, run),
    }
}

/// What `call`, which has this `role`, makes of one of its arguments.
fn handed(
    interp: &mut Interpreter,
    argument: &Term,
    call: &Invocation,
    role: Option<ApiRole>,
) -> Term {
    let only_registers = call.is_dropped && role.is_none();
    match only_registers && handler::pass_over(interp, argument) {
        true => builtin(Builtin::Function, Term::nothing()),
        false => run_within(interp, argument, &call.callee),
    }
}

/// `promise`, for a `promise.catch(…)` whose handler fails the test and gives no value.
fn only_reported(interp: &Interpreter, call: &Invocation, arguments: &[Term]) -> Option<Term> {
    let given = arguments
        .first()
        .filter(|it| it.is_builtin(Builtin::Function))?;
    let is_handler = settled(&call.callee)?.is_builtin(Builtin::Error);
    (is_handler && given.parts.is_empty() && promise::passes_on(interp, call.first()))
        .then(|| call.callee.owner().clone())
}

/// The value of `promise.catch((error) => error)`.
fn given_error(callee: &Term, arguments: &[Term]) -> Option<Term> {
    let given = arguments.first()?.operand_of(Builtin::Function)?;
    settled(callee).filter(|it| it == given && it.is_builtin(Builtin::Error))
}

/// Whether no function can be in it that a callee could run.
fn is_inert(argument: &Term) -> bool {
    argument.op != Op::Closure && !may_hold_functions(argument)
}

fn may_hold_functions(value: &Term) -> bool {
    matches!(value.op, Op::List | Op::Map | Op::Pair) && !value.is_data
}

fn runs_for_certain(role: Option<ApiRole>, call: &Invocation) -> bool {
    matches!(role, Some(ApiRole::Runs | ApiRole::Teardown))
        || role == Some(ApiRole::RunsIfAwaited) && !call.is_dropped
}

fn if_called_back<T>(
    interp: &mut Interpreter,
    caller: &str,
    code: &Term,
    work: impl FnOnce(&mut Interpreter) -> T,
) -> T {
    let condition = interp.condition(ConditionKind::Callback, global(caller), code);
    flow::under(interp, condition, work)
}

/// Notes that the checks from `first` on depend on `call`.
fn tie_to_call(interp: &mut Interpreter, first: usize, call: &Term) {
    let depth = interp.trace.conditions.len();
    for check in &mut interp.trace.checks[first..] {
        if let Some(condition) = check.conditions.get_mut(depth)
            && let ConditionKind::Callback | ConditionKind::Swallowed = condition.kind
        {
            condition.written = call.hash;
        }
    }
}

/// Hands `value` to code that may call the functions in it.
pub fn release(interp: &mut Interpreter, value: &Term, code: &Term) -> Term {
    if_called_back(interp, "a callback", code, |interp| {
        run_within(interp, value, Term::nothing())
    })
}

/// `value`, with each function in it run once by `caller` and replaced by what it gives.
fn run_within(interp: &mut Interpreter, value: &Term, caller: &Term) -> Term {
    if may_hold_functions(value) && value.may_hold(Op::Closure) {
        let parts = value.parts.iter().map(|it| run_within(interp, it, caller));
        return Term::new(value.op, &value.label, parts.collect());
    }
    if !interp.is_function(value) {
        return value.clone();
    }
    let mut arguments = unknown_arguments(interp, value);
    if let Some((first, outcome)) = arguments.first_mut().zip(settled(caller)) {
        *first = outcome;
    }
    let exits = interp.trace.exits.len();
    let result = Some(invoke(interp, value, &arguments, None)).filter(is_defined);
    failure::unless_uncalled(interp, &caller.label);
    interp.trace.jump = None;
    interp.trace.exits.truncate(exits);
    builtin(Builtin::Function, &result.unwrap_or_default())
}

/// What a method of a promise passes its handler.
fn settled(method: &Term) -> Option<Term> {
    let value = || Term::plain(Op::Await, vec![method.owner().clone()]);
    match &*method.label {
        "then" => Some(value()),
        "catch" => Some(builtin(Builtin::Error, &value())),
        _ => None,
    }
}

/// What unknown code passes `function`: nothing for a parameter with a default, so that it takes that.
pub fn unknown_arguments(interp: &Interpreter, function: &Term) -> Vec<Term> {
    let parameters = interp
        .function_code(function)
        .map_or(&[][..], |it| it.parameters());
    let around = interp.function(function).map_or(0, |it| it.position.scope);
    let hides_context = |it: &Term| {
        interp
            .scopes
            .lookup(around, parameter_name(it))
            .is_some_and(fixture::is_context)
    };
    let argument = |(at, parameter): (usize, &Term)| match parameter.as_parameter() {
        Some(parameter) if parameter.default().exists() => Term::default(),
        // One that hides the runner's context is another such, as in `t.try((t) => …)`.
        _ if hides_context(parameter) => fixture::context(),
        _ => builtin(Builtin::Parameter, &number(at as f64)),
    };
    parameters.iter().enumerate().map(argument).collect()
}
