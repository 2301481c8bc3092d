//! What can be worked out about values without running anything.

use rustc_hash::FxHashSet;
use sprag_grammars::testing::{Builtin, OPEN_END, Op, Operator, PRINT_CALLS, Variant, Wildcard};
use sprag_syntax::suite::view::{Binary, Pair, View};
use sprag_syntax::suite::{Term, build};

pub use super::builtin::{apply, apply_named, bounds, builtin, items};
use super::drawn::any_position;

/// In characters or items. Longer texts and lists are not joined, so that doubling one ends.
const MAX_JOINED: usize = 10_000;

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
    build::any(Wildcard::Anything, Vec::new())
}

pub fn global(name: &str) -> Term {
    Term::leaf(Op::Symbol, name)
}

/// A map in which the last of the entries with one key counts.
pub fn map(name: &str, mut entries: Vec<Term>) -> Term {
    let mut keys = FxHashSet::default();
    entries.reverse();
    entries.retain(|entry| entry.as_pair().is_none_or(|it| keys.insert(it.key().hash)));
    entries.reverse();
    Term::new(Op::Map, name, entries)
}

pub fn not(condition: &Term) -> Term {
    match condition.negated() {
        Some(inner) => inner.clone(),
        None => build::unary(Operator::Not, condition.clone()),
    }
}

pub fn either(condition: Term, then: Term, otherwise: Term) -> Term {
    if then.is_identical(&otherwise) || !(then.exists() || otherwise.exists()) {
        return then;
    }
    Term::plain(Op::If, vec![condition, then, otherwise])
}

/// `value`, and then what it is if its first choices do not hold.
pub fn choices(value: &Term) -> impl Iterator<Item = &Term> {
    std::iter::successors(Some(value), |it| Some(it.as_if()?.otherwise()))
}

pub fn without_await(value: &Term) -> &Term {
    value.as_await().map_or(value, |it| it.operand())
}

pub fn is_absent(value: &Term) -> bool {
    value.is(Op::Constant, "null") || value.is(Op::Constant, "undefined")
}

/// In JavaScript, `undefined` is as good as no value.
pub fn is_defined(value: &Term) -> bool {
    value.exists() && !value.is(Op::Constant, "undefined")
}

/// Written out in full. An empty list or map is not, since a callee may have filled it.
fn is_settled(value: &Term) -> bool {
    let may_fill = |part: &Term| {
        part.op == Op::Any || matches!(part.op, Op::List | Op::Map) && part.parts.is_empty()
    };
    value.is_data && value.exists() && !value.walk().any(may_fill)
}

pub fn truth(condition: &Term) -> Option<bool> {
    if let Some(inner) = condition.operand_of(Builtin::Bool) {
        return truth(inner);
    }
    match condition.view() {
        View::Unary(_) => Some(!truth(condition.negated()?)?),
        View::Binary(comparison) => relation(comparison),
        _ if condition.is_builtin(Builtin::Instance) => is_sequence(&condition.parts),
        _ => truth_of_value(condition),
    }
}

fn truth_of_value(value: &Term) -> Option<bool> {
    match value.op {
        Op::Constant => Some(matches!(&*value.label, "true" | "test")),
        Op::Number => Some(&*value.label != "0"),
        Op::Text => Some(!value.label.is_empty()),
        _ => is_settled(value).then_some(true),
    }
}

/// Tells one text from a list of them, as helpers do that take either.
fn is_sequence(operands: &[Term]) -> Option<bool> {
    let [value, of_type] = operands else {
        return None;
    };
    match (value.op, &*of_type.label) {
        (Op::Text, "str") | (Op::List, "Array") => Some(true),
        (Op::Text, "Array" | "list" | "tuple") | (Op::List, "str") => Some(false),
        _ => None,
    }
}

