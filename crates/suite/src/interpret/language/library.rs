//! Calls of a framework or a standard library that assert nothing themselves.

use sprag_grammars::testing::{ApiRole, Builtin, Op, Operator, Variant};
use sprag_syntax::suite::Term;

use super::binding::{declaring_scope, set_member, write_back};
use super::call::{self, Invocation};
use super::callback::outside;
use super::function::invoke;
use super::name::field;
use super::{caught, flow, loops, search};
use crate::interpret::Interpreter;
use crate::interpret::framework::{fixture, mark, meaning, mock, program};
use crate::interpret::scope::ScopeId;
use crate::model::value::{self, anything, boolean, builtin, global, is_absent, list, not, number};
use crate::model::{ConditionKind, PathCondition};

/// `None` where the call is to be taken as one of unknown code.
pub fn call(
    interp: &mut Interpreter,
    role: ApiRole,
    operands: &[Term],
    call: &Invocation,
) -> Option<Term> {
    let test = || {
        value::positional(operands)
            .next()
            .cloned()
            .unwrap_or(boolean(true))
    };
    match role {
        ApiRole::Means(meaning) => Some(meaning::value(meaning, operands)),
        ApiRole::Locates(meaning) => is_on_page(call).then(|| meaning::value(meaning, operands)),
        ApiRole::Copies => operands.first().filter(|_| operands.len() == 1).cloned(),
        ApiRole::JoinsPath => joined_path(operands),
        ApiRole::Stands(name) => Some(global(name)),
        ApiRole::Skip | ApiRole::Exit => Some(skip(interp, call)),
        ApiRole::SkipIf => Some(flow::skip(interp, &test(), call.code)),
        ApiRole::SkipUnless => Some(flow::skip(interp, &not(&test()), call.code)),
        ApiRole::Executes(raises) => Some(program::execute(interp, call, raises)),
        ApiRole::Recovers => Some(caught::recover(interp, call)),
        ApiRole::Row | ApiRole::Binds | ApiRole::Record => Some(call.term()),
        ApiRole::Each => for_each(interp, operands, call),
        ApiRole::Maps => lazily(interp, operands, call),
        ApiRole::Satisfies(variant) => satisfies(interp, variant, operands),
        ApiRole::Applies => Some(mark::impose(interp, call)),
        ApiRole::Member => member(interp, operands),
        ApiRole::Assigns => assigned(interp, operands, call),
        ApiRole::Provides => Some(fixture::provide(interp, call.first())),
        ApiRole::Appends | ApiRole::Joins | ApiRole::Mutates => {
            Some(mutate(interp, role, operands, call))
        }
        _ => mock::register(interp, role, operands, call),
    }
}

/// Only where all the pieces are plain names, which every platform joins alike but for its slash.
fn joined_path(pieces: &[Term]) -> Option<Term> {
    let is_plain =
        |it: &Term| it.op == Op::Text && !it.label.is_empty() && !it.label.contains("..");
    let names = Vec::from_iter(pieces.iter().map(|it| &*it.label));
    (pieces.len() > 1 && pieces.iter().all(is_plain)).then(|| value::text(&names.join("/")))
}

fn is_on_page(call: &Invocation) -> bool {
    let is_page = |link: &Term| matches!(&*link.label, "page" | "newPage" | "locator");
    value::spine(call.callee.owner()).any(is_page)
}

/// `importorskip` skips only where its module is missing, and gives that module.
fn skip(interp: &mut Interpreter, call: &Invocation) -> Term {
    let test = match call.callee.label.starts_with("import") {
        true => builtin(Builtin::Missing, call.first()),
        false => boolean(true),
    };
    // An exit with the tests' own status, or with a failure, hides nothing.
    let is_heard =
        |status: &Term| status.op == Op::Call || status.number().is_some_and(|it| it > 0.0);
    let ends_run = call.arguments.iter().any(is_heard);
    if !ends_run && !interp.trace.is_under(ConditionKind::Callback) {
        flow::skip(interp, &test, call.code);
    }
    call.term()
}

fn satisfies(interp: &mut Interpreter, variant: Variant, operands: &[Term]) -> Option<Term> {
    let [whole, function] = operands else {
        return None;
    };
    interp.function(function)?;
    let pattern = builtin(variant.constructor(), &anything());
    let is_variant = value::binary(Operator::Equal, whole.clone(), pattern);
    let holds = invoke(
        interp,
        function,
        &[builtin(variant.contents(), whole)],
        None,
    );
    Some(value::binary(Operator::And, is_variant, holds))
}

