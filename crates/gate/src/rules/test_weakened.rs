//! The `test-weakened` rule.

use super::{AfterEdit, Definition, Method};
use crate::Severity;

pub static RULE: Definition = Definition {
    name: "test-weakened",
    summary: "A check was dropped, loosened, or can no longer fail.",
    explanation: "\
Each assertion is reduced to a subject, a comparison and an expected value, with helpers, \
fixtures, local names and table rows filled in. Every check of the base needs one at least as \
strong in the new snapshot, in any file.

It has none when the assertion or its row is gone, its inputs differ with nothing to explain it, \
it now comes before its step, its comparison, tolerance, \
error type or message is looser, its expected value now comes from the code, it sits behind a \
new condition, its failure is caught or not awaited, or its subject is mocked. \
New checks do not pay for lost ones. A check that asks as much as before, and is rewritten as \
the change of the code explains, is only a warning of `test-changed`. \
`sprag check --verbose` says what became of each check, and why.",
    default_severity: Severity::Block,
    after_edit: AfterEdit::ConfirmFirst,
    method: Method::Shared(&super::test_losses::SUITES),
};
