//! One side of a change.

use std::sync::OnceLock;

use sprag_snapshot::Snapshot;
use sprag_tooling::ci::{self, Concern, Job};

use crate::Graph;

/// One snapshot with its import graph.
pub struct Side<'s> {
    pub files: &'s dyn Snapshot,
    pub graph: Graph<'s>,
    ci_jobs: OnceLock<Vec<Job>>,
}

impl<'s> Side<'s> {
    pub fn new(files: &'s dyn Snapshot) -> Self {
        let graph = Graph::new(files);
        Self {
            files,
            graph,
            ci_jobs: OnceLock::new(),
        }
    }

    pub fn ci_jobs(&self) -> &[Job] {
        self.ci_jobs
            .get_or_init(|| ci::jobs(self.files, Concern::All))
    }
}
