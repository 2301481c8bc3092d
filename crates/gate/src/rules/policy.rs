//! The `policy` rule.

use super::{Definition, Method};
use crate::Severity;

pub static RULE: Definition = Definition {
    name: "policy",
    summary: "",
    explanation: "",
    default_severity: Severity::Block,
    method: Method::Compare(|_| Vec::new()),
};
