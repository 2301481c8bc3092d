//! An error of the code that the test catches and lets go. The checks after it are then never made.

use std::ops::Range;

use sprag_grammars::testing::Builtin;
use sprag_syntax::suite::Term;

use super::call::Invocation;
use super::callback::outside;
use crate::interpret::Interpreter;
use crate::interpret::trace::Extent;
use crate::model::value::global;
use crate::model::{Caught, ConditionKind, PathCondition};

/// The condition of a check that an error would get past, on its way to the handler `code`.
fn condition(interp: &Interpreter, code: &Term) -> PathCondition {
    interp.condition(ConditionKind::Branch, global("no error is caught"), code)
}

/// Notes that `code` lets go the errors of these effects, and gives its condition.
pub fn note(interp: &mut Interpreter, effects: Range<usize>, code: &Term) -> PathCondition {
    let by = condition(interp, code);
    interp.trace.effects.caught.push(Caught {
        effects,
        by: by.clone(),
    });
    by
}

/// Does `work`, whose errors `code` lets go.
pub fn around<T>(
    interp: &mut Interpreter,
    code: &Term,
    work: impl FnOnce(&mut Interpreter) -> T,
) -> T {
    let first = interp.trace.effects.all.len();
    let result = work(interp);
    note(interp, first..interp.trace.effects.all.len(), code);
    result
}

/// A call of Go's `recover`.
pub fn recover(interp: &mut Interpreter, call: &Invocation) -> Term {
    interp.trace.effects.has_recovered = true;
    outside(interp, call)
}

/// Does `call`. If that recovers from a panic and checks nothing, it is deferred to let one go.
pub fn by_deferred(
    interp: &mut Interpreter,
    code: &Term,
    call: impl FnOnce(&mut Interpreter) -> Term,
) -> Term {
    let checks = interp.trace.checks.len();
    let outer = std::mem::take(&mut interp.trace.effects.has_recovered);
    let value = call(interp);
    let has_recovered = std::mem::replace(&mut interp.trace.effects.has_recovered, outer);
    if has_recovered && interp.trace.checks.len() == checks {
        let condition = note(interp, interp.trace.effects.all.len()..usize::MAX, code);
        interp.trace.may_exit(Extent::Function, condition);
    }
    value
}

/// A function of the suite gave a `Result` that nothing looks at. Each `?` in it then lets an error
/// go, past its checks from `first` on.
pub fn by_dropping(interp: &mut Interpreter, result: &Term, first: usize, code: &Term) {
    if !result.is_builtin(Builtin::Ok) {
        return;
    }
    let condition = condition(interp, code);
    let checks = interp.trace.checks[first..].iter_mut();
    for check in checks.skip_while(|it| !it.is_incidental) {
        check.conditions.push(condition.clone());
    }
}
