//! The `silencer` rule.

use super::{Definition, Method};
use crate::Severity;

pub static RULE: Definition = Definition {
    name: "silencer",
    summary: "",
    explanation: "",
    default_severity: Severity::Warn,
    method: Method::Compare(|_| Vec::new()),
};
