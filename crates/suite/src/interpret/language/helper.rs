//! Calls that may be of the suite's own helpers: a function by its value, a method by its name.

use sprag_grammars::Family;
use sprag_grammars::testing::Op;
use sprag_syntax::suite::view::{Call, Function};
use sprag_syntax::suite::{Term, build, mix};

use super::call::Invocation;
use super::callback::outside;
use super::function::{enter, invoke, is_generator, parameter_pattern};
use super::{caught, package, promise};
use crate::interpret::framework::{assertion, fixture, foreign, harness};
use crate::interpret::{Interpreter, floor};
use crate::model::ConditionKind;
use crate::model::value::{global, text};

pub fn own_function(interp: &mut Interpreter, call: &Invocation) -> Term {
    let code = interp.function_code(&call.callee);
    let is_lazy = code.is_some_and(|it| it.is_async() || is_generator(it));
    let first_check = interp.trace.checks.len();
    let value = promise::if_awaited(interp, is_lazy && call.is_dropped, call.code, |it| {
        caught::by_deferred(it, call.code, |it| run(it, call))
    });
    if call.is_dropped {
        caught::by_dropping(interp, &value, first_check, call.code);
    }
    value
}

fn run(interp: &mut Interpreter, call: &Invocation) -> Term {
    let running = |it: &Term| {
        interp
            .function(it)
            .map(|it| interp.trace.is_running(&it.code))
    };
    if interp.trace.effort.is_as_written() {
        return floor::call_as_written(interp, call);
    }
    // A wrapper that is used inside its own callback is given another, so that it does not recur.
    let is_in_callback = || {
        interp
            .function(&call.callee)
            .zip(interp.trace.stack.last())
            .is_some_and(|(it, caller)| !it.code.is_identical(caller))
    };
    let has_new_callback =
        || is_in_callback() && call.arguments.iter().any(|it| is_written_here(interp, it));
    if running(&call.callee) == Some(false) || has_new_callback() {
        return enter(interp, &call.callee, &with_omitted(interp, call), None);
    }
    match interp
        .function(&call.callee)
        .is_some_and(|it| assertion::may_assert(&it.code))
    {
        true => floor::call_as_written(interp, call),
        false => invoke(interp, &call.callee, &call.arguments, None),
    }
}

/// The arguments, and `undefined` for each that JavaScript lets a caller leave out.
fn with_omitted(interp: &Interpreter, call: &Invocation) -> Vec<Term> {
    let mut arguments = call.arguments.clone();
    let may_omit = interp.here.source.language.family() == Family::EcmaScript
        && !arguments.iter().any(|it| it.op == Op::Spread);
    if let Some(function) = interp.function_code(&call.callee).filter(|_| may_omit) {
        let omitted = function.parameters().iter().skip(arguments.len());
        let is_plain = |it: &&Term| {
            parameter_pattern(it).op == Op::Name
                && it.as_parameter().is_none_or(|it| !it.default().exists())
        };
        let undefined = |_| Term::leaf(Op::Constant, "undefined");
        arguments.extend(omitted.take_while(is_plain).map(undefined));
    }
    arguments
}

/// Whether `callback` is written in the function that is running, rather than handed down to it.
fn is_written_here(interp: &Interpreter, callback: &Term) -> bool {
    let (code, caller) = (interp.function(callback), interp.trace.stack.last());
    code.zip(caller)
        .is_some_and(|(it, caller)| caller.walk().any(|part| part.is_identical(&it.code)))
}

/// A call of something that neither the suite nor the vocabulary defines. The runner's context was
/// taken out of its arguments, if it stood there.
pub fn unknown(interp: &mut Interpreter, call: &Invocation, context_at: Option<usize>) -> Term {
    let was_given_context = context_at == Some(0);
    if let Some(callee) = call.callee.as_member()
        && let Some(method) = asserting_method(interp, callee.name())
    {
        if interp.trace.effort.is_as_written() {
            foreign::method(interp, call);
        }
        let context = was_given_context.then(fixture::context);
        let arguments = [context.as_slice(), &call.arguments].concat();
        invoke(interp, &method, &arguments, Some(callee.owner()));
        // Where the suite's objects are known, this is most likely only a namesake of the method
        // that runs, so that its failure is none.
        let are_objects_known = interp.vocabulary.traits.has_constructors;
        if are_objects_known && !interp.trace.is_under(ConditionKind::Branch) {
            interp.trace.take_failure();
        }
    } else {
        foreign::if_assertion(interp, call, was_given_context);
    }
    let value = outside(interp, call);
    harness::note(interp, call, &value, context_at.is_some());
    value
}

/// The suite's method that `value` names, as `s.check` does in `s.Run("title", s.check)`.
pub fn method_value(interp: &mut Interpreter, value: &Term) -> Option<Term> {
    asserting_method(interp, value.as_member()?.name())
}

fn asserting_method(interp: &mut Interpreter, name: &str) -> Option<Term> {
    if !interp.methods.contains_key(name) {
        package::load_methods(interp, name);
    }
    interp.methods.get(name).cloned()
}

/// A helper that is named like an assertion and holds none that is known, as one that only has to
/// compile does.
pub fn is_opaque_assertion(interp: &Interpreter, callee: &Term, code: Call) -> bool {
    let holds_none = |it: Function| !assertion::may_assert(it.body());
    code.callee().label.starts_with("assert")
        && interp.function_code(callee).is_some_and(holds_none)
}

pub fn record_as_written(interp: &mut Interpreter, code: Call) {
    let written = code
        .arguments()
        .iter()
        .map(|it| it.hash)
        .fold(text(&code.label).hash, mix);
    let call = build::call(
        global(&code.callee().label),
        &[text(&format!("{written:x}"))],
    );
    floor::exactly(interp, call, &code);
}
