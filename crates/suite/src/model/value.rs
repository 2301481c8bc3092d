//! What can be worked out about values without running anything.

use rustc_hash::FxHashSet;
use sprag_grammars::testing::{OPEN_END, Op};
use sprag_syntax::suite::Term;

/// A longer range is not spelled out.
const MAX_RANGE: f64 = 32.0;

pub fn boolean(value: bool) -> Term {
    Term::leaf(Op::Constant, if value { "true" } else { "false" })
}

pub fn number(value: f64) -> Term {
    Term::leaf(Op::Number, &(value + 0.0).to_string())
}

pub fn text(value: &str) -> Term {
    Term::leaf(Op::Text, value)
}

pub fn list(items: Vec<Term>) -> Term {
    Term::plain(Op::List, items)
}

pub fn anything() -> Term {
    Term::leaf(Op::Any, "_")
}

pub fn global(name: &str) -> Term {
    Term::leaf(Op::Symbol, name)
}

pub fn builtin(name: &str, operand: &Term) -> Term {
    apply(name, vec![operand.clone()])
}

pub fn not(condition: &Term) -> Term {
    if condition.is(Op::Unary, "not") {
        return condition.part(0).clone();
    }
    Term::new(Op::Unary, "not", vec![condition.clone()])
}

pub fn either(condition: Term, then: Term, otherwise: Term) -> Term {
    if then.is_identical(&otherwise) || !(then.exists() || otherwise.exists()) {
        return then;
    }
    Term::plain(Op::If, vec![condition, then, otherwise])
}

pub fn without_await(value: &Term) -> &Term {
    if value.op == Op::Await {
        value.part(0)
    } else {
        value
    }
}

pub fn is_absent(value: &Term) -> bool {
    value.is(Op::Constant, "null") || value.is(Op::Constant, "undefined")
}

/// Written out in full. An empty list or map is not, since a callee may have filled it.
fn is_settled(value: &Term) -> bool {
    let may_fill = |part: &Term| {
        part.op == Op::Any || matches!(part.op, Op::List | Op::Map) && part.parts.is_empty()
    };
    value.is_data && value.exists() && !value.walk().any(may_fill)
}

pub fn truth(condition: &Term) -> Option<bool> {
    match condition.op {
        Op::Constant => Some(matches!(&*condition.label, "true" | "test")),
        Op::Number => Some(&*condition.label != "0"),
        Op::Text => Some(!condition.label.is_empty()),
        Op::Unary => truth(condition.part(0))
            .filter(|_| &*condition.label == "not")
            .map(|holds| !holds),
        Op::Binary => relation(&condition.label, condition.part(0), condition.part(1)),
        Op::Builtin if &*condition.label == "bool" => truth(condition.part(0)),
        _ => is_settled(condition).then_some(true),
    }
}

fn relation(operator: &str, left: &Term, right: &Term) -> Option<bool> {
    let order = || left.number()?.partial_cmp(&right.number()?);
    match operator {
        "and" => junction(false, left, right),
        "or" => junction(true, left, right),
        "==" | "fits" => equality(left, right),
        "!=" => equality(left, right).map(|equal| !equal),
        "<" => order().map(|order| order.is_lt()),
        "<=" => order().map(|order| order.is_le()),
        ">" => order().map(|order| order.is_gt()),
        ">=" => order().map(|order| order.is_ge()),
        "in" => membership(left, right),
        "not in" => membership(left, right).map(|found| !found),
        _ => None,
    }
}

/// One side that is `decisive` settles the whole.
fn junction(decisive: bool, left: &Term, right: &Term) -> Option<bool> {
    let sides = [truth(left), truth(right)];
    if sides.contains(&Some(decisive)) {
        return Some(decisive);
    }
    sides[0].and(sides[1])
}

fn is_variant(value: &Term) -> bool {
    value.op == Op::Builtin && matches!(&*value.label, "Ok" | "Err")
}

fn equality(left: &Term, right: &Term) -> Option<bool> {
    if right.is(Op::Any, "_") {
        return Some(true);
    }
    if is_variant(left) && left.is(right.op, &right.label) {
        return equality(left.part(0), right.part(0));
    }
    let is_known = |side: &Term| is_settled(side) || is_variant(side);
    (is_known(left) && is_known(right))
        .then(|| left == right || is_absent(left) && is_absent(right))
}

