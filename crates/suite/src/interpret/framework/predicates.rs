//! What assert_cmd asks of a program's status and output, as in `.stdout(contains("a").not())`.

use sprag_grammars::testing::{Op, Operator};
use sprag_syntax::suite::Term;

use super::meaning;
use crate::model::value::{self, member, not};

/// What the method `name` asks of `command`, if all of that is known.
pub fn test_of(command: &Term, name: &str, arguments: &[Term]) -> Option<Term> {
    let status = [member(command, "code")];
    match (name, arguments) {
        ("success", []) => Some(meaning::value("a == 0", &status)),
        ("failure", []) => Some(meaning::value("a != 0", &status)),
        ("code" | "stdout" | "stderr", [wanted]) => met(&member(command, name), wanted),
        _ => None,
    }
}

/// A plain value asks for itself.
fn met(subject: &Term, wanted: &Term) -> Option<Term> {
    if !wanted
        .walk()
        .any(|it| it.op == Op::Symbol && it.label.starts_with("predicate"))
    {
        let is_one = wanted.op != Op::List;
        return is_one.then(|| value::binary(Operator::Equal, subject.clone(), wanted.clone()));
    }
    let Some(call) = wanted.as_call() else {
        return on(subject, wanted);
    };
    let own = || met(subject, call.callee().owner());
    let joined = |operator| {
        Some(value::binary(
            operator,
            own()?,
            met(subject, call.first_argument())?,
        ))
    };
    match &*call.callee().label {
        "from_utf8" => own(),
        "not" => Some(not(&own()?)),
        "and" => joined(Operator::And),
        "or" => joined(Operator::Or),
        _ => None,
    }
}

/// `str::contains(a)` is read as that method of the module `str`, whose place `subject` takes.
fn on(subject: &Term, test: &Term) -> Option<Term> {
    if test.is(Op::Symbol, "str") {
        return Some(subject.clone());
    }
    let (at, part) = test
        .parts
        .iter()
        .enumerate()
        .find_map(|(at, it)| Some((at, on(subject, it)?)))?;
    let mut parts = test.parts.to_vec();
    parts[at] = part;
    Some(match (test.operator(), &parts[..]) {
        (Some(operator), [left, right]) => value::binary(operator, left.clone(), right.clone()),
        _ => Term::new(test.op, &test.label, parts),
    })
}
