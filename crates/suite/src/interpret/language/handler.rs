//! Large functions that a file of helpers registers with other code, as a fake server does its routes.
//!
//! Every test that starts such a server would run all of it. One that can reach no check, mock or
//! skip is left unread, like the code under test.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use sprag_grammars::testing::{ApiRole, Op};
use sprag_syntax::Kept;
use sprag_syntax::suite::Term;

use super::expression::eval;
use super::{helper, name};
use crate::interpret::framework::assertion::may_call_assertion;
use crate::interpret::framework::{fixture, meaning};
use crate::interpret::{Closure, Interpreter, closure_index};
use crate::model::value::{is_imported, without_await};

/// In terms that are no plain data, with all that it calls. That is about 150 lines.
const LARGE: usize = 1_000;

/// What some code that makes no assertion is made of.
struct Contents {
    size: usize,
    /// Each name, member and import, once.
    names: Vec<Term>,
}

impl Contents {
    fn of(code: &Term) -> Option<Arc<Self>> {
        thread_local!(static KEPT: Kept<u64, Option<Arc<Contents>>> = Kept::default());
        let read = || {
            let terms = Vec::from_iter(code.walk().without_data());
            let (size, mut seen) = (terms.len(), FxHashSet::default());
            let is_name = |it: &&Term| matches!(it.op, Op::Name | Op::Member | Op::Import);
            let names = terms.into_iter().filter(is_name);
            let names = names.filter(|it| seen.insert(it.hash)).cloned().collect();
            Arc::new(Self { size, names })
        };
        KEPT.with(|it| it.get(code.hash, || (!may_call_assertion(code)).then(read)))
    }
}

/// Says whether `function` is such a handler, which then counts as having run.
pub fn pass_over(interp: &mut Interpreter, function: &Term) -> bool {
    let is_in_helpers = |it: &&Closure| {
        let suite = interp.side.files.suite(&it.position.source.path);
        suite.is_some_and(|it| it.tests == 0)
    };
    let handler = interp.function(function).filter(is_in_helpers);
    let Some(code) = handler.map(|it| it.code.clone()) else {
        return false;
    };
    let is_passed_over = idle_size(interp, function).is_some_and(|size| size > LARGE);
    if is_passed_over {
        interp.trace.effort.enter(&code);
    }
    is_passed_over
}

/// The size of `function` and of all that it names. `None` if any of that may bear on a check.
fn idle_size(interp: &mut Interpreter, function: &Term) -> Option<usize> {
    let (mut pending, mut seen) = (vec![function.clone()], FxHashSet::default());
    let mut size = 0;
    while let Some(value) = pending.pop() {
        if !seen.insert(closure_index(&value)) {
            continue;
        }
        let closure = interp.closure(&value)?;
        let (contents, position) = (Contents::of(&closure.code)?, closure.position.clone());
        size += contents.size;
        pending.extend(interp.inside(position, |it| named_closures(it, &contents.names))?);
    }
    Some(size)
}

/// `None` if one of the `names` bears on a check.
fn named_closures(interp: &mut Interpreter, names: &[Term]) -> Option<Vec<Term>> {
    let mut closures = Vec::new();
    for name in names {
        let value = named(interp, name);
        if fixture::is_context(&value)
            || helper::method_value(interp, name).is_some()
            || meaning::role(interp, &value).is_some_and(steers_a_test)
        {
            return None;
        }
        closures.extend(value.walk().of_kind(Op::Closure).cloned());
    }
    Some(closures)
}

/// The value of a name or of a member, as far as that is known without running anything.
fn named(interp: &mut Interpreter, code: &Term) -> Term {
    let Some(member) = code.as_member() else {
        return match code.op {
            Op::Name | Op::Import => eval(interp, code),
            _ => code.clone(),
        };
    };
    let owner = named(interp, member.owner());
    match is_imported(without_await(&owner)) {
        true => name::field(interp, &owner, member.name()),
        false => code.clone(),
    }
}

fn steers_a_test(role: ApiRole) -> bool {
    use ApiRole::*;
    matches!(
        role,
        Asserts(_)
            | AssertsSomething
            | Expect
            | Fail
            | Exit
            | Skip
            | SkipIf
            | SkipUnless
            | Applies
            | Mock
            | MockOrSpy
            | MockModule
            | Spy
            | Assigns
    )
}
