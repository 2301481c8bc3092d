//! The `parameters` rule.

use std::sync::Arc;

use super::measured::{self, function_items};
use super::{AfterEdit, Definition, Method};
use crate::ratchet::{Item, Measure};
use crate::{Finding, Growth, Policy, Severity, Side};

pub static RULE: Definition = Definition {
    name: "parameters",
    summary: "A function takes more parameters than it may.",
    explanation: "\
Counts the parameters that a caller can give by position. The receiver and Python's keyword-only \
parameters count nothing, and a destructured object counts once. A signature that something else \
dictates is free: that of a callback, of a trait's implementation or of a decorated function.

A long row of arguments is easy to get out of order. Gather those that travel together into one \
type, or split the function by the parameters that each part uses.",
    default_severity: Severity::Warn,
    after_edit: AfterEdit::Tell,
    method: Method::Ratchet(&Parameters),
};

struct Parameters;

impl Measure for Parameters {
    fn items(&self, side: &Side, policy: &Policy, paths: &[Arc<str>]) -> Vec<Item> {
        measured::items(side, policy, paths, |path, measures, limits| {
            function_items(path, measures, limits.parameters, |function| {
                (function.parameters > 0).then_some(function.parameters)
            })
        })
    }

    fn goes_file_by_file(&self) -> bool {
        true
    }

    fn advise(&self, _: &Side, _: &Policy, item: &Item, growth: Growth, finding: &mut Finding) {
        finding.message = measured::message(&item.place.name, "parameters", growth);
        finding.fix = "Gather the parameters that travel together into one type, or split the \
                       function by the parameters that each part uses."
            .to_owned();
    }
}
