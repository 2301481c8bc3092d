//! Searches that a test writes out: a flag, a count or an item that is set or returned in a branch.
//!
//! What such a value says lies in the condition, as in `if it.name == "a" { found = true }`. So the
//! condition becomes a part of it.

use sprag_grammars::testing::{Builtin, Op, Operator};
use sprag_syntax::suite::{Term, build};

use crate::interpret::Interpreter;
use crate::interpret::trace::Extent;
use crate::model::ConditionKind;
use crate::model::value::{choices, either, is_absent, picks};

/// `value` where the branches from the `first` condition on are taken, and else `otherwise`.
/// `None` unless it is what a search gives.
pub fn outcome(interp: &Interpreter, first: usize, value: &Term, otherwise: &Term) -> Option<Term> {
    if !is_flag(value) && !is_count(value) && !is_item(value) {
        return None;
    }
    Some(either(
        condition(interp, first)?,
        value.clone(),
        otherwise.clone(),
    ))
}

/// All that the branches from the `first` condition on ask, and the jumps out of their loops.
pub fn condition(interp: &Interpreter, first: usize) -> Option<Term> {
    let around = interp.trace.conditions.get(first..)?;
    let is_of_a_loop = |it: &&(Extent, _)| it.0 <= Extent::Loop && !around.is_empty();
    let exits = interp.trace.exits.iter().filter(is_of_a_loop);
    let conditions = around.iter().chain(exits.map(|it| &it.1));
    let branches = conditions.filter(|it| it.kind == ConditionKind::Branch);
    let tests = branches.map(|it| it.condition.clone());
    let tests = tests.filter(|it| !it.is_data && !it.is_builtin(Builtin::HasItems));
    tests.reduce(|one, other| build::binary(Operator::And, one, other))
}

/// Whether a variable that holds `value` started out as plain data, as that of a search does.
pub fn starts_plain(value: &Term) -> bool {
    choices(value).any(|it| it.is_builtin(Builtin::Changed) || it.is_data && it.exists())
}

fn is_flag(value: &Term) -> bool {
    value.op == Op::Constant && !is_absent(value)
}

fn is_count(value: &Term) -> bool {
    let sides = value.sides_of(Operator::Plus);
    sides.is_some_and(|(count, step)| starts_plain(count) && step.op == Op::Number)
}

fn is_item(value: &Term) -> bool {
    picks(value).any(|it| it.is_builtin(Builtin::Each))
}
