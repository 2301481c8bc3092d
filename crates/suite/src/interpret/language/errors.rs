//! `throw`, `try` and `with`: what expects an error, and what swallows a failure.

use std::ops::Range;

use sprag_grammars::testing::{ANY_ERROR, ApiRole, Builtin, CONTEXT_EXIT, Op};
use sprag_syntax::suite::view::{Catch, Let, Throw, Try, With, Yield};
use sprag_syntax::suite::{Term, mix};

use super::binding::destructure;
use super::expression::eval;
use super::flow::{self, branch_condition, side, swallowed};
use super::{caught, object, promise};
use crate::interpret::Interpreter;
use crate::interpret::framework::{meaning, throwing};
use crate::interpret::trace::Extent;
use crate::model::value::{boolean, builtin};
use crate::model::{ConditionKind, PathCondition};

pub fn throw(interp: &mut Interpreter, code: Throw) -> Term {
    // Making the error is not what fails.
    let last = interp.trace.effects.last.clone();
    let error = eval(interp, code.error());
    interp.trace.effects.last = last;
    if meaning::role(interp, &error) == Some(ApiRole::Skip) {
        flow::skip(interp, &boolean(true), &code);
    }
    let last_exit = interp.trace.exits.last();
    let has_skipped = last_exit.is_some_and(|(_, exit)| exit.place.lines == code.lines());
    // What a callback throws is there to provoke the code under test.
    if !has_skipped && !interp.trace.is_under(ConditionKind::Callback) {
        interp.trace.jump.get_or_insert(Extent::Failure);
        interp.trace.failed_at = None;
    }
    Term::default()
}

/// A `try` that a failure follows is one whose body must fail, as if that stood in its `else`.
pub fn with_sequel(interp: &Interpreter, statement: &Term, rest: &[Term]) -> Option<Term> {
    let attempt = statement.as_try()?;
    let sequel = Term::plain(Op::Sequence, vec![first_action(rest)?.clone()]);
    always_fails(interp, &sequel)
        .then(|| Term::plain(Op::Try, [&attempt.parts[..], &[sequel]].concat()))
}

pub fn attempt(interp: &mut Interpreter, code: Try) -> Term {
    let others = || code.clauses().iter().filter(|it| it.op != Op::Catch);
    let first = [interp.trace.checks.len(), interp.trace.effects.all.len()];
    let value = swallowed(interp, &code, |interp| eval(interp, code.body()));
    let subject = interp.trace.effects.last.clone();
    let must_throw = interp.trace.take_failure() || others().any(|it| always_fails(interp, it));
    let jump = interp.trace.jump.take();
    let lenient = handle_all(interp, code, first, &subject, must_throw);
    let jump = interp.trace.jump.take().or(jump);
    for clause in others() {
        match lenient.clone() {
            Some(condition) => flow::under(interp, condition, |it| eval(it, clause)),
            None => eval(interp, clause),
        };
        if must_throw {
            interp.trace.jump = None;
        }
    }
    if code.clauses().iter().all(|it| it.op != Op::Catch) {
        interp.trace.effects.last = subject;
    }
    interp.trace.jump = interp.trace.jump.or(jump);
    value
}

/// Runs the handlers of a body that began at this check and this effect. Gives the condition that
/// no error is caught, if one of them lets an error go.
fn handle_all(
    interp: &mut Interpreter,
    code: Try,
    [first_check, first_effect]: [usize; 2],
    subject: &Term,
    must_throw: bool,
) -> Option<PathCondition> {
    let checks = first_check..interp.trace.checks.len();
    let effects = first_effect..interp.trace.effects.all.len();
    let others = code.clauses().iter().filter(|it| it.op != Op::Catch);
    let mut propagates = !others
        .flat_map(|it| &it.parts)
        .any(|it| it.op == Op::Return);
    let mut lenient = None;
    for handler in code.clauses().iter().filter_map(Term::as_catch) {
        let of_type = eval(interp, handler.error_type());
        let jump = handle(interp, handler, &of_type, subject, must_throw);
        propagates &= jump == Some(Extent::Failure) || !takes_failures(&of_type);
        if !must_throw && jump != Some(Extent::Failure) {
            lenient = Some(let_go(interp, &handler, effects.clone(), jump));
        }
    }
    let depth = interp.trace.conditions.len();
    for check in &mut interp.trace.checks[checks] {
        if propagates {
            check.conditions.remove(depth);
        }
        check.conditions.extend(lenient.clone());
    }
    lenient
}

/// A handler that leaves by a `jump` gets past the checks that follow, too.
fn let_go(
    interp: &mut Interpreter,
    handler: &Term,
    effects: Range<usize>,
    jump: Option<Extent>,
) -> PathCondition {
    let condition = caught::note(interp, effects, handler);
    if let Some(extent) = jump.filter(|it| *it <= Extent::Function) {
        interp.trace.may_exit(extent, condition.clone());
    }
    condition
}