fn membership(item: &Term, whole: &Term) -> Option<bool> {
    match whole.op {
        _ if !is_settled(item) || !is_settled(whole) => None,
        Op::Text => Some(whole.label.contains(&*item.label)),
        Op::List => Some(whole.parts.contains(item)),
        _ => Some(entry(whole, &item.label).is_some()),
    }
}

pub fn unary(operator: &str, operand: Term) -> Term {
    match (operator, operand.number()) {
        ("-", Some(value)) => number(-value),
        ("not", _) => Some(not(&operand))
            .filter(|it| it.is(Op::Unary, "not"))
            .unwrap_or_else(|| builtin("bool", operand.part(0))),
        ("&" | "*", _) => operand,
        ("typeof", _) => builtin("type", &operand),
        _ => Term::new(Op::Unary, operator, vec![operand]),
    }
}

/// Comparisons stay as they are, since an assertion is about their sides.
pub fn binary(operator: &str, left: Term, right: Term) -> Term {
    let numbers = left.number().zip(right.number());
    let sum = numbers.and_then(|(left, right)| arithmetic(operator, left, right));
    let joined = || match operator {
        "+" => concatenate(&left, &right),
        "%" => format(&left, "%s", &right),
        _ => None,
    };
    let worked_out = sum.map(number).or_else(joined);
    worked_out.unwrap_or_else(|| match operator {
        "instanceof" => apply("instance", vec![left, right]),
        _ => Term::new(Op::Binary, operator, vec![left, right]),
    })
}

fn arithmetic(operator: &str, left: f64, right: f64) -> Option<f64> {
    let result = match operator {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "**" => left.powf(right),
        "//" => (left / right).floor(),
        // Whole numbers divide otherwise in some languages.
        "/" => Some(left / right)
            .filter(|it| it.fract() == 0.0)
            .unwrap_or(f64::NAN),
        _ => f64::NAN,
    };
    (result.abs() < 1e15).then_some(result)
}

fn concatenate(left: &Term, right: &Term) -> Option<Term> {
    let is_short = |side: &Term| side.label.len() + side.parts.len() < 10_000;
    match (left.op, right.op) {
        _ if !is_short(left) || !is_short(right) => None,
        (Op::Text, Op::Text) => Some(text(&[&*left.label, &right.label].concat())),
        (Op::List, Op::List) => Some(list([&left.parts[..], &right.parts].concat())),
        _ => None,
    }
}

pub fn template(pieces: Vec<Term>) -> Term {
    let as_text = |piece: Term| {
        if piece.op == Op::Number {
            text(&piece.label)
        } else {
            piece
        }
    };
    let pieces = pieces.into_iter().filter(|piece| !piece.is(Op::Text, ""));
    let joined = pieces
        .map(as_text)
        .reduce(|left, right| binary("+", left, right));
    joined.unwrap_or_else(|| text(""))
}

/// The value under `key` in a map, or among named arguments.
pub fn entry<'t>(map: &'t Term, key: &str) -> Option<&'t Term> {
    named(&map.parts, key)
}

pub fn named<'t>(pairs: &'t [Term], key: &str) -> Option<&'t Term> {
    let has_key = |pair: &&Term| pair.op == Op::Pair && *pair.part(0).label == *key;
    pairs.iter().rfind(has_key).map(|pair| pair.part(1))
}

pub fn positional(arguments: &[Term]) -> impl Iterator<Item = &Term> + Clone {
    arguments.iter().filter(|argument| argument.op != Op::Pair)
}

pub fn member(owner: &Term, name: &str) -> Term {
    if owner.is(Op::Builtin, "error") && name == "args" {
        return list(vec![owner.clone()]);
    }
    let known = match without_await(owner).op {
        Op::Map => entry(without_await(owner), name),
        Op::List => item(without_await(owner), name),
        _ => is_error_itself(owner, name).then_some(owner),
    };
    known
        .cloned()
        .unwrap_or_else(|| Term::new(Op::Member, name, vec![owner.clone()]))
}

/// A negative position counts from the end.
fn item<'t>(list: &'t Term, position: &str) -> Option<&'t Term> {
    let at: isize = position.parse().ok()?;
    let at = usize::try_from(at)
        .ok()
        .or(list.parts.len().checked_add_signed(at));
    list.parts.get(at?)
}

/// An error, its message and the holder that a framework wraps it in all count as one.
fn is_error_itself(owner: &Term, name: &str) -> bool {
    owner.is(Op::Builtin, "error") && matches!(name, "value" | "exception" | "message")
}

