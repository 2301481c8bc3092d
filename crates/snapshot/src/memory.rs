//! A snapshot of files given as text.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use sprag_syntax::{Language, Links, Measures, Suite, Tree};

use crate::{ContentId, Snapshot};

pub struct MemorySnapshot {
    paths: Vec<Arc<str>>,
    files: BTreeMap<Arc<str>, Arc<[u8]>>,
}

impl MemorySnapshot {
    pub fn new<P: AsRef<str>, C: AsRef<[u8]>>(files: impl IntoIterator<Item = (P, C)>) -> Self {
        let files: BTreeMap<Arc<str>, Arc<[u8]>> = files
            .into_iter()
            .map(|(path, content)| (path.as_ref().into(), content.as_ref().into()))
            .collect();
        let paths = files.keys().cloned().collect();
        Self { paths, files }
    }
}

impl Snapshot for MemorySnapshot {
    fn paths(&self) -> &[Arc<str>] {
        &self.paths
    }

    fn id(&self, path: &str) -> Option<ContentId> {
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        Some(hasher.hash_one(self.files.get(path)?).into())
    }

    fn read(&self, path: &str) -> Option<Arc<[u8]>> {
        self.files.get(path).cloned()
    }

    fn measures(&self, path: &str) -> Option<Arc<Measures>> {
        Some(Measures::of(&*self.tree(path)?).into())
    }

    fn links(&self, path: &str) -> Option<Arc<Links>> {
        Some(Links::of(&*self.tree(path)?).into())
    }

    fn suite(&self, path: &str) -> Option<Arc<Suite>> {
        Some(Suite::of(&*self.tree(path)?).into())
    }

    fn tree(&self, path: &str) -> Option<Arc<Tree>> {
        Some(Tree::parse(Language::of_path(path)?, self.files.get(path)?).into())
    }
}
