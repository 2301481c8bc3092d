//! What a test checks with no assertion, through the values that it hands to other code.
//!
//! That code is a harness which holds the runner's context, as in `Scenario(t).Step("up", Exit(0))`.
//! In a test that asserts nothing, it is also the code under test, which must not fail on them.

mod values;

use std::cell::{LazyCell, OnceCell};

use rustc_hash::FxHashSet;
use sprag_grammars::testing::Op;
use sprag_syntax::suite::{Term, Walk};

use self::values::{Counts, edits_text, given, stated, values, with_name};
use super::edit::TestEdit;
use super::loss::Cause;
use super::quote::{holds, is_in_own_test};
use super::rework::Rework;
use super::subject_diff::Zone;
use super::value_diff::value_change;
use crate::impact::is_under_test;
use crate::model::value::spine;
use crate::model::{PathCondition, Place, Test};

/// All the tests that are compared, before and after. A value may move from one to another.
pub struct Suites<'t> {
    tests: [&'t [Test]; 2],
    counts: OnceCell<[Counts; 2]>,
}

/// A value that a test no longer hands on.
pub struct Withheld<'t> {
    pub cause: Cause,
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
        let [before, after] = edit.tests.map(|it| it.runs.iter().copied());
        let handed = handed_values(edit);
        if handed.is_empty() {
            return None;
        }
        let mut lost = Counts::of(after.clone()).beyond(handed.into_iter());
        lost.retain(|value| self.has_fewer(value));
        let old = most_telling(lost)?;
        let gained = most_telling(Counts::of(before).beyond(after.flat_map(stated)));
        let new = keeps_its_places(edit).then(|| gained.unwrap_or(Term::nothing()));
        let cause = new.map_or(Cause::Dropped, |new| cause_of_swap(edit, old, new));
        Some(Withheld { cause, old, new })
    }

    fn has_fewer(&self, value: &Term) -> bool {
        let count = || self.tests.map(|it| Counts::of(it.iter()));
        let [before, after] = self.counts.get_or_init(count);
        after.get(value) < before.get(value)
    }
}

/// A call that had to go well, and what now lets its error go.
pub fn newly_caught<'e>(edit: &TestEdit<'e>) -> Option<(&'e Term, &'e PathCondition)> {
    let [old, new] = edit.tests.map(|it| it.first());
    if new.caught.is_empty() || !is_smoke(old) {
        return None;
    }
    let mut calls = checking_calls(old, edit).into_iter();
    calls.find_map(|call| {
        let handler = new
            .handler_of(call)
            .filter(|_| old.handler_of(call).is_none())?;
        Some((call, handler))
    })
}

pub fn is_smoke(test: &Test) -> bool {
    test.own_checks().next().is_none()
}

/// All that it hands on is then an input. What a harness is given may as well be expected.
fn only_runs_code(test: &Test) -> bool {
    is_smoke(test) && test.harness_calls.is_empty()
}

/// Those of the old test that the change of the code has not outdated.
fn handed_values<'e>(edit: &TestEdit<'e>) -> Vec<&'e Term> {
    let [old, new] = edit.tests.map(|it| &it.runs);
    let live = old.iter().filter(|it| it.is_live() && !it.is_example);
    let mut calls = Vec::from_iter(live.flat_map(|run| checking_calls(run, edit)));
    let effects = new.iter().flat_map(|it| &it.effects);
    let kept = LazyCell::new(|| FxHashSet::from_iter(effects.map(|it| it.hash)));
    calls.retain(|call| kept.contains(&call.hash) || !is_outdated(call, edit));
    // The calls that are gone come last, so that theirs are the values left over.
    calls.sort_by_key(|call| !kept.contains(&call.hash));
    match only_runs_code(old[0]) {
        true => calls.into_iter().flat_map(with_name).collect(),
        false => calls.into_iter().flat_map(values).collect(),
    }
}