fn relation(comparison: Binary) -> Option<bool> {
    let (left, right) = (comparison.left(), comparison.right());
    let order = || left.number()?.partial_cmp(&right.number()?);
    match comparison.operator()? {
        Operator::And => junction(false, left, right),
        Operator::Or => junction(true, left, right),
        Operator::Equal | Operator::Fits => equality(left, right),
        Operator::NotEqual => equality(left, right).map(|equal| !equal),
        Operator::Less => order().map(|order| order.is_lt()),
        Operator::AtMost => order().map(|order| order.is_le()),
        Operator::Greater => order().map(|order| order.is_gt()),
        Operator::AtLeast => order().map(|order| order.is_ge()),
        Operator::In => membership(left, right),
        Operator::NotIn => membership(left, right).map(|found| !found),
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

/// Which variant `value` is, and what is inside it.
pub fn as_variant(value: &Term) -> Option<(Variant, &Term)> {
    let variant = Variant::made_by(value.builtin()?)?;
    Some((variant, value.as_operation()?.operand()))
}

fn equality(left: &Term, right: &Term) -> Option<bool> {
    if right.wildcard() == Some(Wildcard::Anything) {
        return Some(true);
    }
    if let Some(((one, left), (other, right))) = as_variant(left).zip(as_variant(right))
        && one == other
    {
        return equality(left, right);
    }
    are_comparable(left, right).then(|| left == right || is_absent(left) && is_absent(right))
}

/// Both are known, or a function of the tests is held against nothing.
fn are_comparable(left: &Term, right: &Term) -> bool {
    let is_known = |side: &Term| is_settled(side) || as_variant(side).is_some();
    is_known(left) && is_known(right) || left.op == Op::Closure && is_absent(right)
}

fn has_settled_keys(map: &Term) -> bool {
    let mut entries = map.parts.iter();
    map.op == Op::Map && map.is_data && entries.len() > 0 && entries.all(|it| it.op == Op::Pair)
}

fn membership(item: &Term, whole: &Term) -> Option<bool> {
    if !is_settled(item) || !is_settled(whole) && !has_settled_keys(whole) {
        return None;
    }
    Some(match whole.op {
        Op::Text => whole.label.contains(&*item.label),
        Op::List => whole.parts.contains(item),
        _ => entry(whole, &item.label).is_some(),
    })
}

/// `operator` is as it is written, and need not be a known one.
pub fn unary_written(operator: &str, operand: Term) -> Term {
    match (Operator::named(operator), operand.number()) {
        (Some(Operator::Minus), Some(value)) => number(-value),
        (Some(Operator::Not), _) => negation(&operand),
        (Some(Operator::Reference | Operator::Times), _) => operand,
        (Some(Operator::TypeOf), _) => builtin(Builtin::Type, &operand),
        _ => Term::new(Op::Unary, operator, vec![operand]),
    }
}

/// As a value, `not not a` is the truth of `a`.
fn negation(operand: &Term) -> Term {
    match operand.negated() {
        Some(inner) if inner.negated().is_none() => builtin(Builtin::Bool, inner),
        _ => not(operand),
    }
}

/// `operator` is as it is written, and need not be a known one.
pub fn binary_written(operator: &str, left: Term, right: Term) -> Term {
    match Operator::named(operator) {
        Some(known) => binary(known, left, right),
        None => Term::new(Op::Binary, operator, vec![left, right]),
    }
}

/// Comparisons stay as they are, since an assertion is about their sides.
pub fn binary(operator: Operator, left: Term, right: Term) -> Term {
    let numbers = left.number().zip(right.number());
    if let Some(result) = numbers.and_then(|(left, right)| arithmetic(operator, left, right)) {
        return number(result);
    }
    let worked_out = match operator {
        Operator::Plus => concatenate(&left, &right),
        Operator::OrIfAbsent => present(&left, &right).cloned(),
        Operator::Remainder => format(&left, "%s", &right),
        Operator::Times => with_factor_last(&left, &right),
        Operator::InstanceOf => return apply(Builtin::Instance, vec![left, right]),
        _ => None,
    };
    worked_out.unwrap_or_else(|| build::binary(operator, left, right))
}

/// `2 * a` as `a * 2`.
fn with_factor_last(left: &Term, right: &Term) -> Option<Term> {
    (left.op == Op::Number).then(|| build::binary(Operator::Times, right.clone(), left.clone()))
}

/// `left ?? right`
fn present<'t>(left: &'t Term, right: &'t Term) -> Option<&'t Term> {
    match left.op {
        Op::Text | Op::Number | Op::List => Some(left),
        _ => left.is(Op::Constant, "undefined").then_some(right),
    }
}

pub fn arithmetic(operator: Operator, left: f64, right: f64) -> Option<f64> {
    let result = match operator {
        Operator::Plus => left + right,
        Operator::Minus => left - right,
        Operator::Times => left * right,
        Operator::Power => left.powf(right),
        Operator::FloorDivide => (left / right).floor(),
        // Whole numbers divide otherwise in some languages.
        Operator::Divide if (left / right).fract() == 0.0 => left / right,
        _ => return None,
    };
    (result.abs() < 1e15).then_some(result)
}

fn concatenate(left: &Term, right: &Term) -> Option<Term> {
    let is_short = |side: &Term| side.label.len() + side.parts.len() < MAX_JOINED;
    if !is_short(left) || !is_short(right) {
        return None;
    }
    match (left.op, right.op) {
        (Op::Text, Op::Text) => Some(text(&[&*left.label, &right.label].concat())),
        (Op::List, Op::List) => Some(list([&left.parts[..], &right.parts].concat())),
        (Op::Binary, Op::Text) => {
            let (start, end) = left.sides_of(Operator::Plus)?;
            Some(build::binary(
                Operator::Plus,
                start.clone(),
                concatenate(end, right)?,
            ))
        }
        _ => None,
    }
}

pub fn template(pieces: Vec<Term>) -> Term {
    let as_text = |piece: Term| match piece.op {
        Op::Number => text(&piece.label),
        _ => piece,
    };
    let pieces = pieces.into_iter().filter(|piece| !piece.is(Op::Text, ""));
    let joined = pieces
        .map(as_text)
        .reduce(|left, right| binary(Operator::Plus, left, right));
    joined.unwrap_or_else(|| text(""))
}

/// A text that is joined from pieces, with what `unknown` gives for those that only a run could tell.
pub fn as_text(value: &Term, unknown: fn(&Term) -> String) -> String {
    match value.sides_of(Operator::Plus) {
        Some((left, right)) => as_text(left, unknown) + &as_text(right, unknown),
        None if value.op == Op::Text => value.label.to_string(),
        None => unknown(value),
    }
}

/// `pattern` with one of the `values` in each `hole`, if they are as many.
pub(super) fn format(pattern: &Term, hole: &str, values: &Term) -> Option<Term> {
    if pattern.op != Op::Text {
        return None;
    }
    let values = items(values).unwrap_or_else(|| vec![values.clone()]);
    let pattern = pattern.label.replace("%d", hole);
    let texts: Vec<_> = pattern.split(hole).map(text).collect();
    let holes = values.iter().cloned().chain([text("")]);
    let pieces = texts.iter().cloned().zip(holes).flat_map(<[Term; 2]>::from);
    (texts.len() == values.len() + 1).then(|| template(pieces.collect()))
}

/// The value under `key` in a map.
pub fn entry<'t>(map: &'t Term, key: &str) -> Option<&'t Term> {
    named(&map.parts, key)
}

