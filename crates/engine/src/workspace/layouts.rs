//! The syntax trees of large files, kept between runs. What one change writes is the base of the
//! next, which then parses only the bodies that differ. Within a run, any tree that there is no room
//! for is set aside in the same form, which takes a seventh of the memory.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_repo::Cache;
use sprag_syntax::Tree;

use super::facts::Source;

/// A smaller file is parsed in about a millisecond.
const LEAST_BYTES: usize = 8 << 10;
/// A layout is about as large as its file.
const ROOM: u64 = 48 << 20;
const ROOM_ASIDE: usize = 12 << 20;

pub struct Layouts {
    cache: Cache,
    /// Those that this run has read or written.
    known: Mutex<FxHashSet<Source>>,
    aside: Mutex<Aside>,
}

/// When it is full it starts again.
#[derive(Default)]
struct Aside {
    packed: FxHashMap<Source, Arc<[u8]>>,
    bytes: usize,
}

impl Layouts {
    pub fn cached_in(folder: PathBuf) -> Self {
        Self {
            cache: Cache::new(folder, env!("SPRAG_ANALYSER")).with_room(ROOM),
            known: Mutex::default(),
            aside: Mutex::default(),
        }
    }

    pub fn tree(&self, source: Source, bytes: &[u8]) -> Option<Tree> {
        let aside = self.aside.lock().unwrap().packed.get(&source).cloned();
        let packed = aside.as_deref().or_else(|| self.stored(source, bytes))?;
        Tree::from_layout(source.language, bytes, packed)
    }

    fn stored(&self, source: Source, bytes: &[u8]) -> Option<&[u8]> {
        if bytes.len() < LEAST_BYTES {
            return None;
        }
        let packed = self.cache.get(source.key(0))?;
        self.known.lock().unwrap().insert(source);
        Some(packed)
    }

    pub fn keep(&self, source: Source, tree: &Tree) {
        if tree.text().len() >= LEAST_BYTES
            && self.known.lock().unwrap().insert(source)
            && let Some(packed) = tree.layout()
        {
            self.cache.put(source.key(0), packed);
        }
    }

    pub fn set_aside(&self, source: Source, tree: &Tree) {
        if self.aside.lock().unwrap().packed.contains_key(&source) {
            return;
        }
        let Some(packed) = tree.layout() else {
            return;
        };
        let mut aside = self.aside.lock().unwrap();
        if aside.bytes > ROOM_ASIDE {
            *aside = Aside::default();
        }
        aside.bytes += packed.len();
        aside.packed.insert(source, packed.into());
    }
}
