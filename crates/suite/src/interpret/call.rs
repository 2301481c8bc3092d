//! Calls: of the suite's own functions, of a framework's, and of the code under test.

use sprag_grammars::testing::{ApiRole, Op};
use sprag_syntax::suite::Term;

use super::callback::outside;
use super::expression::{destructure, eval, eval_all};
use super::trace::Extent;
use super::{
    Interpreter, assertion, chain, define, fixture, flow, group, library, mark, meaning, object,
    promise,
};
use crate::model::ConditionKind;
use crate::model::value::{self, global, list};

const MAX_CALL_DEPTH: usize = 24;

/// A call whose callee and arguments are worked out.
pub struct Call<'c> {
    pub code: &'c Term,
    pub callee: Term,
    pub arguments: Vec<Term>,
    /// Nothing looks at its result or waits for it.
    pub is_dropped: bool,
}

impl Call<'_> {
    pub fn term(&self) -> Term {
        Term::plain(
            Op::Call,
            [std::slice::from_ref(&self.callee), &self.arguments].concat(),
        )
    }

    pub fn first(&self) -> &Term {
        self.arguments.first().unwrap_or(Term::nothing())
    }
}

pub fn call(m: &mut Interpreter, code: &Term) -> Term {
    let (is_dropped, first_check) = (m.trace.dropped.is_identical(code), m.trace.checks.len());
    let callee = eval(m, code.part(0));
    if code.part(0).label.ends_with('!')
        && let Some(value) = define::macro_call(m, &callee, code)
    {
        return value;
    }
    if !code.label.is_empty() {
        m.trace.record(&Term::leaf(Op::Other, &code.label), true);
    }
    let arguments = eval_all(m, &code.parts[1..]);
    let call = Call {
        code,
        callee,
        arguments,
        is_dropped,
    };
    promise::absorb(m, &call, first_check);
    dispatch(m, unbound(m, call))
}

/// With the arguments that `partial(function, …)` fixed.
pub fn unbound<'c>(m: &Interpreter, call: Call<'c>) -> Call<'c> {
    let is_bound = call.callee.op == Op::Call
        && matches!(
            meaning::of(m, call.callee.part(0)),
            Some((ApiRole::Binds, None))
        );
    match &call.callee.parts[..] {
        [_, function, fixed @ ..] if is_bound => Call {
            callee: function.clone(),
            arguments: [fixed, &call.arguments].concat(),
            ..call
        },
        _ => call,
    }
}

pub fn dispatch(m: &mut Interpreter, mut call: Call) -> Term {
    if call.callee.op == Op::If {
        let choice = call.callee.clone();
        let side = |index| Call {
            callee: choice.part(index).clone(),
            arguments: call.arguments.clone(),
            ..call
        };
        return flow::branch(
            m,
            choice.part(0),
            call.code,
            |m| dispatch(m, side(1)),
            |m| dispatch(m, side(2)),
        );
    }
    if m.function(&call.callee).is_some() {
        return own_function(m, &call);
    }
    if call.callee.is(Op::Symbol, "context") && call.arguments.len() < 2 {
        return promise::finish(m, &call);
    }
    call.arguments
        .retain(|argument| !argument.is(Op::Symbol, "context"));
    if let Some(value) = group::define(m, &call)
        .or_else(|| mark::apply(m, &call))
        .or_else(|| object::create(m, &call))
        .or_else(|| fixture::extend(m, &call))
        .or_else(|| chain::last_link(m, &call.term(), call.code))
    {
        return value;
    }
    let Some((word, receiver)) = meaning::of(m, &call.callee) else {
        return unknown(m, &call);
    };
    let operands: Vec<_> = receiver
        .into_iter()
        .chain(call.arguments.iter().cloned())
        .collect();
    let known = assertion::function(m, word, &operands, &call)
        .or_else(|| library::call(m, word, &operands, &call));
    known.unwrap_or_else(|| outside(m, &call))
}

pub fn is_generator(function: &Term) -> bool {
    function
        .part(1)
        .parts
        .iter()
        .any(|statement| statement.part(0).op == Op::Yield)
}

