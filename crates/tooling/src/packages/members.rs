//! The packages that a workspace lists.

use sprag_grammars::tools::Ecosystem;
use sprag_snapshot::document::{self, select, texts};
use sprag_snapshot::{Snapshot, paths};

use crate::PathSet;

pub struct Members {
    manifests: PathSet,
    left_out: PathSet,
}

impl Members {
    /// `None` unless `root` is the root of a workspace.
    pub fn at(files: &dyn Snapshot, ecosystem: &Ecosystem, root: &str) -> Option<Self> {
        let listed = |(file, key): &(&str, &str)| {
            let document = document::shared(files, &paths::child(root, file));
            let lists = select(&document, key)
                .into_iter()
                .filter(|it| it.is_array());
            Vec::from_iter(lists.flat_map(texts))
        };
        let globs = ecosystem.members.iter().flat_map(listed);
        let (left_out, wanted): (Vec<String>, Vec<String>) =
            globs.partition(|glob| glob.starts_with('!'));
        let manifests = wanted
            .iter()
            .map(|glob| format!("{glob}/{}", ecosystem.manifest));
        (!wanted.is_empty()).then(|| Self {
            manifests: PathSet::globs(root, manifests),
            left_out: PathSet::globs(root, left_out.iter().map(|glob| &glob[1..])),
        })
    }

    pub fn holds(&self, manifest: &str) -> bool {
        self.manifests.matches(manifest) && !self.left_out.matches(manifest)
    }
}
