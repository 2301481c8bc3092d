//! Running the suite's own functions.

use sprag_grammars::testing::{Builtin, Op};
use sprag_syntax::suite::view::{Function, Spread};
use sprag_syntax::suite::{Term, build};

use super::binding::destructure;
use super::expression::eval;
use super::{macros, search, teardown};
use crate::interpret::framework::{failure, fixture, mark};
use crate::interpret::trace::Extent;
use crate::interpret::{Interpreter, distance, floor};
use crate::model::value::{self, list};

/// Runs a function of the suite and gives its result, unless it cannot be entered here.
pub fn invoke(
    interp: &mut Interpreter,
    function: &Term,
    arguments: &[Term],
    receiver: Option<&Term>,
) -> Term {
    let is_running = interp
        .function(function)
        .is_none_or(|it| interp.trace.is_running(&it.code));
    if is_running || interp.trace.effort.is_as_written() && !floor::takes_turn(interp, function) {
        return build::operation(Builtin::Recursion, arguments.to_vec());
    }
    enter(interp, function, arguments, receiver)
}

pub fn enter(
    interp: &mut Interpreter,
    function: &Term,
    arguments: &[Term],
    receiver: Option<&Term>,
) -> Term {
    let closure = interp.function(function).cloned();
    let Some((closure, code)) = closure
        .as_ref()
        .and_then(|it| Some((it, it.code.as_function()?)))
    else {
        return Term::default();
    };
    let exits = interp.trace.exits.len();
    let deferred = interp.trace.effects.teardown.deferred.len();
    let outer_results = std::mem::take(&mut interp.trace.returned);
    let conditions = interp.trace.conditions.len();
    let outside = std::mem::replace(&mut interp.trace.conditions_outside, conditions);
    interp.trace.stack.push(closure.code.clone());
    interp.trace.effort.enter(&closure.code);
    // A fixture that asks for another nests here, with no term between.
    interp.trace.effort.depth += 1;
    let run = |interp: &mut Interpreter| {
        if let Some(receiver) = receiver {
            interp.bind("self", receiver.clone());
        }
        mark::on_entry(interp, &closure.marks);
        if interp.trace.effort.step() {
            bind_parameters(interp, code.parameters(), arguments);
        }
        eval(interp, code.body())
    };
    let last = distance::within(interp, closure, |it| {
        it.inside(closure.position.clone(), run)
    });
    interp.trace.effort.depth -= 1;
    let fell_through = interp.trace.jump.is_none();
    // A `return` in a macro leaves the function that uses it.
    if !macros::is_macro(&code) {
        failure::unless_left(interp, Extent::Function, exits);
        interp.trace.land(Extent::Function, exits);
    }
    teardown::end_function(interp, deferred);
    interp.trace.stack.pop();
    interp.trace.conditions_outside = outside;
    let results = std::mem::replace(&mut interp.trace.returned, outer_results);
    result(code, results, fell_through.then_some(last))
}

/// Hands a result to the caller.
pub fn give(interp: &mut Interpreter, result: &Term, extent: Option<Extent>) -> Term {
    let value = eval(interp, result);
    let first = interp.trace.conditions_outside;
    let found = extent.and_then(|_| search::outcome(interp, first, &value, Term::nothing()));
    interp.trace.returned.push(found.unwrap_or(value));
    interp.trace.jump = interp.trace.jump.or(extent);
    Term::default()
}

/// A generator gives one of its values, or a fixture its only one.
pub fn give_midway(interp: &mut Interpreter, result: &Term) -> Term {
    give(interp, result, None);
    teardown::hand_over(interp);
    Term::default()
}

/// What a function gives: all that it yielded, or any one of the values that it may end with.
fn result(function: Function, returned: Vec<Term>, last: Option<Term>) -> Term {
    if returned.len() > 1 && is_generator(function) {
        return list(returned);
    }
    // What follows a fixture's `yield` only cleans up.
    let last = last.filter(|_| !is_generator(function));
    let results = returned.into_iter().chain(last).filter(Term::exists);
    let result = results.reduce(|first, second| value::either(Term::default(), first, second));
    result.unwrap_or_default()
}

fn bind_parameters(interp: &mut Interpreter, parameters: &[Term], arguments: &[Term]) {
    let mut unnamed = value::positional(arguments);
    for parameter in parameters.iter().filter(|it| !is_receiver(it)) {
        let value = match rest_pattern(parameter) {
            Some(rest) if rest.takes_named() => {
                let named = value::keywords(arguments).map(|it| it.term().clone());
                Term::plain(Op::Map, named.collect())
            }
            Some(_) => list(unnamed.by_ref().cloned().collect()),
            None => value::named(arguments, parameter_name(parameter))
                .or_else(|| unnamed.next())
                .cloned()
                .or_else(|| fixture::supplied(interp, parameter))
                .unwrap_or_default(),
        };
        destructure(interp, parameter, &value);
    }
}

fn is_receiver(parameter: &Term) -> bool {
    matches!(&*parameter.label, "self" | "cls")
}

/// Those that take one argument each.
pub fn named_parameters(parameters: &[Term]) -> impl Iterator<Item = &Term> {
    let is_named = |it: &&Term| !is_receiver(it) && rest_pattern(it).is_none();
    parameters.iter().filter(is_named)
}

fn rest_pattern(parameter: &Term) -> Option<Spread<'_>> {
    parameter_pattern(parameter).as_spread()
}

/// Without its marks and its default.
pub fn parameter_pattern(parameter: &Term) -> &Term {
    let parameter = parameter.unmarked();
    parameter
        .as_parameter()
        .map_or(parameter, |it| it.pattern())
}

pub fn parameter_name(parameter: &Term) -> &str {
    &parameter_pattern(parameter).label
}

pub fn is_generator(function: Function) -> bool {
    let mut statements = function.body().parts.iter();
    statements.any(|it| it.parts.first().is_some_and(|it| it.op == Op::Yield))
}
