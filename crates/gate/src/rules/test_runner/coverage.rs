//! Whether a run still asks for as much coverage, of as much code.

use std::cell::LazyCell;
use std::sync::Arc;

use regex::Regex;
use sprag_graph::reached_by_tests;
use sprag_syntax::Language;
use sprag_tooling::commands::test_commands::TracedRun;
use sprag_tooling::runners::Coverage;

use super::entries::Entry;
use super::runs::Loss;
use crate::Change;

/// Lines that no test is expected to run. A pattern may leave these out.
const UNTESTABLE: [&str; 14] = [
    "pragma",
    "TYPE_CHECKING",
    "__main__",
    "NotImplemented",
    "abstract",
    "overload",
    "Protocol",
    "__repr__",
    "assert_never",
    "AssertionError",
    "...",
    "if 0",
    "if False",
    "pass",
];

pub fn lost<'e>(change: &Change, entry: &'e Entry, old: &'e TracedRun) -> Option<Loss<'e>> {
    let before = &old.run.coverage;
    if before.thresholds.is_empty() {
        return None;
    }
    let heeded = entry.new.iter().filter(|new| new.run.is_heeded());
    let after = heeded.clone().map(|new| &new.run.coverage);
    let after: Vec<&Coverage> = after
        .filter(|new| (new.is_on || !before.is_on) && !new.thresholds.is_empty())
        .collect();
    let (cause, files) = match lowered(before, &after) {
        Some(cause) => (cause, Vec::new()),
        None => lost_files(change, old, &after).or_else(|| lost_lines(change, old, &after))?,
    };
    let successor = heeded
        .into_iter()
        .find(|new| new.run.runner == old.run.runner);
    Some(Loss {
        old,
        successor,
        cause,
        files,
    })
}

fn lowered(before: &Coverage, after: &[&Coverage]) -> Option<String> {
    before.thresholds.iter().find_map(|(counted, &before)| {
        let asked = after
            .iter()
            .filter_map(|new| new.thresholds.get(counted).copied());
        match asked.reduce(f64::max) {
            Some(after) if after >= before => None,
            Some(after) => Some(format!(
                "accepts a coverage of `{after}` for {counted}, where it asked for {before}"
            )),
            None => Some(format!(
                "checks no coverage of {counted}, where it asked for {before}"
            )),
        }
    })
}

fn lost_files(
    change: &Change,
    old: &TracedRun,
    after: &[&Coverage],
) -> Option<(String, Vec<Arc<str>>)> {
    if after
        .iter()
        .any(|new| new.has_the_files_of(&old.run.coverage))
    {
        return None;
    }
    let files = measured(change, old, |path| {
        !after.iter().any(|new| new.counts(path))
    });
    (!files.is_empty()).then(|| {
        (
            "leaves code out of the coverage that it checks".to_owned(),
            files,
        )
    })
}

fn lost_lines(
    change: &Change,
    old: &TracedRun,
    after: &[&Coverage],
) -> Option<(String, Vec<Arc<str>>)> {
    let is_new = |pattern: &&String| {
        !old.run.coverage.ignored_lines.contains(*pattern)
            && after.iter().all(|new| new.ignored_lines.contains(*pattern))
    };
    after
        .first()?
        .ignored_lines
        .iter()
        .filter(is_new)
        .find_map(|pattern| {
            let regex = Regex::new(pattern).ok()?;
            let is_hidden =
                |line: &str| regex.is_match(line) && !UNTESTABLE.iter().any(|it| line.contains(it));
            let has_hidden = |path: &str| {
                change
                    .new
                    .files
                    .text(path)
                    .is_some_and(|it| it.lines().any(is_hidden))
            };
            let files = measured(change, old, has_hidden);
            (!files.is_empty()).then(|| {
                (
                    format!("leaves the lines that match `{pattern}` out of its coverage"),
                    files,
                )
            })
        })
}

/// The production files that counted for `old`, are still there, and are `wanted`.
fn measured(change: &Change, old: &TracedRun, wanted: impl Fn(&str) -> bool) -> Vec<Arc<str>> {
    let (base, run) = (change.base, &old.run);
    let mut languages = run.runner.languages.to_vec();
    languages.extend(run.runner.measured);
    let is_code = |path: &str| {
        Language::of_path(path).is_some_and(|it| languages.contains(&it))
            && change.policy.gates(path)
    };
    let has_functions = |path: &str| {
        change
            .new
            .files
            .measures(path)
            .is_some_and(|it| !it.functions.is_empty())
    };
    let mut files = base.files.under(&run.folder).to_vec();
    files.retain(|path| is_code(path) && run.coverage.counts(path) && wanted(path));
    files.retain(|path| has_functions(path) && !base.graph.looks_like_test(path));
    let loaded = LazyCell::new(|| reached_by_tests(&base.graph, &files));
    let counted = files
        .iter()
        .filter(|path| run.coverage.names_its_files() || loaded.contains(*path));
    counted.cloned().collect()
}
