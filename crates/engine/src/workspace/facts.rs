//! What is known about each version of a source file, whichever snapshot holds it.

use std::any::Any;
use std::mem::take;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sprag_repo::Cache;
use sprag_snapshot::ContentId;
use sprag_snapshot::lazy::drop_later;
use sprag_snapshot::recall::Note;
use sprag_syntax::links::Specifiers;
use sprag_syntax::secrets::Credentials;
use sprag_syntax::suite::HasCases;
use sprag_syntax::{Language, Links, Measures, Suite, Tree, TypeNames, Uses, Words};

use super::layouts::Layouts;
use super::trees::{Need, Trees};
use crate::memory;

/// In bytes of layouts. A history comes back to the same files again and again.
const ASIDE: usize = 6 << 20;
const ASIDE_FOR_HISTORY: usize = 16 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Source {
    pub id: ContentId,
    pub language: Language,
}

impl Source {
    /// The part comes first, so that the links of all files lie together in the cache.
    pub fn key(self, part: u8) -> u128 {
        u128::from(part) << 120 | (self.language as u128) << 112 | self.id >> 16
    }
}

/// What a run reads files for, which decides what is worth keeping of their trees.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Purpose {
    #[default]
    Change,
    History,
    Audit,
}

#[derive(Default)]
pub struct FactStore {
    cache: Option<Cache>,
    records: Mutex<FxHashMap<Source, Arc<Record>>>,
    trees: Trees,
    layouts: Option<Layouts>,
    purpose: Mutex<Purpose>,
    is_for_survey: AtomicBool,
    /// What was scanned in this run, by its key in the cache.
    scans: Mutex<FxHashMap<u128, Arc<dyn Any + Send + Sync>>>,
}

/// What is read from a file only when it is asked for.
pub trait Scan: Serialize + DeserializeOwned + Send + Sync + 'static {
    const PART: u8;
}

impl Scan for Note {
    const PART: u8 = 249;
}

impl Scan for TypeNames {
    const PART: u8 = 250;
}

impl Scan for HasCases {
    const PART: u8 = 251;
}

impl Scan for Specifiers {
    const PART: u8 = 252;
}

impl Scan for Uses {
    const PART: u8 = 253;
}

impl Scan for Words {
    const PART: u8 = 254;
}

impl Scan for Credentials {
    const PART: u8 = 255;
}

#[derive(Default)]
pub struct Record {
    /// Held while the file is analysed, so that two threads do not both do it.
    analysis: Mutex<()>,
    measures: OnceLock<Arc<Measures>>,
    links: OnceLock<Arc<Links>>,
    suite: OnceLock<Arc<Suite>>,
}

/// What is read from the tree of a file, and can be asked for alone.
pub trait Fact: Serialize + DeserializeOwned {
    const PART: u8;

    fn slot(record: &Record) -> &OnceLock<Arc<Self>>;
}

impl Fact for Measures {
    const PART: u8 = 0;

    fn slot(record: &Record) -> &OnceLock<Arc<Self>> {
        &record.measures
    }
}

impl Fact for Links {
    const PART: u8 = 1;

    fn slot(record: &Record) -> &OnceLock<Arc<Self>> {
        &record.links
    }
}

impl Fact for Suite {
    const PART: u8 = 2;

    fn slot(record: &Record) -> &OnceLock<Arc<Self>> {
        &record.suite
    }
}

impl Drop for FactStore {
    fn drop(&mut self) {
        if self.trees.are_large() {
            drop_later((
                take(&mut self.records),
                take(&mut self.trees),
                take(&mut self.scans),
            ));
        }
    }
}

impl FactStore {
    pub fn cached_in(folder: PathBuf) -> Self {
        let mut store = Self::default();
        store.layouts = Some(Layouts::cached_in(folder.join("trees")));
        store.cache = Some(Cache::new(folder, env!("SPRAG_ANALYSER")));
        store
    }

    pub fn expect(&self, purpose: Purpose) {
        *self.purpose.lock().unwrap() = purpose;
    }

    fn purpose(&self) -> Purpose {
        *self.purpose.lock().unwrap()
    }

    /// Does `work`, which reads each file once, and then stores what it has learnt.
    pub fn as_survey<T>(&self, work: impl FnOnce() -> T) -> T {
        let was = self.is_for_survey.swap(true, Ordering::Relaxed);
        let result = work();
        self.is_for_survey.store(was, Ordering::Relaxed);
        if self.cache.as_ref().is_some_and(Cache::flush) && self.purpose() == Purpose::Audit {
            memory::return_freed_blocks();
        }
        result
    }

    pub fn knows<F: Fact>(&self, source: Source) -> bool {
        let record = self.records.lock().unwrap().get(&source).cloned();
        record.is_some_and(|it| F::slot(&it).get().is_some()) || self.stored::<F>(source).is_some()
    }

    fn stored<F: Fact>(&self, source: Source) -> Option<&[u8]> {
        self.cache.as_ref()?.get(source.key(F::PART))
    }

