//! Matchers that are values, as in Gomega's `Expect(a).To(Equal(b), "message")`.

use sprag_grammars::testing::{ApiRole, Op, Operator};
use sprag_syntax::suite::view::Call;
use sprag_syntax::suite::{Term, build};

use super::assertion::assert;
use super::foreign::foreign;
use super::meaning;
use crate::interpret::Interpreter;
use crate::interpret::language::flow;
use crate::interpret::language::function::invoke;
use crate::model::value::{self, not};

/// Asserts whether what `start` was given meets `matcher`.
pub fn apply(interp: &mut Interpreter, start: Call, matcher: &Term, holds: bool, code: &Term) {
    let subject = subject(interp, start, holds, code);
    match test_of(interp, &subject, matcher) {
        // A polled function that gives nothing has made its own assertions.
        Some(_) if !subject.exists() && holds => Term::default(),
        Some(test) => assert(interp, &test, holds, code),
        None => foreign(interp, "meets", &[subject, matcher.clone()], holds, code),
    };
}

/// `Eventually` and `Consistently` call a function that they are given.
fn subject(interp: &mut Interpreter, start: Call, holds: bool, code: &Term) -> Term {
    let name = &start.callee().label;
    let at = usize::from(name.ends_with("WithOffset"));
    let given = start.arguments().get(at).unwrap_or(Term::nothing());
    let run = |interp: &mut Interpreter| first_result(invoke(interp, given, &[], None));
    let value = match interp.is_function(given) && is_polled(name) {
        true if holds => run(interp),
        // Its assertions are then meant to fail.
        true => flow::swallowed(interp, code, run),
        false => given.clone(),
    };
    match name.starts_with("Consistently") && value.exists() {
        true => build::call(value::global("Consistently"), &[value]),
        false => value,
    }
}

fn is_polled(name: &str) -> bool {
    name.starts_with("Eventually") || name.starts_with("Consistently")
}

/// The others are only errors.
fn first_result(results: Term) -> Term {
    match (results.op, &results.parts[..]) {
        (Op::List, [first, last]) if value::is_absent(last) || !last.is_data => first.clone(),
        _ => results,
    }
}

/// What `matcher` asks of `subject`, if all of it is known.
fn test_of(interp: &Interpreter, subject: &Term, matcher: &Term) -> Option<Term> {
    let call = matcher.as_call()?;
    let inner = |it| test_of(interp, subject, it);
    let joined = |operator| {
        let tests: Option<Vec<_>> = call.arguments().iter().map(inner).collect();
        let join = |left, right| value::binary(operator, left, right);
        tests?.into_iter().reduce(join)
    };
    match role(interp, matcher)? {
        ApiRole::Not => Some(not(&inner(call.first_argument())?)),
        ApiRole::Combines(operator) => joined(operator),
        ApiRole::Compares => compared(subject, call.arguments()),
        ApiRole::Matches(meaning) if fills(interp, meaning, call.arguments()) => {
            let operands = [std::slice::from_ref(subject), call.arguments()].concat();
            Some(meaning::value(meaning, &operands))
        }
        _ => None,
    }
}

fn role(interp: &Interpreter, matcher: &Term) -> Option<ApiRole> {
    interp.vocabulary.link(&matcher.as_call()?.callee().label)
}

/// Whether they are plain values, of which `meaning` leaves none out.
fn fills(interp: &Interpreter, meaning: &'static str, arguments: &[Term]) -> bool {
    let operands = [&[value::anything()], arguments].concat();
    let test = meaning::value(meaning, &operands);
    let is_value = |it: &Term| role(interp, it).is_none() && test.contains(it);
    arguments.iter().all(is_value)
}

/// `BeNumerically(">", 3)`, or `BeNumerically("~", 3, 0.1)`.
fn compared(subject: &Term, arguments: &[Term]) -> Option<Term> {
    let (sign, operands) = arguments.split_first()?;
    let all = [std::slice::from_ref(subject), operands].concat();
    match (&*sign.label, operands) {
        ("~" | "==", [_, _]) => Some(meaning::value("a == near(b, c, 0)", &all)),
        ("~", [_]) => Some(meaning::value("a == near(b, 0.00000001, 0)", &all)),
        (sign, [bound]) => Some(value::binary(
            Operator::named(sign)?,
            subject.clone(),
            bound.clone(),
        )),
        _ => None,
    }
}
