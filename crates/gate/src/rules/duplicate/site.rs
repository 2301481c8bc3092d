//! A passage in its file, and what can be said of two that are the same.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_grammars::signs::FROZEN_FOLDERS;
use sprag_snapshot::lazy::spread;
use sprag_snapshot::paths::{child, folder, folders};
use sprag_syntax::measures::{Function, Passage};
use sprag_syntax::{Family, Language, Measures};

use crate::Side;
use crate::rules::signs;

/// A passage with its file.
#[derive(Clone)]
pub(super) struct Site {
    pub path: Arc<str>,
    pub measures: Arc<Measures>,
    pub at: usize,
}

impl Site {
    pub fn passage(&self) -> &Passage {
        &self.measures.passages[self.at]
    }

    /// The function that it is, or is in.
    pub fn function(&self) -> &Function {
        let span = &self.passage().span;
        let functions = &self.measures.functions;
        let started = functions.partition_point(|it| it.span.start <= span.start);
        let mut around = functions[..started].iter();
        let function = around.rfind(|it| span.end <= it.span.end);
        function.expect("a passage is taken from a function")
    }

    fn overlaps(&self, other: &Self) -> bool {
        let (own, others) = (&self.passage().span, &other.passage().span);
        self.path == other.path && own.start < others.end && others.start < own.end
    }

    pub fn shares_a_function_with(&self, other: &Self) -> bool {
        self.overlaps(other) || self.path == other.path && self.function() == other.function()
    }

    /// Two definitions of one name in one scope are for different builds.
    pub fn is_variant_of(&self, other: &Self) -> bool {
        let is_one_scope = Family::of(&self.path).is_some_and(|it| it.traits().takes_folders);
        let scope = |path| match is_one_scope {
            true => folder(path),
            false => path,
        };
        let (own, others) = (self.function(), other.function());
        own.name == others.name
            && scope(&self.path) == scope(&other.path)
            && (self.path != other.path || own.span != others.span)
    }

    /// Whether other files can import it.
    pub fn is_in_a_library(&self) -> bool {
        !signs::stands_alone(&self.path)
            && self.measures.functions.iter().all(|it| it.name != "main")
    }

    /// Whether the two could be one. An example has to be whole without its neighbours.
    pub fn could_serve(&self, copy: &Self) -> bool {
        let is_near = !signs::stands_alone(&self.path) || folder(&self.path) == folder(&copy.path);
        is_near && !self.overlaps(copy) && !self.is_variant_of(copy)
    }

    pub fn is_plain_function(&self) -> bool {
        let name = &self.function().name;
        // The functions of a component share its state, and cannot be imported.
        let is_in_a_component =
            Language::of_path(&self.path).is_some_and(|it| it.markup().is_some());
        self.passage().is_function && signs::short_name(name) == name && !is_in_a_component
    }

    /// The nearest folder with a manifest, whose code can import each other.
    pub fn package(&self, side: &Side) -> &str {
        let manifests = Language::of_path(&self.path).map_or(&[][..], Language::manifests);
        let is_root = |folder: &&str| {
            let mut files = manifests.iter().map(|name| child(folder, name));
            files.any(|it| side.files.contains(&it))
        };
        folders(&self.path).find(is_root).unwrap_or_default()
    }

    /// Whether a name in both leads to one definition from here, and to another from `copy`.
    pub fn means_otherwise(&self, copy: &Self, side: &Side) -> bool {
        let text = side.files.text(&copy.path).unwrap_or_default();
        let span = &copy.passage().span;
        let code = text.get(span.start as usize..span.end as usize);
        let is_gap = |it: char| !it.is_alphanumeric() && it != '_';
        let mut names = FxHashSet::from_iter(code.unwrap_or_default().split(is_gap));
        names.retain(|it| !it.is_empty() && *it != copy.function().name);
        names.into_iter().any(|name| {
            let [own, other] = [self, copy].map(|it| side.graph.definition(&it.path, name));
            own.zip(other).is_some_and(|(own, other)| own != other)
        })
    }

    /// Whether `copy` can give way to a call of this.
    pub fn can_replace(&self, copy: &Self, side: &Side) -> bool {
        self.is_plain_function()
            && copy.is_plain_function()
            && (self.is_in_a_library() || self.path == copy.path)
            && self.package(side) == copy.package(side)
    }
}

/// In the order of the files and of their text, the longest first.
pub(super) fn sites(side: &Side, paths: &[Arc<str>]) -> Vec<Site> {
    let in_file = |path: &Arc<str>| {
        let is_frozen = folder(path)
            .split('/')
            .any(|it| FROZEN_FOLDERS.contains(&it));
        let measures = (!is_frozen).then(|| side.files.measures(path));
        let measures = measures.flatten().unwrap_or_default();
        let site = |at| Site {
            path: path.clone(),
            measures: measures.clone(),
            at,
        };
        let mut sites: Vec<_> = (0..measures.passages.len()).map(site).collect();
        sites.sort_by_key(|it| (it.passage().span.start, Reverse(it.passage().span.end)));
        sites
    };
    spread(paths, in_file).into_iter().flatten().collect()
}

/// The sites of each hash that has more than one.
pub(super) fn twins(sites: &[Site]) -> FxHashMap<u64, Vec<&Site>> {
    let mut sorted: Vec<_> = sites.iter().map(|it| (it.passage().hash, it)).collect();
    sorted.sort_by_key(|(hash, _)| *hash);
    let groups = sorted.chunk_by(|a, b| a.0 == b.0).filter(|it| it.len() > 1);
    let entry = |group: &[(u64, _)]| (group[0].0, group.iter().map(|it| it.1).collect());
    groups.map(entry).collect()
}
