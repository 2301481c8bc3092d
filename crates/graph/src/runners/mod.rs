//! Which files the Python and JavaScript test runners collect, by their configuration.

use crate::Snapshot;

pub struct Runners<'s> {
    snapshot: &'s dyn Snapshot,
}

impl<'s> Runners<'s> {
    pub fn new(snapshot: &'s dyn Snapshot) -> Self {
        Self { snapshot }
    }

    /// Whether a runner looks for tests in `path`.
    pub fn collects(&self, path: &str) -> bool {
        self.snapshot.contains(path) && (path.contains("test_") || path.contains(".test."))
    }
}
