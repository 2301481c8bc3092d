//! Calls: of the suite's own functions, of a framework's, and of the code under test.

use sprag_grammars::testing::{ApiRole, Op};
use sprag_syntax::suite::view::{Call, If};
use sprag_syntax::suite::{Term, build};

use super::callback::outside;
use super::expression::eval;
use super::helper::{is_opaque_assertion, own_function, record_as_written, unknown};
use super::{escape, flow, library, macros, object, promise};
use crate::interpret::Interpreter;
use crate::interpret::discovery::by_call;
use crate::interpret::framework::{assertion, chain, fixture, mark, meaning};

/// A call whose callee and arguments are worked out.
pub struct Invocation<'c> {
    pub code: &'c Term,
    pub callee: Term,
    pub arguments: Vec<Term>,
    /// Nothing looks at its result or waits for it.
    pub is_dropped: bool,
}

impl Invocation<'_> {
    pub fn term(&self) -> Term {
        build::call(self.callee.clone(), &self.arguments)
    }

    pub fn first(&self) -> &Term {
        self.arguments.first().unwrap_or(Term::nothing())
    }
}

pub fn call(interp: &mut Interpreter, code: Call) -> Term {
    let is_dropped = interp.trace.dropped.is_identical(&code);
    let first_check = interp.trace.checks.len();
    let callee = match macros::is_macro(code.callee()) {
        true => macros::find(interp, code.callee()),
        false => eval(interp, code.callee()),
    };
    let is_opaque = is_opaque_assertion(interp, &callee, code);
    let expanded = if macros::is_macro(code.callee()) {
        macros::call(interp, &callee, code)
    } else {
        None
    };
    let value = expanded.unwrap_or_else(|| plain(interp, code, callee, is_dropped, first_check));
    if is_opaque && interp.trace.checks.len() == first_check {
        record_as_written(interp, code);
    }
    value
}

/// `first_check` is the first that working out the callee may have made.
fn plain(
    interp: &mut Interpreter,
    code: Call,
    callee: Term,
    is_dropped: bool,
    first_check: usize,
) -> Term {
    if !code.label.is_empty() {
        let type_arguments = Term::leaf(Op::Other, &code.label);
        interp.trace.effects.record(&type_arguments, true);
    }
    let call = Invocation {
        code: code.term(),
        arguments: escape::arguments(interp, &callee, code.arguments()),
        callee,
        is_dropped,
    };
    promise::combine(interp, &call, first_check)
        .unwrap_or_else(|| dispatch(interp, unbound(interp, call)))
}

/// With the arguments that `partial(function, …)` fixed.
pub fn unbound<'c>(interp: &Interpreter, call: Invocation<'c>) -> Invocation<'c> {
    if let Some(binding) = call.callee.as_call()
        && let Some((ApiRole::Binds, None)) = meaning::of(interp, binding.callee())
        && let [function, fixed @ ..] = binding.arguments()
    {
        return Invocation {
            callee: function.clone(),
            arguments: [fixed, &call.arguments].concat(),
            ..call
        };
    }
    call
}

pub fn dispatch(interp: &mut Interpreter, mut call: Invocation) -> Term {
    if let Some(choice) = call.callee.as_if() {
        return either_callee(interp, choice, &call);
    }
    if interp.is_function(&call.callee) {
        return own_function(interp, &call);
    }
    if fixture::is_context(&call.callee) && call.arguments.len() < 2 {
        return promise::finish(interp, &call);
    }
    let context_at = call.arguments.iter().position(fixture::is_context);
    call.arguments.retain(|it| !fixture::is_context(it));
    if let Some(value) = by_call::define(interp, &call)
        .or_else(|| mark::apply(interp, &call))
        .or_else(|| object::create(interp, &call))
        .or_else(|| fixture::extend(interp, &call))
        .or_else(|| chain::last_call(interp, &call))
    {
        return value;
    }
    let Some((role, receiver)) = meaning::of_call(interp, &call) else {
        return unknown(interp, &call, context_at);
    };
    let operands = [receiver.as_slice(), &call.arguments].concat();
    let known = assertion::function(interp, role, &operands, &call)
        .or_else(|| library::call(interp, role, &operands, &call));
    known.unwrap_or_else(|| outside(interp, &call))
}

fn either_callee(interp: &mut Interpreter, choice: If, call: &Invocation) -> Term {
    let of = |callee: &Term| Invocation {
        callee: callee.clone(),
        arguments: call.arguments.clone(),
        ..*call
    };
    flow::branch(
        interp,
        choice.condition(),
        call.code,
        |interp| dispatch(interp, of(choice.then())),
        |interp| dispatch(interp, of(choice.otherwise())),
    )
}
