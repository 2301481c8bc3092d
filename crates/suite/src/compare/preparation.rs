//! The steps by which a test puts together the object that it checks.

use sprag_grammars::testing::Op;
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::{Call, View};

use super::means::is_lookup;
use super::pool::Item;
use super::quote::is_in_own_test;
use super::stated::keeps_data;
use crate::model::Test;
use crate::model::value::{is_computed, spine, without_await};

/// Whether the same assertion is about all the same values, and the test itself gives the
/// checked call no others.
pub fn is_prepared_further(old: &Item, new: &Item) -> bool {
    let (before, after) = (old.claim(), new.claim());
    before.is(after.relation, after.holds)
        && (before.expected == after.expected || is_computed(&before.expected))
        && keeps_data(&before.expected, &after.expected)
        && keeps_data(&before.subject, &after.subject)
        && (old.test.body == new.test.body
            || is_in_own_test(old.test, old.check)
                && is_asked_alike(&before.subject, &after.subject))
}

/// Whether the two differ only in the object that their last method is called on.
fn is_asked_alike(old: &Term, new: &Term) -> bool {
    let (old, new) = (without_await(old), without_await(new));
    let is_same = |(old, new): (&Term, &Term)| old == new || is_asked_alike(old, new);
    let methods = old
        .as_call()
        .zip(new.as_call())
        .filter(|it| it.0.callee().op == Op::Member);
    match methods {
        Some((old, new)) => {
            old.callee().label == new.callee().label && old.arguments() == new.arguments()
        }
        None => {
            old.is(new.op, &new.label)
                && !old.is_data
                && old.parts.len() == new.parts.len()
                && std::iter::zip(&old.parts, &new.parts).all(is_same)
        }
    }
}

/// Whether `test` gives `value` to `object` in a step of its own.
pub fn hands_over(test: &Test, value: &Term, object: &Term) -> bool {
    let mut steps = test
        .effects
        .iter()
        .filter(|it| receiver(it) == Some(object));
    steps.any(|step| step.parts[1..].iter().any(|it| keeps_data(value, it)))
}

/// Whether `test` still makes `old`, and `new` is not made by any of the same calls.
pub fn is_another_object(test: &Test, old: &Term, new: &Term) -> bool {
    let makers = || spine(old).filter_map(Term::as_call);
    let is_shared = |maker: Call| {
        let mut calls = new.walk().of_kind(Op::Call).filter_map(Term::as_call);
        calls.any(|it| it.callee().label == maker.callee().label)
    };
    let is_still_made = |it: Call| test.effects.contains(&it);
    !makers().any(is_shared) && makers().next().is_some_and(is_still_made)
}

/// The method that `step` calls, or the field that it sets.
pub fn target(step: &Term) -> Option<&Term> {
    match step.view() {
        View::Call(call) => Some(call.callee()),
        View::Assign(assignment) => Some(assignment.target()),
        _ => None,
    }
}

pub fn object_of(step: &Term) -> Option<&Term> {
    let owner = without_await(target(step)?.as_member()?.owner());
    matches!(owner.op, Op::Call | Op::Map).then_some(owner)
}

/// The object that `step` hands something to.
pub fn receiver(step: &Term) -> Option<&Term> {
    object_of(step).filter(|_| step.parts.len() > 1 && !target(step).is_some_and(is_lookup))
}
