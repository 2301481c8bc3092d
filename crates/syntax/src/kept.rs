//! Parses of short texts that recur, such as a `cfg` condition or a CI step's script.

use std::cell::RefCell;
use std::hash::Hash;

use rustc_hash::FxHashMap;

const MOST_KEPT: usize = 1024;

/// For one thread. When it is full it starts again.
pub(crate) struct Kept<K, V>(RefCell<FxHashMap<K, V>>);

impl<K, V> Default for Kept<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Hash + Eq, V: Clone> Kept<K, V> {
    pub fn get(&self, key: K, parse: impl FnOnce() -> V) -> V {
        let mut kept = self.0.borrow_mut();
        if kept.len() == MOST_KEPT {
            kept.clear();
        }
        kept.entry(key).or_insert_with(parse).clone()
    }
}
