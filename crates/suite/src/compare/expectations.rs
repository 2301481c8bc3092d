//! What became of the calls that a strict mock expected.
//!
//! Without an expectation the mock forbids its call. So one that goes is only another expected
//! value, and what asks less is one that lets more calls through.

use rustc_hash::FxHashSet;
use sprag_grammars::testing::{Builtin, Op};
use sprag_syntax::suite::Term;

use super::matching::{MAX_RELATIVES, Matcher};
use super::outcome::CheckOutcome;
use super::pool::{Item, Key};
use super::stated::{inputs, keeps_data, literals};
use super::strength::Weight;
use super::subject_diff::Difference;
use crate::impact::definition::labels;
use crate::impact::production::ProductionDiff;
use crate::impact::words::tokens;
use crate::model::expectation::Expectation;
use crate::model::value::builtin;

/// Each of `lost` is no longer made as it was. The surest match is tried first.
pub fn outcomes<'t>(
    matcher: &mut Matcher<'t, '_>,
    mut lost: Vec<Item<'t>>,
) -> Vec<(Item<'t>, CheckOutcome<'t>)> {
    lost.retain(|old| take(matcher, old, Weight::Covers).is_none());
    let mut outcomes = Vec::new();
    lost.retain(|old| {
        let Some(new) = take(matcher, old, Weight::Changed) else {
            return true;
        };
        outcomes.push(match reaches_a_change(matcher, old) {
            true => (*old, CheckOutcome::Rewritten(new, Difference::default())),
            false => (*old, CheckOutcome::Changed(new, Difference::default())),
        });
        false
    });
    for old in lost {
        if let Some(new) = take(matcher, &old, Weight::Weaker) {
            outcomes.push((old, CheckOutcome::Weakened(new)));
        } else if is_dropped_alone(matcher, &old) {
            outcomes.push((old, CheckOutcome::Missing));
        }
    }
    outcomes
}

/// A new expectation of the same method in the same test, which then stands for `old`.
fn take<'t>(matcher: &mut Matcher<'t, '_>, old: &Item, weight: Weight) -> Option<Item<'t>> {
    let test = matcher.tests.successors[old.test_index]?;
    let fits = |&at: &usize| weigh(matcher, old, &matcher.pool.items[at]) == Some(weight);
    let keys = [
        Key::SubjectIn(test, old.claim().subject.hash),
        Key::Test(test),
    ];
    let near = |key| matcher.unused(old, key).take(MAX_RELATIVES);
    let at = keys.into_iter().flat_map(near).find(fits)?;
    Some(matcher.pool.spend(at))
}

/// `None` unless both expect the same method, under whatever name it now has.
fn weigh(matcher: &Matcher, old: &Item, new: &Item) -> Option<Weight> {
    let (before, after) = (Expectation::of(old.check)?, Expectation::of(new.check)?);
    let (name, production) = (&after.method.label, matcher.tests.impact.production());
    if before.method != after.method && !production.renamed(&before.method.label, name) {
        return None;
    }
    let is_as_narrow = before.allows_counts_of(&after);
    if !is_as_narrow && after.allows_counts_of(&before) {
        return Some(Weight::Weaker);
    }
    let values = weigh_values(production, [&before, &after], new);
    Some(match is_as_narrow {
        true => values,
        false => values.max(Weight::Changed),
    })
}

fn weigh_values(code: &ProductionDiff, [old, new]: [&Expectation; 2], item: &Item) -> Weight {
    if checks_within(item) {
        Weight::Covers
    } else if old.arguments.is_builtin(Builtin::All) {
        weigh_matchers(code, &old.arguments, &new.arguments)
    } else if new.arguments.op == Op::Any && is_called_bare(code, &new.method) {
        Weight::Changed
    } else {
        weigh_arguments(&old.arguments, &new.arguments)
    }
}

/// The changed code calls it with no arguments, so that there are none to state.
fn is_called_bare(code: &ProductionDiff, method: &Term) -> bool {
    let parts = code.changed.iter().flat_map(|it| it.code.walk());
    let mut calls = parts.filter_map(Term::as_call);
    calls.any(|it| it.callee().label == method.label && it.arguments().is_empty())
}

