//! The ways in which a test can be hollow.

use serde::{Deserialize, Serialize};
use sprag_grammars::signs::{FREE_TO_FAIL, OPT_IN_REASONS, SKIP_WORDS};
use sprag_grammars::testing::{Builtin, Op, TestVocabulary};
use sprag_grammars::tools::takes_ignored_tests;
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::Function;

use super::code::{Code, only_fails};
use crate::ignored::is_ignore_mark;
use crate::model::claim::Relation;
use crate::model::value::{is_of_a_stand_in, is_stand_in, truth};
use crate::model::{Check, ConditionKind, PathCondition, Place, Test};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Flaw {
    Skipped,
    /// It is expected to fail, and may pass all the same.
    FreeToFail,
    Empty,
    /// It names nothing but its own values and the framework.
    Constant,
    /// The same, with logic of its own that may be what it tries out.
    Detached,
    /// Each of its assertions holds whatever the code gives.
    Tautology,
    /// It runs the code for its effect, and then asserts a constant.
    PosingSmoke,
    Swallowed,
    OwnMock,
}

impl Flaw {
    /// A smoke test does fail if the code throws, and logic can be wrong.
    pub fn is_certain(self) -> bool {
        !matches!(self, Self::PosingSmoke | Self::Detached)
    }

    pub(super) fn of(test: &Test, function: Function) -> Option<Self> {
        let vocabulary = TestVocabulary::of(test.place.source.language);
        let code = Code {
            function,
            vocabulary,
            source: &test.place.source,
        };
        let own = test.checks.iter().filter(|it| !it.is_shared);
        let checks: Vec<_> = own.collect();
        match test.conditions.iter().find(|it| skips_for_good(it, &code)) {
            _ if test.is_example => None,
            Some(skip) => Self::of_skipped(skip, &code, &checks),
            // It only tells the reader of a run what was left out.
            None if !test.is_live() && function.body().parts.is_empty() => None,
            None => Self::of_running(test, &code, &checks),
        }
    }

    fn of_skipped(skip: &PathCondition, code: &Code, checks: &[&Check]) -> Option<Self> {
        if checks.is_empty() && code.may_waive_an_inherited_test() {
            return None;
        }
        let Place { source, lines } = &skip.place;
        Some(match source.quote(lines).contains(FREE_TO_FAIL) {
            true => Self::FreeToFail,
            false => Self::Skipped,
        })
    }

    fn of_running(test: &Test, code: &Code, checks: &[&Check]) -> Option<Self> {
        match checks {
            _ if only_fails(code) => None,
            _ if code.is_self_contained() => Some(Self::of_self_contained(code, checks)),
            [] => Self::without_checks(code),
            _ => Self::of_checks(test, code, checks),
        }
    }

    fn of_self_contained(code: &Code, checks: &[&Check]) -> Self {
        let is_mock = |it: &&Check| {
            it.claim
                .subject
                .walk()
                .any(|it| it.is_builtin(Builtin::StandIn))
        };
        match code.function.body().walk().any(|it| it.op == Op::Call) {
            _ if checks.iter().any(is_mock) => Self::OwnMock,
            true if code.is_elaborate() => Self::Detached,
            true => Self::Constant,
            false => Self::Empty,
        }
    }

    fn without_checks(code: &Code) -> Option<Self> {
        if code.returns_at_once() {
            return Some(Self::Empty);
        }
        if code.catches_all_it_runs() && !code.expects_a_type_error() {
            return Some(Self::Swallowed);
        }
        if code.forgets_a_matcher() {
            return Some(Self::Tautology);
        }
        code.asserts_a_constant()
            .then(|| match code.drops_a_result() {
                true => Self::Tautology,
                false => Self::PosingSmoke,
            })
    }

    fn of_checks(test: &Test, code: &Code, checks: &[&Check]) -> Option<Self> {
        let flaw = |check: &&Check| {
            let is_caught = |it: &PathCondition| {
                it.kind == ConditionKind::Swallowed
                    && code.has_handler_on(&it.place.lines, &check.place)
            };
            let flaws = [
                (check.conditions.iter().any(is_caught), Self::Swallowed),
                (is_tautology(check), Self::Tautology),
                (is_about_its_mock(test, check), Self::OwnMock),
            ];
            flaws.into_iter().find(|it| it.0).map(|it| it.1)
        };
        let flaws: Option<Vec<_>> = checks.iter().map(flaw).collect();
        flaws?
            .first()
            .copied()
            .filter(|_| !code.hands_its_context_on())
    }
}

