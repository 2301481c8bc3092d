//! Turns a framework's assertions into checks.

use sprag_grammars::testing::{ApiRole, Builtin, Op, Variant};
use sprag_syntax::suite::Term;

use super::call::{self, Call};
use super::mark::links;
use super::trace::Extent;
use super::{Interpreter, callback, flow, meaning, mock};
use crate::model::claim::{Claim, Relation, claims};
use crate::model::value::{self, anything, builtin, global, list};
use crate::model::{Check, ConditionKind};

fn record(m: &mut Interpreter, claim: Claim, code: &Term, is_incidental: bool) {
    if !claim.expected.is(Op::Builtin, "Err") {
        super::promise::join(m, &claim.subject);
    }
    let mut conditions = m.trace.active_guards();
    conditions.extend(mock::guard_for(m, &claim, code));
    let check = Check {
        history: m.trace.history_before(Some(&claim)),
        effects_before: m.trace.effects.len(),
        claim,
        conditions,
        place: m.place(code),
        written: if code.op == Op::If {
            code.part(0).hash
        } else {
            code.hash
        },
        is_incidental,
        is_shared: false,
        is_indirect: m.trace.effort.loops > 0 || m.trace.stack.len() > 1,
    };
    m.trace.checks.push(check);
}

pub fn assert(m: &mut Interpreter, condition: &Term, holds: bool, code: &Term) -> Term {
    // With no name in it but its own, an assertion says nothing about any code.
    let is_constant = code.walk().filter(|part| part.op == Op::Name).count() <= 1;
    match value::truth(condition).filter(|_| is_constant) {
        Some(value) => m.trace.jump = m.trace.jump.or((value != holds).then_some(Extent::Failure)),
        None => claims(condition, holds, m.vocabulary.traits.has_boolean_conditions)
            .into_iter()
            .for_each(|claim| record(m, claim, code, false)),
    }
    Term::default()
}

/// An assertion that is a plain function or method.
pub fn function(
    m: &mut Interpreter,
    word: ApiRole,
    operands: &[Term],
    call: &Call,
) -> Option<Term> {
    let code = call.code;
    let (first, rest) = operands.split_first().unwrap_or((Term::nothing(), &[]));
    Some(match word {
        ApiRole::Asserts(meaning) => assert(m, &meaning::value(meaning, operands), true, code),
        ApiRole::Unwraps(variant) => unwrap(m, first, variant, code, true),
        ApiRole::Rescues(variant) => {
            return gives_up(m, call.first()).then(|| unwrap(m, first, variant, code, true));
        }
        ApiRole::AssertsVariant(variant) => unwrap(m, first, variant, code, false),
        ApiRole::Expect | ApiRole::Raises => start(m, word, call),
        ApiRole::Throws => throws_when_called(m, first, without_message(call, rest), code),
        ApiRole::Rejects => if_awaited(m, call.is_dropped, code, |m| {
            throws_when_called(m, first, without_message(call, rest), code)
        }),
        ApiRole::DoesNotThrow => does_not_throw(m, first, code),
        ApiRole::CountsAssertions => count_assertions(m),
        ApiRole::Fail => fail(m),
        _ => return None,
    })
}

fn gives_up(m: &Interpreter, handler: &Term) -> bool {
    let fails = |name: &Term| {
        name.op == Op::Name && m.vocabulary.function(None, &name.label) == Some(ApiRole::Fail)
    };
    m.function(handler)
        .is_some_and(|handler| handler.code.walk().any(fails))
}

fn count_assertions(m: &mut Interpreter) -> Term {
    m.trace.counts_assertions = true;
    Term::default()
}

fn fail(m: &mut Interpreter) -> Term {
    m.trace.jump = Some(Extent::Failure);
    Term::default()
}

/// `expect(…)` and `raises(…)` assert nothing yet, unless `raises` is given the function too.
fn start(m: &mut Interpreter, word: ApiRole, call: &Call) -> Term {
    let operands: Vec<_> = value::positional(&call.arguments).cloned().collect();
    let is_function = |operand: &Term| matches!(operand.op, Op::Closure | Op::Symbol | Op::Member);
    let function = operands
        .iter()
        .skip(1)
        .position(is_function)
        .filter(|_| word == ApiRole::Raises);
    let Some(at) = function.map(|at| at + 1) else {
        return call.term();
    };
    let subject = match m.function(&operands[at]) {
        Some(_) => outcome(m, &operands[at], call.code),
        None => Term::plain(Op::Call, operands[at..].to_vec()),
    };
    throws(m, &subject, &operands[..at], call.code);
    builtin(Builtin::Error, &subject)
}

/// To Node's `assert.throws`, a string is what to say on failure.
fn without_message<'o>(call: &Call, operands: &'o [Term]) -> &'o [Term] {
    let is_chai = links(&call.callee).iter().any(|link| link.name == "chai");
    let texts = operands
        .iter()
        .position(|operand| operand.op == Op::Text)
        .filter(|_| !is_chai);
    &operands[..texts.unwrap_or(operands.len())]
}

fn unwrap(
    m: &mut Interpreter,
    subject: &Term,
    variant: Variant,
    code: &Term,
    is_incidental: bool,
) -> Term {
    let claim = Claim::new(
        subject,
        Relation::Equal,
        true,
        &builtin(variant.constructor(), &anything()),
    );
    record(m, claim, code, is_incidental);
    builtin(variant.contents(), subject)
}

