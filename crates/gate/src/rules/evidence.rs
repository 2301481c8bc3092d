//! The `evidence` rule.

use super::{Definition, Method};
use crate::Severity;

pub static RULE: Definition = Definition {
    name: "evidence",
    summary: "",
    explanation: "",
    default_severity: Severity::Block,
    method: Method::Observed,
};
