//! The packages whose version a change moves.

use rustc_hash::FxHashSet;

use crate::Change;

/// Their names, as the manifest or lockfile at `path` spells them and as code imports them.
pub fn moved_packages(change: &Change, path: &str) -> Vec<String> {
    let [before, after] =
        [change.base, change.new].map(|side| side.files.text(path).unwrap_or_default());
    let known: FxHashSet<_> = pinned(&before).collect();
    let moved = pinned(&after)
        .filter(|pin| !known.contains(pin) && known.iter().any(|(package, _)| *package == pin.0));
    moved
        .flat_map(|(package, _)| [package.to_owned(), package.to_lowercase().replace('-', "_")])
        .collect()
}

/// Each line of a manifest or lockfile that has a version, with the package that it is about.
fn pinned(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_break = |c: char| !(c.is_alphanumeric() || "-_".contains(c));
    let is_locked = ["[[package]]", "lockfileVersion", "yarn lockfile"]
        .iter()
        .any(|sign| text.contains(sign));
    let mut section = "";
    text.lines().filter_map(move |line| {
        let head = line.split(['=', ':', '>', '<', '~']).next()?;
        let head = head
            .split_whitespace()
            .find(|word| *word != "require")
            .unwrap_or(head);
        let key = head
            .split(is_break)
            .rfind(|word| word.starts_with(char::is_alphabetic))?;
        if key == "name" || line.trim_end().ends_with(['{', ':']) {
            section = if key == "name" {
                line.split(is_break).rfind(|word| !word.is_empty())?
            } else {
                key
            };
        }
        let package = if key == "version" {
            Some(section).filter(|_| is_locked)?
        } else {
            key
        };
        line.contains(|c: char| c.is_ascii_digit())
            .then_some((package, line.trim().trim_end_matches(',')))
    })
}
