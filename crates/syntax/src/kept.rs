//! Parses of texts that recur, such as a `cfg` condition, a CI step's script or a manifest.

use std::cell::RefCell;
use std::hash::Hash;

use rustc_hash::FxHashMap;

/// For one thread. When it holds `MOST` entries it starts again.
pub struct Kept<K, V, const MOST: usize = 1024>(RefCell<FxHashMap<K, V>>);

impl<K, V, const MOST: usize> Default for Kept<K, V, MOST> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Hash + Eq, V: Clone, const MOST: usize> Kept<K, V, MOST> {
    pub fn get(&self, key: K, parse: impl FnOnce() -> V) -> V {
        let mut kept = self.0.borrow_mut();
        if kept.len() == MOST {
            kept.clear();
        }
        kept.entry(key).or_insert_with(parse).clone()
    }
}
