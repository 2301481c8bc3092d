//! `try` and `with`: what expects an error, and what keeps a failure from being heard.

use sprag_grammars::testing::{ANY_ERROR, ApiRole, Builtin, CONTEXT_EXIT, Op};
use sprag_syntax::suite::Term;

use super::expression::{destructure, eval};
use super::flow::{branch_guard, side, swallowed};
use super::trace::Extent;
use super::{Interpreter, assertion, meaning, object, promise};
use crate::model::ConditionKind;
use crate::model::value::{boolean, builtin};

/// A `try` that a failure follows is one whose body must fail, as if that stood in its `else`.
pub fn with_sequel(m: &Interpreter, statement: &Term, next: &Term) -> Option<Term> {
    let sequel =
        (statement.op == Op::Try).then(|| Term::plain(Op::Sequence, vec![next.clone()]))?;
    let clauses = [&statement.parts[..], std::slice::from_ref(&sequel)].concat();
    always_fails(m, &sequel).then(|| Term::plain(Op::Try, clauses))
}

pub fn attempt(m: &mut Interpreter, code: &Term) -> Term {
    let (handlers, others): (Vec<_>, Vec<_>) = code
        .parts
        .iter()
        .skip(1)
        .partition(|clause| clause.op == Op::Catch);
    let returns = others.iter().any(|clause| {
        clause
            .parts
            .iter()
            .any(|statement| statement.op == Op::Return)
    });
    let first_check = m.trace.checks.len();
    let value = swallowed(m, code, |m| eval(m, code.part(0)));
    let body_checks = first_check..m.trace.checks.len();
    let subject = m.trace.effects.last().cloned().unwrap_or_default();
    let must_throw = m
        .trace
        .jump
        .take_if(|jump| *jump == Extent::Failure)
        .is_some()
        || others.iter().any(|clause| always_fails(m, clause));
    let jump = m.trace.jump.take();
    let mut is_heard = !returns;
    for handler in &handlers {
        is_heard &= handle(m, handler, &subject, must_throw);
    }
    if is_heard {
        let depth = m.trace.conditions.len();
        m.trace.checks[body_checks]
            .iter_mut()
            .for_each(|check| drop(check.conditions.remove(depth)));
    }
    let jump = m.trace.jump.take().or(jump);
    for clause in others {
        eval(m, clause);
        m.trace.jump.take_if(|_| must_throw);
    }
    m.trace.jump = m.trace.jump.or(jump);
    value
}

fn always_fails(m: &Interpreter, clause: &Term) -> bool {
    let callee = clause.part(0).part(0).part(0);
    let owner = Some(&*callee.part(0).label).filter(|owner| !owner.is_empty());
    clause.part(0).op == Op::Throw
        || m.vocabulary.function(owner, &callee.label) == Some(ApiRole::Fail)
}

/// Runs a handler, and says whether a failed assertion gets past it.
fn handle(m: &mut Interpreter, handler: &Term, subject: &Term, must_throw: bool) -> bool {
    let of_type = eval(m, handler.part(0));
    let error = builtin(Builtin::Error, subject);
    destructure(m, handler.part(1), &error);
    let is_certain = must_throw || m.trace.counts_assertions;
    if is_certain {
        assertion::throws(m, subject, std::slice::from_ref(&of_type), handler);
    }
    let guard = branch_guard(
        m,
        &if is_certain { boolean(true) } else { error },
        handler,
        true,
    );
    let (_, jump) = side(m, &guard, |m| eval(m, handler.part(2)));
    m.trace.jump = jump.filter(|jump| must_throw && *jump == Extent::Function);
    jump == Some(Extent::Failure) || !takes_failures(&of_type)
}

fn takes_failures(of_type: &Term) -> bool {
    !of_type.exists() || of_type.walk().any(|name| ANY_ERROR.contains(&&*name.label))
}

pub fn enter(m: &mut Interpreter, code: &Term) -> Term {
    let outer = m.trace.waiting.replace((code.clone(), m.here.clone()));
    let manager = eval(m, code.part(0));
    let has_run = std::mem::replace(&mut m.trace.waiting, outer).is_none();
    if !has_run {
        managed(m, &manager, code);
    }
    Term::default()
}

/// At the `yield` of one of the suite's own contexts, runs the body that waits for it.
pub fn suspend(m: &mut Interpreter, code: &Term) -> Option<Term> {
    let is_direct = !m.trace.is_under(ConditionKind::Callback);
    let (statement, position) = m.trace.waiting.take_if(|_| is_direct)?;
    let value = eval(m, code.part(0));
    let inner = std::mem::replace(&mut m.here, position);
    let running = m.trace.stack.pop();
    destructure(m, statement.part(1), &value);
    eval(m, statement.part(2));
    m.trace.stack.extend(running);
    m.here = inner;
    Some(Term::default())
}

fn ends_quietly(m: &mut Interpreter, manager: &Term) -> bool {
    let exit = object::get(m, manager, CONTEXT_EXIT).unwrap_or_default();
    let swallows = |code: &Term| code.op == Op::Return && code.part(0) == &boolean(true);
    m.function(&exit)
        .is_some_and(|exit| exit.code.walk().any(swallows))
}

fn managed(m: &mut Interpreter, manager: &Term, code: &Term) {
    let word = meaning::of(m, manager.part(0))
        .filter(|_| manager.op == Op::Call)
        .map(|(word, _)| word);
    let operands = manager.parts.get(1..).unwrap_or_default();
    let swallows = matches!(word, Some(ApiRole::Swallows | ApiRole::Raises))
        && operands.iter().any(takes_failures);
    destructure(m, code.part(1), manager);
    let first_check = m.trace.checks.len();
    let body = |m: &mut Interpreter| eval(m, code.part(2));
    if swallows || ends_quietly(m, manager) {
        swallowed(m, code, body)
    } else {
        body(m)
    };
    if word == Some(ApiRole::Raises) {
        let subject = m.trace.throwing_call();
        // What follows the call that fails is never reached.
        let checks = m.trace.checks[first_check..].iter();
        let reached = checks
            .take_while(|check| check.effects_before < m.trace.effects.len())
            .count();
        promise::mark_swallowed(m, first_check + reached, code);
        destructure(m, code.part(1), &builtin(Builtin::Error, &subject));
        assertion::throws(m, &subject, operands, code.part(0));
    }
}
