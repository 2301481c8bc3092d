//! Types of the suite that say for themselves what they are equal to.
//!
//! A comparison with one asks only what that method asks, which may be nothing. So the method is a
//! condition of the check, and a check that gains one, or another one, is no longer the same.

use rustc_hash::FxHashSet;
use sprag_grammars::testing::{OVERLOADS, Op, TRUTH_OVERLOAD};
use sprag_syntax::suite::{Term, build};

use crate::interpret::Interpreter;
use crate::model::claim::{Claim, Relation};
use crate::model::value::{global, text};
use crate::model::{ConditionKind, PathCondition, Place};

pub fn conditions(interp: &Interpreter, claim: &Claim) -> Vec<PathCondition> {
    let sides = [&claim.subject, &claim.expected];
    // Only a claim of truth asks a value whether it is true.
    let applies = |it: &&Term| {
        let name = interp.function_code(it).map(|it| it.name());
        name != Some(TRUTH_OVERLOAD) || claim.relation == Relation::Truthy
    };
    // The rows of a table are mostly of one type.
    let mut makers = FxHashSet::default();
    let maker = |it: &Term| match it.as_call() {
        Some(made) => Some(made.callee().hash),
        None => interp.closure(it).map(|it| it.code.hash),
    };
    let methods = sides
        .into_iter()
        .filter(may_overload)
        .flat_map(compared)
        .filter(|it| maker(it).is_none_or(|it| makers.insert(it)))
        .flat_map(|it| methods_of(interp, it))
        .filter(applies);
    let condition = |method: &Term| {
        let closure = interp.function(method)?;
        let body = text(&format!("{:x}", closure.code.as_function()?.body().hash));
        let is_strict = build::call(global("its own comparison is strict"), &[body]);
        let place = Place {
            source: closure.position.source.clone(),
            lines: closure.code.lines(),
        };
        Some(PathCondition::new(ConditionKind::Mocked, is_strict, place))
    };
    methods.filter_map(condition).collect()
}

/// An object of the suite holds its class, and a struct names its type.
fn may_overload(value: &&Term) -> bool {
    !value.is_data && (value.may_hold(Op::Closure) || value.may_hold(Op::Map))
}

/// `side`, and the items in it, which a comparison compares in turn.
fn compared(side: &Term) -> Vec<&Term> {
    let is_collection = matches!(
        side.op,
        Op::List | Op::Map | Op::Pair | Op::Await | Op::Builtin
    );
    let items = side
        .parts
        .iter()
        .filter(|it| is_collection && may_overload(it));
    std::iter::once(side)
        .chain(items.flat_map(compared))
        .collect()
}

/// The comparisons that the type of `value` defines, or that it holds as an object.
pub fn methods_of<'i>(interp: &'i Interpreter, value: &'i Term) -> Vec<&'i Term> {
    let holder = match value.as_call() {
        Some(made) => Some(made.callee()),
        None if value.op == Op::Map => interp.scopes.lookup(interp.here.scope, &value.label),
        None => Some(value),
    };
    let class = holder
        .and_then(|it| interp.closure(it))
        .filter(|it| it.code.op != Op::Function);
    let method = |name: &&str| match class {
        Some(class) => interp.scopes.member(class.position.scope, name),
        None => crate::model::value::entry(value, name),
    };
    if class.is_none() && value.op != Op::Map {
        return Vec::new();
    }
    OVERLOADS.iter().filter_map(method).collect()
}