    fn store(&self, key: u128, value: &impl Serialize) {
        if let Some(cache) = &self.cache
            && let Ok(bytes) = postcard::to_stdvec(value)
        {
            cache.put(key, bytes);
        }
    }

    fn keep<F: Fact>(&self, source: Source, record: &Record, fact: F) {
        self.store(source.key(F::PART), &fact);
        F::slot(record).get_or_init(|| fact.into());
    }

    pub fn get<F: Fact>(
        &self,
        path: &str,
        source: Source,
        read: impl Fn() -> Option<Arc<[u8]>>,
    ) -> Option<Arc<F>> {
        let record = self
            .records
            .lock()
            .unwrap()
            .entry(source)
            .or_default()
            .clone();
        let _turn = record.analysis.lock().unwrap();
        let slot = F::slot(&record);
        if let Some(fact) = slot.get() {
            return Some(fact.clone());
        }
        if let Some(Ok(fact)) = self.stored::<F>(source).map(postcard::from_bytes) {
            return Some(slot.get_or_init(|| Arc::new(fact)).clone());
        }
        if F::PART == Links::PART
            && let Some(links) = Links::quickly(source.language, &read)
        {
            self.keep(source, &record, links);
        } else {
            let tree = self.parsed((path, source), Need::Once, read)?;
            self.analyse(source, &record, &tree, F::PART == Measures::PART);
        }
        slot.get().cloned()
    }

    fn analyse(&self, source: Source, record: &Record, tree: &Tree, needs_measures: bool) {
        // Most files are asked only what they import, and measuring costs half as much as a parse.
        if needs_measures {
            let measures = Measures::of(tree);
            // An audit comes back to read these tests.
            if self.purpose() == Purpose::Audit && measures.has_doubtful_tests {
                self.set_aside(source, tree);
            }
            self.keep(source, record, measures);
        }
        if !needs_measures || !self.knows::<Suite>(source) {
            self.keep(source, record, Links::of(tree));
            self.keep(source, record, Suite::of(tree));
        }
    }

    pub fn scan<S: Scan>(
        &self,
        id: ContentId,
        language: Option<Language>,
        work_out: impl FnOnce() -> Option<S>,
    ) -> Option<Arc<S>> {
        let language = language.map_or(0, |it| it as u128 + 1);
        let key = u128::from(S::PART) << 120 | language << 112 | id >> 16;
        if let Some(known) = self.scans.lock().unwrap().get(&key) {
            return known.clone().downcast().ok();
        }
        let stored = self.cache.as_ref().and_then(|cache| cache.get(key));
        let scan = match stored.map(postcard::from_bytes) {
            Some(Ok(scan)) => Arc::new(scan),
            _ => {
                let scan = work_out()?;
                self.store(key, &scan);
                Arc::new(scan)
            }
        };
        self.scans.lock().unwrap().insert(key, scan.clone());
        Some(scan)
    }

    pub fn tree(
        &self,
        path: &str,
        source: Source,
        read: impl FnOnce() -> Option<Arc<[u8]>>,
    ) -> Option<Arc<Tree>> {
        let need = match self.is_for_survey.load(Ordering::Relaxed) {
            true => Need::Once,
            false => Need::Again,
        };
        let tree = self.parsed((path, source), need, read)?;
        let is_for_change = need == Need::Again && self.purpose() == Purpose::Change;
        if is_for_change && let Some(layouts) = &self.layouts {
            layouts.keep(source, &tree);
        }
        Some(tree)
    }

    fn parsed(
        &self,
        (path, source): (&str, Source),
        need: Need,
        read: impl FnOnce() -> Option<Arc<[u8]>>,
    ) -> Option<Arc<Tree>> {
        let make = |earlier: Option<&Tree>| {
            let bytes = read()?;
            let stored = self.layouts.as_ref().and_then(|it| it.tree(source, &bytes));
            Some(stored.unwrap_or_else(|| match earlier {
                Some(earlier) => Tree::parse_after(earlier, &bytes),
                None => Tree::parse(source.language, &bytes),
            }))
        };
        let spare = |source, tree: &Tree| self.spare(source, tree);
        self.trees.get((path, source), need, make, spare)
    }

    /// For a tree that there is no more room for.
    fn spare(&self, source: Source, tree: &Tree) {
        if self.is_for_survey.load(Ordering::Relaxed) {
            return;
        }
        // A history would take the same memory from the system again at each commit.
        if self.purpose() != Purpose::History {
            memory::return_freed_blocks();
        }
        self.set_aside(source, tree);
    }

    fn set_aside(&self, source: Source, tree: &Tree) {
        let room = match self.purpose() {
            Purpose::History => ASIDE_FOR_HISTORY,
            Purpose::Change | Purpose::Audit => ASIDE,
        };
        if let Some(layouts) = &self.layouts {
            layouts.set_aside(source, tree, room);
        }
    }
}
