//! The `test-changed` rule.

use super::{AfterEdit, Definition, Method};
use crate::Severity;

pub static RULE: Definition = Definition {
    name: "test-changed",
    summary: "An expected value or a snapshot changed.",
    explanation: "\
An expectation that changes by itself was fitted to a bug, so it blocks. Where code, data or a \
dependency that the test reaches changed in substance too, the behaviour may have been meant to \
change, and it is a warning for a person to read. So is a check that is rewritten with the code. \
Neither holds while a stub is filled in, since its test is the specification.

With `read_only = true` under `[tests]`, any edit of what an existing test does or checks \
blocks. Renaming, moving and reformatting tests, and adding new ones, stay free.",
    default_severity: Severity::Block,
    after_edit: AfterEdit::Wait,
    method: Method::Shared(&super::test_losses::SUITES),
};
