//! What is known about each version of a source file, whichever snapshot holds it.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;
use sprag_graph::ContentId;
use sprag_syntax::{Facts, Language, Links, Measures, Suite, Tree};

/// The latest trees are kept up to this much source, as rules ask again for the changed files.
const KEPT_SOURCE_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Source {
    pub id: ContentId,
    pub language: Language,
}

#[derive(Default)]
pub struct FactStore {
    records: Mutex<FxHashMap<Source, Arc<Record>>>,
    /// Newest first.
    trees: Mutex<VecDeque<(Source, Arc<Tree>)>>,
}

#[derive(Default)]
pub struct Record {
    /// Held while the file is analysed, so that two threads do not both do it.
    analysis: Mutex<()>,
    measures: OnceLock<Arc<Measures>>,
    links: OnceLock<Arc<Links>>,
    suite: OnceLock<Arc<Suite>>,
}

/// A part of [`Facts`] that can be asked for alone.
pub trait Fact: Sized {
    fn slot(record: &Record) -> &OnceLock<Arc<Self>>;
}

impl Fact for Measures {
    fn slot(record: &Record) -> &OnceLock<Arc<Self>> {
        &record.measures
    }
}

impl Fact for Links {
    fn slot(record: &Record) -> &OnceLock<Arc<Self>> {
        &record.links
    }
}

impl Fact for Suite {
    fn slot(record: &Record) -> &OnceLock<Arc<Self>> {
        &record.suite
    }
}

impl FactStore {
    pub fn knows(&self, source: Source) -> bool {
        self.records.lock().unwrap().contains_key(&source)
    }

    pub fn get<F: Fact>(
        &self,
        source: Source,
        read: impl FnOnce() -> Option<Arc<[u8]>>,
    ) -> Option<Arc<F>> {
        let record = self
            .records
            .lock()
            .unwrap()
            .entry(source)
            .or_default()
            .clone();
        let _turn = record.analysis.lock().unwrap();
        if F::slot(&record).get().is_none() {
            let facts = Facts::of(&*self.tree(source, read)?);
            record.measures.get_or_init(|| facts.measures.into());
            record.links.get_or_init(|| facts.links.into());
            record.suite.get_or_init(|| facts.suite.into());
        }
        F::slot(&record).get().cloned()
    }

    pub fn tree(
        &self,
        source: Source,
        read: impl FnOnce() -> Option<Arc<[u8]>>,
    ) -> Option<Arc<Tree>> {
        if let Some((_, tree)) = self.trees.lock().unwrap().iter().find(|at| at.0 == source) {
            return Some(tree.clone());
        }
        let tree = Arc::new(Tree::parse(source.language, &read()?));
        let mut trees = self.trees.lock().unwrap();
        let mut bytes = 0;
        trees.retain(|(_, kept)| {
            bytes += kept.text().len();
            bytes <= KEPT_SOURCE_BYTES
        });
        trees.push_front((source, tree.clone()));
        Some(tree)
    }
}
