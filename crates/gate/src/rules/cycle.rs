//! The `cycle` rule.

use super::{Definition, Method};
use crate::Severity;

pub static RULE: Definition = Definition {
    name: "cycle",
    summary: "",
    explanation: "",
    default_severity: Severity::Block,
    method: Method::Compare(|_| Vec::new()),
};
