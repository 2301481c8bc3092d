//! The literals that a condition of production code holds its inputs against.

use sprag_grammars::signs::CODES;
use sprag_grammars::testing::{Builtin, Op, Operator, Wildcard};
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::{Call, View};

use super::literal::{Literal, Names};

const MAX_ALTERNATIVES: usize = 64;

/// One literal that something is compared with.
#[derive(Clone)]
pub struct Pin {
    pub value: Literal,
    pub kind: PinKind,
    /// The hash of what is compared, if that is a plain variable.
    variable: Option<u64>,
}

/// A variable may be renamed.
impl PartialEq for Pin {
    fn eq(&self, other: &Self) -> bool {
        (&self.value, self.kind) == (&other.value, other.kind)
    }
}

impl Pin {
    pub fn equal(value: Literal) -> Self {
        Self {
            value,
            kind: PinKind::Equal,
            variable: None,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum PinKind {
    Equal,
    /// It is a part of the input, as a prefix is.
    Part,
    Length,
}

/// Each way for a condition to hold, as the pins that it takes. A way that compares nothing with
/// a literal has none.
pub type Ways = Vec<Vec<Pin>>;

pub fn any_way() -> Ways {
    vec![Vec::new()]
}

/// The ways for both to hold.
pub fn both(first: &Ways, second: &Ways) -> Ways {
    let pairs = first
        .iter()
        .flat_map(|a| second.iter().filter_map(move |b| joined(a, b)));
    pairs.take(MAX_ALTERNATIVES).collect()
}

/// `None` where one variable would need two values.
fn joined(first: &[Pin], second: &[Pin]) -> Option<Vec<Pin>> {
    let mut pins = first.to_vec();
    for pin in second {
        let is_of_it = |it: &&Pin| it.variable.is_some() && it.variable == pin.variable;
        match first.iter().find(is_of_it) {
            Some(earlier) if earlier != pin => return None,
            Some(_) => {}
            None => pins.push(pin.clone()),
        }
    }
    Some(pins)
}

/// The ways for `condition` to be as `holds` says.
pub fn ways<'t>(condition: &'t Term, holds: bool, names: &Names<'t>) -> Ways {
    let found = match condition.view() {
        View::Binary(it) => binary(condition, (it.left(), it.right()), holds, names),
        View::Unary(_) => condition.negated().map(|it| ways(it, !holds, names)),
        View::Operation(it) if holds && it.is_builtin(Builtin::Coerced) => {
            equal(it.operand(), it.second_operand(), names)
        }
        View::Call(call) if holds => called(call, names),
        _ => None,
    };
    found.unwrap_or_else(any_way)
}

/// Whether `condition` joins clauses, of which one compares nothing with a literal as it is.
pub fn works_beside_its_pins<'t>(condition: &'t Term, names: &Names<'t>) -> bool {
    let clauses = (condition.sides_of(Operator::And)).or(condition.sides_of(Operator::Or));
    let is_general = |clause: &'t Term| {
        let is_unpinned = |holds| ways(clause, holds, names).iter().all(Vec::is_empty);
        is_unpinned(true) && is_unpinned(false) || works_beside_its_pins(clause, names)
    };
    clauses.is_some_and(|(left, right)| is_general(left) || is_general(right))
}

fn binary<'t>(
    condition: &Term,
    (left, right): (&'t Term, &'t Term),
    holds: bool,
    names: &Names<'t>,
) -> Option<Ways> {
    let sides = || [left, right].map(|side| ways(side, holds, names));
    match (condition.operator()?, holds) {
        (Operator::And, true) | (Operator::Or, false) => {
            let [first, second] = sides();
            between(left, right).or_else(|| Some(both(&first, &second)))
        }
        (Operator::And | Operator::Or, _) => Some(sides().concat()),
        (Operator::Equal, true) | (Operator::NotEqual, false) => equal(left, right, names),
        (Operator::Fits, true) => Some(pattern(left, right)),
        (Operator::In, true) | (Operator::NotIn, false) => member(left, right, names),
        (Operator::Less | Operator::AtMost, true) => near(left, right, names),
        _ => None,
    }
}

fn pinned(value: Literal, kind: PinKind) -> Ways {
    vec![vec![Pin {
        kind,
        ..Pin::equal(value)
    }]]
}

fn equal(left: &Term, right: &Term, names: &Names) -> Option<Ways> {
    if left.op == Op::List && right.op == Op::List && left.parts.len() == right.parts.len() {
        let pairs = std::iter::zip(&left.parts, &right.parts);
        let each = pairs.filter_map(|(one, other)| equal(one, other, names));
        return each.reduce(|all, next| both(&all, &next));
    }
    let (operand, value) = match (names.literal(left), names.literal(right)) {
        (None, Some(value)) => (left, value),
        (Some(value), None) => (right, value),
        _ => return None,
    };
    Some(pin_of(operand, value))
}

fn pin_of(operand: &Term, value: Literal) -> Ways {
    if is_of_a_kind(operand, &value) {
        return any_way();
    }
    vec![vec![Pin {
        value,
        kind: kind_of(operand),
        variable: (operand.op == Op::Name).then_some(operand.hash),
    }]]
}

/// A remainder, a type or a code such as the status 429 is shared by countless inputs.
fn is_of_a_kind(operand: &Term, value: &Literal) -> bool {
    let name = operand.label.to_lowercase();
    matches!(operand.op, Op::Binary | Op::Unary) && !is_joined(operand)
        || value.number().is_some() && CODES.iter().any(|it| name.ends_with(it))
}

