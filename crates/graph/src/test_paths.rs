//! What a path alone says of whether a file is for tests.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use sprag_grammars::imports::{LOADED_BY_RUNNERS, TEST_FOLDERS};
use sprag_snapshot::paths::{folder, name};

pub fn in_test_folder(path: &str) -> bool {
    static NAMES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| TEST_FOLDERS.split(' ').collect());
    folder(path).split('/').any(|part| NAMES.contains(part))
}

/// Whether more than a folder with an everyday name says that the file is for tests.
pub(crate) fn is_named_for_tests(path: &str) -> bool {
    let is_telling = |part: &str| part.contains("test") || part.contains("spec");
    let mut folders = folder(path).split('/').skip(1);
    is_telling(name(path)) || !folders.any(|part| part == "test")
}

pub(crate) fn is_loaded_by_runners(path: &str) -> bool {
    let mut marks = LOADED_BY_RUNNERS.split_ascii_whitespace();
    marks.any(|mark| path.contains(mark))
}
