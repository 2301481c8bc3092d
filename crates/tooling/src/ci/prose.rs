//! Whether a path filter of a workflow leaves out only what no test depends on.

use sprag_grammars::imports::{SCRIPT_TEST_MARKS, TEST_FOLDERS};
use sprag_grammars::tools::{
    DOCUMENTATION_FOLDERS, PROSE_EXTENSIONS, PROSE_NAMES, SIDE_FOLDERS, listed,
};
use sprag_snapshot::{Snapshot, paths};

use crate::PathSet;
use crate::path_set::fixed_start;

/// Judges by the files that the glob matches, and not by how it sounds.
pub(super) fn is_prose(files: &dyn Snapshot, glob: &str) -> bool {
    if is_prose_file(glob) {
        return true;
    }
    let set = PathSet::globs("", [glob]);
    let below = files.under(fixed_start(glob)).iter();
    let matched: Vec<&str> = below
        .map(|path| &**path)
        .filter(|path| set.matches(path))
        .collect();
    // A site of documentation has code of its own, but no tests, and no package that tests import.
    let has_prose = matched.iter().any(|path| is_prose_file(path));
    let is_site = has_prose && !matched.iter().any(|path| shows_tested_code(path));
    matched
        .iter()
        .all(|path| is_prose_file(path) || is_site && lies_in(DOCUMENTATION_FOLDERS, path))
}

fn is_prose_file(path: &str) -> bool {
    let name = paths::name(path).to_lowercase();
    let stem = name
        .trim_end_matches(".txt")
        .split(['-', '_'])
        .next()
        .unwrap_or_default();
    listed(PROSE_EXTENSIONS, paths::extension(&name))
        || listed(PROSE_NAMES, stem)
        || name.starts_with('.') && name.ends_with("ignore")
        || lies_in(SIDE_FOLDERS, path)
}

fn shows_tested_code(path: &str) -> bool {
    let name = paths::name(path);
    let is_test =
        name.starts_with("test_") || SCRIPT_TEST_MARKS.split(' ').any(|mark| name.contains(mark));
    !is_prose_file(path) && (is_test || name == "__init__.py" || lies_in(TEST_FOLDERS, path))
}

fn lies_in(folders: &str, path: &str) -> bool {
    paths::folder(path)
        .split('/')
        .any(|name| listed(folders, name))
}
