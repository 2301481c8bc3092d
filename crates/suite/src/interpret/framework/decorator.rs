//! Items with decorators or attributes.

use sprag_grammars::testing::{ApiRole, Builtin, Op};
use sprag_syntax::suite::view::Marked;
use sprag_syntax::suite::{Term, build};

use super::mark::{self, Mark};
use super::{fixture, meaning};
use crate::interpret::Interpreter;
use crate::interpret::discovery::{plan, wrapped};
use crate::interpret::language::call::{self, Invocation};
use crate::interpret::language::callback;
use crate::interpret::language::expression::{eval, eval_all};
use crate::interpret::language::function::invoke;
use crate::model::ConditionKind;
use crate::model::value::{global, spine};

pub fn marked(interp: &mut Interpreter, code: Marked) -> Term {
    let item = code.item();
    if !matches!(item.op, Op::Function | Op::Class) {
        return conditionally(interp, code, |interp| marked_value(interp, item));
    }
    let decorators = Vec::from_iter(code.marks().iter().map(|it| decorator(interp, it)));
    let mut value = conditionally(interp, code, |interp| eval(interp, item));
    for (decorator, written) in decorators.iter().zip(code.marks()).rev() {
        value = decorate(interp, value, decorator, written);
    }
    if item
        .as_class()
        .is_none_or(|it| !it.extended_type().exists())
    {
        interp.bind(&item.label, value.clone());
    }
    fixture::bind_alias(interp, &value);
    plan::declare(interp, &item.label, &value);
    if let Some((function, attribute)) = item.as_function().zip(unknown_attribute(interp, code)) {
        wrapped::function(interp, function, attribute);
    }
    Term::default()
}

/// An attribute that no table lists may be a macro that makes a test.
fn unknown_attribute<'c>(interp: &Interpreter, code: Marked<'c>) -> Option<&'c str> {
    let mut names = code
        .marks()
        .iter()
        .filter_map(|it| Some(&*it.as_call()?.callee().label));
    let unknown = names.find(|name| interp.vocabulary.mark(name).is_none())?;
    interp
        .vocabulary
        .traits
        .has_test_attributes
        .then_some(unknown)
}

/// A row that is built only under a condition stands for a list of unknown length.
fn marked_value(interp: &mut Interpreter, item: &Term) -> Term {
    let value = eval(interp, item);
    let is_row = matches!(item.op, Op::List | Op::Map | Op::Call);
    match interp.trace.conditions.last() {
        Some(nearest) if is_row && nearest.kind == ConditionKind::Skip => {
            build::operation(Builtin::Each, vec![nearest.condition.clone(), value])
        }
        _ => value,
    }
}

/// Does `work` under the conditions that the marks of `code` set.
pub fn conditionally(
    interp: &mut Interpreter,
    code: Marked,
    work: impl FnOnce(&mut Interpreter) -> Term,
) -> Term {
    let mut marks = Vec::new();
    for written in code.marks().iter().filter_map(Term::as_call) {
        if interp.vocabulary.mark(&written.callee().label) == Some(ApiRole::SkipUnless) {
            let value = decorator(interp, &written);
            marks.extend(mark::read(interp, &value, &interp.place(&written)));
        }
    }
    let depth = interp.trace.conditions.len();
    let conditions = marks.iter().filter_map(Mark::path_condition);
    interp.trace.conditions.extend(conditions);
    let value = work(interp);
    interp.trace.conditions.truncate(depth);
    value
}

/// The value of a decorator. Only one that the suite defines is called.
fn decorator(interp: &mut Interpreter, written: &Term) -> Term {
    let Some(code) = written.as_call() else {
        return eval(interp, written);
    };
    let name = global(&code.callee().label);
    if meaning::role(interp, &name) == Some(ApiRole::Member) {
        return eval(interp, written);
    }
    let mut callee = eval(interp, code.callee());
    // An attribute's name is no variable's, though it may be an import's.
    if !interp.vocabulary.traits.has_decorators && callee.op != Op::Symbol {
        callee = name;
    }
    let arguments = eval_all(interp, code.arguments());
    if interp.is_function(&callee) {
        return invoke(interp, &callee, &arguments, None);
    }
    let call = Invocation {
        code: written,
        callee,
        arguments,
        is_dropped: false,
    };
    call::unbound(interp, call).term()
}

fn decorate(interp: &mut Interpreter, item: Term, decorator: &Term, written: &Term) -> Term {
    if interp.is_function(decorator) {
        return wrap(interp, item, decorator);
    }
    let marks = mark::read(interp, decorator, &interp.place(written));
    // Such as a route, which hands the function to the code under test.
    let is_method = spine(decorator).any(|link| link.op == Op::Member);
    if is_method && marks.is_empty() && interp.vocabulary.traits.has_decorators {
        let call = Invocation {
            code: written,
            callee: decorator.clone(),
            arguments: vec![item.clone()],
            is_dropped: true,
        };
        callback::outside(interp, &call);
    }
    mark::attach(interp, &item, marks);
    item
}

/// What a decorator of the suite's own makes of `item`, which keeps its marks.
fn wrap(interp: &mut Interpreter, item: Term, decorator: &Term) -> Term {
    let wrapper = invoke(interp, decorator, std::slice::from_ref(&item), None);
    if wrapper.label != item.label
        && let Some(marks) = interp.closure(&item).map(|it| it.marks.clone())
    {
        mark::attach(interp, &wrapper, marks);
    }
    match wrapper.op == Op::Closure || wrapper.is_data {
        true => wrapper,
        false => item,
    }
}