/// The first statement that does more than name a text, such as a message.
fn first_action(statements: &[Term]) -> Option<&Term> {
    let names_text = |it: Let| matches!(it.value().op, Op::Text | Op::Template);
    let mut statements = statements.iter();
    statements.find(|it| !it.without_statement().as_let().is_some_and(names_text))
}

/// Whether the first statement of `block` fails the test.
fn always_fails(interp: &Interpreter, block: &Term) -> bool {
    let first = first_action(&block.parts).unwrap_or(Term::nothing());
    let role = first
        .without_statement()
        .as_call()
        .and_then(|call| meaning::role_as_written(interp, call.callee()));
    first.op == Op::Throw || matches!(role, Some(ApiRole::Fail | ApiRole::Panics))
}

/// Runs a handler, and gives the jump that ends it.
fn handle(
    interp: &mut Interpreter,
    handler: Catch,
    of_type: &Term,
    subject: &Term,
    must_throw: bool,
) -> Option<Extent> {
    let error = builtin(Builtin::Error, subject);
    destructure(interp, handler.binding(), &error);
    let is_certain = must_throw || interp.trace.counts_assertions;
    if is_certain {
        throwing::throws(interp, subject, std::slice::from_ref(of_type), &handler);
    }
    let test = if is_certain { boolean(true) } else { error };
    let condition = branch_condition(interp, &test, &handler, true);
    let (_, jump) = side(interp, &condition, |interp| eval(interp, handler.body()));
    interp.trace.jump = jump.filter(|jump| must_throw && *jump == Extent::Function);
    jump
}

fn takes_failures(of_type: &Term) -> bool {
    !of_type.exists() || of_type.walk().any(|name| ANY_ERROR.contains(&&*name.label))
}

pub fn enter(interp: &mut Interpreter, code: With) -> Term {
    let waiting = (code.term().clone(), interp.here.clone());
    let outer = interp.trace.waiting.replace(waiting);
    let manager = eval(interp, code.context());
    let has_run = std::mem::replace(&mut interp.trace.waiting, outer).is_none();
    if !has_run {
        managed(interp, &manager, code);
        // An object that was there before is left in another state.
        if code.context().op == Op::Name {
            interp.trace.effects.history = mix(interp.trace.effects.history, manager.hash);
        }
    }
    Term::default()
}

/// At the `yield` of one of the suite's own contexts, runs the body that waits for it.
pub fn suspend(interp: &mut Interpreter, code: Yield) -> Option<Term> {
    if interp.trace.is_under(ConditionKind::Callback) {
        return None;
    }
    let (statement, position) = interp.trace.waiting.take()?;
    let statement = statement.as_with()?;
    let value = eval(interp, code.value());
    let inner = std::mem::replace(&mut interp.here, position);
    let running = interp.trace.stack.pop();
    destructure(interp, statement.binding(), &value);
    eval(interp, statement.body());
    interp.trace.stack.extend(running);
    interp.here = inner;
    Some(Term::default())
}

/// Whether `manager` is an object of the suite that swallows what its body throws.
fn ends_quietly(interp: &mut Interpreter, manager: &Term) -> bool {
    let exit = object::get(interp, manager, CONTEXT_EXIT).unwrap_or_default();
    interp.function(&exit).is_some_and(|exit| {
        let mut returns = exit.code.walk().filter_map(Term::as_return);
        returns.any(|it| *it.value() == boolean(true))
    })
}

fn managed(interp: &mut Interpreter, manager: &Term, code: With) {
    let call = manager.as_call();
    let role = call.and_then(|it| meaning::role(interp, it.callee()));
    let operands = call.map_or(&[][..], |it| it.arguments());
    let swallows = matches!(role, Some(ApiRole::Swallows | ApiRole::Raises))
        && operands.iter().any(takes_failures);
    destructure(interp, code.binding(), manager);
    let (first_check, first_effect) = (interp.trace.checks.len(), interp.trace.effects.all.len());
    let body = |interp: &mut Interpreter| eval(interp, code.body());
    if swallows || ends_quietly(interp, manager) {
        swallowed(interp, &code, body);
    } else {
        body(interp);
    }
    if role == Some(ApiRole::Swallows) {
        let condition = caught::note(interp, first_effect..interp.trace.effects.all.len(), &code);
        for check in &mut interp.trace.checks[first_check..] {
            check.conditions.push(condition.clone());
        }
    }
    if role == Some(ApiRole::Raises) {
        let subject = interp.trace.throwing_call();
        // What follows the call that fails is never reached.
        let (checks, effects) = (
            &interp.trace.checks[first_check..],
            &interp.trace.effects.all,
        );
        let reached = checks
            .iter()
            .take_while(|it| it.effects_before < effects.len());
        promise::mark_swallowed(interp, first_check + reached.count(), &code);
        destructure(interp, code.binding(), &builtin(Builtin::Error, &subject));
        throwing::throws(interp, &subject, operands, code.context());
    }
}
