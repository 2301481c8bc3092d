//! Turns a framework's assertions into checks.

use std::cell::LazyCell;

use sprag_grammars::testing::{
    ASSERTION_SIGNS, ApiRole, Builtin, IDLE_CONTEXT_MEMBERS, Op, Variant, is_suite_assertion,
};
use sprag_syntax::Kept;
use sprag_syntax::suite::{Term, build};

use super::{embedded, failure, foreign, meaning, mock, overload, synonyms, throwing};
use crate::interpret::language::call::Invocation;
use crate::interpret::language::function::invoke;
use crate::interpret::language::promise;
use crate::interpret::{Interpreter, floor};

use crate::model::Check;
use crate::model::claim::{Claim, Relation, claims};
use crate::model::value::{self, anything, builtin};

/// Adds a check of `claim`, which `code` makes, to the running test.
pub fn record<'i>(interp: &'i mut Interpreter, claim: Claim, code: &Term) -> &'i mut Check {
    if !(claim.holds && claim.expected.is_builtin(Builtin::Err)) {
        promise::join(interp, &claim.subject);
    }
    let mut conditions = interp.trace.all_conditions();
    conditions.extend(mock::condition_for(interp, &claim, code));
    conditions.extend(overload::conditions(interp, &claim));
    let check = Check {
        history: interp.trace.effects.history_before(Some(&claim)),
        effects_before: interp.trace.effects.all.len(),
        has_one_side: claim.subject == claim.expected && repeats_an_operand(code),
        claim,
        conditions,
        place: interp.place(code),
        written: code.as_if().map_or(code, |it| it.condition()).hash,
        is_incidental: false,
        is_unknown: false,
        is_shared: false,
        is_in_teardown: false,
        is_indirect: interp.trace.effort.loops > 0 || interp.trace.stack.len() > 1,
    };
    interp.trace.checks.push_mut(check)
}

/// As `a == a` and `expect(a).toBe(a)` do.
fn repeats_an_operand(assertion: &Term) -> bool {
    let repeats = |part: &Term| {
        let chain = value::spine(part).filter_map(Term::as_call);
        let operands = match part.op {
            Op::Binary => Vec::from_iter(&part.parts),
            _ => Vec::from_iter(chain.flat_map(|it| it.arguments())),
        };
        operands
            .windows(2)
            .any(|it| it[0] == it[1] && !it[0].is_data)
    };
    let assertion = assertion.as_if().map_or(assertion, |it| it.condition());
    assertion.walk().any(repeats)
}

pub fn claims_of(interp: &Interpreter, test: &Term, holds: bool) -> Vec<Claim> {
    claims(test, holds, interp.vocabulary.traits.has_boolean_conditions)
}

pub fn assert(interp: &mut Interpreter, test: &Term, holds: bool, code: &Term) -> Term {
    // With no name in it but its own, an assertion says nothing about any code.
    let is_constant = || code.walk().filter(|part| part.op == Op::Name).count() <= 1;
    if let Some(outcome) = value::truth(test)
        && is_constant()
    {
        if outcome != holds && interp.trace.jump.is_none() {
            failure::fail(interp, Some(interp.place(code)));
        }
        return Term::default();
    }
    let claims = claims_of(interp, test, holds);
    // A side that has no value here is no reason to lose the assertion.
    if claims.is_empty() {
        floor::exactly(
            interp,
            if holds {
                test.clone()
            } else {
                value::not(test)
            },
            code,
        );
    }
    for claim in claims {
        record(interp, claim, code);
    }
    Term::default()
}

/// An assertion that is a plain function or method.
pub fn function(
    interp: &mut Interpreter,
    role: ApiRole,
    operands: &[Term],
    call: &Invocation,
) -> Option<Term> {
    let (code, first) = (call.code, operands.first().unwrap_or(Term::nothing()));
    Some(match role {
        ApiRole::Asserts(meaning) => assert(interp, &meaning::value(meaning, operands), true, code),
        ApiRole::Polls => polled(interp, first, code),
        ApiRole::Unwraps(variant) => unwrap(interp, first, variant, code, true),
        ApiRole::Rescues(variant) => return rescue(interp, first, variant, call),
        ApiRole::AssertsVariant(variant) => unwrap(interp, first, variant, code, false),
        ApiRole::Expect => foreign::of_response(interp, call).unwrap_or_else(|| call.term()),
        ApiRole::Raises => throwing::raises(interp, call),
        ApiRole::Throws => throwing::function_throws(interp, operands, call),
        ApiRole::Rejects => promise::if_awaited(interp, call.is_dropped, code, |interp| {
            throwing::function_throws(interp, operands, call)
        }),
        ApiRole::DoesNotThrow => throwing::does_not_throw(interp, first, None, code),
        ApiRole::CountsAssertions => count_assertions(interp),
        ApiRole::Seed => seed(interp, operands, code),
        ApiRole::Fail => failure::fail(interp, Some(interp.place(code))),
        ApiRole::Panics => failure::fail(interp, None),
        ApiRole::AssertsSomething => {
            foreign::foreign(interp, &call.callee.label, operands, true, code)
        }
        ApiRole::AssertsAfter(link) => return foreign::after_link(interp, link, call),
        _ => return None,
    })
}

