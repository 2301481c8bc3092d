//! The `unparsed` rule.

use super::{Definition, Method};
use crate::Severity;

pub static RULE: Definition = Definition {
    name: "unparsed",
    summary: "",
    explanation: "",
    default_severity: Severity::Block,
    method: Method::Compare(|_| Vec::new()),
};
