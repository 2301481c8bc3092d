//! Turns a framework's assertions into checks.

use sprag_grammars::testing::{ApiRole, Builtin, Op, Variant};
use sprag_syntax::suite::Term;

use super::{meaning, mock, throwing};
use crate::interpret::Interpreter;
use crate::interpret::language::call::Invocation;
use crate::interpret::language::{callback, promise};
use crate::interpret::trace::Extent;
use crate::model::Check;
use crate::model::claim::{Claim, Relation, claims};
use crate::model::value::{self, anything, builtin, list};

/// Adds a check of `claim`, which `code` makes, to the running test.
pub fn record<'i>(interp: &'i mut Interpreter, claim: Claim, code: &Term) -> &'i mut Check {
    if !claim.expected.is_builtin(Builtin::Err) {
        promise::join(interp, &claim.subject);
    }
    let mut conditions = interp.trace.all_conditions();
    conditions.extend(mock::condition_for(interp, &claim, code));
    let check = Check {
        history: interp.trace.effects.history_before(Some(&claim)),
        effects_before: interp.trace.effects.all.len(),
        claim,
        conditions,
        place: interp.place(code),
        written: code.as_if().map_or(code, |it| it.condition()).hash,
        is_incidental: false,
        is_shared: false,
        is_indirect: interp.trace.effort.loops > 0 || interp.trace.stack.len() > 1,
    };
    interp.trace.checks.push_mut(check)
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
        if outcome != holds {
            interp.trace.jump.get_or_insert(Extent::Failure);
        }
        return Term::default();
    }
    for claim in claims_of(interp, test, holds) {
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
        ApiRole::Unwraps(variant) => unwrap(interp, first, variant, code, true),
        ApiRole::Rescues(variant) => return rescue(interp, first, variant, call),
        ApiRole::AssertsVariant(variant) => unwrap(interp, first, variant, code, false),
        ApiRole::Expect => call.term(),
        ApiRole::Raises => throwing::raises(interp, call),
        ApiRole::Throws => throwing::function_throws(interp, operands, call),
        ApiRole::Rejects => promise::if_awaited(interp, call.is_dropped, code, |interp| {
            throwing::function_throws(interp, operands, call)
        }),
        ApiRole::DoesNotThrow => throwing::does_not_throw(interp, first, code),
        ApiRole::CountsAssertions => count_assertions(interp),
        ApiRole::Fail => fail(interp),
        _ => return None,
    })
}

fn count_assertions(interp: &mut Interpreter) -> Term {
    interp.trace.counts_assertions = true;
    Term::default()
}

fn fail(interp: &mut Interpreter) -> Term {
    interp.trace.jump = Some(Extent::Failure);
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
        name.op == Op::Name && meaning::role_as_written(interp, name) == Some(ApiRole::Fail)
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
    builtin(variant.contents(), subject)
}

/// An assertion that only its name gives away, such as `assert_snapshot!` or `assertContains`.
pub fn by_name(interp: &mut Interpreter, call: &Invocation) {
    let (name, owner) = (&call.callee.label, call.callee.owner());
    let is_member =
        matches!(&*owner.label, "assert" | "require" | "strict") && owner.op != Op::Text;
    let is_method = call.callee.op == Op::Member && owner.op != Op::Symbol;
    if name.starts_with("expectType") {
        // Types are not read, so all that is known is that there is such a check.
        foreign(interp, name, &[], true, call.code);
    } else if name.starts_with("assert") && is_method {
        let operands = [std::slice::from_ref(owner), &call.arguments].concat();
        foreign(interp, &format!(".{name}"), &operands, true, call.code);
    } else if name.starts_with("assert") || is_member {
        foreign(interp, name, &call.arguments, true, call.code);
    }
}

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
    record(interp, claim, code);
    Term::default()
}

/// Whether `code` names anything that looks like an assertion.
pub fn may_assert(code: &Term) -> bool {
    const SIGNS: [&str; 7] = [
        "assert", "expect", "require", "raises", "Fatal", "Errorf", "Equal",
    ];
    let is_sign = |name: &Term| SIGNS.iter().any(|sign| name.label.starts_with(sign));
    let mut names = code
        .walk()
        .filter(|it| matches!(it.op, Op::Name | Op::Member));
    names.any(|name| is_sign(name) && !name.is(Op::Member, "expect"))
}
