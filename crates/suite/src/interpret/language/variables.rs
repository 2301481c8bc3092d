//! What a variable holds once it has been set under a condition.
//!
//! Within the branch it has its new value. After the branch it may have either.

use sprag_grammars::testing::Op;
use sprag_syntax::suite::{Term, build};

use super::search;
use crate::interpret::Interpreter;
use crate::interpret::scope::{ScopeId, Write};
use crate::model::ConditionKind;
use crate::model::value::{choices, either, is_defined};

pub fn set(interp: &mut Interpreter, scope: ScopeId, name: &str, mut value: Term) {
    let since = interp.scopes.conditions_at(scope, &interp.trace.conditions);
    let around = interp.trace.conditions.get(since..).unwrap_or_default();
    if !around.is_empty() {
        let earlier = interp.scopes.own(scope, name).cloned().unwrap_or_default();
        let found = search::starts_plain(&earlier)
            .then(|| search::outcome(interp, since, &value, &earlier));
        // A callback may run many times, so that not even its own code knows the value.
        let is_called_back = around.iter().any(|it| it.kind == ConditionKind::Callback);
        match found.flatten() {
            Some(outcome) => value = outcome,
            None if is_called_back => value = one_of(value, earlier),
            None => interp.trace.overwritten.push((scope, name.into(), earlier)),
        }
    }
    interp.scopes.set(scope, name, value);
}

/// Undoes what was set since `first` variables had been overwritten, and gives their last values.
pub fn take_back(interp: &mut Interpreter, first: usize) -> Vec<Write> {
    let mut last = Vec::<Write>::new();
    for (scope, name, earlier) in interp.trace.overwritten.split_off(first) {
        if last.iter().all(|it| (it.0, &it.1) != (scope, &name)) {
            let value = interp.scopes.own(scope, &name).cloned().unwrap_or_default();
            interp.scopes.set(scope, &name, earlier);
            last.push((scope, name, value));
        }
    }
    last
}

/// Sets variables in code that may not have run.
pub fn may_set(interp: &mut Interpreter, writes: Vec<Write>) {
    for (scope, name, value) in writes {
        let earlier = interp.scopes.own(scope, &name).cloned().unwrap_or_default();
        set(interp, scope, &name, one_of(value, earlier));
    }
}

/// The same however often a value is assigned.
fn one_of(value: Term, earlier: Term) -> Term {
    if !is_defined(&earlier) || choices(&value).skip(1).any(|it| it.is_identical(&earlier)) {
        value
    } else if value.op != Op::Closure
        && choices(&earlier).any(|it| it.as_if().is_some_and(|it| *it.then() == value))
    {
        earlier
    } else {
        field_by_field(&value, &earlier).unwrap_or_else(|| either(Term::default(), value, earlier))
    }
}

/// An object of which one field may have been set keeps the others.
fn field_by_field(value: &Term, earlier: &Term) -> Option<Term> {
    let pairs = || std::iter::zip(&value.parts, &earlier.parts);
    let is_update = value.op == Op::Map
        && earlier.is(Op::Map, &value.label)
        && value.parts.len() == earlier.parts.len()
        && pairs().filter(|(now, was)| !now.is_identical(was)).count() == 1;
    let field = |(now, was): (&Term, &Term)| {
        if now.is_identical(was) {
            return Some(now.clone());
        }
        let (now, was) = now.as_pair().zip(was.as_pair())?;
        let either = || one_of(now.value().clone(), was.value().clone());
        (now.key() == was.key()).then(|| build::pair(now.key().clone(), either()))
    };
    let fields = is_update.then(|| pairs().map(field).collect::<Option<_>>())??;
    Some(Term::new(Op::Map, &value.label, fields))
}
