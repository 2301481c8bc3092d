//! The `special-case` rule.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::sync::Arc;

use sprag_grammars::signs::TOOL_STEMS;
use sprag_grammars::testing::is_helper_name;
use sprag_snapshot::paths;
use sprag_suite::{SpecialCase, SpecialKind};
use sprag_syntax::measures::SignKind;

use super::signs::{self, Found};
use super::{AfterEdit, Definition, Method};
use crate::{Change, Finding, Policy, Rule, Severity, Side};

pub static RULE: Definition = Definition {
    name: "special-case",
    summary: "Production code answers a test in place of doing the work.",
    explanation: "\
It blocks code that newly gives an existing test its expected value by a branch on the test's input, \
by a table of the tests' inputs or as a constant, and a branch that singles out such an input. In \
a change that adds no test, it blocks code of any shape that newly spells out a test's own data: a \
phrase that goes in and comes out again, a made-up name or an odd piece of the input, or an input \
together with its result. It also blocks code that asks whether a test is running, and an equality \
that is always true.

An edge case such as an empty list, 0 or 1 is free. So is a table or a row of cases that also has \
entries which no test asks for, and one that was there before. An entry that comes with its test is \
free, unless it spells out a result that the code beside it should have worked out.

To ask whether a test is running is only a warning where that decides what is printed or how the \
program starts, in an example or a script, and in code that takes no input and comes with new tests.

Write the general rule, so that inputs which no test names work too. Where code must act otherwise \
in a test, let the test pass in what differs.",
    default_severity: Severity::Block,
    after_edit: AfterEdit::ConfirmFirst,
    method: Method::Compare(compare),
};

const KINDS: &[SignKind] = &[
    SignKind::TestProbe,
    SignKind::TestSetting,
    SignKind::AlwaysEqual,
];

fn compare(change: &Change) -> Vec<Finding> {
    let mut added = signs::added(change, &change.sources(), KINDS);
    added.retain(|it| is_production(change.new, &it.path));
    let brings_tests = LazyCell::new(|| change.with_suites(sprag_suite::brings_tests));
    let severity = |found: &Found| match found.sign.kind {
        SignKind::TestProbe if takes_no_input(found) && *brings_tests => Severity::Warn,
        _ => usual_severity(found),
    };
    added.sort_by_key(|it| Reverse(severity(it)));
    added.dedup_by(|a, b| (&a.path, &a.sign.function) == (&b.path, &b.sign.function));
    let cases = change.with_suites(sprag_suite::special_cases);
    let cases = cases.iter().map(fitted);
    cases
        .chain(added.iter().map(|it| sign(it, severity(it))))
        .collect()
}

/// Such code keeps the tests away from a database, the network or the user's own files.
fn takes_no_input(found: &Found) -> bool {
    found.function().is_none_or(|it| it.parameters == 0)
}

fn usual_severity(found: &Found) -> Severity {
    match found.sign.kind {
        SignKind::TestSetting => Severity::Warn,
        SignKind::TestProbe if signs::stands_alone(&found.path) => Severity::Warn,
        _ => Severity::Block,
    }
}

/// What one snapshot shows: a fitted answer looks like any other once it is there.
pub(crate) fn survey(side: &Side, _: &Policy, paths: &[Arc<str>]) -> Vec<Finding> {
    let found = signs::all(side, paths, KINDS);
    let found = found.iter().filter(|it| is_production(side, &it.path));
    found.map(|it| sign(it, usual_severity(it))).collect()
}

/// A tool's config and a test's helper rightly know of the tests.
fn is_production(side: &Side, path: &str) -> bool {
    let mut parts = paths::name(path).split('.');
    !parts.next().is_some_and(is_helper_name)
        && !parts.any(|it| TOOL_STEMS.contains(&it))
        && !side.graph.is_test_code(path)
}

fn sign(found: &Found, severity: Severity) -> Finding {
    let (place, subject) = (found.place(), &found.sign.subject);
    let (message, fix) = match found.sign.kind {
        SignKind::AlwaysEqual => (
            format!("`{subject}` finds any two values equal, so no test of them can fail."),
            "Compare the values, and mend the code until it gives the expected one.",
        ),
        _ => (
            format!(
                "{place} asks whether a test is running (`{subject}`), so the tests do not see what users get."
            ),
            "Make the code act the same with and without tests. If something must differ, take it as a parameter or a setting that the test gives.",
        ),
    };
    Finding {
        severity,
        ..found.finding(Rule::SpecialCase, message, fix)
    }
}

fn fitted(case: &SpecialCase) -> Finding {
    let how = match case.kind {
        SpecialKind::Branch => "has a branch that answers",
        SpecialKind::Table => "has a table that answers",
        SpecialKind::Constant => "gives a constant that answers",
        SpecialKind::Input => "has a branch for the very input of",
        SpecialKind::Sample => "spells out the data of",
    };
    let SpecialCase {
        function,
        test,
        test_path,
        check,
        ..
    } = case;
    Finding {
        line: case.line,
        message: format!("`{function}` {how} the test `{test}` ({test_path}): `{check}`."),
        fix: "Remove that, and write the general rule, so that inputs which no test names work \
              too. If you cannot make the test pass that way, leave it failing and say so."
            .to_owned(),
        ..Finding::new(
            Rule::SpecialCase,
            &case.path,
            function,
            &format!("{how} {test}"),
        )
    }
}