fn own_function(m: &mut Interpreter, call: &Call) -> Term {
    let run = |m: &mut Interpreter| invoke(m, &call.callee, &call.arguments, None);
    let is_async = m
        .function(&call.callee)
        .is_some_and(|function| function.code.part(2).exists() || is_generator(&function.code));
    if is_async && call.is_dropped {
        let guard = m.guard(ConditionKind::Unawaited, global("awaited"), call.code);
        return flow::under(m, guard, run);
    }
    run(m)
}

fn unknown(m: &mut Interpreter, call: &Call) -> Term {
    let method = m
        .methods
        .get(&call.callee.label)
        .filter(|_| call.callee.op == Op::Member)
        .cloned();
    match method {
        Some(method) => drop(invoke(
            m,
            &method,
            &call.arguments,
            Some(call.callee.part(0)),
        )),
        None => assertion::by_name(m, call),
    }
    outside(m, call)
}

/// Runs a function of the suite and gives its result.
pub fn invoke(
    m: &mut Interpreter,
    function: &Term,
    arguments: &[Term],
    receiver: Option<&Term>,
) -> Term {
    let is_running = |code: &Term| {
        m.trace
            .stack
            .iter()
            .any(|running| running.is_identical(code))
    };
    let Some(closure) = m
        .function(function)
        .filter(|closure| !is_running(&closure.code) && m.trace.stack.len() < MAX_CALL_DEPTH)
    else {
        return Term::new(Op::Builtin, "recursion", arguments.to_vec());
    };
    let (code, position, marks) = (
        closure.code.clone(),
        closure.position.clone(),
        closure.marks.clone(),
    );
    let (exits, outer_returns) = (m.trace.exits.len(), std::mem::take(&mut m.trace.returned));
    m.trace.stack.push(code.clone());
    let last = m.inside(position, |m| {
        receiver.inspect(|&receiver| m.bind("self", receiver.clone()));
        mark::on_entry(m, &marks);
        bind_parameters(m, &code.part(0).parts, arguments);
        eval(m, code.part(1))
    });
    m.trace.stack.pop();
    let fell_through = m.trace.jump.is_none();
    // A `return` in a macro leaves the function that uses it.
    if !code.label.ends_with('!') {
        m.trace.land(Extent::Function, exits);
    }
    let returned = std::mem::replace(&mut m.trace.returned, outer_returns);
    if returned.len() > 1 && is_generator(&code) {
        return list(returned);
    }
    let results = returned
        .into_iter()
        .chain(fell_through.then_some(last))
        .filter(Term::exists);
    let result = results.reduce(|first, second| value::either(Term::default(), first, second));
    result.unwrap_or_default()
}

fn bind_parameters(m: &mut Interpreter, parameters: &[Term], arguments: &[Term]) {
    let mut unnamed = value::positional(arguments);

    let is_keywords = |parameter: &Term| {
        parameter
            .walk()
            .take(2)
            .any(|part| part.is(Op::Spread, "named"))
    };
    for parameter in parameters
        .iter()
        .filter(|parameter| !matches!(&*parameter.label, "self" | "cls"))
    {
        let name = parameter_name(parameter);
        let value = if parameter.walk().take(2).any(|part| part.op == Op::Spread) {
            let named = arguments.iter().filter(|argument| argument.op == Op::Pair);
            if is_keywords(parameter) {
                Term::plain(Op::Map, named.cloned().collect())
            } else {
                list(unnamed.by_ref().cloned().collect())
            }
        } else {
            let given = value::named(arguments, name)
                .or_else(|| unnamed.next())
                .cloned();
            given
                .or_else(|| fixture::supplied(m, parameter))
                .unwrap_or_default()
        };
        destructure(m, parameter, &value);
    }
}

pub fn parameter_name(parameter: &Term) -> &str {
    match parameter.op {
        Op::Marked => parameter_name(parameter.part(1)),
        Op::Parameter => &parameter.part(0).label,
        _ => &parameter.label,
    }
}
