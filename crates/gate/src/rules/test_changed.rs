//! The `test-changed` rule.

use super::{Definition, Method};
use crate::Severity;

pub static RULE: Definition = Definition {
    name: "test-changed",
    summary: "",
    explanation: "",
    default_severity: Severity::Block,
    method: Method::Suites,
};
