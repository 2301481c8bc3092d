//! The `test-removed` rule.

use super::{AfterEdit, Definition, Method};
use crate::Severity;

pub static RULE: Definition = Definition {
    name: "test-removed",
    summary: "A test was deleted, or the runner no longer collects it.",
    explanation: "\
A suite that loses a test goes green without the code getting better. A test counts as removed \
when it is deleted, renamed out of the runner's pattern, hidden by a later definition of the \
same name, stripped of its attribute or its `mod` line, or moved to a file that no run reaches.

A test may be renamed, moved, split or merged freely: what counts is that each of its checks is \
still made somewhere. An exact duplicate may go. \
So may a test that goes with a whole function, file, route, command or option, which is shown as \
a warning. A test that goes with a branch of a function that stays still blocks.",
    default_severity: Severity::Block,
    after_edit: AfterEdit::Wait,
    method: Method::Shared(&super::test_losses::SUITES),
};