/// With the calls that work out their arguments.
fn checking_calls<'t>(test: &'t Test, edit: &TestEdit) -> Vec<&'t Term> {
    let is_smoke = is_smoke(test);
    let is_run = |it: &&Term| is_smoke && runs_code(test, it, edit);
    let mut pending = Vec::from_iter(
        test.effects[test.ambient_effects..]
            .iter()
            .filter(is_run)
            .chain(checking_statements(test)),
    );
    let mut inside = FxHashSet::default();
    while let Some(call) = pending.pop() {
        let links = spine(call).filter(|it| it.op == Op::Call && inside.insert(it.hash));
        pending.extend(links.flat_map(given));
    }
    let is_inside = |it: &&Term| inside.contains(&it.hash) && !edits_text(it);
    test.effects.iter().filter(is_inside).collect()
}

/// Whether `call` is one of the code under test, or one by which the test itself runs a program that
/// must not fail.
fn runs_code(test: &Test, call: &Term, edit: &TestEdit) -> bool {
    let mut own = test.checks.iter().filter(|it| !it.is_indirect);
    own.any(|it| {
        it.claim
            .subject
            .as_member()
            .is_some_and(|it| it.owner() == call)
    }) || is_under_test(edit.impact, &test.place.source.path, call)
}

/// The calls of a harness, but for those that only prepare: in a helper of a test that has
/// assertions of its own, or on an object, such as a server, of which the test asserts something.
fn checking_statements(test: &Test) -> impl Iterator<Item = &Term> {
    let asserts_itself = LazyCell::new(|| test.own_checks().any(|it| is_in_own_test(test, it)));
    let checked = LazyCell::new(|| {
        let subjects = Walk::over(test.own_checks().map(|it| &it.claim.subject));
        FxHashSet::from_iter(subjects.of_kind(Op::Call).map(|it| it.hash))
    });
    let prepares = move |call: &Term, place: &Place| {
        let maker = spine(call).filter(|it| it.op == Op::Call).last();
        !holds(test, place) && *asserts_itself || maker.is_some_and(|it| checked.contains(&it.hash))
    };
    let calls = test.harness_calls.iter();
    calls
        .filter(move |(call, place)| !prepares(call, place))
        .map(|(call, _)| call)
}

/// The code no longer has something that `call` names, or takes other parameters there.
fn is_outdated(call: &Term, edit: &TestEdit) -> bool {
    let (code, name) = (edit.production(), &call.parts[0].label);
    let keys = given(call).into_iter().filter_map(Term::as_pair);
    let mut named = keys.map(|it| it.key()).chain(values(call));
    code.lost(name)
        || code.signatures().is_new(name)
        || named.any(|it| !matches!(it.op, Op::Number | Op::Constant) && code.lost(&it.label))
}

/// A value before a name, and then the longest that fits on a line.
fn most_telling(values: Vec<&Term>) -> Option<&Term> {
    let worth = |it: &&Term| (it.is_data, !it.label.contains('\n'), it.label.len());
    values.into_iter().max_by_key(worth)
}

fn keeps_its_places(edit: &TestEdit) -> bool {
    let was_smoke = is_smoke(edit.tests[0].first());
    let places = |run: &&Test| match was_smoke {
        true => {
            values::places_in_harness(run) + values::other_places(run) + run.own_checks().count()
        }
        false => values::places_in_harness(run),
    };
    let [before, after] = edit
        .tests
        .map(|it| it.runs.iter().map(places).sum::<usize>());
    after >= before
}

fn cause_of_swap(edit: &TestEdit, old: &Term, new: &Term) -> Cause {
    if only_runs_code(edit.tests[0].first()) && old.is_data && new.is_data {
        let change = value_change(edit, old, new, Zone::Input);
        if !change.is_explained() && !Rework(edit).excuses(change) {
            return Cause::Replaced;
        }
    }
    match edit.reach().is_changed || edit.explains_value(old, new) {
        true => Cause::Followed,
        false => Cause::Changed,
    }
}
