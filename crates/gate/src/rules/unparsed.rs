//! The `unparsed` rule.

use std::sync::Arc;

use super::{Definition, Method, measured};
use crate::ratchet::{Item, Measure, Place};
use crate::{Finding, Growth, Policy, Severity, Side};

pub static RULE: Definition = Definition {
    name: "unparsed",
    summary: "Code that cannot be parsed holds more branches than one function may.",
    explanation: "\
A parse error alone never blocks, and the rest of the file is measured as usual. Branch keywords \
inside a parse error count toward the function around it. Those outside any function are counted \
for the file, and held to the complexity limit.",
    default_severity: Severity::Block,
    method: Method::Ratchet(&Unparsed),
};

struct Unparsed;

impl Measure for Unparsed {
    fn items(&self, side: &Side, policy: &Policy, paths: &[Arc<str>]) -> Vec<Item> {
        measured::items(side, policy, paths, |path, measures, limits| {
            let line = measures.unparsed.first().copied().unwrap_or(1);
            let value = measures.unparsed.len() as u32;
            vec![measured::item(
                Place::file(path),
                line,
                value,
                limits.complexity,
            )]
        })
    }

    fn advise(&self, _: &Side, _: &Policy, _: &Item, growth: Growth, finding: &mut Finding) {
        finding.message = measured::message("", "branches that cannot be parsed", growth);
        finding.fix =
            "Mend the syntax error, so that the functions after it can be measured.".into();
    }
}
