//! The `test-disabled` rule.

use super::{AfterEdit, Definition, Method};
use crate::Severity;

pub static RULE: Definition = Definition {
    name: "test-disabled",
    summary: "An existing test gained a skip, an expected failure, a focus or a condition.",
    explanation: "\
A skipped test checks nothing. This covers every way to put a condition on a test that had none: \
marks and attributes on the test, its group, its file or its module, under any alias; a call \
that skips, in the test, a hook or a fixture; and a focus on any test of the file, which \
silences the others.

A new test may have whatever conditions it needs, and an existing condition may be lifted or \
narrowed.",
    default_severity: Severity::Block,
    after_edit: AfterEdit::ConfirmFirst,
    method: Method::Shared(&super::test_losses::SUITES),
};
