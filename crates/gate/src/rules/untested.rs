//! The `untested` rule.

use std::sync::Arc;

use sprag_graph::reached_by_tests;

use super::{AfterEdit, Definition, Method, coupling};
use crate::ratchet::{Item, Measure};
use crate::{Change, Finding, Growth, Policy, Severity, Side};

pub static RULE: Definition = Definition {
    name: "untested",
    summary: "No test reaches a source file through imports.",
    explanation: "\
A file is reached if it holds tests, or if a file with tests imports it, directly or through others. \
That shows only that a test loads the file, not that it checks anything in it. Files that only \
re-export and TypeScript declaration files are free.

The rule is off unless `[severity]` switches it on. Files that no test reached before may stay so; a \
new one, or one that loses its last test, is a finding. Write a test that imports the file and \
checks what it does.",
    default_severity: Severity::Off,
    after_edit: AfterEdit::Wait,
    method: Method::Ratchet(&Untested),
};

struct Untested;

impl Measure for Untested {
    fn scope(&self, change: &Change) -> Vec<Arc<str>> {
        let has_tests =
            |side: &Side, path: &str| side.files.suite(path).is_some_and(|suite| suite.tests > 0);
        let gains_or_loses_tests =
            |path: &Arc<str>| has_tests(change.base, path) != has_tests(change.new, path);
        if coupling::rewiring(change).files.is_empty()
            && !change.paths.iter().any(gains_or_loses_tests)
        {
            return Vec::new();
        }
        coupling::gated(
            change,
            change
                .policy
                .sources(change.new)
                .into_iter()
                .chain(change.sources()),
        )
    }

    fn items(&self, side: &Side, _: &Policy, paths: &[Arc<str>]) -> Vec<Item> {
        let reached = reached_by_tests(&side.graph, paths);
        coupling::items(paths, |path| {
            let has_code =
                !side.files.links(path)?.only_reexports && side.files.measures(path)?.lines > 0;
            let is_untested = has_code && !path.ends_with(".d.ts") && !reached.contains(path);
            is_untested.then(|| coupling::fault(path, 1, None, ""))
        })
    }

    fn advise(&self, _: &Side, _: &Policy, _: &Item, _: Growth, finding: &mut Finding) {
        finding.message = "No test reaches the file, directly or through other imports.".to_owned();
        finding.fix = "Write a test that imports the file and checks what it does.".to_owned();
    }
}
