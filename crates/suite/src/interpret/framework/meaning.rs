//! Looks names up in the vocabulary.

use sprag_grammars::testing::{ApiRole, Op};
use sprag_syntax::suite::Term;

use super::{embedded, expectation};
use crate::interpret::Interpreter;
use crate::interpret::language::call::Invocation;
pub use crate::model::meaning::value;

/// The role of `callee`, and its receiver if that is the first operand.
pub fn of(interp: &Interpreter, callee: &Term) -> Option<(ApiRole, Option<Term>)> {
    let is_named = |term: &Term| matches!(term.op, Op::Symbol | Op::Member);
    if !is_named(callee) || !interp.vocabulary.knows(&callee.label) {
        return None;
    }
    let (vocabulary, name) = (interp.vocabulary, &*callee.label);
    let Some(owner) = callee.parts.first() else {
        return Some((vocabulary.function(None, name)?, None));
    };
    let owner_name = if is_named(owner) { &*owner.label } else { "" };
    let of_package = owner
        .owner()
        .as_symbol()
        .and_then(|package| vocabulary.member(&format!("{}.{owner_name}", package.label), name));
    match of_package.or_else(|| vocabulary.function(Some(owner_name), name)) {
        Some(role) => Some((role, None)),
        None => Some((vocabulary.method(name)?, Some(owner.clone()))),
    }
}

/// The same for a call, which may tell more than its callee does.
pub fn of_call(interp: &Interpreter, call: &Invocation) -> Option<(ApiRole, Option<Term>)> {
    if expectation::opens(interp, call) {
        return None;
    }
    let may_embed = call.is_dropped && interp.vocabulary.traits.suite_runner.is_some();
    let embedded = || may_embed.then(|| embedded::role(&call.callee, call.first()))?;
    of(interp, &call.callee).or_else(|| Some((embedded()?, None)))
}

pub fn role(interp: &Interpreter, callee: &Term) -> Option<ApiRole> {
    of(interp, callee).map(|(role, _)| role)
}

/// The role of a callee that has not been evaluated, by its spelling.
pub fn role_as_written(interp: &Interpreter, callee: &Term) -> Option<ApiRole> {
    let owner = Some(&*callee.owner().label).filter(|owner| !owner.is_empty());
    interp.vocabulary.function(owner, &callee.label)
}

/// What `symbol` stands for, if the vocabulary knows it as a value.
pub fn constant(interp: &Interpreter, symbol: Term) -> Term {
    match role(interp, &symbol) {
        Some(ApiRole::Is(meaning)) => value(meaning, &[]),
        _ => symbol,
    }
}
