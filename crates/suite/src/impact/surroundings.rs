//! The code that one test file imports, near and far.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;
use sprag_grammars::testing::DEPENDENCY_FILES;
use sprag_graph::Side;
use sprag_snapshot::lazy::{Memo, closure};
use sprag_snapshot::paths::{folder, folders};
use sprag_syntax::Language;
use sprag_syntax::suite::Term;

use super::ChangeImpact;
use super::calls::{Called, Calls};
use crate::Change;
use crate::interpret::{is_suite_file, neighbours, package};

/// With more files than this in reach, what a test calls is not followed through them.
const MAX_FILES_READ: usize = 80;

pub type Names<'t> = FxHashSet<&'t str>;

#[derive(Default)]
pub struct Surroundings {
    pub path: Arc<str>,
    /// The production files, on either side.
    pub files: FxHashSet<Arc<str>>,
    /// Its imports show nothing of what it runs, as in a Go package that has only tests.
    pub is_apart: bool,
    /// The folder of the nearest manifest.
    pub package: String,
    /// What the programs of its package are built from, if it can start them.
    pub programs: FxHashSet<Arc<str>>,
    /// Of `files`; `None` where there are too many to read.
    calls: OnceLock<Option<Calls>>,
    /// Which of the changed inputs it names.
    pub named_inputs: OnceLock<Vec<usize>>,
    /// Of each class that has been asked for.
    pub bases: Memo<Vec<String>>,
    /// The values of each name that has been asked for.
    pub constants: Memo<Vec<Term>>,
}

impl Surroundings {
    pub fn of(change: &Change, path: &Arc<str>) -> Self {
        let sides = [change.base, change.new].into_iter();
        let sides = sides.filter(|side| side.files.contains(path));
        let homes = folders(path).filter(|it| has_manifest(change.base, it));
        let files = FxHashSet::from_iter(sides.flat_map(|side| files_in_reach(side, path)));
        let is_beside = |file: &Arc<str>| folder(file) == folder(path);
        let is_go = Language::of_path(path) == Some(Language::Go);
        let package = homes.max_by_key(|it| it.len()).unwrap_or_default();
        Self {
            path: path.clone(),
            programs: programs(change, path, package),
            is_apart: files.is_empty() || is_go && !files.iter().any(is_beside),
            files,
            package: package.to_owned(),
            calls: OnceLock::new(),
            named_inputs: OnceLock::new(),
            bases: Memo::default(),
            constants: Memo::default(),
        }
    }

    /// `names`, and all that their definitions name in turn. `None` where that tells nothing:
    /// the files are too many, or define none of the names.
    pub fn called(&self, impact: &ChangeImpact, names: &Names) -> Option<Called<'_>> {
        let read = || (!self.is_large()).then(|| Calls::of(impact, &Vec::from_iter(&self.files)));
        self.calls
            .get_or_init(read)
            .as_ref()?
            .from(names.iter().copied())
    }

    pub fn is_large(&self) -> bool {
        self.files.len() > MAX_FILES_READ
    }
}

pub fn has_manifest(side: &Side, folder: &str) -> bool {
    let mut names = DEPENDENCY_FILES.split_whitespace();
    names.any(|name| side.files.contains(&format!("{folder}{name}")))
}

/// Cargo builds the binaries of a package for its integration tests. That matters only where
/// something outside the package has changed.
fn programs(change: &Change, path: &str, package: &str) -> FxHashSet<Arc<str>> {
    let is_integration_test = path.ends_with(".rs") && path[package.len()..].starts_with("tests/");
    if !is_integration_test || change.paths.iter().all(|it| it.starts_with(package)) {
        return FxHashSet::default();
    }
    let roots =
        ["src/main.rs", "src/bin/"].map(|it| change.new.files.under(&format!("{package}{it}")));
    FxHashSet::from_iter(imported_from(change.new, roots.concat()))
}

fn files_in_reach(side: &Side, path: &Arc<str>) -> Vec<Arc<str>> {
    let mut starts = neighbours(side, path);
    if Language::of_path(path) == Some(Language::Go) {
        starts.extend(package(side, path));
    }
    starts.push(path.clone());
    imported_from(side, starts)
}

/// The production files among `starts` and all that they import.
fn imported_from(side: &Side, starts: Vec<Arc<str>>) -> Vec<Arc<str>> {
    let targets = |file: &Arc<str>| {
        let edges = side.graph.imports(file);
        edges.iter().map(|edge| edge.target.clone()).collect()
    };
    let files = closure(starts, targets).into_iter();
    files.filter(|file| !is_suite_file(side, file)).collect()
}
