//! What the imports of one file lead to.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use sprag_syntax::links::{Import, When};

use crate::resolve::{Family, Resolver, Target};
use sprag_snapshot::paths;

#[derive(Debug, Default)]
pub struct Imports {
    /// One for each file, sorted by target.
    pub edges: Arc<[Edge]>,
    /// Outside test builds, in source order.
    pub packages: Vec<PackageUse>,
    pub unresolved: Vec<Unresolved>,
}

/// The tightest of a file's imports of another file of the repository.
#[derive(Clone, Debug, PartialEq)]
pub struct Edge {
    pub target: Arc<str>,
    pub line: u32,
    pub when: When,
}

/// An import of a package by its name.
#[derive(Clone, Debug, PartialEq)]
pub struct PackageUse {
    /// The package's real name, then the path inside it, all joined by `/`.
    pub path: String,
    pub line: u32,
}

/// A relative import that names no file.
#[derive(Clone, Debug, PartialEq)]
pub struct Unresolved {
    pub written: String,
    pub line: u32,
}

impl Edge {
    /// Whether it couples production code to other code, as an import of a style sheet does not.
    pub fn counts(&self) -> bool {
        self.when != When::Test && Family::of(&self.target).is_some()
    }
}

/// What an import of `path` takes: the file, or in Go its whole folder.
pub fn unit(path: &str) -> &str {
    if Family::of(path).is_some_and(|family| family.traits().takes_folders) {
        paths::folder(path)
    } else {
        path
    }
}

impl Imports {
    pub(crate) fn of(resolver: &dyn Resolver, path: &str) -> Option<Self> {
        let links = resolver.files().links(path)?;
        let (mut imports, mut edges) = (Self::default(), Vec::new());
        for import in links
            .imports
            .iter()
            .filter(|import| !import.written.is_empty())
        {
            for target in resolver.targets(path, import) {
                imports.add(import, target, &mut edges);
            }
        }
        edges.retain(|edge| *edge.target != *path);
        edges.sort_by(|a, b| (&a.target, Reverse(a.when)).cmp(&(&b.target, Reverse(b.when))));
        edges.dedup_by(|later, first| later.target == first.target);
        for edge in edges
            .iter_mut()
            .filter(|edge| !resolver.waits_for(path, &edge.target))
        {
            edge.when = edge.when.min(When::Deferred);
        }
        imports.edges = edges.into();
        Some(imports)
    }

    fn add(&mut self, import: &Import, target: Target, edges: &mut Vec<Edge>) {
        let Import { line, when, .. } = *import;
        match target {
            Target::File(target) => edges.push(Edge { target, line, when }),
            Target::Package(_) if when == When::Test => {}
            Target::Package(path) => self.packages.push(PackageUse { path, line }),
            Target::Missing => self.unresolved.push(Unresolved {
                written: import.written.to_string(),
                line,
            }),
        }
    }

    /// Whether both lead to the same files and packages, from whichever lines.
    pub(crate) fn leads_like(&self, other: &Self) -> bool {
        let same_edge = |(a, b): (&Edge, &Edge)| a.target == b.target && a.when == b.when;
        self.edges.len() == other.edges.len()
            && self.edges.iter().zip(&*other.edges).all(same_edge)
            && (self.packages.iter().map(|used| &used.path))
                .eq(other.packages.iter().map(|used| &used.path))
    }
}

/// Whether the text of an import holds one of `names`. It is far cheaper than resolving.
pub(crate) fn mentions(import: &Import, names: &FxHashSet<&str>) -> bool {
    import.names().any(|word| names.contains(word))
}

/// Whether it leads to a folder around it without naming that, as `..` does.
pub(crate) fn is_bare(import: &Import) -> bool {
    import.written.trim_end_matches('/').ends_with('.')
}
