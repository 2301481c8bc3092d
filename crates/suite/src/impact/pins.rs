//! The packages whose version a change moves.

use sprag_tooling::packages::moved_pins;

use crate::Change;

/// Their names, as the manifest or lockfile at `path` spells them and as code imports them.
pub fn moved_packages(change: &Change, path: &str) -> Vec<String> {
    let [before, after] =
        [change.base, change.new].map(|side| side.files.text(path).unwrap_or_default());
    let moved = moved_pins(&before, &after).into_iter();
    moved
        .flat_map(|package| [package.to_owned(), package.to_lowercase().replace('-', "_")])
        .collect()
}