/// What calling `function` comes down to: its result, or else its last call.
pub fn outcome(m: &mut Interpreter, function: &Term, code: &Term) -> Term {
    if let Some((ApiRole::Binds, Some(callee))) = meaning::of(m, function.part(0)) {
        return Term::plain(
            Op::Call,
            [callee]
                .into_iter()
                .chain(function.parts.iter().skip(2).cloned())
                .collect(),
        );
    }
    if m.function(function).is_none() {
        return function.clone();
    }
    let result = flow::swallowed(m, code, |m| call::invoke(m, function, &[], None));
    let last = m.trace.throwing_call();
    m.trace.jump = None;
    if result.exists() { result } else { last }
}

pub fn throws_when_called(
    m: &mut Interpreter,
    function: &Term,
    details: &[Term],
    code: &Term,
) -> Term {
    let subject = outcome(m, function, code);
    throws(m, &subject, details, code);
    builtin(Builtin::Error, &subject)
}

pub fn does_not_throw(m: &mut Interpreter, function: &Term, code: &Term) -> Term {
    let subject = outcome(m, function, code);
    record(
        m,
        Claim::new(&subject, Relation::Throws, false, &anything()),
        code,
        false,
    );
    Term::default()
}

/// Asserts that `subject` fails. Each of the `details` is a type, a message or an error.
pub fn throws(m: &mut Interpreter, subject: &Term, details: &[Term], code: &Term) {
    let error = builtin(Builtin::Error, subject);
    let (validators, details): (Vec<_>, Vec<_>) = details
        .iter()
        .cloned()
        .partition(|detail| m.function(detail).is_some());
    for validator in &validators {
        let verdict = call::invoke(m, validator, std::slice::from_ref(&error), None);
        if !verdict.is_data {
            assert(m, &verdict, true, code);
        }
    }
    let search = if m.vocabulary.traits.matches_messages {
        "matches(a, b)"
    } else {
        "b in a"
    };
    let (mut of_type, mut conditions) = (anything(), Vec::new());
    let mut holds = |meaning, detail: &Term| {
        conditions.push(meaning::value(meaning, &[error.clone(), detail.clone()]))
    };
    for detail in &Vec::from_iter(details.iter().filter_map(detail_of).flat_map(unpacked)) {
        match detail.op {
            Op::Text | Op::Binary | Op::Builtin => holds(search, detail),
            Op::Regex => holds("matches(a, b)", detail),
            Op::Map => holds("a == partial(b)", detail),
            _ => of_type = detail.clone(),
        }
    }
    if of_type.op == Op::Call {
        holds("a == b", of_type.part(1));
        of_type = of_type.part(0).clone();
    }
    record(
        m,
        Claim::new(subject, Relation::Throws, true, &of_type),
        code,
        false,
    );
    let is_typed = m.vocabulary.traits.has_boolean_conditions;
    conditions
        .iter()
        .flat_map(|condition| claims(condition, true, is_typed))
        .for_each(|claim| record(m, claim, code, false));
}

fn detail_of(operand: &Term) -> Option<&Term> {
    match operand.op {
        Op::Pair => Some(operand.part(1)).filter(|_| &*operand.part(0).label != "msg"),
        _ => Some(operand).filter(|operand| operand.exists()),
    }
}

/// `{ name: "TypeError", message: /text/ }` asks for that type and that pattern.
fn unpacked(detail: &Term) -> Vec<Term> {
    let plain = |field: &Term| match (&*field.part(0).label, field.part(1).op) {
        ("name", Op::Text) => Some(global(&field.part(1).label)),
        ("message", Op::Regex) => Some(field.part(1).clone()),
        _ => None,
    };
    if detail.op != Op::Map {
        return vec![detail.clone()];
    }
    let fields = detail.parts.iter();
    let others = Vec::from_iter(fields.clone().filter(|it| plain(it).is_none()).cloned());
    let others = (!others.is_empty()).then(|| Term::new(Op::Map, &detail.label, others));
    fields.filter_map(plain).chain(others).collect()
}

pub fn if_awaited(
    m: &mut Interpreter,
    is_dropped: bool,
    code: &Term,
    work: impl FnOnce(&mut Interpreter) -> Term,
) -> Term {
    if !is_dropped {
        return work(m);
    }
    let guard = m.guard(ConditionKind::Unawaited, global("awaited"), code);
    flow::under(m, guard, work)
}

/// An assertion that only its name gives away, such as `assert_snapshot!` or `assertContains`.
pub fn by_name(m: &mut Interpreter, call: &Call) {
    let (name, owner) = (&call.callee.label, call.callee.part(0));
    let is_member =
        matches!(&*owner.label, "assert" | "require" | "strict") && owner.op != Op::Text;
    let is_method = call.callee.op == Op::Member && owner.op != Op::Symbol;
    if name.starts_with("expectType") {
        // Types are not read, so all that is known is that there is such a check.
        foreign(m, name, &[], true, call.code);
    } else if name.starts_with("assert") && is_method {
        let operands = [std::slice::from_ref(owner), &call.arguments].concat();
        foreign(m, &format!(".{name}"), &operands, true, call.code);
    } else if name.starts_with("assert") || is_member {
        foreign(m, name, &call.arguments, true, call.code);
    }
}

/// Nothing is known of its strength, so only the same assertion is as strong.
pub fn foreign(
    m: &mut Interpreter,
    name: &str,
    operands: &[Term],
    holds: bool,
    code: &Term,
) -> Term {
    let mut operands: Vec<_> = operands
        .iter()
        .map(|operand| callback::release(m, operand, code))
        .collect();
    let subject = operands
        .iter()
        .position(|operand| !operand.is_data)
        .map(|at| operands.remove(at));
    let subject = value::apply_named(name, Vec::from_iter(subject));
    record(
        m,
        Claim::new(&subject, Relation::Equal, holds, &list(operands)),
        code,
        false,
    );
    Term::default()
}
