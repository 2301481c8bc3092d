//! A test with no assertion of its own, which checks through the values that it hands to other code.
//!
//! That code is a harness which holds the runner's context, as in `Scenario(t).Step("up", Exit(0))`,
//! or the code under test, which must not fail on them.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_grammars::testing::{Op, TEXT_EDITS};
use sprag_syntax::suite::Term;

use super::edit::TestEdit;
use super::stated::{is_named_value, value_of};
use crate::impact::is_under_test;
use crate::model::value::spine;
use crate::model::{Check, Test};

/// How often each value is stated, by its hash.
type Counts = FxHashMap<u64, usize>;

/// All the tests that are compared, before and after. A value may move from one to another.
pub struct Suites<'t> {
    tests: [&'t [Test]; 2],
    counts: OnceCell<[Counts; 2]>,
}

/// A value that a test no longer hands on.
pub struct Withheld<'t> {
    pub old: &'t Term,
    /// What came in its place, or nothing if that is worked out. `None` if its place went too.
    pub new: Option<&'t Term>,
}

impl<'t> Suites<'t> {
    pub fn new(tests: [&'t [Test]; 2]) -> Self {
        Self {
            tests,
            counts: OnceCell::new(),
        }
    }

    pub fn withheld<'e>(&self, edit: &TestEdit<'e>) -> Option<Withheld<'e>> {
        let [old, new] = edit.tests.map(|it| &it.runs);
        let live = old.iter().filter(|it| it.is_live() && !it.is_example);
        let mut calls = Vec::from_iter(live.flat_map(|run| checking_calls(run, edit)));
        if calls.is_empty() {
            return None;
        }
        let kept = FxHashSet::from_iter(new.iter().flat_map(|it| &it.effects).map(|it| it.hash));
        calls.retain(|call| kept.contains(&call.hash) || !is_outdated(call, edit));
        // The calls that are gone come last, so that theirs are the values left over.
        calls.sort_by_key(|call| !kept.contains(&call.hash));
        let [before, after] = [old, new].map(|runs| count(runs.iter().copied()));
        let mut lost = beyond(calls.into_iter().flat_map(values), after);
        lost.retain(|value| self.has_fewer(value));
        let lost = most_telling(lost)?;
        let gained = most_telling(beyond(new.iter().flat_map(|run| stated(run)), before));
        let is_smoke = old.iter().all(|run| checks(run).next().is_none());
        let [before, after] =
            [old, new].map(|runs| runs.iter().map(|it| places(it, is_smoke)).sum::<usize>());
        Some(Withheld {
            old: lost,
            new: (after >= before).then(|| gained.unwrap_or(Term::nothing())),
        })
    }

    fn has_fewer(&self, value: &Term) -> bool {
        let [before, after] = (self.counts).get_or_init(|| self.tests.map(|it| count(it.iter())));
        after.get(&value.hash) < before.get(&value.hash)
    }
}

fn checks(test: &Test) -> impl Iterator<Item = &Check> {
    let all = test.checks.iter();
    all.filter(|it| !it.is_incidental && !it.is_shared)
}

/// The longest that fits on a line, if any does.
fn most_telling(values: Vec<&Term>) -> Option<&Term> {
    let worth = |it: &&Term| (!it.label.contains('\n'), it.label.len());
    values.into_iter().max_by_key(worth)
}

/// In how many places `test` hands something on, however that is worked out.
fn places(test: &Test, is_smoke: bool) -> usize {
    let links = test.harness_calls.iter().flat_map(spine);
    let harness = FxHashMap::from_iter(links.map(|it| (it.hash, it)));
    let to_harness = harness.values().map(|it| places_in(arguments(it), true));
    if !is_smoke {
        return to_harness.sum();
    }
    let passed = test.effects.iter().flat_map(given).flat_map(spine);
    let passed = FxHashSet::from_iter(passed.map(|it| it.hash));
    let is_outermost = |it: &&Term| !harness.contains_key(&it.hash) && !passed.contains(&it.hash);
    let others = test.effects.iter().filter(is_outermost);
    let to_others = others.map(|it| places_in(arguments(it), false));
    to_harness.chain(to_others).sum::<usize>() + checks(test).count()
}

