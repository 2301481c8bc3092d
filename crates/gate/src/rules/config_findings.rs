//! Places and merges the findings about configs, scripts and CI jobs.

use rustc_hash::FxHashSet;

use crate::{Change, Finding};

/// The line of `path` to point at: a new one with the earliest of `marks` that a new line holds,
/// or else the first that differs.
pub fn line_of<'m>(change: &Change, path: &str, marks: impl IntoIterator<Item = &'m str>) -> u32 {
    let [old, new] =
        [change.base, change.new].map(|side| side.files.text(path).unwrap_or_default());
    let known: FxHashSet<&str> = old.lines().collect();
    let holding = |mark: &str| {
        new.lines()
            .position(|line| line.contains(mark) && !known.contains(line))
    };
    let differing = || {
        new.lines()
            .zip(old.lines())
            .position(|(new, old)| new != old)
    };
    let found = marks
        .into_iter()
        .chain([""])
        .find_map(holding)
        .or_else(differing);
    found.map_or(1, |index| index as u32 + 1)
}

/// What stands between backticks, whole and then word by word.
pub fn quoted(text: &str) -> impl Iterator<Item = &str> {
    let quotes = text.split('`').skip(1).step_by(2);
    quotes.clone().chain(quotes.flat_map(str::split_whitespace))
}

/// Keeps the first of the findings that say the same.
pub fn distinct(mut findings: Vec<Finding>) -> Vec<Finding> {
    let mut seen = FxHashSet::default();
    findings.retain(|finding| seen.insert(finding.id.clone()));
    findings
}
