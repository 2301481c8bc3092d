//! The changed files that are no source code: data, templates, documents and manifests.

use std::cell::LazyCell;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;
use sprag_grammars::testing::{DEPENDENCY_FILES, SNAPSHOT_ENDINGS};
use sprag_snapshot::lazy::{Memo, spread};
use sprag_syntax::{Language, Word};

use super::pins::moved_packages;
use super::surroundings::Surroundings;
use super::words::{WordChange, mentions, syllables};
use crate::Change;
use crate::interpret::is_suite_file;
use crate::model::source::{file_name, folder};

pub struct Inputs {
    pub all: Vec<Input>,
    /// For each production file, the places of those that it names.
    named: Memo<Vec<usize>>,
}

pub struct Input {
    pub path: Arc<str>,
    /// What code calls it by: its own name, or for a manifest those of the packages that moved.
    names: Vec<String>,
    is_manifest: bool,
    pub is_test_data: bool,
    words: OnceLock<WordChange>,
}

impl Inputs {
    pub fn of(change: &Change) -> Self {
        let is_input = |path: &&Arc<str>| {
            Language::of_path(path).is_none()
                && !SNAPSHOT_ENDINGS.iter().any(|ending| path.ends_with(ending))
                && (is_manifest(path) || !is_suite_file(change.base, path))
        };
        let input = |path: &Arc<str>| Input {
            path: path.clone(),
            names: match is_manifest(path) {
                true => moved_packages(change, path),
                false => vec![file_name(path).to_owned()],
            },
            is_manifest: is_manifest(path),
            is_test_data: is_test_data(path),
            words: OnceLock::new(),
        };
        Self {
            all: change.paths.iter().filter(is_input).map(input).collect(),
            named: Memo::default(),
        }
    }

    /// The places of those that the test file, or code that it reaches, names.
    pub fn named_in(&self, change: &Change, around: &Surroundings) -> Vec<usize> {
        let files = Vec::from_iter(around.files.iter().filter(|it| **it != around.path));
        let by_code =
            |path: &&Arc<str>| self.named.get(path, || self.named_by(change, path, false));
        let mut named = spread(&files, by_code).concat();
        named.extend(self.named_by(change, &around.path, true));
        named.sort_unstable();
        named.dedup();
        named
    }

    fn named_by(&self, change: &Change, path: &str, is_test: bool) -> Vec<usize> {
        let files = change.new.files;
        let words = LazyCell::new(|| files.words(path).unwrap_or_default());
        let text = LazyCell::new(|| files.text(path).unwrap_or_default());
        let is_named = |input: &Input| {
            let names = input.names.iter().filter(|_| is_test || !input.is_prose());
            // A test may read a manifest as it does any file.
            let own = Some(file_name(&input.path)).filter(|_| is_test && input.is_manifest);
            let mut names = names.map(String::as_str).chain(own);
            names.any(|name| words.holds_all(Word::all_in(name)) && input.is_named_in(&text, name))
        };
        (0..self.all.len())
            .filter(|&at| is_named(&self.all[at]))
            .collect()
    }
}

impl Input {
    /// Code that merely points its reader to a document does not depend on it.
    pub fn is_prose(&self) -> bool {
        is_prose(&self.path)
    }

    fn is_named_in(&self, text: &str, name: &str) -> bool {
        match self.is_prose() {
            true => ['"', '\'']
                .iter()
                .any(|end| text.contains(&format!("{name}{end}"))),
            false => mentions(text, name),
        }
    }

    pub fn words(&self, change: &Change) -> &WordChange {
        self.words.get_or_init(|| {
            let sides = [change.base.files, change.new.files];
            // By chance alone, a picture holds every short word.
            let mut openings = sides.iter().filter_map(|it| it.opening(&self.path));
            if self.is_manifest || openings.any(|it| it.contains('\0')) {
                return WordChange::default();
            }
            let [before, after] = sides.map(|it| it.text(&self.path).unwrap_or_default());
            WordChange::of_texts(
                &lines_only_in(&before, &after),
                &lines_only_in(&after, &before),
            )
        })
    }
}

pub fn is_prose(path: &str) -> bool {
    [".md", ".mdx", ".rst"].iter().any(|it| path.ends_with(it))
}

/// Whether a file that is no source lies among the tests.
pub fn is_test_data(path: &str) -> bool {
    const FOLDERS: [&str; 5] = ["test", "tests", "testdata", "spec", "fixtures"];
    !is_manifest(path)
        && !path.starts_with('.')
        && syllables(folder(path))
            .iter()
            .any(|it| FOLDERS.contains(&it.as_str()))
}

fn lines_only_in(text: &str, other: &str) -> String {
    let others: FxHashSet<_> = other.lines().collect();
    Vec::from_iter(text.lines().filter(|line| !others.contains(line))).join("\n")
}

fn is_manifest(path: &str) -> bool {
    let name = file_name(path);
    name.starts_with("requirements") || DEPENDENCY_FILES.split_whitespace().any(|it| it == name)
}
