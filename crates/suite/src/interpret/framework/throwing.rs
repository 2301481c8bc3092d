//! Assertions that something fails, or does not.

use sprag_grammars::testing::{ApiRole, Builtin, Op, SEARCH_MESSAGES};
use sprag_syntax::suite::view::Pair;
use sprag_syntax::suite::{Term, build};

use super::assertion::{assert, claims_of, record};
use super::mark::links;
use super::meaning;
use crate::interpret::Interpreter;
use crate::interpret::language::call::Invocation;
use crate::interpret::language::flow;
use crate::interpret::language::function::invoke;
use crate::model::claim::{Claim, Relation};
use crate::model::value::{self, anything, builtin, global};

/// `raises(type)` asserts nothing yet, unless it is given the function too.
pub fn raises(interp: &mut Interpreter, call: &Invocation) -> Term {
    let operands: Vec<_> = value::positional(&call.arguments).cloned().collect();
    let is_function =
        |at: &usize| matches!(operands[*at].op, Op::Closure | Op::Symbol | Op::Member);
    let Some(at) = (1..operands.len()).find(is_function) else {
        return call.term();
    };
    let subject = match interp.is_function(&operands[at]) {
        true => outcome(interp, &operands[at], call.code),
        false => build::call(operands[at].clone(), &operands[at + 1..]),
    };
    throws(interp, &subject, &operands[..at], call.code);
    builtin(Builtin::Error, &subject)
}

/// `throws(function, details…)`
pub fn function_throws(interp: &mut Interpreter, operands: &[Term], call: &Invocation) -> Term {
    let (function, mut details) = operands.split_first().unwrap_or((Term::nothing(), &[]));
    // To Node's `assert.throws`, a string is what to say on failure.
    if let Some(message) = details.iter().position(|it| it.op == Op::Text)
        && !links(&call.callee)
            .iter()
            .any(|link| SEARCH_MESSAGES.contains(&link.name))
    {
        details = &details[..message];
    }
    throws_when_called(interp, function, details, call.code)
}

/// What calling `function` comes down to: its result, or else its last call.
pub fn outcome(interp: &mut Interpreter, function: &Term, code: &Term) -> Term {
    if let Some(binding) = function.as_call()
        && let Some((ApiRole::Binds, Some(callee))) = meaning::of(interp, binding.callee())
    {
        return build::call(callee, binding.arguments().get(1..).unwrap_or_default());
    }
    if !interp.is_function(function) {
        return function.clone();
    }
    let result = flow::swallowed(interp, code, |interp| invoke(interp, function, &[], None));
    let last = interp.trace.throwing_call();
    interp.trace.jump = None;
    if result.exists() { result } else { last }
}

pub fn throws_when_called(
    interp: &mut Interpreter,
    function: &Term,
    details: &[Term],
    code: &Term,
) -> Term {
    let subject = outcome(interp, function, code);
    throws(interp, &subject, details, code);
    builtin(Builtin::Error, &subject)
}

/// Where an `error` is named, it may still throw any other.
pub fn does_not_throw(
    interp: &mut Interpreter,
    function: &Term,
    error: Option<&Term>,
    code: &Term,
) -> Term {
    let subject = outcome(interp, function, code);
    let error = error.cloned().unwrap_or_else(anything);
    record(
        interp,
        Claim::new(&subject, Relation::Throws, false, &error),
        code,
    );
    Term::default()
}

/// Asserts that `subject` fails. Each of the `details` is a type, a message, an error, or a
/// function that examines the error.
pub fn throws(interp: &mut Interpreter, subject: &Term, details: &[Term], code: &Term) {
    let error = builtin(Builtin::Error, subject);
    let (validators, details): (Vec<_>, Vec<_>) =
        details.iter().partition(|it| interp.is_function(it));
    for validator in validators {
        let verdict = invoke(interp, validator, std::slice::from_ref(&error), None);
        if !verdict.is_data {
            assert(interp, &verdict, true, code);
        }
    }
    let details = details.into_iter().filter_map(detail_of).flat_map(unpacked);
    let (of_type, tests) = demands(interp, &error, details);
    record(
        interp,
        Claim::new(subject, Relation::Throws, true, &of_type),
        code,
    );
    for test in &tests {
        for claim in claims_of(interp, test, true) {
            record(interp, claim, code);
        }
    }
}

/// The type that `error` must have, and what else must hold of it.
fn demands(
    interp: &Interpreter,
    error: &Term,
    details: impl Iterator<Item = Term>,
) -> (Term, Vec<Term>) {
    let search = match interp.vocabulary.traits.matches_messages {
        true => "matches(a, b)",
        false => "b in a",
    };
    let test = |meaning, detail: Term| meaning::value(meaning, &[error.clone(), detail]);
    let (mut of_type, mut tests) = (anything(), Vec::new());
    for detail in details {
        match detail.op {
            Op::Text | Op::Binary | Op::Builtin => tests.push(test(search, detail)),
            Op::Regex => tests.push(test("matches(a, b)", detail)),
            Op::Map => tests.push(test("a == partial(b)", detail)),
            _ => of_type = detail,
        }
    }
    let Some(instance) = of_type.as_call() else {
        return (of_type, tests);
    };
    tests.push(test("a == b", instance.first_argument().clone()));
    (instance.callee().clone(), tests)
}

fn detail_of(operand: &Term) -> Option<&Term> {
    match operand.as_pair() {
        Some(option) => (option.name() != "msg").then_some(option.value()),
        None => operand.exists().then_some(operand),
    }
}

/// `{ name: "TypeError", message: /text/ }` asks for that type and that pattern.
fn unpacked(detail: &Term) -> Vec<Term> {
    if detail.op != Op::Map {
        return vec![detail.clone()];
    }
    let (mut details, mut others) = (Vec::new(), Vec::new());
    for field in &detail.parts {
        match field.as_pair().and_then(as_detail) {
            Some(plain) => details.push(plain),
            None => others.push(field.clone()),
        }
    }
    if !others.is_empty() {
        details.push(Term::new(Op::Map, &detail.label, others));
    }
    details
}

fn as_detail(field: Pair) -> Option<Term> {
    match (field.name(), field.value().op) {
        ("name", Op::Text) => Some(global(&field.value().label)),
        ("message", Op::Regex) | ("instanceOf", _) => Some(field.value().clone()),
        _ => None,
    }
}
