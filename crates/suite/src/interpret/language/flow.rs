//! Statements and branches: what decides whether a check is reached.

use std::cell::LazyCell;

use sprag_grammars::testing::{Op, Operator};
use sprag_syntax::suite::view::{Binary, If};
use sprag_syntax::suite::{Term, mix};

use super::expression::eval;
use super::{define, errors, escape, teardown, variables};
use crate::interpret::Interpreter;
use crate::interpret::framework::assertion;
use crate::interpret::scope::Write;
use crate::interpret::trace::Extent;
use crate::model::value::{self, boolean, global, not, truth};
use crate::model::{Check, ConditionKind, PathCondition};

/// This many other checks may stand between an assertion and the branch that it settles.
const MAX_BESIDE: usize = 8;

pub fn statements(interp: &mut Interpreter, code: &Term) -> Term {
    match &*code.label {
        "defer" => teardown::defer(interp, &code.parts),
        _ => sequence(interp, &code.parts),
    }
}

/// Gives the value of the last statement.
pub fn sequence(interp: &mut Interpreter, statements: &[Term]) -> Term {
    define::hoist(interp, statements);
    let mut last = Term::default();
    for (at, statement) in statements.iter().enumerate() {
        // The suite passes, so a failure that seems certain was misread, and the rest does run.
        if interp.trace.conditions.is_empty() && interp.trace.exits.is_empty() {
            interp.trace.take_failure();
        }
        if interp.trace.jump.is_some() {
            break;
        }
        let whole = errors::with_sequel(interp, statement, &statements[at + 1..]);
        last = eval(interp, whole.as_ref().unwrap_or(statement));
    }
    match statements.last() {
        Some(statement) if statement.op == Op::Let => Term::default(),
        _ => last,
    }
}

pub fn under<T>(
    interp: &mut Interpreter,
    condition: PathCondition,
    work: impl FnOnce(&mut Interpreter) -> T,
) -> T {
    let (result, writes) = apart(interp, condition, work);
    variables::may_set(interp, writes);
    result
}

/// Leaves the variables as they were, and gives what `work` set them to.
fn apart<T>(
    interp: &mut Interpreter,
    condition: PathCondition,
    work: impl FnOnce(&mut Interpreter) -> T,
) -> (T, Vec<Write>) {
    let overwritten = interp.trace.overwritten.len();
    interp.trace.conditions.push(condition);
    let result = work(interp);
    interp.trace.conditions.pop();
    (result, variables::take_back(interp, overwritten))
}

/// The condition of a check whose failure `code` catches.
pub fn swallowing(interp: &Interpreter, code: &Term) -> PathCondition {
    interp.condition(ConditionKind::Swallowed, global("a failure is heard"), code)
}

pub fn swallowed<T>(
    interp: &mut Interpreter,
    code: &Term,
    work: impl FnOnce(&mut Interpreter) -> T,
) -> T {
    under(interp, swallowing(interp, code), work)
}

/// The condition of one side of the branch, loop or handler that `code` is.
pub fn branch_condition(
    interp: &Interpreter,
    test: &Term,
    code: &Term,
    is_taken: bool,
) -> PathCondition {
    let head = match code.as_for() {
        Some(code) => code.items(),
        None => code.parts.first().unwrap_or(Term::nothing()),
    };
    let test = if is_taken { test.clone() } else { not(test) };
    PathCondition {
        written: mix(head.hash, u64::from(is_taken)),
        ..interp.condition(ConditionKind::Branch, test, code)
    }
}

/// The value of one side of a branch, and the jump that ends it.
pub fn side(
    interp: &mut Interpreter,
    condition: &PathCondition,
    work: impl FnOnce(&mut Interpreter) -> Term,
) -> (Term, Option<Extent>) {
    let value = under(interp, condition.clone(), work);
    (value, interp.trace.jump.take())
}

/// Runs both sides unless `test` is known. A side that fails the test asserts the other.
pub fn branch(
    interp: &mut Interpreter,
    test: &Term,
    code: &Term,
    then: impl FnOnce(&mut Interpreter) -> Term,
    otherwise: impl FnOnce(&mut Interpreter) -> Term,
) -> Term {
    match known(interp, test) {
        Some(true) => return certain(interp, test, false, code, then),
        Some(false) => return certain(interp, test, true, code, otherwise),
        None => {}
    }
    let first_check = interp.trace.checks.len();
    let [taken, passed] = [true, false].map(|it| branch_condition(interp, test, code, it));
    let (then, then_writes) = apart(interp, taken.clone(), then);
    let then_jump = interp.trace.jump.take();
    let (otherwise, otherwise_writes) = apart(interp, passed.clone(), otherwise);
    let otherwise_jump = interp.trace.jump.take();
    variables::may_set(interp, [then_writes, otherwise_writes].concat());
    if then_jump.is_some() && then_jump == otherwise_jump {
        interp.trace.jump = then_jump;
        return Term::default();
    }
    leave(interp, then_jump, &passed, first_check, code);
    leave(interp, otherwise_jump, &taken, first_check, code);
    match (then_jump, otherwise_jump) {
        (Some(_), _) => otherwise,
        (_, Some(_)) => then,
        _ => value::either(test.clone(), then, otherwise),
    }
}

