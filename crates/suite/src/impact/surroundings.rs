//! The code that one test file imports, near and far.

use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_grammars::testing::DEPENDENCY_FILES;
use sprag_graph::Side;
use sprag_snapshot::paths::folders;
use sprag_syntax::Language;

use super::ChangeImpact;
use super::definition::{Definition, definitions, labels};
use super::words::WordChange;
use crate::Change;
use crate::interpret::{is_suite_file, neighbours, package};

/// With more files than this in reach, what a test calls is not followed through them.
const MAX_FILES_READ: usize = 80;

pub type Names<'t> = FxHashSet<&'t str>;
type Index = FxHashMap<Box<str>, Vec<Definition>>;

pub struct Surroundings {
    pub path: Arc<str>,
    /// The production files, on either side.
    pub files: FxHashSet<Arc<str>>,
    /// The folder of the nearest manifest.
    pub package: String,
    /// The definitions of `files` by name; `None` where there are too many to read.
    index: OnceLock<Option<Index>>,
    /// Which of the changed inputs it names.
    pub named_inputs: OnceLock<Vec<usize>>,
    /// Of its own test code.
    pub edit: OnceLock<Arc<WordChange>>,
}

impl Surroundings {
    pub fn of(change: &Change, path: &Arc<str>) -> Self {
        let sides = [change.base, change.new].into_iter();
        let sides = sides.filter(|side| side.files.contains(path));
        let homes = folders(path).filter(|folder| has_manifest(change.base, folder));
        Self {
            path: path.clone(),
            files: sides.flat_map(|side| files_in_reach(side, path)).collect(),
            package: homes
                .max_by_key(|it| it.len())
                .unwrap_or_default()
                .to_owned(),
            index: OnceLock::new(),
            named_inputs: OnceLock::new(),
            edit: OnceLock::new(),
        }
    }

    /// `names`, and all that their definitions name in turn. `None` where that tells nothing:
    /// the files are too many, or define none of the names.
    pub fn called<'s>(&'s self, impact: &ChangeImpact, names: &Names<'s>) -> Option<Names<'s>> {
        let index = self.index.get_or_init(|| self.read(impact)).as_ref()?;
        if !names.iter().any(|name| index.contains_key(*name)) {
            return None;
        }
        let open = index.values().flatten().filter(|it| it.is_open);
        let mut pending: Vec<_> = open.flat_map(|it| labels(&it.code)).collect();
        pending.extend(names);
        let mut called = Names::default();
        while let Some(name) = pending.pop() {
            if called.insert(name) {
                let found = index.get(name).into_iter().flatten();
                pending.extend(found.flat_map(|it| labels(&it.code)));
            }
        }
        Some(called)
    }

    pub fn is_large(&self) -> bool {
        self.files.len() > MAX_FILES_READ
    }

    fn read(&self, impact: &ChangeImpact) -> Option<Index> {
        if self.is_large() {
            return None;
        }
        let mut index = Index::default();
        let sources = self.files.iter().filter_map(|path| impact.new_source(path));
        for definition in sources.flat_map(|source| definitions(&source)) {
            let name = definition.name.clone();
            index.entry(name).or_default().push(definition);
        }
        Some(index)
    }
}

pub fn has_manifest(side: &Side, folder: &str) -> bool {
    let mut names = DEPENDENCY_FILES.split_whitespace();
    names.any(|name| side.files.contains(&format!("{folder}{name}")))
}

fn files_in_reach(side: &Side, path: &Arc<str>) -> Vec<Arc<str>> {
    let mut starts = neighbours(side, path);
    if Language::of_path(path) == Some(Language::Go) {
        starts.extend(package(side, path));
    }
    starts.push(path.clone());
    let mut files = FxHashSet::from_iter(starts.iter().cloned());
    while let Some(file) = starts.pop() {
        for edge in side.graph.imports(&file).iter() {
            if files.insert(edge.target.clone()) {
                starts.push(edge.target.clone());
            }
        }
    }
    let files = files.into_iter();
    files.filter(|file| !is_suite_file(side, file)).collect()
}