/// What a harness is given may be made by its own calls, which have places too. A text has one.
fn places_in(values: &[Term], is_harness: bool) -> usize {
    let of = |value: &Term| match value_of(value) {
        it if matches!(it.op, Op::List | Op::Map | Op::Spread) => places_in(&it.parts, is_harness),
        it if is_harness && it.op == Op::Call && !edits_text(it) => {
            spine(it).map(|link| places_in(arguments(link), true)).sum()
        }
        it => usize::from(!it.is(Op::Text, "")),
    };
    values.iter().map(of).sum()
}

/// Beside a helper's checks, the calls of the code under test only prepare those.
fn checking_calls<'t>(test: &'t Test, edit: &TestEdit) -> Vec<&'t Term> {
    let is_smoke = checks(test).next().is_none();
    let is_run = |it: &&Term| is_smoke && is_under_test(edit.impact, &test.place.source.path, it);
    let outermost = test
        .effects
        .iter()
        .filter(is_run)
        .chain(&test.harness_calls);
    let (mut pending, mut inside) = (Vec::from_iter(outermost), FxHashSet::default());
    while let Some(call) = pending.pop() {
        let links = spine(call).filter(|it| it.op == Op::Call && inside.insert(it.hash));
        pending.extend(links.flat_map(given));
    }
    let calls = test.effects.iter();
    let is_inside = |it: &&Term| inside.contains(&it.hash) && !edits_text(it);
    calls.filter(is_inside).collect()
}

fn edits_text(call: &Term) -> bool {
    TEXT_EDITS.contains(&&*call.parts[0].label)
}

/// The code no longer has something that `call` names, or takes other parameters there.
fn is_outdated(call: &Term, edit: &TestEdit) -> bool {
    let (code, name) = (edit.production(), &call.parts[0].label);
    let keys = given(call).into_iter().filter_map(Term::as_pair);
    let mut named = keys.map(|it| it.key()).chain(values(call));
    code.lost(name)
        || code.signatures().is_new(name)
        || named.any(|it| it.op != Op::Number && code.lost(&it.label))
}

/// The arguments of `call`, with their items and fields. What is worked out is not looked into.
fn given(call: &Term) -> Vec<&Term> {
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
        match term.op {
            Op::Pair => found.push(value_of(term)),
            Op::List | Op::Map | Op::Spread => found.extend(&term.parts),
            _ => (),
        }
        next += 1;
    }
    found
}

fn is_value(term: &&Term) -> bool {
    matches!(term.op, Op::Text | Op::Number | Op::Regex) && !term.label.is_empty()
        || is_named_value(term)
}

fn values(call: &Term) -> impl Iterator<Item = &Term> {
    given(call).into_iter().filter(is_value)
}

/// What a test passes to any call, and what it expects.
fn stated(test: &Test) -> impl Iterator<Item = &Term> {
    let expected = test.checks.iter().filter(|it| !it.is_incidental);
    let expected = expected.flat_map(|it| parts(std::slice::from_ref(&it.claim.expected)));
    (test.effects.iter().flat_map(values)).chain(expected.filter(is_value))
}

fn count<'t>(tests: impl Iterator<Item = &'t Test>) -> Counts {
    let mut counts = Counts::default();
    for value in tests.flat_map(stated) {
        *counts.entry(value.hash).or_default() += 1;
    }
    counts
}

/// Those of `values` that are left once each of `others` has struck out one.
fn beyond<'t>(values: impl Iterator<Item = &'t Term>, mut others: Counts) -> Vec<&'t Term> {
    let mut left = Vec::new();
    for value in values {
        match others.get_mut(&value.hash) {
            Some(count @ 1..) => *count -= 1,
            _ => left.push(value),
        }
    }
    left
}
