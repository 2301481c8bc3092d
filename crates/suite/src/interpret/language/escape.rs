//! Functions and data that leave the interpreter's sight, so that other code may call or change them.

use sprag_grammars::testing::{ApiRole, Builtin, Op, Operator};
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::If;

use super::binding::unsettle;
use super::expression::eval_all;
use super::{callback, flow};
use crate::interpret::framework::assertion::may_assert;
use crate::interpret::framework::fixture::is_context;
use crate::interpret::framework::meaning;
use crate::interpret::{Interpreter, closure_value};
use crate::model::ConditionKind;
use crate::model::value::{boolean, builtin, global, is_absent, is_type, truth};

/// Runs each of the test's own `closures` that is a function and asserts, if nothing was seen
/// to call it. It may hang in an object or a global, where the code under test finds it.
pub fn run_uncalled(interp: &mut Interpreter, closures: impl Iterator<Item = usize>) {
    let ending = (
        interp.trace.jump.take(),
        std::mem::take(&mut interp.trace.exits),
    );
    // Running one may define more.
    for next in closures {
        let Some(closure) = interp.closures.get(next).cloned() else {
            break;
        };
        let is_uncalled =
            closure.code.op == Op::Function && !interp.trace.effort.has_entered(&closure.code);
        if is_uncalled && closure.is_local && may_assert(&closure.code) {
            interp.inside(closure.position, |interp| {
                let is_called = global("something calls it");
                let condition = interp.condition(ConditionKind::Branch, is_called, &closure.code);
                flow::under(interp, condition, |it| {
                    callback::release(it, &closure_value(next), &closure.code)
                });
            });
        }
    }
    (interp.trace.jump, interp.trace.exits) = ending;
}

/// Forgets the variables that the functions written in `code` assign, since they may run at any time.
pub fn unsettle_captured(interp: &mut Interpreter, code: &Term) {
    let inner = code.walk().of_kind(Op::Function).flat_map(Term::walk);
    for assignment in inner.filter_map(Term::as_assign) {
        unsettle(interp, assignment.target());
    }
}

/// The value of a branch's condition, which is [`doubted`] if it guards a failure.
pub fn test_of(interp: &mut Interpreter, code: If) -> Term {
    let codes = std::slice::from_ref(code.condition());
    let is_settled = |_: &Interpreter, it: &[Term]| {
        it.first().and_then(truth).is_some() && may_assert(code.then())
    };
    let test = doubted(interp, codes, is_settled).pop().unwrap_or_default();
    has_named_error(interp, &test, code.condition()).map_or(test, boolean)
}

/// What `test` comes to if it only asks whether a row names an error to expect, and the row does.
/// `code` is how it is written.
fn has_named_error(interp: &Interpreter, test: &Term, code: &Term) -> Option<bool> {
    let (wants_one, (value, other)) = match test.sides_of(Operator::NotEqual) {
        Some(sides) => (true, sides),
        None => (false, test.sides_of(Operator::Equal)?),
    };
    let cell = code.as_binary()?.left();
    let is_in_row = cell.op == Op::Member && cell.label != value.label
        || interp.trace.given.is_in_row(&cell.label);
    (is_in_row && is_type(value) && value.label.contains("Err") && is_absent(other))
        .then_some(wants_one)
}

/// The values of the arguments of `callee`, which are [`doubted`] if it asserts something.
pub fn arguments(interp: &mut Interpreter, callee: &Term, codes: &[Term]) -> Vec<Term> {
    doubted(interp, codes, |interp, values| {
        let is_known = |it: &Term| it.is_data || is_context(it) || truth(it).is_some();
        values.iter().all(is_known)
            && matches!(
                meaning::role(interp, callee),
                Some(ApiRole::Asserts(_) | ApiRole::Expect)
            )
    })
}

/// A check is not settled by what the test put into an object, if other code has had that since.
fn doubted(
    interp: &mut Interpreter,
    codes: &[Term],
    are_settled: impl FnOnce(&Interpreter, &[Term]) -> bool,
) -> Vec<Term> {
    let effects = interp.trace.effects.all.len();
    let values = eval_all(interp, codes);
    if interp.trace.effects.all.len() > effects || !are_settled(interp, &values) {
        return values;
    }
    let names = codes
        .iter()
        .flat_map(Term::walk)
        .filter(|it| it.op == Op::Name);
    let handed_out = Vec::from_iter(names.filter_map(|it| Some((it, handed_out(interp, it)?))));
    if handed_out.is_empty() {
        return values;
    }
    interp.nested(|interp| {
        for (variable, value) in handed_out {
            interp.bind(&variable.label, builtin(Builtin::Changed, &value));
        }
        eval_all(interp, codes)
    })
}

/// Whether `code`, whose value is `whole`, names a field that was left out, as in a row of a table,
/// of an object that no other code can have filled.
pub fn is_empty_field(interp: &Interpreter, code: &Term, whole: &Term) -> bool {
    let is_private = |object: Term| {
        let mut effects = interp.trace.effects.all.iter();
        object.op == Op::Map && !effects.any(|it| it.contains(&object))
    };
    let mut names = code.walk().filter(|it| it.op == Op::Name);
    is_absent(whole.operand_of(Builtin::Enumerate).unwrap_or(whole))
        && names.any(|it| interp.lookup(&it.label).is_some_and(is_private))
}

/// The value of `variable`, if it is an object or a filled list that was an argument or the
/// receiver of a call, or that was changed through another name.
fn handed_out(interp: &Interpreter, variable: &Term) -> Option<Term> {
    let value = interp
        .lookup(&variable.label)
        .filter(|it| it.op == Op::Map || it.op == Op::List && !it.parts.is_empty())?;
    let mut calls = interp.trace.effects.all.iter().filter_map(Term::as_call);
    let is_given = calls.any(|it| it.arguments().contains(&value) || *it.callee().owner() == value);
    (is_given || interp.trace.effects.has_updated(&value)).then_some(value)
}