fn is_joined(operand: &Term) -> bool {
    operand.walk().any(|it| it.op == Op::Text)
}

fn kind_of(operand: &Term) -> PinKind {
    let name = operand.as_call().map_or(operand, |call| call.callee());
    match &*name.label {
        "len" | "length" | "size" if operand.op != Op::Name => PinKind::Length,
        _ => PinKind::Equal,
    }
}

/// `249 < x and x < 251`
fn between(one: &Term, other: &Term) -> Option<Ways> {
    let bound = |side: &Term| {
        if !matches!(side.operator()?, Operator::Less | Operator::Greater) {
            return None;
        }
        let (left, right) = side.as_binary().map(|it| (it.left(), it.right()))?;
        let on_the_right = right.number().map(|it| (left.hash, it));
        on_the_right.or(left.number().map(|it| (right.hash, it)))
    };
    let (low, high) = (bound(one)?, bound(other)?);
    let middle = Literal::one(&f64::midpoint(low.1, high.1).to_string());
    (low.0 == high.0 && (high.1 - low.1).abs() <= 2.0).then(|| pinned(middle, PinKind::Equal))
}

/// `abs(x - 2.5) < 1e-9`
fn near(left: &Term, right: &Term, names: &Names) -> Option<Ways> {
    right.number().filter(|&tolerance| tolerance < 0.1)?;
    let (one, other) = left.walk().find_map(|it| it.sides_of(Operator::Minus))?;
    equal(one, other, names)
}

/// The ways for `subject` to fit the pattern of an arm or a case.
pub fn pattern(subject: &Term, pattern: &Term) -> Ways {
    match &pattern.parts[..] {
        choices if is_choice(pattern) => {
            let each = choices.iter().map(|it| self::pattern(subject, it));
            each.flatten().collect()
        }
        [only] if pattern.op == Op::Other => self::pattern(subject, only),
        _ => {
            let value = Some(Literal::within(&unwrapped(pattern))).filter(|it| !it.0.is_empty());
            value.map_or_else(any_way, |it| pin_of(subject, it))
        }
    }
}

/// Go's `case 1, 2:` is a list that is written nowhere.
fn is_choice(pattern: &Term) -> bool {
    pattern.wildcard() == Some(Wildcard::OneOf)
        || pattern.is(Op::Other, "union_pattern")
        || pattern.op == Op::List && *pattern.lines().start() == 0
}

/// Python's patterns are of kinds that have no shape of their own.
fn unwrapped(pattern: &Term) -> Term {
    match pattern.op {
        Op::Other | Op::List => {
            Term::plain(Op::List, pattern.parts.iter().map(unwrapped).collect())
        }
        _ => pattern.clone(),
    }
}

/// `item in whole`
fn member<'t>(item: &Term, whole: &'t Term, names: &Names<'t>) -> Option<Ways> {
    if let Some(part) = names.literal(item) {
        return Some(pinned(part, PinKind::Part));
    }
    let mut inner = names.resolved(whole).walk();
    let list = inner.find(|it| matches!(it.op, Op::List | Op::Record) && !it.parts.is_empty());
    let list = list.filter(|_| names.literal(whole).is_some())?;
    let items = list.as_record().map_or(&list.parts[..], |it| it.items());
    let values = items.iter().filter(|it| it.op != Op::Pair);
    let pins = |value: &Term| match item.op {
        Op::List => equal(item, value, names),
        _ => Some(pin_of(item, names.literal(value)?)),
    };
    Some(values.filter_map(pins).flatten().collect()).filter(|it: &Ways| !it.is_empty())
}

fn called<'t>(call: Call<'t>, names: &Names<'t>) -> Option<Ways> {
    let is_package = |it: &&Term| it.op == Op::Name && call.arguments().len() > 1;
    let receiver = Some(call.callee().owner()).filter(|it| it.exists() && !is_package(it));
    let operands: Vec<_> = receiver.into_iter().chain(call.arguments()).collect();
    match operands[..] {
        [only] if only.op == Op::Binary => Some(ways(only, true, names)),
        [one, other, ..] => related(&call.callee().label.to_lowercase(), one, other, names),
        _ => None,
    }
}

/// A comparison that is spelled as a call of the function `name`.
fn related<'t>(name: &str, one: &'t Term, other: &Term, names: &Names<'t>) -> Option<Ways> {
    let says = |words: &[&str]| words.iter().any(|word| name.contains(word));
    if says(&["equal", "isclose"]) || name == "eq" {
        return equal(one, other, names);
    }
    if says(&["contain", "include", "has", "with"]) {
        return member(other, one, names);
    }
    let part = names.literal(one).or_else(|| names.literal(other))?;
    says(&["match", "test", "search"]).then(|| pinned(part, PinKind::Part))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is(variable: &str, value: &str) -> Ways {
        pin_of(&Term::leaf(Op::Name, variable), Literal::one(value))
    }

    #[test]
    fn a_variable_has_one_value_at_a_time() {
        let allowed = [is("width", "2"), is("width", "3")].concat();
        assert!(both(&allowed, &is("width", "3")) == is("width", "3"));
        assert_eq!(both(&is("width", "2"), &is("height", "3"))[0].len(), 2);
    }
}
