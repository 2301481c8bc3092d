//! The `also-update` rule.

use super::{Definition, Method};
use crate::Severity;

pub static RULE: Definition = Definition {
    name: "also-update",
    summary: "",
    explanation: "",
    default_severity: Severity::Block,
    method: Method::Compare(|_| Vec::new()),
};
