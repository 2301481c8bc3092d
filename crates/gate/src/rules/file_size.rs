//! The `file-size` rule.

use std::sync::Arc;

use super::{AfterEdit, Definition, Method, measured};
use crate::ratchet::{Item, Measure, Place};
use crate::{Finding, Growth, Policy, Severity, Side};

pub static RULE: Definition = Definition {
    name: "file-size",
    summary: "A file is longer than it may be.",
    explanation: "\
Length is counted in logical lines: one for each statement, declaration, member, arm or JSX \
element, and more for a long one in proportion to its names and literals. Comments, docstrings, \
imports, layout and test code count nothing.

A file that is over the limit may not grow. Put new code in a new file, or move a group of \
functions that belong together out of the old one with `sprag move`.",
    default_severity: Severity::Block,
    after_edit: AfterEdit::Tell,
    method: Method::Ratchet(&FileSize),
};

struct FileSize;

impl Measure for FileSize {
    fn items(&self, side: &Side, policy: &Policy, paths: &[Arc<str>]) -> Vec<Item> {
        measured::items(side, policy, paths, |path, measures, limits| {
            vec![measured::item(
                Place::file(path),
                1,
                measures.lines,
                limits.file_lines,
            )]
        })
    }

    fn advise(&self, _: &Side, _: &Policy, _: &Item, growth: Growth, finding: &mut Finding) {
        let excess = growth.after.saturating_sub(growth.allowed);
        finding.message = measured::message("", "logical lines", growth);
        finding.fix = format!(
            "Move at least {excess} logical lines into another file, keeping together what belongs together."
        );
    }
}
