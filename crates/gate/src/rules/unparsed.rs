//! The `unparsed` rule.

use std::sync::Arc;

use sprag_syntax::measures::{MAX_BYTES, MAX_DEPTH, Unmeasured};

use super::{AfterEdit, Definition, Method, measured};
use crate::ratchet::{Item, Measure, Place};
use crate::{Finding, Growth, Policy, Severity, Side, Spot};

pub static RULE: Definition = Definition {
    name: "unparsed",
    summary: "Code that cannot be parsed holds more branches than one function may.",
    explanation: "\
A parse error alone never blocks, and the rest of the file is measured as usual. Branch keywords \
inside a parse error count toward the function around it. Those outside any function are counted \
for the file, and held to the complexity limit.

A source file that is too large or too deeply nested to be measured cannot be judged, so it may \
be moved or deleted, but not added or edited. A binary file blocks nothing.",
    default_severity: Severity::Block,
    after_edit: AfterEdit::Wait,
    method: Method::Ratchet(&Unparsed),
};

const SPOTS_SHOWN: usize = 3;

struct Unparsed;

impl Measure for Unparsed {
    fn items(&self, side: &Side, policy: &Policy, paths: &[Arc<str>]) -> Vec<Item> {
        measured::items(side, policy, paths, |path, measures, limits| {
            if measures.unmeasured.and_then(refusal).is_some() {
                // Debt passes only within a kind, so no other content inherits this one's.
                let kind = format!("{:032x}", side.files.id(path).unwrap_or_default());
                let item = measured::item(Place::file(path), 1, 1, 0);
                return vec![Item { kind, ..item }];
            }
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

    fn advise(&self, side: &Side, _: &Policy, item: &Item, growth: Growth, finding: &mut Finding) {
        let measures = side.files.measures(&item.place.path).unwrap_or_default();
        if let Some(reason) = measures.unmeasured.and_then(refusal) {
            finding.message = format!("The file cannot be measured: {reason}.");
            finding.fix =
                "Split it into smaller, flatter files, and keep bulk data in a data file.".into();
            return;
        }
        finding.message = measured::message("", "branches that cannot be parsed", growth);
        finding.fix =
            "Mend the syntax error at or before this line, so that the code can be measured."
                .into();
        let spot = |&line| Spot {
            line,
            label: "a branch inside the parse error".into(),
        };
        finding.spots = measures
            .unparsed
            .iter()
            .take(SPOTS_SHOWN)
            .map(spot)
            .collect();
        finding.spots.dedup();
    }
}

fn refusal(reason: Unmeasured) -> Option<String> {
    match reason {
        Unmeasured::Binary => None,
        Unmeasured::TooLarge => Some(format!("it is larger than {} MiB", MAX_BYTES >> 20)),
        Unmeasured::TooDeep => Some(format!("it nests deeper than {MAX_DEPTH} levels")),
        Unmeasured::TooTangled => Some("parsing it takes more steps than are allowed".into()),
    }
}