/// The argument of this name.
pub fn named<'t>(arguments: &'t [Term], name: &str) -> Option<&'t Term> {
    keywords(arguments)
        .rfind(|pair| pair.name() == name)
        .map(Pair::value)
}

pub fn keywords(arguments: &[Term]) -> impl DoubleEndedIterator<Item = Pair<'_>> + Clone {
    arguments.iter().filter_map(Term::as_pair)
}

pub fn positional(arguments: &[Term]) -> impl Iterator<Item = &Term> + Clone {
    arguments.iter().filter(|argument| argument.op != Op::Pair)
}

pub fn member(owner: &Term, name: &str) -> Term {
    let value = without_await(owner);
    let known = match value.op {
        Op::Map => entry(value, name).cloned(),
        Op::List => item(value, name).cloned(),
        Op::Constant if &*value.label == "undefined" => Some(value.clone()),
        _ => error_member(owner, name).or_else(|| of_arguments(owner, name)),
    };
    known.unwrap_or_else(|| build::member(owner.clone(), name))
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
fn error_member(owner: &Term, name: &str) -> Option<Term> {
    if !owner.is_builtin(Builtin::Error) {
        return None;
    }
    match name {
        "args" => Some(list(vec![owner.clone()])),
        "value" | "exception" | "message" => Some(owner.clone()),
        _ => None,
    }
}

/// The call that a stand-in noted is a pair, whose halves have names too.
fn of_arguments(owner: &Term, name: &str) -> Option<Term> {
    let position = match name {
        "args" => "0",
        "kwargs" => "1",
        _ => return None,
    };
    let is_call = owner.is_builtin(Builtin::Arguments);
    is_call.then(|| build::member(owner.clone(), position))
}

pub fn index(owner: &Term, key: &Term) -> Term {
    if matches!(key.op, Op::Text | Op::Number) {
        return member(owner, &key.label);
    }
    if key.is_builtin(Builtin::Each) && *key == any_position(owner) {
        return builtin(Builtin::Each, owner);
    }
    if let Some((length, back)) = key.sides_of(Operator::Minus)
        && *length == builtin(Builtin::Len, owner)
        && back.op == Op::Number
    {
        return member(owner, &format!("-{}", back.label));
    }
    let part = bounds(key).and_then(|(start, end)| slice(owner, start, end));
    part.unwrap_or_else(|| Term::plain(Op::Index, vec![owner.clone(), key.clone()]))
}

fn slice(whole: &Term, start: f64, end: f64) -> Option<Term> {
    if start == 0.0 && end == OPEN_END {
        return Some(whole.clone());
    }
    if whole.op != Op::List {
        return None;
    }
    let items = items(whole)?;
    let length = items.len() as f64;
    let position = |at: f64| {
        if at < 0.0 {
            at + length
        } else {
            at.min(length)
        }
    };
    let part = items.get(position(start) as usize..position(end) as usize)?;
    Some(list(part.to_vec()))
}

/// `value`, then what it is a part or a result of, down to where the chain starts.
pub fn spine(value: &Term) -> impl Iterator<Item = &Term> {
    std::iter::successors(Some(value), |link| match link.op {
        Op::Member | Op::Index | Op::Call | Op::Await | Op::Builtin => link.parts.first(),
        _ => None,
    })
}

/// The fields and entries that `value` picks out of the last call's result.
pub fn picks(value: &Term) -> impl Iterator<Item = &Term> {
    spine(value).take_while(|link| link.op != Op::Call)
}

/// A symbol that comes from a module, as against a global.
pub fn is_imported(value: &Term) -> bool {
    value.op == Op::Symbol && !value.parts.is_empty()
}

/// A step that only prints, and so prepares nothing.
pub fn is_print(step: &Term) -> bool {
    step.as_call().is_some_and(|call| {
        let callee = call.callee();
        PRINT_CALLS.contains(&(&callee.owner().label, &callee.label))
            && named(call.arguments(), "file").is_none()
    })
}

pub fn is_type(symbol: &Term) -> bool {
    symbol.op == Op::Symbol && symbol.label.starts_with(char::is_uppercase)
}

/// Whether working it out runs code, beyond making a value of some type.
pub fn is_computed(value: &Term) -> bool {
    let constructs = |callee: &Term| is_type(callee) || callee.parts.first().is_some_and(is_type);
    let mut calls = value.walk().of_kind(Op::Call).filter_map(Term::as_call);
    calls.any(|call| !constructs(call.callee()))
}

/// How often a stand-in was called, or with what.
pub fn is_call_record(value: &Term) -> bool {
    matches!(value.builtin(), Some(Builtin::Calls | Builtin::Arguments))
}

/// Whether it stands for any item of something that is not known.
pub fn is_drawn(value: &Term) -> bool {
    value
        .walk()
        .of_kind(Op::Builtin)
        .any(|part| part.is_builtin(Builtin::Each))
}

/// Made by the test itself, with nothing of the code under test in it.
pub fn is_stand_in(value: &Term) -> bool {
    let is_given = |part: &Term| part.is_builtin(Builtin::Parameter);
    is_of_a_stand_in(value)
        || !value.may_hold(Op::Symbol) && !value.walk().of_kind(Op::Builtin).any(is_given)
}

/// A mock, or a member or a call of one.
pub fn is_of_a_stand_in(value: &Term) -> bool {
    spine(value).any(|link| link.is_builtin(Builtin::StandIn))
}
