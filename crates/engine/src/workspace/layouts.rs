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
    layouts: FxHashMap<Source, Arc<Vec<u8>>>,
    /// Those that go into the cache.
    to_store: Vec<Source>,
    /// The others, oldest first, and their size.
    aside: VecDeque<Source>,
    bytes_aside: usize,
}

impl Drop for Layouts {
    fn drop(&mut self) {
        let Held {
            mut layouts,
            to_store,
            ..
        } = std::mem::take(self.held.get_mut().unwrap());
        for source in to_store {
            if let Some(layout) = layouts.remove(&source) {
                self.cache.put(source.key(0), Arc::unwrap_or_clone(layout));
            }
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
        self.held.lock().unwrap().layouts.get(&source).cloned()
    }

    fn stored(&self, source: Source, size: usize) -> Option<&[u8]> {
        (size >= LEAST_BYTES).then(|| self.cache.get(source.key(0)))?
    }

    /// `None` if it is at hand already.
    fn layout(&self, source: Source, tree: &Tree) -> Option<Arc<Vec<u8>>> {
        let is_known =
            self.held(source).is_some() || self.stored(source, tree.text().len()).is_some();
        (!is_known).then(|| pack(tree).map(Arc::new))?
    }

    /// For later runs.
    pub fn keep(&self, source: Source, tree: &Tree) {
        if tree.text().len() >= LEAST_BYTES
            && let Some(layout) = self.layout(source, tree)
        {
            let mut held = self.held.lock().unwrap();
            held.layouts.insert(source, layout);
            held.to_store.push(source);
        }
    }

    /// For this run, while all such take no more than `room` bytes.
    pub fn set_aside(&self, source: Source, tree: &Tree, room: usize) {
        let Some(layout) = self.layout(source, tree) else {
            return;
        };
        let mut held = self.held.lock().unwrap();
        held.bytes_aside += layout.len();
        held.layouts.insert(source, layout);
        held.aside.push_back(source);
        while held.bytes_aside > room
            && let Some(oldest) = held.aside.pop_front()
        {
            held.bytes_aside -= held.layouts.remove(&oldest).map_or(0, |it| it.len());
        }
    }
}
