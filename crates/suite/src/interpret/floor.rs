//! The floor under the interpreter: reading a test in less detail.
//!
//! Full evaluation multiplies: loops by loops, tables by tables, helpers by their calls. A test
//! that spends a budget on that is read again with sums in place of the products.
//!
//! *Row by row*, each row of a loop or a table runs once, and the other tables give one nameless
//! symbol. Three tables of ten rows make thirty checks such as `fits(4, ?, ?)`, and not a thousand.
//!
//! A test that outgrows that too is read *as written*:
//!
//! - A loop or a table runs once, with a symbol named after its place. Each of its rows is a check
//!   of its own.
//! - A helper runs once, on symbols, after the test. Each call of it is a check of its own.
//!
//! Branches, skips and mocks count as ever. So a dropped assertion, row or call is a lost check,
//! and no check depends on their order or on the name of a variable. Both sides of a test are read
//! alike, whichever spent the budget: see [`sides`](super::sides).

use sprag_grammars::testing::{Builtin, Op, Operator};
use sprag_syntax::suite::{Term, build};

use super::Interpreter;
use super::effort::Detail;
use super::framework::assertion::{may_assert, record};
use super::language::call::Invocation;
use super::language::{callback, function};
use super::trace::Extent;
use crate::model::claim::{Claim, Relation};
use crate::model::value::{self, boolean, global, text};
use crate::model::{Budget, Check};

/// As written, a function that is met deeper than this waits until the test has ended.
const MAX_INLINE_DEPTH: u32 = 60;

/// A check that only the same term satisfies.
pub fn exactly<'i>(interp: &'i mut Interpreter, term: Term, code: &Term) -> &'i mut Check {
    record(
        interp,
        Claim::new(&term, Relation::Equal, true, &boolean(true)),
        code,
    )
}

/// Whatever `table` may give.
pub fn any_item(table: &str) -> Term {
    build::operation(Builtin::Each, vec![global(table)])
}

/// Row by row, the item of each table but the one whose rows are being run.
pub fn any_other_item() -> Term {
    any_item("another table")
}

/// The check that `table` has this row.
pub fn row<'i>(
    interp: &'i mut Interpreter,
    table: &str,
    value: Term,
    code: &Term,
) -> &'i mut Check {
    let row = build::operation(Builtin::Row, vec![global(table), value]);
    let check = exactly(interp, row, code);
    check.is_indirect = true;
    check
}

/// The items of a loop or a table, if they are known and a range among them can be spelled out.
pub fn known_items(interp: &mut Interpreter, whole: &Term) -> Option<Vec<Term>> {
    let (items, effort) = (value::items(whole), &mut interp.trace.effort);
    let Some((start, end)) = value::bounds(whole) else {
        return items;
    };
    if effort.detail != Detail::Full {
        return None;
    }
    if items.is_none() && start < end {
        effort.spend(Budget::Range);
    }
    effort.spelled.has_range |= items.is_some();
    items
}

/// A call of a helper that is not entered here, because it is running or has had its turn.
pub fn call_as_written(interp: &mut Interpreter, call: &Invocation) -> Term {
    let code = interp
        .function(&call.callee)
        .map(|it| it.code.clone())
        .unwrap_or_default();
    let written = call.code.as_call().map_or(&code, |it| it.callee());
    let named = Invocation {
        callee: global(&written.label),
        arguments: call.arguments.clone(),
        ..*call
    };
    let result = callback::outside(interp, &named);
    if call.is_dropped || may_assert(&code) {
        exactly(interp, result.clone(), call.code);
    }
    defer(interp, &call.callee);
    result
}

/// As written, whether `function` may run now. If it is its first turn and it may not, it waits.
pub fn takes_turn(interp: &mut Interpreter, function: &Term) -> bool {
    let effort = &interp.trace.effort;
    if effort.detail == Detail::AsWritten && effort.depth > MAX_INLINE_DEPTH {
        defer(interp, function);
        return false;
    }
    is_first_turn(interp, function)
}

fn is_first_turn(interp: &mut Interpreter, function: &Term) -> bool {
    let code = interp.function(function).map(|it| it.code.clone());
    code.is_some_and(|code| interp.trace.effort.enter(&code))
}

/// A helper that is only far runs in its place, where its mocks still bear on the test's own checks.
fn defer(interp: &mut Interpreter, function: &Term) {
    if !is_first_turn(interp, function) {
        return;
    }
    match interp.trace.effort.detail {
        Detail::AsWritten => interp.trace.effort.deferred.push(function.clone()),
        _ => run_on_symbols(interp, function),
    }
}

fn run_on_symbols(interp: &mut Interpreter, helper: &Term) {
    let arguments = callback::unknown_arguments(interp, helper);
    function::enter(interp, helper, &arguments, None);
}

/// Runs the helpers that wait. If even that spends the steps, `whole` can only stay as it is.
pub fn finish(interp: &mut Interpreter, whole: &Term) {
    let mut ending = (
        interp.trace.jump.take(),
        std::mem::take(&mut interp.trace.exits),
    );
    while let Some(helper) = interp.trace.effort.deferred.pop() {
        run_on_symbols(interp, &helper);
        // Where its skip stands among the checks is not known, so it may precede them all.
        for mut skip in interp.trace.land(Extent::Test, 0) {
            skip.condition = build::call(global("runs through"), &[skip.condition]);
            ending.1.push((Extent::Test, skip));
        }
        interp.trace.jump = None;
        interp.trace.exits.clear();
    }
    if interp.trace.effort.is_stopped && interp.trace.effort.is_as_written() {
        let all = text(&format!("{:x}", whole.hash));
        exactly(interp, build::operation(Builtin::Unknown, vec![all]), whole);
    }
    (interp.trace.jump, interp.trace.exits) = ending;
}

/// A value that repeats its large parts would make every reader of it slow, and keeps only its hash.
pub fn bounded(value: Term) -> Term {
    const LARGE_PART: u32 = 2_000;
    const MOST_BESIDE_IT: u32 = 20_000;
    if value.size <= MOST_BESIDE_IT || is_equation(&value) && value.size <= 10 * MOST_BESIDE_IT {
        return value;
    }
    let largest = value.parts.iter().map(|part| part.size).max().unwrap_or(0);
    if largest > LARGE_PART && value.size - largest > MOST_BESIDE_IT {
        return Term::new(
            Op::Other,
            &format!("{:x}", value.hash),
            vec![global("a large value")],
        );
    }
    value
}

/// An assertion is about its two sides, and no reader of that goes through both at once.
fn is_equation(value: &Term) -> bool {
    let operator = value.as_binary().and_then(|it| it.operator());
    matches!(operator, Some(Operator::Equal | Operator::NotEqual))
}

/// Code that nests too deeply to be lowered is only text. Each line with a call is a check.
pub fn unread(interp: &mut Interpreter, code: &Term) {
    for line in code
        .label
        .lines()
        .filter(|it| it.contains('(') || it.contains("assert "))
    {
        exactly(
            interp,
            global(&String::from_iter(line.split_whitespace())),
            code,
        );
    }
}
