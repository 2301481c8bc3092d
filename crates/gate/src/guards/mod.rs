//! Reads what surrounds the code (configs, scripts, CI, hooks, manifests) by what it does, for
//! the rules that guard it.

pub mod conftest;
pub mod hiding;
pub mod loosening;
pub mod runs;
pub mod wiring;

use rustc_hash::FxHashSet;
use sprag_syntax::Language;
use sprag_tooling::runners::paths::name_of;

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
fn quoted(text: &str) -> impl Iterator<Item = &str> {
    let quotes = text.split('`').skip(1).step_by(2);
    quotes.clone().chain(quotes.flat_map(str::split_whitespace))
}

/// Whether a file may decide what CI, a hook or a package script runs.
fn may_hold_commands(path: &str) -> bool {
    let name = name_of(path);
    let extension = name
        .trim_start_matches('.')
        .rsplit_once('.')
        .map(|(_, extension)| extension);
    match Language::of_path(path) {
        Some(_) => name == "noxfile.py",
        None if path.starts_with(".sprag") || name == "Cargo.toml" => false,
        None => {
            extension
                .is_none_or(|it| ["sh", "bash", "mk", "just", "toml", "ini", "cfg"].contains(&it))
                || name == "package.json"
                || sprag_tooling::ci::is_pipeline(path)
        }
    }
}

/// Keeps the first of the findings that say the same.
fn distinct(mut findings: Vec<Finding>) -> Vec<Finding> {
    let mut seen = FxHashSet::default();
    findings.retain(|finding| seen.insert(finding.id.clone()));
    findings
}
