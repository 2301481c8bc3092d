//! Calls of a framework or a standard library that assert nothing themselves.

use sprag_grammars::testing::{ApiRole, Builtin, Op, Operator, Variant};
use sprag_syntax::suite::Term;

use super::call::{self, Call};
use super::callback::outside;
use super::expression::{assign, field};
use super::{Interpreter, fixture, flow, mark, meaning, mock};
use crate::model::value::{self, anything, boolean, builtin, global, list, not, number};
use crate::model::{ConditionKind, PathCondition};

pub fn call(m: &mut Interpreter, word: ApiRole, operands: &[Term], call: &Call) -> Option<Term> {
    let condition = value::positional(operands)
        .next()
        .cloned()
        .unwrap_or(boolean(true));
    match word {
        ApiRole::Means(meaning) => Some(meaning::value(meaning, operands)),
        ApiRole::Locates(meaning) => is_on_page(call).then(|| meaning::value(meaning, operands)),
        ApiRole::Stands(name) => Some(global(name)),
        ApiRole::Skip | ApiRole::Exit => Some(skip(m, call)),
        ApiRole::SkipIf => Some(flow::skip(m, &condition, call.code)),
        ApiRole::SkipUnless => Some(flow::skip(m, &not(&condition), call.code)),
        ApiRole::Row | ApiRole::Binds | ApiRole::Record => Some(call.term()),
        ApiRole::Each => for_each(m, operands, call),
        ApiRole::Maps => lazily(m, operands, call),
        ApiRole::Satisfies(variant) => satisfies(m, variant, operands),
        ApiRole::Applies => Some(mark::impose(m, call)),
        ApiRole::Member => member(m, operands),
        ApiRole::Provides => Some(fixture::provide(m, call.first())),
        ApiRole::Appends | ApiRole::Mutates => Some(mutate(m, word, operands, call)),
        _ => mock::register(m, word, operands, call),
    }
}

fn is_on_page(call: &Call) -> bool {
    let is_page = |link: &Term| matches!(&*link.label, "page" | "newPage" | "locator");
    value::spine(call.callee.part(0)).any(is_page)
}

/// `importorskip` skips only where its module is missing, and gives that module.
fn skip(m: &mut Interpreter, call: &Call) -> Term {
    let is_import = call.callee.label.starts_with("import");
    let condition = if is_import {
        builtin(Builtin::Missing, call.first())
    } else {
        boolean(true)
    };
    let ends_run = call.arguments.iter().any(|status| status.op == Op::Call);
    if !ends_run && !m.trace.is_under(ConditionKind::Callback) {
        flow::skip(m, &condition, call.code);
    }
    call.term()
}

fn satisfies(m: &mut Interpreter, variant: Variant, operands: &[Term]) -> Option<Term> {
    let [whole, function] = operands else {
        return None;
    };
    m.function(function)?;
    let inside = builtin(variant.contents(), whole);
    let is_variant = value::binary(
        Operator::Equal,
        whole.clone(),
        builtin(variant.constructor(), &anything()),
    );
    Some(value::binary(
        Operator::And,
        is_variant,
        call::invoke(m, function, &[inside], None),
    ))
}

fn member(m: &mut Interpreter, operands: &[Term]) -> Option<Term> {
    let name = operands.get(1).filter(|name| name.op == Op::Text)?;
    Some(field(m, &operands[0], &name.label))
}

fn lazily(m: &mut Interpreter, operands: &[Term], call: &Call) -> Option<Term> {
    (call.callee.part(0).op == Op::List && !call.is_dropped).then(|| for_each(m, operands, call))?
}

fn for_each(m: &mut Interpreter, operands: &[Term], call: &Call) -> Option<Term> {
    let (whole, function) = match operands {
        [function, whole] if call.callee.parts.is_empty() => (whole, function),
        [whole, function] => (whole, function),
        _ => return None,
    };
    let is_own = m.function(function).is_some();
    (is_own || value::items(whole).is_some()).then_some(())?;
    let mut position = 0.0;
    let values = flow::each(m, whole, call.code, false, |m, item| {
        position += 1.0;
        let arguments = [item.clone(), number(position - 1.0)];
        let arguments = arguments[..=usize::from(is_own)].to_vec();
        call::dispatch(
            m,
            Call {
                callee: function.clone(),
                arguments,
                ..*call
            },
        )
    });
    let is_test = matches!(&*call.callee.label, "every" | "all");
    Some(if is_test && values.op == Op::List {
        builtin(Builtin::All, &values)
    } else {
        values
    })
}

/// A change to a list or a string that the test wrote out, or to a result before it is checked.
fn mutate(m: &mut Interpreter, word: ApiRole, operands: &[Term], call: &Call) -> Term {
    let (whole, result) = (call.callee.part(0), outside(m, call));
    let reorders = operands.len() == 1 && call.is_dropped && word == ApiRole::Mutates;
    if whole.is_data || whole.op == Op::List || reorders {
        let variable = call.code.part(0).part(0);
        match appended(m, word, operands).zip(m.scopes.owner(m.here.scope, &variable.label)) {
            Some((longer, scope)) if variable.op == Op::Name => {
                m.scopes.set(scope, &variable.label, longer)
            }
            _ => drop(assign(m, variable, result.clone())),
        }
    }
    result
}

/// An item that is added under a condition keeps that condition.
fn appended(m: &Interpreter, word: ApiRole, operands: &[Term]) -> Option<Term> {
    let (whole, items) = operands
        .split_first()
        .filter(|(whole, _)| word == ApiRole::Appends && whole.op == Op::List)?;
    let is_plain =
        |guard: &PathCondition| matches!(guard.kind, ConditionKind::Branch | ConditionKind::Skip);
    let provided = |item: &Term| match m.trace.conditions.last() {
        Some(guard) => value::either(guard.condition.clone(), item.clone(), Term::default()),
        None => item.clone(),
    };
    let items = list(items.iter().map(provided).collect());
    m.trace
        .conditions
        .iter()
        .all(is_plain)
        .then(|| value::binary(Operator::Plus, whole.clone(), items))
}
