//! The `test-hollow` rule.

use sprag_suite::{Flaw, Hollow, Review};
use sprag_syntax::Language;

use super::{AfterEdit, Definition, Method};
use crate::{Change, Finding, Rule, Severity, Side};

pub static RULE: Definition = Definition {
    name: "test-hollow",
    summary: "A new test cannot fail.",
    explanation: "\
A test is hollow if it is empty, uses only its own values and mocks, asserts only what is always \
true, catches its own failure, checks the very function that it has replaced, or is skipped with \
no condition. It makes the suite look stronger than it is, and it satisfies neither `untested` \
nor `also-update`.

A smoke test is free, since it fails if the code throws; one that ends in a constant assertion \
is a warning, as is a test that only tries out branches of its own. Also free are a skip with a \
condition, a skip in the place of an inherited test, a strict expected failure, a test that \
only fails, and a test of types or imports. An ignored Rust test is free if its mark says \
that it is slow or what it needs, or if its file or CI has `--ignored`.",
    default_severity: Severity::Block,
    after_edit: AfterEdit::Wait,
    method: Method::Compare(compare),
};

fn compare(change: &Change) -> Vec<Finding> {
    let mut hollow = change.with_suites(sprag_suite::hollow_tests);
    if hollow.iter().any(is_ignored) && sprag_suite::ci_runs_ignored_tests(change.new) {
        hollow.retain(|it| !is_ignored(it));
    }
    hollow.iter().map(finding).collect()
}

/// Whether it is a Rust test that runs only on demand.
pub(crate) fn is_ignored(hollow: &Hollow) -> bool {
    hollow.flaw == Flaw::Skipped && Language::of_path(&hollow.path) == Some(Language::Rust)
}

/// Whether the change adds or edits tests in `path`, and none of them can fail.
pub(super) fn is_all_that_changed(change: &Change, path: &str) -> bool {
    has_tests(change.new, path)
        && change.with_suites(|suites| Review::of_edits(suites, path).is_all_hollow())
}

pub(super) fn has_tests(side: &Side, path: &str) -> bool {
    side.files.suite(path).is_some_and(|suite| suite.tests > 0)
}

pub(crate) fn finding(hollow: &Hollow) -> Finding {
    const CHECK: &str = "Call the code under test and assert what it gives, or delete the test.";
    let (fault, fix) = match hollow.flaw {
        Flaw::Skipped => (
            "is skipped with no condition, so it never runs",
            "Let it run, and mend the code until it passes, or delete it. If it needs what not \
             every machine has, skip it only where that is missing.",
        ),
        Flaw::FreeToFail => (
            "is expected to fail but may pass, so no outcome counts against it",
            "Remove the mark and mend the code until it passes, or delete the test.",
        ),
        Flaw::Empty => ("does nothing, so it cannot fail", CHECK),
        Flaw::Constant | Flaw::Detached => (
            "uses nothing of the code under test, so no bug can fail it",
            CHECK,
        ),
        Flaw::OwnMock => ("checks only a mock that it set up itself", CHECK),
        Flaw::Tautology => (
            "asserts only what is true whatever the code gives",
            "Assert the value that the code should give.",
        ),
        Flaw::PosingSmoke => (
            "asserts only a constant",
            "Assert what the call should bring about, or drop the assertion.",
        ),
        Flaw::Swallowed => (
            "catches its own failure, so it cannot fail",
            "Remove the handler, and mend the code until the test passes.",
        ),
    };
    Finding {
        severity: match hollow.flaw.is_certain() {
            true => Severity::Block,
            false => Severity::Warn,
        },
        line: hollow.line,
        message: format!("`{}` {fault}.", hollow.test),
        fix: fix.to_owned(),
        ..Finding::new(Rule::TestHollow, &hollow.path, &hollow.test, fault)
    }
}
