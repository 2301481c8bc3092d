//! Reads what surrounds the code (configs, scripts, CI, hooks, manifests) by what it does, for
//! the rules that guard it.

pub mod conftest;
pub mod hiding;
pub mod loosening;
pub mod manifests;
pub mod runs;
mod steps;
pub mod wiring;

use sprag_graph::Snapshot;
use sprag_graph::runners::paths::name_of;
use sprag_syntax::Language;

/// The first line of `path` that holds the earliest of `marks` that it holds at all.
pub fn line_of<'m>(
    files: &dyn Snapshot,
    path: &str,
    marks: impl IntoIterator<Item = &'m str>,
) -> u32 {
    let text = files.text(path).unwrap_or_default();
    let found = marks
        .into_iter()
        .find_map(|mark| text.lines().position(|line| line.contains(mark)));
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
        None => {
            extension
                .is_none_or(|it| ["sh", "bash", "mk", "just", "toml", "ini", "cfg"].contains(&it))
                || name == "package.json"
                || steps::is_pipeline(path)
        }
    }
}

/// Keeps the first of the findings that say the same.
fn distinct(mut findings: Vec<crate::Finding>) -> Vec<crate::Finding> {
    let mut seen = rustc_hash::FxHashSet::default();
    findings.retain(|finding| seen.insert(finding.id.clone()));
    findings
}