/// Runs the side that `test` seems to settle. If the whole test would then fail, that was misread,
/// since the suite passes, and it asserts that `test` has the `other` value.
fn certain(
    interp: &mut Interpreter,
    test: &Term,
    other: bool,
    code: &Term,
    side: impl FnOnce(&mut Interpreter) -> Term,
) -> Term {
    let value = side(interp);
    let is_unconditional = interp.trace.conditions.is_empty() && interp.trace.exits.is_empty();
    if is_unconditional && code.op == Op::If && interp.trace.take_failure() {
        assertion::assert(interp, test, other, code);
    }
    value
}

/// After one side of a branch has jumped, the test goes on only by the `other`.
fn leave(
    interp: &mut Interpreter,
    jump: Option<Extent>,
    other: &PathCondition,
    first_check: usize,
    code: &Term,
) {
    match jump {
        Some(Extent::Failure) => {
            for check in &mut interp.trace.checks[first_check..] {
                check.conditions.retain(|it| it.written != other.written);
            }
            assertion::assert(interp, &other.condition, true, code);
        }
        Some(extent) => interp.trace.may_exit(extent, other.clone()),
        None => {}
    }
}

/// A branch on what the test has just asserted, or on its opposite, only narrows a type.
fn known(interp: &Interpreter, test: &Term) -> Option<bool> {
    match truth(test) {
        None if is_asserted(interp, test) => Some(true),
        None if is_asserted(interp, &not(test)) => Some(false),
        plain => plain,
    }
}

fn is_asserted(interp: &Interpreter, test: &Term) -> bool {
    let claims = LazyCell::new(|| assertion::claims_of(interp, test, true));
    let asserts = |check: &Check| {
        let claim = &check.claim;
        let is_flag = claim.subject == *test && claim.expected == boolean(true) && claim.holds;
        check.conditions.len() <= interp.trace.conditions.len()
            && (is_flag || *claims == std::slice::from_ref(claim))
    };
    let mut checks = interp.trace.checks.iter().rev();
    let Some(last) = checks.next() else {
        return false;
    };
    let is_beside = |it: &&Check| {
        it.effects_before == last.effects_before && it.conditions.len() == last.conditions.len()
    };
    asserts(last) || checks.take(MAX_BESIDE).take_while(is_beside).any(asserts)
}

pub fn conditional(interp: &mut Interpreter, code: If) -> Term {
    let test = escape::test_of(interp, code);
    branch(
        interp,
        &test,
        &code,
        |interp| eval(interp, code.then()),
        |interp| eval(interp, code.otherwise()),
    )
}

/// The right side of `and` or `or`, which runs only if `test` holds.
pub fn right_side(interp: &mut Interpreter, test: &Term, code: Binary) -> Term {
    let [taken, passed] = [true, false].map(|it| branch_condition(interp, test, &code, it));
    let (value, jump) = side(interp, &taken, |interp| eval(interp, code.right()));
    leave(interp, jump, &passed, interp.trace.checks.len(), &code);
    value
}

/// From here on, the test counts only if `test` is false.
pub fn skip(interp: &mut Interpreter, test: &Term, code: &Term) -> Term {
    let around = &interp.trace.conditions;
    let branches = around
        .iter()
        .filter(|it| it.kind != ConditionKind::Swallowed);
    let and = |all, it: &PathCondition| value::binary(Operator::And, it.condition.clone(), all);
    let mut skips = branches.fold(test.clone(), and);
    // As in `if found { return }; skip()`.
    if truth(&skips) == Some(true) {
        let exits = interp.trace.exits.iter().map(|(_, exit)| exit);
        let early = exits.filter(|it| it.kind == ConditionKind::Branch);
        skips = early.fold(skips, and);
    }
    let condition = PathCondition {
        written: around.iter().map(|it| it.written).fold(code.hash, mix),
        ..interp.condition(ConditionKind::Skip, not(&simplified(&skips)), code)
    };
    interp.trace.exits.push((Extent::Test, condition));
    Term::default()
}

/// Without the parts of a conjunction that always hold.
fn simplified(test: &Term) -> Term {
    match test.sides_of(Operator::And) {
        Some((left, right)) if truth(right) == Some(true) => left.clone(),
        Some((left, right)) => value::binary(Operator::And, left.clone(), simplified(right)),
        None => test.clone(),
    }
}
