//! Assertions that only keep a test's own machinery honest, and say nothing about the code.

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_grammars::testing::Op;
use sprag_syntax::suite::{Term, Walk};

use super::paired::PairedTests;
use super::pairing::TestWithRows;
use super::pool::Item;
use super::quote::{is_in_own_test, terms_around};
use super::rank::Rank;
use crate::model::claim::{Claim, Relation};
use crate::model::value::{is_absent, spine};
use crate::model::{Check, ConditionKind, PathCondition, Place, Test};

/// In lower case: how code reports a failure to its runner, as against raising an error of its own.
const REPORTS: [&str; 3] = ["assert", "t.fatal", "t.error"];

const ARGUMENT_ERRORS: [&str; 3] = ["ValueError", "TypeError", "RangeError"];

/// The calls with which Go's tests lay out files.
#[rustfmt::skip]
const FILE_STEPS: [&str; 9] = [
    "Chdir", "Chmod", "Create", "CreateTemp", "Mkdir", "MkdirAll", "MkdirTemp", "Setenv", "WriteFile",
];

/// What the source says about the place of a check.
#[derive(Clone, Copy, Default)]
struct Site {
    /// In a function that makes something for the test.
    is_in_builder: bool,
    /// It raises an error of its own, and is no assertion.
    is_raised: bool,
    /// It looks at an error that a call returned.
    is_about_error: bool,
}

impl Site {
    /// Outside any test, as in a decorator, no real check has to follow such an error.
    fn is_builders_error(self) -> bool {
        self.is_in_builder && self.is_raised
    }
}

/// What a test still does and asserts.
struct Remains {
    effects: FxHashSet<u64>,
    assertions: FxHashSet<u64>,
    /// Those that it still makes, but less often.
    rarer_assertions: FxHashSet<u64>,
}

impl Remains {
    fn of(test: &TestWithRows, successor: Option<&TestWithRows>) -> Self {
        let runs = successor.map_or(&[][..], |it| &it.runs);
        let [before, after] = [&test.runs[..], runs].map(assertion_counts);
        let is_rarer = |it: &&u64| before.get(it).is_some_and(|&count| after[it] < count);
        let effects = runs.iter().flat_map(|it| &it.effects);
        Self {
            effects: effects.map(|it| it.hash).collect(),
            assertions: after.keys().copied().collect(),
            rarer_assertions: after.keys().filter(is_rarer).copied().collect(),
        }
    }
}

fn assertion_counts(runs: &[&Test]) -> FxHashMap<u64, usize> {
    let mut counts = FxHashMap::default();
    // One that is made only for some values of its subject asks less.
    let is_live = |check: &&Check| {
        let bars =
            |it: &PathCondition| it.is_never_true() || it.condition.contains(&check.claim.subject);
        !check.conditions.iter().any(bars)
    };
    for check in runs.iter().flat_map(|it| &it.checks).filter(is_live) {
        *counts.entry(check.written).or_default() += 1;
    }
    counts
}

pub struct Plumbing<'r, 't> {
    tests: &'r PairedTests<'t>,
    sites: FxHashMap<(&'t str, u32), Site>,
    remains: FxHashMap<usize, Remains>,
}

impl<'r, 't> Plumbing<'r, 't> {
    pub fn new(tests: &'r PairedTests<'t>) -> Self {
        Self {
            tests,
            sites: FxHashMap::default(),
            remains: FxHashMap::default(),
        }
    }

    /// A helper's own error is always plumbing. That a step of the setup went well is plumbing
    /// once the step is gone, or where a builder or a stand-in goes on checking it.
    pub fn includes(&mut self, old: &Item<'t>) -> bool {
        is_deadline(old)
            || may_be_plumbing(old.test, old.check)
                && (is_file_step(old.claim()) || self.serves_setup(old))
            || self.is_error_gone(old)
            || refuses_its_arguments(old)
            || old.test.is_top_level() && self.site(old).is_builders_error()
    }

