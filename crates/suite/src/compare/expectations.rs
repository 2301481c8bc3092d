//! What became of the calls that a strict mock expected.
//!
//! Without an expectation the mock forbids its call. So one that goes is only another expected
//! value, and what asks less is one that lets more calls through.

use sprag_grammars::testing::Op;
use sprag_syntax::suite::Term;

use super::matching::Matcher;
use super::outcome::CheckOutcome;
use super::pool::{Item, Key};
use super::stated::{keeps_data, literals};
use super::strength::Weight;
use super::subject_diff::Difference;
use crate::model::expectation::Expectation;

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
    let key = Key::SubjectIn(test, old.claim().subject.hash);
    let fits = |&at: &usize| weigh(old, &matcher.pool.items[at]) == Some(weight);
    let at = matcher.unused(key).find(fits)?;
    Some(matcher.pool.spend(at))
}

fn weigh(old: &Item, new: &Item) -> Option<Weight> {
    let (before, after) = (Expectation::of(old.check)?, Expectation::of(new.check)?);
    let is_looked_into = checks_within(new);
    let is_as_narrow = before.allows_counts_of(&after);
    let is_wider = !is_as_narrow && after.allows_counts_of(&before);
    if is_wider || frees_a_value(&before, &after) && !is_looked_into {
        return Some(Weight::Weaker);
    }
    let keeps_values = is_looked_into || keeps_data(&before.arguments, &after.arguments);
    Some(match keeps_values && is_as_narrow {
        true => Weight::Covers,
        false => Weight::Changed,
    })
}

/// A context or an object of the test's own states no value.
fn frees_a_value(old: &Expectation, new: &Expectation) -> bool {
    let is_freed = |(was, now): (&Term, &Term)| {
        now.op == Op::Any && was.op != Op::Any && !literals(was).is_empty()
    };
    let (before, after) = (&old.arguments.parts, &new.arguments.parts);
    is_freed((&old.arguments, &new.arguments))
        || before.len() == after.len() && std::iter::zip(before, after).any(is_freed)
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
