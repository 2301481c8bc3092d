//! The syntax trees of large files, kept between runs. What one change writes is the base of the
//! next, which then parses only the bodies that differ. Within a run, any tree that there is no room
//! for is set aside in the same form, which takes a seventh of the memory.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use sprag_repo::Cache;
use sprag_syntax::Tree;
use sprag_syntax::layout::{pack, unpack};

use super::facts::Source;

/// A smaller file is parsed in about a millisecond.
const LEAST_BYTES: usize = 8 << 10;
/// A layout is about as large as its file.
const ROOM: u64 = 48 << 20;

pub struct Layouts {
    cache: Cache,
    held: Mutex<Held>,
}

#[derive(Default)]
struct Held {
    /// Those that go into the cache.
    to_store: FxHashMap<Source, Arc<Vec<u8>>>,
    aside: FxHashMap<Source, Arc<Vec<u8>>>,
    /// The keys of `aside`, oldest first, and the size of its values.
    order: VecDeque<Source>,
    bytes_aside: usize,
}

impl Drop for Layouts {
    fn drop(&mut self) {
        for (source, layout) in self.held.get_mut().unwrap().to_store.drain() {
            self.cache.put(source.key(0), Arc::unwrap_or_clone(layout));
        }
    }
}

impl Layouts {
    pub fn cached_in(folder: PathBuf) -> Self {
        Self {
            cache: Cache::new(folder, env!("SPRAG_ANALYSER")).with_room(ROOM),
            held: Mutex::default(),
        }
    }

    pub fn tree(&self, source: Source, bytes: &[u8]) -> Option<Tree> {
        let held = self.held(source);
        let layout = held
            .as_deref()
            .map(Vec::as_slice)
            .or_else(|| self.stored(source, bytes.len()))?;
        unpack(source.language, bytes, layout)
    }

    fn held(&self, source: Source) -> Option<Arc<Vec<u8>>> {
        let held = self.held.lock().unwrap();
        (held.to_store.get(&source))
            .or_else(|| held.aside.get(&source))
            .cloned()
    }

    fn stored(&self, source: Source, size: usize) -> Option<&[u8]> {
        if size < LEAST_BYTES {
            return None;
        }
        self.cache.get(source.key(0))
    }

    /// For later runs.
    pub fn keep(&self, source: Source, tree: &Tree) {
        let size = tree.text().len();
        if size < LEAST_BYTES || self.stored(source, size).is_some() {
            return;
        }
        if let Some(layout) = self.held(source).or_else(|| pack(tree).map(Arc::new)) {
            self.held.lock().unwrap().to_store.insert(source, layout);
        }
    }

    /// For this run, while all such take no more than `room` bytes.
    pub fn set_aside(&self, source: Source, tree: &Tree, room: usize) {
        if self.held(source).is_some() || self.stored(source, tree.text().len()).is_some() {
            return;
        }
        let Some(layout) = pack(tree) else {
            return;
        };
        let mut held = self.held.lock().unwrap();
        held.bytes_aside += layout.len();
        held.aside.insert(source, Arc::new(layout));
        held.order.push_back(source);
        while held.bytes_aside > room
            && let Some(oldest) = held.order.pop_front()
        {
            held.bytes_aside -= held.aside.remove(&oldest).map_or(0, |it| it.len());
        }
    }
}