fn polled(interp: &mut Interpreter, condition: &Term, code: &Term) -> Term {
    let result = match interp.is_function(condition) {
        true => invoke(interp, condition, &[], None),
        false => build::call(condition.clone(), &[]),
    };
    assert(interp, &result, true, code)
}

fn seed(interp: &mut Interpreter, inputs: &[Term], code: &Term) -> Term {
    floor::row(interp, "seeds", value::list(inputs.to_vec()), code).is_indirect = false;
    Term::default()
}

fn count_assertions(interp: &mut Interpreter) -> Term {
    interp.trace.counts_assertions = true;
    Term::default()
}

/// As an `unwrap`, if the function that takes the other variant fails.
fn rescue(
    interp: &mut Interpreter,
    subject: &Term,
    variant: Variant,
    call: &Invocation,
) -> Option<Term> {
    let fails = |name: &Term| {
        name.op == Op::Name
            && matches!(
                meaning::role_as_written(interp, name),
                Some(ApiRole::Fail | ApiRole::Panics)
            )
    };
    if !interp.function(call.first())?.code.walk().any(fails) {
        return None;
    }
    Some(unwrap(interp, subject, variant, call.code, true))
}

fn unwrap(
    interp: &mut Interpreter,
    subject: &Term,
    variant: Variant,
    code: &Term,
    is_incidental: bool,
) -> Term {
    let expected = builtin(variant.constructor(), &anything());
    let claim = Claim::new(subject, Relation::Equal, true, &expected);
    record(interp, claim, code).is_incidental = is_incidental;
    let plain = synonyms::without_time_limit(interp.vocabulary, subject);
    builtin(variant.contents(), plain.as_ref().unwrap_or(subject))
}

/// Whether `code` names anything that looks like an assertion.
pub fn may_assert(code: &Term) -> bool {
    // Each file that imports a helper asks again.
    thread_local!(static KEPT: Kept<u64, bool, 8192> = Kept::default());
    KEPT.with(|it| it.get(code.hash, || names_an_assertion(code)))
}

/// Whether it calls such a thing. A variable may be named like one by chance.
pub fn may_call_assertion(code: &Term) -> bool {
    let mut calls = code.walk().of_kind(Op::Call).filter_map(Term::as_call);
    calls.any(|call| {
        embedded::role(call.callee(), call.first_argument()).is_some()
            || is_assertion_sign(call.callee())
            || call.callee().owner().is(Op::Name, "assert")
    })
}

fn names_an_assertion(code: &Term) -> bool {
    let receiver = LazyCell::new(|| receiver_of(code));
    // Such as `s.NoError`.
    let is_suite_call = |name: &Term| {
        name.op == Op::Member && is_suite_assertion(&name.label) && *receiver == Some(name.owner())
    };
    code.walk()
        .without_data()
        .any(|it| is_suite_call(it) || is_assertion_sign(it) || is_embedded_assertion(it))
}

fn is_embedded_assertion(code: &Term) -> bool {
    let call = code.as_statement().and_then(|it| it.expression().as_call());
    call.is_some_and(|it| embedded::role(it.callee(), it.first_argument()).is_some())
}

fn is_assertion_sign(name: &Term) -> bool {
    if !matches!(name.op, Op::Name | Op::Member) {
        return false;
    }
    match (name.op, &*name.owner().label, &*name.label) {
        (Op::Member, "t" | "tb", member) => !IDLE_CONTEXT_MEMBERS.contains(&member),
        (Op::Member, _, "expect") | (Op::Name, _, "require") => false,
        // Testify's `require` asserts, and Node's loads a module.
        (Op::Member, "require", member) => member.starts_with(char::is_uppercase),
        (.., label) => ASSERTION_SIGNS.iter().any(|it| label.starts_with(it)),
    }
}

/// The name that `code` opens by giving its receiver.
fn receiver_of(code: &Term) -> Option<&Term> {
    let first = code.walk().find_map(Term::as_let)?;
    first.value().is(Op::Name, "self").then(|| first.pattern())
}