/// A context or an object of the test's own states no value, and so loses none to a wildcard.
fn weigh_arguments(old: &Term, new: &Term) -> Weight {
    let stated = literals(new);
    let is_kept = |value: &Term| literals(value).iter().all(|it| stated.contains(it));
    // Where a parameter came or went, a value may only have moved.
    let has_moved = |value: &Term| old.parts.len() != new.parts.len() && is_kept(value);
    let is_freed = |(was, now): (&Term, &Term)| {
        now.op == Op::Any && was.op != Op::Any && !literals(was).is_empty() && !has_moved(was)
    };
    let mut pairs = std::iter::zip(&old.parts, &new.parts).chain([(old, new)]);
    if pairs.any(is_freed) {
        Weight::Weaker
    } else if keeps_data(old, new) || spells_out_predicate(old, &stated) {
        Weight::Covers
    } else {
        Weight::Changed
    }
}

/// By their words, since a query or a header has many spellings. With a matcher less, more requests
/// fit, unless the code no longer sends what that asked for.
fn weigh_matchers(code: &ProductionDiff, old: &Term, new: &Term) -> Weight {
    let [before, after] = [old, new].map(matchers);
    let is_only_some = after.len() < before.len() && after.iter().all(|it| before.contains(it));
    if gains_a_switch(old, new) {
        return Weight::Changed;
    }
    if !is_only_some && has_words_of(new, old) {
        return Weight::Covers;
    }
    match (is_only_some || stating(after) < stating(before)) && !follows(code, old, new) {
        true => Weight::Weaker,
        false => Weight::Changed,
    }
}

/// Whether a word left both the matchers and the code.
fn follows(code: &ProductionDiff, old: &Term, new: &Term) -> bool {
    labels(old).any(|it| code.lost(it) && labels(new).all(|kept| kept != it))
}

/// It may as well turn something off.
fn gains_a_switch(old: &Term, new: &Term) -> bool {
    literals(new)
        .iter()
        .any(|it| it.op == Op::Constant && !old.contains(it))
}

fn matchers(all: &Term) -> &[Term] {
    all.parts.first().map_or(&[], |it| &it.parts)
}

/// How many of them state a value.
fn stating(matchers: &[Term]) -> usize {
    matchers
        .iter()
        .filter(|it| !literals(it).is_empty())
        .count()
}

/// Whether `whole` has each word of the values that `other` states.
fn has_words_of(whole: &Term, other: &Term) -> bool {
    let known = FxHashSet::from_iter(labels(whole).flat_map(tokens));
    let mut wanted = inputs(other).into_iter().flat_map(|it| tokens(&it.label));
    wanted.all(|it| known.contains(&it))
}

/// `old` is one function, as mockall's `withf` takes, and each value that it asks for is `stated`.
fn spells_out_predicate(old: &Term, stated: &[&Term]) -> bool {
    let is_position = |it| old.contains(&builtin(Builtin::Parameter, it));
    let mut values = literals(old).into_iter();
    matches!(&old.parts[..], [only] if only.is_builtin(Builtin::Function))
        && values.all(|it| stated.contains(&it) || is_position(it))
}

/// It is given a function that looks at the arguments itself.
fn checks_within(new: &Item) -> bool {
    let place = &new.check.place;
    new.test.checks.iter().any(|it| {
        !it.is_incidental
            && it.place.source.path == place.source.path
            && place.lines.contains(it.place.lines.start())
    })
}

/// A call had to come and need not now, though nothing that the test reaches changed.
fn is_dropped_alone(matcher: &Matcher, old: &Item) -> bool {
    let is_unexpected = |test| {
        let others = Key::SubjectIn(test, old.claim().subject.hash);
        matcher.pool.all(others).next().is_none()
    };
    Expectation::of(old.check).is_some_and(|it| it.is_required())
        && matcher.tests.successors[old.test_index].is_some_and(is_unexpected)
        && !reaches_a_change(matcher, old)
}

fn reaches_a_change(matcher: &Matcher, old: &Item) -> bool {
    let (tests, at) = (matcher.tests, old.test_index);
    tests.successors[at].is_some_and(|new| tests.edit(at, new).reach().is_changed)
}
