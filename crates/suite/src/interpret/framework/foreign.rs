//! Assertions that no table describes, and that only their names or their use give away.

use sprag_grammars::testing::{ASSERTING_WORDS, IDLE_MACROS, Op, REQUEST_METHODS};
use sprag_syntax::suite::Term;

use super::assertion::{assert, record};
use super::predicates;
use crate::interpret::Interpreter;
use crate::interpret::language::call::Invocation;
use crate::interpret::language::{callback, macros};
use crate::model::claim::{Claim, Relation};
use crate::model::value::{self, list, spine};

/// Nothing is known of its strength, so only the same assertion is as strong.
pub fn foreign(
    interp: &mut Interpreter,
    name: &str,
    operands: &[Term],
    holds: bool,
    code: &Term,
) -> Term {
    let released = operands
        .iter()
        .map(|it| callback::release(interp, it, code));
    let mut operands: Vec<_> = released.collect();
    let computed = operands.iter().position(|operand| !operand.is_data);
    let subject = value::apply_named(name, Vec::from_iter(computed.map(|at| operands.remove(at))));
    let claim = Claim::new(&subject, Relation::Equal, holds, &list(operands));
    record(interp, claim, code).is_unknown = true;
    Term::default()
}

/// A method that asserts something of its receiver.
pub fn method(interp: &mut Interpreter, call: &Invocation) {
    let operands = [std::slice::from_ref(call.callee.owner()), &call.arguments].concat();
    foreign(
        interp,
        &format!(".{}", call.callee.label),
        &operands,
        true,
        call.code,
    );
}

/// Records a call of unknown code if it is an assertion, such as `assert_snapshot!`.
pub fn if_assertion(interp: &mut Interpreter, call: &Invocation, was_given_context: bool) {
    let (name, owner) = (&call.callee.label, call.callee.owner());
    let is_named = is_named_assertion(call);
    if name.starts_with("expectType") {
        // Types are not read, so all that is known is that there is such a check.
        foreign(interp, name, &[], true, call.code);
    } else if is_named && is_method(&call.callee) {
        method(interp, call);
    } else if is_named || is_in_module_of_assertions(owner) || is_helper(call, was_given_context) {
        foreign(interp, name, &call.arguments, true, call.code);
    }
}

/// With a capital it may be a type, such as `AssertionError`, which is made for its value.
fn is_named_assertion(call: &Invocation) -> bool {
    let name = &call.callee.label;
    name.starts_with("assert") || name.starts_with("Assert") && call.is_dropped
}

fn is_method(callee: &Term) -> bool {
    callee
        .as_member()
        .is_some_and(|it| it.owner().op != Op::Symbol)
}

fn is_in_module_of_assertions(owner: &Term) -> bool {
    matches!(&*owner.label, "assert" | "require" | "strict") && owner.op != Op::Text
}

/// A call for its own sake, of a macro or of a helper for tests that is named like an assertion.
fn is_helper(call: &Invocation, was_given_context: bool) -> bool {
    let callee = &call.callee;
    if !call.is_dropped || call.arguments.iter().all(|it| it.is_data) || callee.op != Op::Symbol {
        return false;
    }
    if macros::is_macro(callee) {
        return !IDLE_MACROS.contains(&&*callee.label);
    }
    let is_for_tests = was_given_context
        || callee
            .owner()
            .walk()
            .any(|it| has_word(&it.label, &["test", "tests", "testing"]));
    is_for_tests && has_word(&callee.label, ASSERTING_WORDS)
}

/// Whether one of the words in a name such as `mustEqual` or `db_test` is among these.
pub fn has_word(name: &str, wanted: &[&str]) -> bool {
    let mut spaced = String::new();
    for (before, letter) in std::iter::zip(" ".chars().chain(name.chars()), name.chars()) {
        if letter.is_uppercase() && before.is_lowercase() {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase());
    }
    spaced
        .split(|it: char| !it.is_alphabetic())
        .any(|word| wanted.contains(&word))
}

/// `request(app).get("/").expect(200)` asserts of the response, and gives the request again.
pub fn of_response(interp: &mut Interpreter, call: &Invocation) -> Option<Term> {
    let request = call.callee.as_member()?.owner();
    let is_sent = |link: &Term| link.op == Op::Member && REQUEST_METHODS.contains(&&*link.label);
    if request.op != Op::Call || call.first().op != Op::Number && !spine(request).any(is_sent) {
        return None;
    }
    method(interp, call);
    Some(request.clone())
}

/// A method such as `.success()`, which asserts if the chain has a link of this name before it.
pub fn after_link(interp: &mut Interpreter, link: &str, call: &Invocation) -> Option<Term> {
    let start = spine(call.callee.owner()).find(|it| it.is(Op::Member, link))?;
    let started = Invocation {
        callee: Term::new(Op::Member, &call.callee.label, vec![start.owner().clone()]),
        arguments: call.arguments.clone(),
        ..*call
    };
    match predicates::test_of(start.owner(), &call.callee.label, &call.arguments) {
        Some(test) => drop(assert(interp, &test, true, call.code)),
        None => method(interp, &started),
    }
    Some(call.callee.owner().clone())
}

#[cfg(test)]
mod tests {
    use super::has_word;

    #[test]
    fn a_word_is_found_in_any_style_of_name_but_not_inside_another() {
        for name in ["dbTest", "db_test", "Test", "TEST", "@acme/test-utils"] {
            assert!(has_word(name, &["test"]), "{name}");
        }
        for name in ["latest", "attestation", "tester"] {
            assert!(!has_word(name, &["test"]), "{name}");
        }
    }
}
