//! The operations that meanings are written in, worked out where their operands are known.

use sprag_grammars::testing::{Builtin, Op, Variant, Wildcard};
use sprag_syntax::suite::view::Pair;
use sprag_syntax::suite::{Term, build};

use super::value::{format, global, list, member, number, positional, text};

/// A longer range is not spelled out.
const MAX_RANGE: f64 = 32.0;

pub fn builtin(operation: Builtin, operand: &Term) -> Term {
    apply(operation, vec![operand.clone()])
}

/// An operation that is no [`Builtin`] stays as it is.
pub fn apply_named(name: &str, mut operands: Vec<Term>) -> Term {
    if let Some(operation) = Builtin::named(name) {
        return apply(operation, operands);
    }
    operands.retain(Term::exists);
    Term::new(Op::Builtin, name, operands)
}

pub fn apply(operation: Builtin, mut operands: Vec<Term>) -> Term {
    operands.retain(Term::exists);
    let operand = |at| operands.get(at).unwrap_or(Term::nothing());
    let (first, second) = (operand(0), operand(1));
    let worked_out = match operation {
        Builtin::Near => return build::any(Wildcard::Near, operands),
        Builtin::OneOf => return build::any(Wildcard::OneOf, operands),
        Builtin::Partial => Some(partial(first)),
        Builtin::PartialThroughout => Some(partial_throughout(first)),
        Builtin::Len => length(first),
        Builtin::Text => as_text(first),
        Builtin::Escaped => escaped(first),
        Builtin::Format => format(first, "{}", second),
        Builtin::Printf => printf(first, second),
        Builtin::Tail => Some(list(first.parts.iter().skip(1).cloned().collect())),
        Builtin::Log => log(first),
        Builtin::Number => as_number(first),
        Builtin::Reversed => items(first).map(|items| list(items.into_iter().rev().collect())),
        Builtin::Round => rounded(first, second),
        Builtin::Printed => Some(printed(first)),
        Builtin::Listed => Some(items(first).map_or_else(|| first.clone(), list)),
        Builtin::Path => Some(as_path(first)),
        Builtin::Dict => as_map(first),
        Builtin::Keys => column(first, Pair::key).map(list),
        Builtin::Values => column(first, Pair::value).map(list),
        Builtin::InOk => contents(Variant::Ok, first),
        Builtin::InErr => contents(Variant::Err, first),
        _ => None,
    };
    worked_out.unwrap_or_else(|| build::operation(operation, operands))
}

fn printf(pattern: &Term, values: &Term) -> Option<Term> {
    let plain = (pattern.op == Op::Text).then(|| text(&pattern.label.replace("%v", "%s")))?;
    format(&plain, "%s", values)
}

fn escaped(value: &Term) -> Option<Term> {
    (value.op == Op::Text).then(|| text(&regex::escape(&value.label)))
}

/// Jest keeps a stand-in's calls under `.mock`.
fn log(holder: &Term) -> Option<Term> {
    (matches!(holder.op, Op::Member | Op::Symbol) && &*holder.label == "mock")
        .then(|| builtin(Builtin::Log, holder.owner()))
}

fn as_path(value: &Term) -> Term {
    match value.is_data {
        true => build::call(global("Path"), std::slice::from_ref(value)),
        false => value.clone(),
    }
}

fn as_number(value: &Term) -> Option<Term> {
    let parsed = value.label.parse().ok()?;
    value.is_data.then(|| number(parsed))
}

fn rounded(value: &Term, digits: &Term) -> Option<Term> {
    let digits = if digits.exists() {
        digits.number()?
    } else {
        0.0
    };
    let scale = 10_f64.powf(digits);
    Some(number((value.number()? * scale).round() / scale))
}

fn as_text(value: &Term) -> Option<Term> {
    (value.op == Op::Text || value.is_builtin(Builtin::Error)).then(|| value.clone())
}

/// The value that an inline snapshot shows, whatever its indentation.
fn printed(snapshot: &Term) -> Term {
    if snapshot.op != Op::Text {
        return snapshot.clone();
    }
    let lines: Vec<_> = snapshot.label.trim().lines().map(str::trim).collect();
    let shown = lines.join("\n");
    let quoted = shown
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    match &*shown {
        "true" | "false" | "null" | "undefined" => Term::leaf(Op::Constant, &shown),
        _ => shown
            .parse()
            .map_or_else(|_| text(quoted.unwrap_or(&shown)), number),
    }
}

fn as_map(arguments: &Term) -> Option<Term> {
    let are_named = positional(&arguments.parts).next().is_none();
    are_named.then(|| Term::plain(Op::Map, arguments.parts.to_vec()))
}

