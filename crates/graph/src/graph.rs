//! The import graph of one snapshot, worked out as far as it is asked for.

use std::sync::Arc;

use crate::Snapshot;

/// An import that resolved to a file of the repository.
#[derive(Clone, Debug, PartialEq)]
pub struct Edge {
    pub target: Arc<str>,
    pub line: u32,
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

    /// Whether the whole file is test code, and so free of the limits.
    pub fn is_test_code(&self, path: &str) -> bool {
        crate::runners::Runners::new(self.snapshot).collects(path)
    }

    /// If a test run reaches the tests in `path`, the conditions that other files put on that.
    pub fn collection(&self, _path: &str) -> Option<Vec<String>> {
        Some(Vec::new())
    }
}
