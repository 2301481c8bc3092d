//! Who must review the gate's own files.

use sprag_snapshot::Snapshot;
use sprag_snapshot::gitignore::Pattern;

use super::{Wire, finding};
use crate::policy::CONFIG_PATH;
use crate::{Change, Finding};

/// The first that exists counts.
const PLACES: [&str; 4] = [
    ".github/CODEOWNERS",
    "CODEOWNERS",
    "docs/CODEOWNERS",
    ".gitlab/CODEOWNERS",
];
const RECORDS: [&str; 3] = [
    CONFIG_PATH,
    ".sprag/baseline/any.toml",
    ".sprag/waivers/any.toml",
];

fn read(files: &dyn Snapshot) -> (&'static str, String) {
    let found = PLACES
        .into_iter()
        .find_map(|path| Some((path, files.text(path)?)));
    found.unwrap_or((PLACES[0], String::new()))
}

/// The last line that matches decides.
fn owners_of(text: &str, path: &str) -> Vec<String> {
    let mut lines = text
        .lines()
        .rev()
        .map(|line| line.split('#').next().unwrap_or(line).split_whitespace());
    let owners = lines.find_map(|mut words| {
        Pattern::new("", words.next()?)
            .matches(path)
            .then_some(words)
    });
    owners
        .into_iter()
        .flatten()
        .map(str::to_lowercase)
        .collect()
}

pub fn dropped(change: &Change, wires: &[Wire]) -> Option<Finding> {
    let changed = PLACES.into_iter().find(|path| change.touches(path))?;
    let ((old_place, old), (new_place, new)) = (read(change.base.files), read(change.new.files));
    let wiring = wires
        .iter()
        .filter_map(|wire| wire.trail.last())
        .map(String::as_str);
    let mut paths = RECORDS
        .into_iter()
        .chain(wiring)
        .map(|path| (path, path))
        .chain([(old_place, new_place)]);
    // Any one owner may approve. Where the gate has no line of its own, the team is free to grow.
    let is_singled_out = old.contains("sprag");
    let message = paths.find_map(|(old_path, path)| {
        let (before, after) = (owners_of(&old, old_path), owners_of(&new, path));
        let path = path.trim_end_matches("any.toml");
        before.first()?;
        let added = after
            .iter()
            .find(|owner| is_singled_out && !before.contains(owner));
        let added = added.map(|owner| format!("`{owner}` may now approve changes to {path}"));
        added.or(after
            .is_empty()
            .then(|| format!("{path} no longer has a code owner")))
    })?;
    Some(finding(change, changed, "CODEOWNERS", message))
}
