//! Expected values, which may have wildcards and tolerances.

use rustc_hash::FxHashSet;
use sprag_grammars::testing::{Op, Wildcard};
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::{Near, Pair};

use super::amounts::size;
use super::strength::{Weight, types};
use super::texts::{self, search_for};

/// Compares two expected values, which may have wildcards.
pub fn values(old: &Term, new: &Term) -> Weight {
    if fits(old, new) {
        Weight::Covers
    } else if is_now_filled(old, new) {
        Weight::Changed
    } else if fits(new, old) || wildcards_in_place(old, new) > wildcards(old) || is_wider(old, new)
    {
        Weight::Weaker
    } else {
        Weight::Changed
    }
}

/// Where an empty list was expected, no item was pinned.
fn is_now_filled(old: &Term, new: &Term) -> bool {
    let is_an_item = |it: &Term| it.wildcard() != Some(Wildcard::Rest);
    (old.op, new.op) == (Op::List, Op::List)
        && old.parts.is_empty()
        && new.parts.iter().any(is_an_item)
}

fn wildcards(pattern: &Term) -> usize {
    pattern.walk().filter(|part| part.op == Op::Any).count()
}

/// Those of `new`, but for any under a key that `old` lacks, where nothing was pinned.
fn wildcards_in_place(old: &Term, new: &Term) -> usize {
    let keys = |it: &Term| {
        FxHashSet::from_iter(it.walk().filter_map(Term::as_pair).map(|it| it.key().hash))
    };
    let (before, after) = (keys(old), keys(new));
    let pairs = new.walk().filter_map(Term::as_pair);
    let is_new = |it: &Pair| !before.contains(&it.key().hash);
    let added = pairs
        .filter(is_new)
        .flat_map(|it| it.value().walk().of_kind(Op::Any));
    let added = FxHashSet::from_iter(added.map(std::ptr::from_ref));
    match before.is_subset(&after) {
        true => wildcards(new).saturating_sub(added.len()),
        false => wildcards(new),
    }
}

/// Whether all that fits `value` fits `pattern`.
fn fits(pattern: &Term, value: &Term) -> bool {
    let is_alike = pattern.op == value.op && pattern.label == value.label;
    pattern == value
        || match pattern.op {
            Op::Any => wildcard_fits(pattern, value),
            Op::Map => value.op == Op::Map && map_fits(pattern, value),
            _ => is_alike && parts_fit(pattern, value),
        }
}

fn wildcard_fits(wildcard: &Term, value: &Term) -> bool {
    match wildcard.wildcard() {
        Some(Wildcard::Near) => is_within(wildcard, value),
        Some(Wildcard::OneOf) if value.wildcard() == Some(Wildcard::OneOf) => {
            kinds(wildcard, value) == Weight::Covers
        }
        Some(Wildcard::OneOf) => wildcards(value) == 0 || wildcard.parts.contains(value),
        Some(Wildcard::Anything | Wildcard::Rest) | None => true,
    }
}

/// Compares two wildcards that each take a kind of value: by its type, its text, its items or its
/// range.
fn kinds(old: &Term, new: &Term) -> Weight {
    match (&old.parts[..], &new.parts[..]) {
        ([old], [new]) => descriptions(old, new),
        ([from, to], [start, end]) if from.op == Op::Number => {
            let is_inside = size(from) <= size(start) && size(end) <= size(to);
            if is_inside {
                Weight::Covers
            } else {
                Weight::Changed
            }
        }
        _ => items(&old.parts, &new.parts),
    }
}

fn descriptions(old: &Term, new: &Term) -> Weight {
    if let (Some(old), Some(new)) = (old.negated(), new.negated()) {
        return values(new, old);
    }
    match (old.op, new.op) {
        (Op::Text | Op::Regex, Op::Text | Op::Regex) => {
            texts::weigh(&search_for(old), &search_for(new))
        }
        (Op::List, Op::List) => items(&old.parts, &new.parts),
        (Op::Symbol, Op::Symbol) => types(old, new),
        _ if old.is(Op::Symbol, type_of(new)) => Weight::Covers,
        _ => Weight::Changed,
    }
}

/// Of the values that a wildcard with this description takes.
fn type_of(description: &Term) -> &'static str {
    match description.op {
        Op::Text | Op::Regex => "String",
        Op::List => "Array",
        _ => "",
    }
}

/// Each of them must be there.
fn items(old: &[Term], new: &[Term]) -> Weight {
    if old.iter().all(|it| new.iter().any(|other| fits(it, other))) {
        Weight::Covers
    } else if new.len() < old.len() {
        Weight::Weaker
    } else {
        Weight::Changed
    }
}

fn parts_fit(pattern: &Term, value: &Term) -> bool {
    let mut pairs = pattern.parts.iter().zip(&value.parts);
    pattern.parts.len() == value.parts.len() && pairs.all(|(pattern, value)| fits(pattern, value))
}

fn is_open(map: &Term) -> bool {
    map.parts.iter().any(|part| part.op == Op::Any)
}

fn map_fits(pattern: &Term, value: &Term) -> bool {
    let mut pairs = pattern.parts.iter().filter(|part| part.op != Op::Any);
    let has_all = pairs.all(|pair| value.parts.iter().any(|other| fits(pair, other)));
    has_all && (is_open(pattern) || !is_open(value) && pattern.parts.len() == value.parts.len())
}

/// How far from `centre` a value may lie.
fn tolerance(near: &Term, centre: f64) -> Option<f64> {
    let Some(near) = Near::of(near) else {
        return Some(0.0);
    };
    let relative = near.relative.number()? * centre.abs();
    Some(size(near.absolute)?.max(relative))
}

pub fn centre(value: &Term) -> &Term {
    Near::of(value).map_or(value, |near| near.centre)
}

fn is_within(near: &Term, value: &Term) -> bool {
    let middle = centre(near).number().unwrap_or(1.0);
    let apart = centre(value).number().map(|other| (other - middle).abs());
    let apart = apart.or((centre(near) == centre(value)).then_some(0.0));
    let room = tolerance(near, middle).zip(tolerance(value, middle));
    apart
        .zip(room)
        .is_some_and(|(apart, (old, new))| apart + new <= old * (1.0 + 1e-9))
}

/// A tolerance grew, a wildcard takes more, or a partial map names fewer keys.
fn is_wider(old: &Term, new: &Term) -> bool {
    if old.op != new.op || old.label != new.label {
        return false;
    }
    if old.op == Op::Any {
        return takes_more(old, new);
    }
    let has_fewer_keys = old.op == Op::Map && is_open(old) && new.parts.len() < old.parts.len();
    let mut parts = old.parts.iter().zip(&new.parts);
    has_fewer_keys || parts.any(|(old, new)| is_wider(old, new))
}

fn takes_more(old: &Term, new: &Term) -> bool {
    match Near::of(old) {
        Some(_) => allows_more(old, new),
        None => kinds(old, new) == Weight::Weaker || fits(new, old) && !fits(old, new),
    }
}

fn allows_more(old: &Term, new: &Term) -> bool {
    let middle = centre(old).number().unwrap_or(1.0);
    let room = tolerance(old, middle).zip(tolerance(new, middle));
    old.parts[1..] != new.parts[1..] && room.is_none_or(|(old, new)| new > old)
}
