//! The `untested` rule.

use super::{Definition, Method};
use crate::Severity;

pub static RULE: Definition = Definition {
    name: "untested",
    summary: "",
    explanation: "",
    default_severity: Severity::Off,
    method: Method::Compare(|_| Vec::new()),
};