/// The keys or the values of a map, if all are known.
fn column<'t>(map: &'t Term, side: fn(Pair<'t>) -> &'t Term) -> Option<Vec<Term>> {
    if map.op != Op::Map || map.parts.is_empty() {
        return None;
    }
    let entries = map.parts.iter();
    entries
        .map(|it| Some(side(it.as_pair()?).clone()))
        .collect()
}

fn contents(variant: Variant, value: &Term) -> Option<Term> {
    let inner = value.as_operation()?.operand();
    match value.builtin()? {
        Builtin::ErrAsOption => Some(builtin(Builtin::InErr, inner)),
        Builtin::OkAsOption => Some(builtin(Builtin::InOk, inner)),
        constructor => (constructor == variant.constructor()).then(|| inner.clone()),
    }
}

fn partial(value: &Term) -> Term {
    if value.op != Op::Map {
        return build::any(Wildcard::OneOf, vec![value.clone()]);
    }
    let rest = build::any(Wildcard::Rest, Vec::new());
    Term::new(Op::Map, &value.label, [&value.parts[..], &[rest]].concat())
}

fn partial_throughout(value: &Term) -> Term {
    match value.op {
        Op::Map | Op::List => opened(value),
        _ => partial(value),
    }
}

/// Each map in `value` may have further keys.
fn opened(value: &Term) -> Term {
    if !matches!(value.op, Op::Map | Op::List | Op::Pair) {
        return value.clone();
    }
    let whole = Term::new(
        value.op,
        &value.label,
        value.parts.iter().map(opened).collect(),
    );
    let is_closed = value.op == Op::Map && value.parts.iter().all(|it| it.op != Op::Any);
    if is_closed { partial(&whole) } else { whole }
}

fn length(value: &Term) -> Option<Term> {
    if let Some(stand_in) = value.operand_of(Builtin::Log) {
        return Some(builtin(Builtin::Calls, stand_in));
    }
    if value.op == Op::Text {
        return Some(number(value.label.chars().count() as f64));
    }
    let items = items(value)?;
    let are_certain = items.iter().all(|item| item.op != Op::If);
    are_certain.then(|| number(items.len() as f64))
}

/// What a loop over `value` sees, if that is known.
pub fn items(value: &Term) -> Option<Vec<Term>> {
    let is_whole = !value.parts.iter().any(|part| part.op == Op::Spread);
    let items = match (value.op, value.builtin()) {
        (Op::List, _) if is_whole => value.parts.to_vec(),
        (Op::Map, _) => column(value, Pair::key)?,
        (_, Some(Builtin::Range)) => range(value)?,
        (_, Some(Builtin::Items | Builtin::Enumerate)) => entries(value.parts.first()?)?,
        (_, Some(Builtin::Zip)) => zip(&value.parts)?,
        _ => return None,
    };
    (!items.is_empty()).then_some(items)
}

/// The first number of a range, and the one just past the last.
pub fn bounds(range: &Term) -> Option<(f64, f64)> {
    if !range.is_builtin(Builtin::Range) {
        return None;
    }
    match &range.parts[..] {
        [end] => Some((0.0, end.number()?)),
        [start, end] => start.number().zip(end.number()),
        _ => None,
    }
}

fn range(range: &Term) -> Option<Vec<Term>> {
    let (start, end) = bounds(range)?;
    let numbers = (start as i64..end as i64).map(|at| number(at as f64));
    (end - start <= MAX_RANGE).then(|| numbers.collect())
}

/// Each key or position with its value.
fn entries(whole: &Term) -> Option<Vec<Term>> {
    if whole.op == Op::Map {
        let pairs = whole.parts.iter().map(Term::as_pair);
        return pairs.map(|pair| Some(list(pair?.parts.to_vec()))).collect();
    }
    let numbered = |(at, item)| list(vec![number(at as f64), item]);
    Some(
        items(whole)?
            .into_iter()
            .enumerate()
            .map(numbered)
            .collect(),
    )
}

/// A column that is not known is taken to be as long as those that are.
fn zip(columns: &[Term]) -> Option<Vec<Term>> {
    let columns: Vec<_> = positional(columns)
        .map(|column| items(column).map_or_else(|| column.clone(), list))
        .collect();
    let known = columns.iter().filter(|column| column.op == Op::List);
    let length = known.map(|column| column.parts.len()).min()?;
    let row = |at: usize| {
        let cells = columns.iter().map(|column| member(column, &at.to_string()));
        list(cells.collect())
    };
    Some((0..length).map(row).collect())
}