    /// The call is still made, and no longer gives the error that was checked.
    fn is_error_gone(&mut self, old: &Item) -> bool {
        let Claim {
            subject, expected, ..
        } = old.claim();
        let Some(call) = spine(subject).take(2).find_map(Term::as_call) else {
            return false;
        };
        old.claim().is(Relation::Equal, true)
            && is_absent(expected)
            && old
                .check
                .place
                .source
                .quote(&old.check.place.lines)
                .contains("err")
            && self
                .tests
                .impact
                .production()
                .signatures()
                .gives_less(&call.callee().label)
            && self.remains(old).effects.contains(&call.hash)
    }

    fn remains(&mut self, old: &Item) -> &Remains {
        let (tests, at) = (self.tests, old.test_index);
        let remains = self.remains.entry(at);
        remains.or_insert_with(|| Remains::of(&tests.base[at], tests.successor(at)))
    }

    fn site(&mut self, old: &Item<'t>) -> Site {
        let place = &old.check.place;
        let key = (&*place.source.path, *place.lines.start());
        let find = || site(old, &self.tests.impact.in_whole_base(place));
        *self.sites.entry(key).or_insert_with(find)
    }

    fn serves_setup(&mut self, old: &Item<'t>) -> bool {
        let site = self.site(old);
        match site.is_in_builder || old.check.is_shared {
            true => site.is_raised || self.is_idle_in_a_setup(old, site),
            false => site.is_about_error && self.is_idle_error(old),
        }
    }

    /// Its step is gone, or can no longer fail.
    fn is_idle_in_a_setup(&mut self, old: &Item, site: Site) -> bool {
        match site.is_about_error {
            true => self.is_step_gone(old) || self.still_stands(old),
            false => self.is_step_gone(old) && !self.asks_of_a_result(old),
        }
    }

    /// Its call only asks about what another gave, which is still made, as `is_valid(order)` does.
    /// That is no step, though it goes with the assertion.
    fn asks_of_a_result(&mut self, old: &Item) -> bool {
        let is_yes_or_no =
            old.claim().relation == Relation::Truthy || old.claim().expected.op == Op::Constant;
        let call = old.claim().subject.as_call().filter(|_| is_yes_or_no);
        let remains = self.remains(old);
        let stays = |it: &Term| it.op == Op::Call && remains.effects.contains(&it.hash);
        call.is_some_and(|it| it.arguments().iter().flat_map(spine).any(stays))
    }

    /// It was that of a step which is gone, or is one that a stand-in goes on checking.
    fn is_idle_error(&mut self, old: &Item) -> bool {
        let mut conditions = old.check.conditions.iter();
        !is_field_without_a_step(&old.claim().subject)
            && is_preparation(old.check)
            && self.is_step_gone(old)
            || conditions.any(|it| it.kind == ConditionKind::Callback) && self.still_stands(old)
    }

    fn still_stands(&mut self, old: &Item) -> bool {
        let (remains, written) = (self.remains(old), &old.check.written);
        remains.assertions.contains(written) && !remains.rarer_assertions.contains(written)
    }