pub fn index(owner: &Term, key: &Term) -> Term {
    if matches!(key.op, Op::Text | Op::Number) {
        return member(owner, &key.label);
    }
    let part = bounds(key).and_then(|(start, end)| slice(owner, start, end));
    part.unwrap_or_else(|| Term::plain(Op::Index, vec![owner.clone(), key.clone()]))
}

fn slice(whole: &Term, start: f64, end: f64) -> Option<Term> {
    if start == 0.0 && end == OPEN_END {
        return Some(whole.clone());
    }
    let items = items(whole).filter(|_| whole.op == Op::List)?;
    let length = items.len() as f64;
    let [start, end] = [start, end].map(|at| if at < 0.0 { at + length } else { at.min(length) } as usize);
    Some(list(items.get(start..end)?.to_vec()))
}

/// One of the operations that meanings are written in.
pub fn apply(name: &str, mut operands: Vec<Term>) -> Term {
    operands.retain(Term::exists);
    let first = operands.first().cloned().unwrap_or_default();
    let worked_out = match name {
        "near" | "some" => Some(Term::new(Op::Any, name, operands.clone())),
        "partial" => Some(partial(&first)),
        "len" => length(&first),
        "text" => as_text(first),

        "escaped" => Some(text(&regex::escape(&first.label))).filter(|_| first.op == Op::Text),
        "format" => format(&first, "{}", operands.get(1).unwrap_or(Term::nothing())),
        "tail" => Some(list(first.parts.iter().skip(1).cloned().collect())),
        "log" => first
            .is(Op::Member, "mock")
            .then(|| builtin("log", first.part(0))),
        "number" => first
            .label
            .parse()
            .ok()
            .filter(|_| first.is_data)
            .map(number),
        "reversed" => items(&first).map(|items| list(items.into_iter().rev().collect())),
        "round" => rounded(&operands),
        "printed" => Some(printed(&first)),
        "listed" => Some(items(&first).map_or(first, list)),
        "dict" => as_map(&first),
        "keys" | "values" => column(&first, usize::from(name == "values")),
        "in Ok" | "in Err" => inside(&name[3..], &first),
        _ => None,
    };
    worked_out.unwrap_or_else(|| Term::new(Op::Builtin, name, operands))
}

/// `text` with one of the `values` in each `hole`, if they are as many.
fn format(pattern: &Term, hole: &str, values: &Term) -> Option<Term> {
    let values = items(values).unwrap_or_else(|| vec![values.clone()]);
    let pattern = (pattern.op == Op::Text).then(|| pattern.label.replace("%d", hole))?;
    let texts: Vec<_> = pattern.split(hole).map(text).collect();
    let holes = values.iter().cloned().chain([text("")]);
    let pieces = texts.iter().cloned().zip(holes).flat_map(<[Term; 2]>::from);
    (texts.len() == values.len() + 1).then(|| template(pieces.collect()))
}

fn rounded(operands: &[Term]) -> Option<Term> {
    let scale = 10_f64.powf(operands.get(1).map_or(Some(0.0), Term::number)?);
    Some(number(
        (operands.first()?.number()? * scale).round() / scale,
    ))
}

fn as_text(value: Term) -> Option<Term> {
    (value.op == Op::Text || value.is(Op::Builtin, "error")).then_some(value)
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
    are_named.then(|| Term::plain(Op::Map, arguments.parts.clone()))
}

fn column(map: &Term, side: usize) -> Option<Term> {
    let is_whole =
        map.op == Op::Map && !map.parts.is_empty() && positional(&map.parts).next().is_none();
    is_whole.then(|| {
        list(
            map.parts
                .iter()
                .map(|pair| pair.part(side).clone())
                .collect(),
        )
    })
}

fn inside(variant: &str, value: &Term) -> Option<Term> {
    match (value.op, &*value.label) {
        (Op::Builtin, "err") => return Some(builtin("in Err", value.part(0))),
        (Op::Builtin, "ok") => return Some(builtin("in Ok", value.part(0))),
        _ => {}
    }
    value
        .is(Op::Builtin, variant)
        .then(|| value.part(0).clone())
}

fn partial(value: &Term) -> Term {
    if value.op != Op::Map {
        return Term::new(Op::Any, "some", vec![value.clone()]);
    }
    let pairs = value
        .parts
        .iter()
        .cloned()
        .chain([Term::leaf(Op::Any, "..")]);
    Term::new(Op::Map, &value.label, pairs.collect())
}