fn member(interp: &mut Interpreter, operands: &[Term]) -> Option<Term> {
    match operands {
        // A default would answer for a member that is missing.
        [owner, name, default @ ..] if name.op == Op::Text && default.iter().all(is_absent) => {
            Some(field(interp, owner, &name.label))
        }
        _ => None,
    }
}

fn assigned(interp: &mut Interpreter, operands: &[Term], call: &Invocation) -> Option<Term> {
    match operands {
        [owner, name, value] if name.op == Op::Text => {
            set_member(interp, owner, &name.label, value, call.code);
            Some(Term::default())
        }
        _ => None,
    }
}

/// A lazy `map` runs only if something takes its items.
fn lazily(interp: &mut Interpreter, operands: &[Term], call: &Invocation) -> Option<Term> {
    if call.callee.owner().op != Op::List || call.is_dropped {
        return None;
    }
    for_each(interp, operands, call)
}

fn for_each(interp: &mut Interpreter, operands: &[Term], call: &Invocation) -> Option<Term> {
    let (whole, function) = match operands {
        [function, whole] if call.callee.parts.is_empty() => (whole, function),
        [whole, function] => (whole, function),
        _ => return None,
    };
    let is_own = interp.is_function(function);
    if !is_own && value::items(whole).is_none() {
        return None;
    }
    let variable = interp
        .function_code(function)
        .map(|it| it.parameter_list().clone());
    let mut position = 0.0;
    let values = loops::each(
        interp,
        whole,
        call.code,
        &variable.unwrap_or_default(),
        |interp, item| {
            let mut arguments = vec![item.clone()];
            if is_own {
                arguments.push(number(position));
            }
            position += 1.0;
            let callee = function.clone();
            for_item(
                interp,
                Invocation {
                    callee,
                    arguments,
                    ..*call
                },
            )
        },
    );
    Some(match (&*call.callee.label, values.op) {
        ("every" | "all", Op::List) => builtin(Builtin::All, &values),
        _ => values,
    })
}

/// The body of such a loop is no helper, and runs in its place even where helpers wait.
fn for_item(interp: &mut Interpreter, call: Invocation) -> Term {
    if interp.is_function(&call.callee) && interp.trace.effort.is_as_written() {
        return invoke(interp, &call.callee, &call.arguments, None);
    }
    call::dispatch(interp, call)
}

/// A change to a list or a string that the test wrote out, or to a result before it is checked.
fn mutate(interp: &mut Interpreter, role: ApiRole, operands: &[Term], call: &Invocation) -> Term {
    let (whole, result) = (call.callee.owner(), outside(interp, call));
    let reorders = operands.len() == 1 && call.is_dropped && role == ApiRole::Mutates;
    if !whole.is_data && whole.op != Op::List && !reorders {
        return result;
    }
    let written = call.code.as_call();
    let variable = written.map_or(Term::nothing(), |it| it.callee().owner());
    let scope = declaring_scope(interp, variable);
    match scope
        .and_then(|it| appended(interp, it, role, operands))
        .zip(scope)
    {
        Some((longer, scope)) => interp.scopes.set(scope, &variable.label, longer),
        None => write_back(interp, variable, result.clone()),
    }
    result
}

/// An item that is added under a condition keeps that condition.
fn appended(
    interp: &Interpreter,
    scope: ScopeId,
    role: ApiRole,
    operands: &[Term],
) -> Option<Term> {
    let ((whole, items), around) = (operands.split_first()?, &interp.trace.conditions);
    let is_plain =
        |it: &PathCondition| matches!(it.kind, ConditionKind::Branch | ConditionKind::Skip);
    let items = match (role, items) {
        (ApiRole::Appends, _) => items,
        (ApiRole::Joins, [more]) if more.op == Op::List => &more.parts,
        _ => return None,
    };
    if whole.op != Op::List || !around.iter().all(is_plain) {
        return None;
    }
    let condition = search::condition(interp, interp.scopes.conditions_at(scope, around));
    let condition = condition.or_else(|| Some(around.last()?.condition.clone()));
    let conditional = |item: &Term| match &condition {
        Some(it) => value::either(it.clone(), item.clone(), Term::default()),
        None => item.clone(),
    };
    let items = list(items.iter().map(conditional).collect());
    Some(value::binary(Operator::Plus, whole.clone(), items))
}