    fn is_step_gone(&mut self, old: &Item) -> bool {
        let remains = self.remains(old);
        let step = spine(&old.claim().subject).find(|it| it.op == Op::Call);
        let is_called_less =
            old.check.is_indirect && remains.rarer_assertions.contains(&old.check.written);
        let feeds = |it: &Check| {
            it.place.lines != old.check.place.lines
                && step.is_some_and(|step| it.claim.subject.contains(step))
        };
        let is_called_less = is_called_less && !old.test.checks.iter().any(feeds);
        !is_called_less && step.is_none_or(|step| !remains.effects.contains(&step.hash))
    }
}

/// Such as the `error` of a reply that came through a callback. No step of it can go.
fn is_field_without_a_step(subject: &Term) -> bool {
    let is_field = subject
        .as_member()
        .is_some_and(|it| it.name().parse::<u8>().is_err());
    is_field && spine(subject).all(|it| it.op != Op::Call)
}

/// A loop that waits for something gives up at some time. Without that it still cannot pass.
fn is_deadline(&Item { test, check, .. }: &Item) -> bool {
    const CLOCKS: [&str; 4] = ["now", "Now", "monotonic", "time"];
    let is_clock = |it: &Term| {
        it.as_call()
            .is_some_and(|it| CLOCKS.contains(&&*it.callee().label))
    };
    let Check { claim, place, .. } = check;
    let is_in_turn = matches!(claim.relation, Relation::Less | Relation::AtMost)
        && is_clock(&claim.subject)
        && check
            .conditions
            .iter()
            .any(|it| it.kind == ConditionKind::Branch);
    let is_its_loop = |it: &&Term| {
        it.op == Op::While && (it.lines() == place.lines || !is_in_own_test(test, check))
    };
    let mut sides = Walk::over([&claim.subject, &claim.expected]);
    is_in_turn || sides.any(is_clock) && terms_around(place).iter().any(is_its_loop)
}

/// It asks only that something went well, in a helper or of an error, and real checks follow.
pub fn may_be_plumbing(test: &Test, check: &Check) -> bool {
    let expected = &check.claim.expected;
    let is_about_success = Rank::of(&check.claim) <= Rank::Partial
        || matches!(expected.number(), Some(0.0 | 200.0..=204.0));
    is_about_success
        && (check.is_indirect || is_absent(expected) || !is_in_own_test(test, check))
        && is_followed(test, check)
}

fn is_followed(test: &Test, check: &Check) -> bool {
    let last = test.checks.iter().rfind(|it| !it.is_incidental);
    last.is_some_and(|last| last.place.lines != check.place.lines)
}

/// A helper raises the error that tells a caller of its own mistake, and real checks follow.
fn refuses_its_arguments(old: &Item) -> bool {
    let Place { source, lines } = &old.check.place;
    let is_refusal = |it: &Term| {
        let error = it.as_throw().and_then(|it| it.error().as_call());
        error.is_some_and(|it| ARGUMENT_ERRORS.contains(&&*it.callee().label))
    };
    let refuses = |it: &Term| it.op == Op::If && it.lines() == *lines && it.walk().any(is_refusal);
    old.check.is_indirect
        && ARGUMENT_ERRORS.iter().any(|it| source.text.contains(it))
        && !is_in_own_test(old.test, old.check)
        && is_followed(old.test, old.check)
        && terms_around(&old.check.place).into_iter().any(refuses)
}

/// The test itself lays out a file, which no code under test can make fail.
fn is_file_step(claim: &Claim) -> bool {
    let first = spine(&claim.subject).find(|it| it.op == Op::Symbol);
    let is_step = |it: &Term| &*it.owner().label == "os" && FILE_STEPS.contains(&&*it.label);
    claim.is(Relation::Equal, true) && is_absent(&claim.expected) && first.is_some_and(is_step)
}

/// A call that is given only plain values, and whose result no one uses, was there for its own sake.
fn is_preparation(check: &Check) -> bool {
    let subject = &check.claim.subject;
    let acts = subject.as_call().is_none_or(|call| {
        FILE_STEPS.contains(&&*call.callee().label)
            || call.callee().op == Op::Member
            || call.arguments().iter().any(|it| !it.is_data)
    });
    acts && check.claim.holds
}

fn site(&Item { test, check, .. }: &Item, place: &Place) -> Site {
    let Place { source, lines } = place;
    let around = terms_around(place);
    let is_own = is_in_own_test(test, check);
    let mut functions = around.iter().filter_map(|it| it.as_function());
    let written = source.quote(lines).to_lowercase();
    let is_branch = around
        .iter()
        .any(|it| it.op == Op::If && it.lines() == *lines);
    Site {
        is_in_builder: !is_own && functions.any(|it| gives_value(it.body())),
        is_raised: is_branch && !REPORTS.iter().any(|it| written.contains(it)),
        is_about_error: written.contains("err") && is_absent(&check.claim.expected),
    }
}

fn gives_value(body: &Term) -> bool {
    let gives =
        |it: &Term| it.op == Op::Yield || it.as_return().is_some_and(|it| it.value().exists());
    let is_value = |it: &Term| match it.as_call() {
        Some(call) => !call.callee().label.contains("assert"),
        None => matches!(it.op, Op::Name | Op::Map | Op::List | Op::Member),
    };
    body.walk().any(gives) || body.parts.last().is_some_and(is_value)
}
