//! The `test-disabled` rule.

use super::{Definition, Method};
use crate::Severity;

pub static RULE: Definition = Definition {
    name: "test-disabled",
    summary: "",
    explanation: "",
    default_severity: Severity::Block,
    method: Method::Suites,
};
