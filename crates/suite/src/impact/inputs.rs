//! The changed files that are no source code: data, templates, documents and manifests.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;
use sprag_grammars::testing::{DEPENDENCY_FILES, SNAPSHOT_ENDINGS};
use sprag_syntax::Language;

use super::pins::moved_packages;
use super::surroundings::Surroundings;
use super::words::{WordChange, syllables};
use crate::Change;
use crate::interpret::is_suite_file;
use crate::model::source::{file_name, folder};

pub struct Inputs(pub Vec<Input>);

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
        Self(change.paths.iter().filter(is_input).map(input).collect())
    }

    /// The places of those that the test file, or code that it reaches, names.
    pub fn named_in(&self, change: &Change, around: &Surroundings) -> Vec<usize> {
        let mut unseen: Vec<_> = (0..self.0.len()).collect();
        unseen.retain(|&at| !self.0[at].names.is_empty());
        let mut named = Vec::new();
        for path in around.files.iter().chain([&around.path]) {
            if unseen.is_empty() {
                break;
            }
            let text = change.new.files.text(path).unwrap_or_default();
            let is_test = *path == around.path;
            let is_named = |at: &mut usize| self.0[*at].is_named_in(&text, is_test);
            named.extend(unseen.extract_if(.., is_named));
        }
        named
    }
}

impl Input {
    /// Code that merely points its reader to a document does not depend on it.
    pub fn is_prose(&self) -> bool {
        [".md", ".mdx", ".rst"]
            .iter()
            .any(|it| self.path.ends_with(it))
    }

    fn is_named_in(&self, text: &str, is_test: bool) -> bool {
        let is_quoted = |name| {
            ['"', '\'']
                .iter()
                .any(|end| text.contains(&format!("{name}{end}")))
        };
        self.names.iter().any(|name| match self.is_prose() {
            true => is_test && is_quoted(name),
            false => mentions(text, name),
        })
    }

    pub fn words(&self, change: &Change) -> &WordChange {
        self.words.get_or_init(|| {
            if self.is_manifest {
                return WordChange::default();
            }
            let [before, after] = [change.base, change.new]
                .map(|side| side.files.text(&self.path).unwrap_or_default());
            WordChange::of_texts(
                &lines_only_in(&before, &after),
                &lines_only_in(&after, &before),
            )
        })
    }
}

/// Whether a file that is no source lies among the tests.
pub fn is_test_data(path: &str) -> bool {
    const FOLDERS: [&str; 5] = ["test", "tests", "testdata", "spec", "fixtures"];
    !is_manifest(path)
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

/// Whether `name` stands in `text` as a whole word.
fn mentions(text: &str, name: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut places = text.match_indices(name).map(|(at, _)| at);
    places.any(|at| !text[..at].ends_with(is_word) && !text[at + name.len()..].starts_with(is_word))
}