fn length(value: &Term) -> Option<Term> {
    let count = match value.op {
        Op::Builtin if &*value.label == "log" => return Some(builtin("calls", value.part(0))),
        Op::Text => value.label.chars().count(),
        _ => items(value)
            .filter(|items| items.iter().all(|item| item.op != Op::If))?
            .len(),
    };
    Some(number(count as f64))
}

/// What a loop over `value` sees, if that is known.
pub fn items(value: &Term) -> Option<Vec<Term>> {
    let is_whole = !value.parts.iter().any(|part| part.op == Op::Spread);
    let items = match (value.op, &*value.label) {
        (Op::List, _) => is_whole.then(|| value.parts.clone()),
        (Op::Map, _) => column(value, 0).map(|keys| keys.parts.clone()),
        (Op::Builtin, "range") => range(value),
        (Op::Builtin, "items" | "enumerate") => entries(value.part(0)),
        (Op::Builtin, "zip") => zip(&value.parts),
        _ => None,
    };
    items.filter(|items| !items.is_empty())
}

/// The first number, and the one just past the last.
pub fn bounds(range: &Term) -> Option<(f64, f64)> {
    match &range.parts[..] {
        _ if !range.is(Op::Builtin, "range") => None,
        [end] => Some((0.0, end.number()?)),
        [start, end] => start.number().zip(end.number()),
        _ => None,
    }
}

fn range(range: &Term) -> Option<Vec<Term>> {
    let (start, end) = bounds(range).filter(|(start, end)| end - start <= MAX_RANGE)?;
    Some(
        (start as i64..end as i64)
            .map(|at| number(at as f64))
            .collect(),
    )
}

fn entries(whole: &Term) -> Option<Vec<Term>> {
    if whole.op == Op::Map {
        return Some(
            whole
                .parts
                .iter()
                .map(|pair| list(pair.parts.clone()))
                .collect(),
        );
    }
    let numbered = items(whole)?.into_iter().enumerate();
    Some(
        numbered
            .map(|(at, item)| list(vec![number(at as f64), item]))
            .collect(),
    )
}

/// A column that is not known is taken to be as long as those that are.
fn zip(columns: &[Term]) -> Option<Vec<Term>> {
    let columns: Vec<_> = positional(columns)
        .map(|column| items(column).map_or_else(|| column.clone(), list))
        .collect();
    let known = columns.iter().filter(|column| column.op == Op::List);
    let row = |at: usize| {
        list(
            columns
                .iter()
                .map(|column| member(column, &at.to_string()))
                .collect(),
        )
    };
    Some(
        (0..known.map(|column| column.parts.len()).min()?)
            .map(row)
            .collect(),
    )
}

/// `value`, then what it is a part or a result of, down to where the chain starts.
pub fn spine(value: &Term) -> impl Iterator<Item = &Term> {
    std::iter::successors(Some(value), |link| {
        let continues = matches!(
            link.op,
            Op::Member | Op::Index | Op::Call | Op::Await | Op::Builtin
        );
        link.parts.first().filter(|_| continues)
    })
}

/// Whether working it out runs code, beyond making a value of some type.
pub fn is_computed(value: &Term) -> bool {
    let is_type = |name: &Term| name.op == Op::Symbol && name.label.starts_with(char::is_uppercase);
    let constructs = |callee: &Term| is_type(callee) || is_type(callee.part(0));
    value
        .walk()
        .any(|part| part.op == Op::Call && !constructs(part.part(0)))
}

/// Whether it stands for any item of something that is not known.
pub fn is_drawn(value: &Term) -> bool {
    value.walk().any(|part| part.is(Op::Builtin, "each"))
}

/// Made by the test itself, with nothing of the code under test in it.
pub fn is_stand_in(value: &Term) -> bool {
    let is_double = spine(value).any(|link| link.is(Op::Builtin, "stand-in"));
    is_double
        || !value
            .walk()
            .any(|part| part.op == Op::Symbol || part.is(Op::Builtin, "parameter"))
}

/// A map in which the last of the entries with one key counts.
pub fn map(name: &str, mut entries: Vec<Term>) -> Term {
    let mut keys = FxHashSet::default();
    entries.reverse();
    entries.retain(|entry| entry.op != Op::Pair || keys.insert(entry.part(0).hash));
    entries.reverse();
    Term::new(Op::Map, name, entries)
}
