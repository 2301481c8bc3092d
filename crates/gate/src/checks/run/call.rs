//! Calls: of the suite's own functions, of a framework's, and of the code under test.

use sprag_grammars::testing::{Op, Word};
use sprag_syntax::suite::Term;

use super::expression::{assign, destructure, eval, eval_all};
use super::trace::Extent;
use super::{Machine, assertion, define, fixture, flow, group, mark, meaning, mock};
use crate::checks::model::Obstacle;
use crate::checks::value::{self, boolean, builtin, global, list, not, number};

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

pub fn call(m: &mut Machine, code: &Term) -> Term {
    let is_dropped = m.trace.dropped.is_identical(code);
    let callee = eval(m, code.part(0));
    // A macro that wraps items or statements decides whether they run.
    if code.parts.len() == 2 && code.part(1).op == Op::Block && code.part(0).label.ends_with('!') {
        return define::wrapped(m, &callee, code);
    }
    let arguments = eval_all(m, &code.parts[1..]);
    dispatch(
        m,
        Call {
            code,
            callee,
            arguments,
            is_dropped,
        },
    )
}

fn dispatch(m: &mut Machine, mut call: Call) -> Term {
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
    call.arguments
        .retain(|argument| !argument.is(Op::Symbol, "context"));
    if let Some(value) = group::define(m, &call)
        .or_else(|| mark::apply(m, &call))
        .or_else(|| assertion::chain(m, &call.term(), call.code))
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
        .or_else(|| library(m, word, &operands, &call));
    known.unwrap_or_else(|| outside(m, &call))
}

fn own_function(m: &mut Machine, call: &Call) -> Term {
    let run = |m: &mut Machine| invoke(m, &call.callee, &call.arguments, None);
    let is_async = m
        .function(&call.callee)
        .is_some_and(|function| function.code.part(2).exists());
    if is_async && call.is_dropped {
        let guard = m.guard(Obstacle::Unawaited, global("awaited"), call.code);
        return flow::under(m, guard, run);
    }
    run(m)
}

fn library(m: &mut Machine, word: Word, operands: &[Term], call: &Call) -> Option<Term> {
    let condition = value::positional(operands)
        .next()
        .cloned()
        .unwrap_or(boolean(true));
    match word {
        Word::Means(meaning) => Some(meaning::value(meaning, operands)),
        Word::Stands(name) => Some(global(name)),
        Word::Skip | Word::Exit => Some(skip(m, call)),
        Word::SkipIf => Some(flow::skip(m, &condition, call.code)),
        Word::SkipUnless => Some(flow::skip(m, &not(&condition), call.code)),
        Word::Row => Some(call.term()),
        Word::Each => for_each(m, operands, call),
        Word::Appends | Word::Mutates => Some(mutate(m, word, operands, call)),
        _ => mock::register(m, word, operands, call),
    }
}

/// `importorskip` skips only where its module is missing, and gives that module.
fn skip(m: &mut Machine, call: &Call) -> Term {
    let is_import = call.callee.label.starts_with("import");
    let condition = if is_import {
        builtin("missing", call.first())
    } else {
        boolean(true)
    };
    let ends_run = call.arguments.iter().any(|status| status.op == Op::Call);
    if !ends_run && !m.trace.is_under(Obstacle::Callback) {
        flow::skip(m, &condition, call.code);
    }
    call.term()
}

fn for_each(m: &mut Machine, operands: &[Term], call: &Call) -> Option<Term> {
    let [whole, function] = operands else {
        return None;
    };
    m.function(function)?;
    let mut position = 0.0;
    let values = flow::each(m, whole, call.code, false, |m, item| {
        position += 1.0;
        invoke(m, function, &[item.clone(), number(position - 1.0)], None)
    });
    let is_test = matches!(&*call.callee.label, "every" | "all");
    Some(match values.op {
        Op::List if is_test => builtin("all", &values),
        _ => values,
    })
}

/// A change to a list or a string that the test wrote out, or to a result before it is checked.
fn mutate(m: &mut Machine, word: Word, operands: &[Term], call: &Call) -> Term {
    let (whole, result) = (&operands[0], outside(m, call));
    let reorders = operands.len() == 1 && call.is_dropped && word == Word::Mutates;
    if whole.is_data || whole.op == Op::List || reorders {
        let changed = appended(m, word, operands).unwrap_or_else(|| result.clone());
        assign(m, call.code.part(0).part(0), changed);
    }
    result
}

fn appended(m: &Machine, word: Word, operands: &[Term]) -> Option<Term> {
    let (whole, items) = operands.split_first()?;
    let is_certain = word == Word::Appends && m.trace.guards.is_empty() && whole.op == Op::List;
    is_certain.then(|| value::binary("+", whole.clone(), list(items.to_vec())))
}

fn unknown(m: &mut Machine, call: &Call) -> Term {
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

/// A call of something that the suite does not define. It may call the functions it is given.
pub fn outside(m: &mut Machine, call: &Call) -> Term {
    let word = meaning::of(m, &call.callee).map(|(word, _)| word);
    let run = |m: &mut Machine| {
        call.arguments
            .iter()
            .map(|argument| run_within(m, argument, call))
            .collect::<Vec<_>>()
    };
    let is_certain =
        word == Some(Word::Runs) || word == Some(Word::RunsIfAwaited) && !call.is_dropped;
    let arguments = if is_certain {
        run(m)
    } else if word == Some(Word::Swallows) {
        flow::swallowed(m, call.code, run)
    } else {
        let guard = m.guard(Obstacle::Callback, global(&call.callee.label), call.code);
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
    m.trace.record(&effect, call.is_dropped);
    effect
}

/// Hands `value` to code that may call the functions in it.
pub fn release(m: &mut Machine, value: &Term, code: &Term) -> Term {
    let call = Call {
        code,
        callee: global("a callback"),
        arguments: Vec::new(),
        is_dropped: true,
    };
    let guard = m.guard(Obstacle::Callback, call.callee.clone(), code);
    flow::under(m, guard, |m| run_within(m, value, &call))
}

/// `value`, with each function in it run once and replaced by what it gives.
fn run_within(m: &mut Machine, value: &Term, call: &Call) -> Term {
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
        Op::Nothing => builtin("parameter", &number(at as f64)),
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
    builtin("function", &result)
}

/// Runs a function of the suite and gives its result.
pub fn invoke(
    m: &mut Machine,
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
    m.trace.land(Extent::Function, exits);
    let returned = std::mem::replace(&mut m.trace.returned, outer_returns);
    let results = returned
        .into_iter()
        .chain(fell_through.then_some(last))
        .filter(Term::exists);
    let result = results.reduce(|first, second| value::either(Term::default(), first, second));
    mark::on_exit(&code, &marks).unwrap_or(result.unwrap_or_default())
}

fn bind_parameters(m: &mut Machine, parameters: &[Term], arguments: &[Term]) {
    let mut unnamed = value::positional(arguments);
    let mut has_spread = false;
    for parameter in parameters
        .iter()
        .filter(|parameter| !matches!(&*parameter.label, "self" | "cls"))
    {
        let name = parameter_name(parameter);
        let value = if parameter.walk().take(2).any(|part| part.op == Op::Spread) {
            let named = arguments.iter().filter(|argument| argument.op == Op::Pair);
            let is_second = std::mem::replace(&mut has_spread, true);
            if is_second {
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
