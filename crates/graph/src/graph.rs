//! The import graph of one snapshot, worked out as far as it is asked for.

use std::sync::Arc;

use crate::Snapshot;

/// An import that resolved to a file of the repository.
#[derive(Clone, Debug, PartialEq)]
pub struct Edge {
    pub target: Arc<str>,
    pub line: u32,
}

/// Files that import each other while they load.
#[derive(Clone, Debug, PartialEq)]
pub struct Cycle {
    /// Sorted.
    pub files: Vec<Arc<str>>,
    /// One short way round: each imports the next, and the last the first.
    pub example: Vec<Arc<str>>,
}

/// A relative import that names no file.
#[derive(Clone, Debug, PartialEq)]
pub struct Unresolved {
    pub written: String,
    pub line: u32,
}

/// A manifest or tsconfig that cannot be read.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub path: Arc<str>,
    pub message: String,
}

/// Where a name leads: a file, and the path that remains inside it.
#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    pub file: Arc<str>,
    pub inside: Vec<String>,
}

pub struct Graph<'s> {
    snapshot: &'s dyn Snapshot,
}

impl<'s> Graph<'s> {
    pub fn new(snapshot: &'s dyn Snapshot) -> Self {
        Self { snapshot }
    }

    /// One edge for each file that `path` imports, sorted by target.
    pub fn imports(&self, _path: &str) -> Arc<[Edge]> {
        Arc::new([])
    }

    /// Sorted, tests included.
    pub fn importers(&self, _path: &str) -> Vec<Arc<str>> {
        Vec::new()
    }

    pub fn fan_out(&self, _path: &str) -> u32 {
        0
    }

    pub fn fan_in(&self, _path: &str) -> u32 {
        0
    }

    /// Largest first.
    pub fn cycles(&self) -> Vec<Cycle> {
        Vec::new()
    }

    pub fn unresolved(&self, _path: &str) -> Vec<Unresolved> {
        Vec::new()
    }

    pub fn problems(&self) -> Vec<Problem> {
        Vec::new()
    }

    pub fn resolve(&self, _from: &str, _written: &str) -> Option<Arc<str>> {
        None
    }

    pub fn definition(&self, _from: &str, _written: &str) -> Option<Definition> {
        None
    }

    /// Every file that `path` imports, directly or not, sorted.
    pub fn reach(&self, _path: &str) -> Vec<Arc<str>> {
        Vec::new()
    }

    /// The untouched files that are test code in `base` and production code here.
    pub fn promoted_since(&self, _base: &Graph, _changed: &[Arc<str>]) -> Vec<Arc<str>> {
        Vec::new()
    }

    /// Whether the whole file is test code, and so free of the limits.
    pub fn is_test_code(&self, path: &str) -> bool {
        crate::runners::Runners::new(self.snapshot).collects(path)
    }

    /// If a test run reaches the tests in `path`, the conditions that other files put on that.
    pub fn collection(&self, _path: &str) -> Option<Vec<String>> {
        Some(Vec::new())
    }
}
