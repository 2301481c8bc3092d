//! The values that a test states, as against those that code works out.

use rustc_hash::FxHashSet;
use sprag_grammars::testing::Op;
use sprag_syntax::suite::Term;

use crate::impact::words;
use crate::model::value::spine;

/// A constant, or a member of an enumeration, that the tests do not define.
pub fn is_named_value(value: &Term) -> bool {
    let is_path = |it: &Term| matches!(it.op, Op::Symbol | Op::Member);
    let is_capitalised = |it: &Term| is_path(it) && it.label.starts_with(char::is_uppercase);
    spine(value).all(is_path) && (is_capitalised(value) || is_capitalised(value.owner()))
}

/// Plain data, a named value, or a sum or the like of such.
pub fn is_stated(value: &Term) -> bool {
    value.is_data
        || is_named_value(value)
        || matches!(value.op, Op::Binary | Op::Unary) && value.parts.iter().all(is_stated)
}

/// The numbers, texts and constants in `term`, in order, without the keys of maps.
pub fn literals(term: &Term) -> Vec<&Term> {
    let (mut found, mut is_key) = (Vec::new(), false);
    for part in words::parts([term]) {
        if !is_key && matches!(part.op, Op::Text | Op::Number | Op::Regex | Op::Constant) {
            found.push(part);
        }
        is_key = part.op == Op::Pair;
    }
    found
}

/// The literals in `term`, and the named values that it passes on.
pub fn inputs(term: &Term) -> Vec<&Term> {
    let passed = words::parts([term]).flat_map(|part| match part.op {
        Op::Call => &part.parts[1..],
        Op::Binary | Op::List | Op::Pair => &part.parts[..],
        _ => &[],
    });
    let mut found = literals(term);
    found.extend(passed.chain([term]).filter(|it| is_named_value(it)));
    found
}

/// The inputs of one term, to hold those of others against.
pub struct Inputs(FxHashSet<u64>);

impl Inputs {
    pub fn of(term: &Term) -> Self {
        Self(inputs(term).iter().map(|it| it.hash).collect())
    }

    /// Every number, text and named value in `old` is among them.
    pub fn keep(&self, old: &Term) -> bool {
        let mut before = inputs(old).into_iter();
        before.all(|it| it.op == Op::Constant || self.0.contains(&it.hash))
    }
}

pub fn keeps_data(old: &Term, new: &Term) -> bool {
    Inputs::of(new).keep(old)
}

/// Whether `value` is in `whole`, as it was or with more fields.
pub fn has_value(whole: &Term, value: &Term) -> bool {
    whole.contains(value)
        || !value.is_data && !literals(value).is_empty() && keeps_data(value, whole)
}

/// The arguments and fields, with their keys, that are stated where `object` is put together.
pub fn own_values(object: &Term) -> Vec<&Term> {
    let given = spine(object).flat_map(|link| match link.op {
        Op::Call => &link.parts[1..],
        Op::Map => &link.parts[..],
        _ => &[],
    });
    let tells = |it: &Term| is_stated(it) && it.op != Op::Constant && !inputs(it).is_empty();
    given.filter(|it| tells(value_of(it))).collect()
}

pub fn value_of(item: &Term) -> &Term {
    item.as_pair().map_or(item, |pair| pair.value())
}

/// The runs of letters and digits in the texts and numbers of `value`.
pub fn pieces(value: &Term) -> Vec<String> {
    let texts = value
        .walk()
        .filter(|part| matches!(part.op, Op::Text | Op::Number));
    texts.flat_map(|text| words::tokens(&text.label)).collect()
}
