//! The values that calls are given, and the places that hold them.

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_grammars::testing::{Op, TEXT_EDITS};
use sprag_syntax::suite::Term;
use xxhash_rust::xxh3::xxh3_64;

use crate::compare::stated::{is_named_value, value_of};
use crate::model::Test;
use crate::model::value::spine;

/// How often each value is stated.
pub struct Counts(FxHashMap<u64, usize>);

impl Counts {
    pub fn of<'t>(tests: impl Iterator<Item = &'t Test>) -> Self {
        let mut counts = FxHashMap::default();
        for value in tests.flat_map(stated) {
            *counts.entry(key(value)).or_default() += 1;
        }
        Self(counts)
    }

    pub fn get(&self, value: &Term) -> usize {
        self.0.get(&key(value)).copied().unwrap_or(0)
    }

    /// Those of `values` that are left once each of these has struck out one.
    pub fn beyond<'t>(mut self, values: impl Iterator<Item = &'t Term>) -> Vec<&'t Term> {
        let mut left = Vec::new();
        for value in values {
            match self.0.get_mut(&key(value)) {
                Some(count @ 1..) => *count -= 1,
                _ => left.push(value),
            }
        }
        left
    }
}

/// A name is the same under any owner.
fn key(value: &Term) -> u64 {
    match value.op {
        Op::Symbol | Op::Member => xxh3_64(value.label.as_bytes()),
        _ => value.hash,
    }
}

/// What a test calls and passes to that, and what it expects.
pub fn stated(test: &Test) -> impl Iterator<Item = &Term> {
    let expected = test.checks.iter().filter(|it| !it.is_incidental);
    let expected = expected.flat_map(|it| parts(std::slice::from_ref(&it.claim.expected)));
    (test.effects.iter().flat_map(with_name)).chain(expected.filter(is_value))
}

pub fn values(call: &Term) -> impl Iterator<Item = &Term> {
    given(call).into_iter().filter(is_value)
}

/// The values of `call`, and what it gives them to if there are any.
pub fn with_name(call: &Term) -> Vec<&Term> {
    let mut found = Vec::from_iter(values(call));
    found.extend(call.parts.first().filter(|_| !found.is_empty()));
    found
}

fn is_value(term: &&Term) -> bool {
    matches!(term.op, Op::Text | Op::Number | Op::Regex | Op::Constant) || is_named_value(term)
}

/// The arguments of `call`, with their items and fields. What is worked out is not looked into.
pub fn given(call: &Term) -> Vec<&Term> {
    parts(arguments(call))
}

/// Without a title, as in `Step("the server starts", Run("up"))`.
fn arguments(call: &Term) -> &[Term] {
    let is_sentence = |it: &Term| it.op == Op::Text && it.label.matches(' ').count() > 1;
    match call.as_call().map_or(&[][..], |it| it.arguments()) {
        [title, rest @ ..] if is_sentence(title) && rest.iter().any(|it| it.op == Op::Call) => rest,
        all => all,
    }
}

fn parts(terms: &[Term]) -> Vec<&Term> {
    let (mut found, mut next) = (Vec::from_iter(terms), 0);
    while let Some(&term) = found.get(next) {
        if term.op == Op::Pair {
            found.push(value_of(term));
        } else if is_collection(term) {
            found.extend(&term.parts);
        }
        next += 1;
    }
    found
}

fn is_collection(term: &Term) -> bool {
    matches!(term.op, Op::List | Op::Map | Op::Spread)
}

pub fn edits_text(call: &Term) -> bool {
    TEXT_EDITS.contains(&&*call.parts[0].label)
}

/// In how many places `test` hands something to a harness, however that is worked out.
pub fn places_in_harness(test: &Test) -> usize {
    let links = harness_links(test).into_values();
    links.map(|it| places(arguments(it), true)).sum()
}

/// The same for any other code. A call is such a place itself.
pub fn other_places(test: &Test) -> usize {
    let harness = harness_links(test);
    let passed = test.effects.iter().flat_map(given).flat_map(spine);
    let passed = FxHashSet::from_iter(passed.map(|it| it.hash));
    let is_outermost = |it: &&Term| !harness.contains_key(&it.hash) && !passed.contains(&it.hash);
    let calls = test.effects.iter().filter(is_outermost);
    calls.map(|it| 1 + places(arguments(it), false)).sum()
}

fn harness_links(test: &Test) -> FxHashMap<u64, &Term> {
    let links = test.harness_calls.iter().flat_map(|it| spine(&it.0));
    links.map(|it| (it.hash, it)).collect()
}

/// What a harness is given may be made by its own calls, which have places too. A text has one.
fn places(values: &[Term], is_harness: bool) -> usize {
    let of = |value: &Term| match value_of(value) {
        it if is_collection(it) => places(&it.parts, is_harness),
        it if is_harness && it.op == Op::Call && !edits_text(it) => {
            spine(it).map(|link| places(arguments(link), true)).sum()
        }
        it => usize::from(!is_harness || !it.is(Op::Text, "")),
    };
    values.iter().map(of).sum()
}
