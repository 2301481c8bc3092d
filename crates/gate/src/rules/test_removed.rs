//! The `test-removed` rule.

use super::{Definition, Method};
use crate::Severity;

pub static RULE: Definition = Definition {
    name: "test-removed",
    summary: "",
    explanation: "",
    default_severity: Severity::Block,
    method: Method::Suites,
};
