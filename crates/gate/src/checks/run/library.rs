//! Calls of a framework or a standard library that assert nothing themselves.

use sprag_grammars::testing::{Op, Word};
use sprag_syntax::suite::Term;

use super::call::{self, Call};
use super::callback::outside;
use super::expression::{assign, field};
use super::{Machine, fixture, flow, mark, meaning, mock};
use crate::checks::model::{Guard, Obstacle};
use crate::checks::value::{self, anything, boolean, builtin, global, list, not, number};

pub fn call(m: &mut Machine, word: Word, operands: &[Term], call: &Call) -> Option<Term> {
    let condition = value::positional(operands)
        .next()
        .cloned()
        .unwrap_or(boolean(true));
    match word {
        Word::Means(meaning) => Some(meaning::value(meaning, operands)),
        Word::Locates(meaning) => is_on_page(call).then(|| meaning::value(meaning, operands)),
        Word::Stands(name) => Some(global(name)),
        Word::Skip | Word::Exit => Some(skip(m, call)),
        Word::SkipIf => Some(flow::skip(m, &condition, call.code)),
        Word::SkipUnless => Some(flow::skip(m, &not(&condition), call.code)),
        Word::Row | Word::Binds | Word::Record => Some(call.term()),
        Word::Each => for_each(m, operands, call),
        Word::Maps => lazily(m, operands, call),
        Word::Satisfies(variant) => satisfies(m, variant, operands),
        Word::Applies => Some(mark::impose(m, call)),
        Word::Member => member(m, operands),
        Word::Provides => Some(fixture::provide(m, call.first())),
        Word::Appends | Word::Mutates => Some(mutate(m, word, operands, call)),
        _ => mock::register(m, word, operands, call),
    }
}

fn is_on_page(call: &Call) -> bool {
    let is_page = |link: &Term| matches!(&*link.label, "page" | "newPage" | "locator");
    value::spine(call.callee.part(0)).any(is_page)
}

/// `importorskip` skips only where its module is missing, and gives that module.
fn skip(m: &mut Machine, call: &Call) -> Term {
    let is_import = call.callee.label.starts_with("import");
    let condition = if is_import {
        builtin("missing", call.first())
    } else {
        boolean(true)
    };
    let ends_run = call.arguments.iter().any(|status| status.op == Op::Call);
    if !ends_run && !m.trace.is_under(Obstacle::Callback) {
        flow::skip(m, &condition, call.code);
    }
    call.term()
}

fn satisfies(m: &mut Machine, variant: &str, operands: &[Term]) -> Option<Term> {
    let [whole, function] = operands else {
        return None;
    };
    m.function(function)?;
    let inside = builtin(&format!("in {variant}"), whole);
    let is_variant = value::binary("==", whole.clone(), builtin(variant, &anything()));
    Some(value::binary(
        "and",
        is_variant,
        call::invoke(m, function, &[inside], None),
    ))
}

fn member(m: &mut Machine, operands: &[Term]) -> Option<Term> {
    let name = operands.get(1).filter(|name| name.op == Op::Text)?;
    Some(field(m, &operands[0], &name.label))
}

fn lazily(m: &mut Machine, operands: &[Term], call: &Call) -> Option<Term> {
    (call.callee.part(0).op == Op::List && !call.is_dropped).then(|| for_each(m, operands, call))?
}

fn for_each(m: &mut Machine, operands: &[Term], call: &Call) -> Option<Term> {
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
        builtin("all", &values)
    } else {
        values
    })
}

/// A change to a list or a string that the test wrote out, or to a result before it is checked.
fn mutate(m: &mut Machine, word: Word, operands: &[Term], call: &Call) -> Term {
    let (whole, result) = (call.callee.part(0), outside(m, call));
    let reorders = operands.len() == 1 && call.is_dropped && word == Word::Mutates;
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
fn appended(m: &Machine, word: Word, operands: &[Term]) -> Option<Term> {
    let (whole, items) = operands
        .split_first()
        .filter(|(whole, _)| word == Word::Appends && whole.op == Op::List)?;
    let is_plain = |guard: &Guard| matches!(guard.obstacle, Obstacle::Branch | Obstacle::Skip);
    let provided = |item: &Term| match m.trace.guards.last() {
        Some(guard) => value::either(guard.condition.clone(), item.clone(), Term::default()),
        None => item.clone(),
    };
    let items = list(items.iter().map(provided).collect());
    m.trace
        .guards
        .iter()
        .all(is_plain)
        .then(|| value::binary("+", whole.clone(), items))
}