/// An ignored test can still be run on demand.
pub(super) fn never_runs(test: &Test) -> bool {
    let mut skips = test.conditions.iter().filter(|it| it.is_never_true());
    skips.any(|it| !is_ignore_mark(it))
}

/// Whether it says in so many words that the test never runs. A test that is expected to fail can
/// still fail by passing, and one that is left out as slow is run by hand.
fn skips_for_good(condition: &PathCondition, code: &Code) -> bool {
    if condition.kind != ConditionKind::Skip || !condition.is_never_true() {
        return false;
    }
    let text = condition
        .place
        .source
        .quote(&condition.place.lines)
        .to_lowercase();
    let head = text.split(['"', '\'', '`']).next().unwrap_or_default();
    SKIP_WORDS.iter().any(|word| head.contains(word))
        && !is_conditional(head)
        && !text.contains("strict=true")
        && !is_opt_in(head, &text, &code.source.text)
        && !code.is_in_a_branch(&condition.place)
        && !is_chosen_with(code.function, &condition.place)
}

/// Whether a branch around the whole test holds its `skip` too.
fn is_chosen_with(test: Function, skip: &Place) -> bool {
    let mut branches = skip.source.code.walk().filter(|it| it.op == Op::If);
    branches.any(|it| it.lines().contains(skip.lines.start()) && it.contains(test.term()))
}

fn is_conditional(skip: &str) -> bool {
    skip.contains("if(") && !skip.contains("if(true")
}

/// Whether it is ignored, and the mark says what it needs or its file says how to run it.
fn is_opt_in(head: &str, mark: &str, file: &str) -> bool {
    let has_reason = OPT_IN_REASONS.iter().any(|it| mark.contains(it));
    head.contains("ignore") && (has_reason || takes_ignored_tests(file))
}

fn is_tautology(check: &Check) -> bool {
    let claim = &check.claim;
    let is_length = |it: &Term| it.is_builtin(Builtin::Len);
    let is_zero = |it: &Term| it.number() == Some(0.0);
    match (claim.relation, claim.holds) {
        (Relation::Truthy, true) => is_always_truthy(&claim.subject),
        (Relation::Less, false) => is_length(&claim.subject) && is_zero(&claim.expected),
        (Relation::Equal | Relation::Coerced, true) => is_itself(check) || is_true_anyway(check),
        _ => false,
    }
}

/// As `found || true` is, and Python's `assert (found, "why")`.
fn is_always_truthy(value: &Term) -> bool {
    match (value.op, &value.parts[..]) {
        (Op::List, [condition, message]) => !condition.is_data && message.op == Op::Text,
        (op, _) => op == Op::Binary && truth(value) == Some(true),
    }
}

/// `result == result`, with one variable on both sides.
fn is_itself(check: &Check) -> bool {
    let text = || check.place.source.quote(&check.place.lines);
    let repeats_a_name = || {
        let text = text();
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        let words: Vec<_> = words.filter(|it| !it.is_empty()).collect();
        (1..words.len()).any(|at| words[..at].contains(&words[at]))
    };
    check.claim.subject.is_identical(&check.claim.expected)
        && !check.is_indirect
        && repeats_a_name()
}

/// `found || true`, where a condition is compared with `true`.
fn is_true_anyway(check: &Check) -> bool {
    let claim = &check.claim;
    claim.subject.op == Op::Binary
        && claim.expected.is(Op::Constant, "true")
        && truth(&claim.subject) == Some(true)
}

/// The one thing that it calls is a stand-in, or what it has replaced.
fn is_about_its_mock(test: &Test, check: &Check) -> bool {
    let subject = &check.claim.subject;
    let calls: Vec<_> = subject.walk().filter_map(Term::as_call).collect();
    let [call] = calls[..] else {
        return false;
    };
    let mut conditions = check.conditions.iter();
    let is_mock = match call.callee().op {
        Op::Symbol => conditions.any(|it| it.kind == ConditionKind::Mocked),
        _ => is_of_a_stand_in(&call),
    };
    let mut others = test.effects.iter().filter(|it| !subject.contains(it));
    is_mock && others.all(|it| is_mocking(it) || is_stand_in(it))
}

fn is_mocking(effect: &Term) -> bool {
    let mut names = effect.walk().map(|it| it.label.to_lowercase());
    names.any(|it| {
        ["mock", "patch", "spy", "stub"]
            .iter()
            .any(|word| it.contains(word))
    })
}
