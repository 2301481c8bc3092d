//! Parses of texts that recur, such as a `cfg` condition, a CI step's script or a manifest.

use std::hash::Hash;
use std::sync::Mutex;

use rustc_hash::FxHashMap;

/// When it holds `MOST` entries it starts again. No lock is held while one is worked out.
pub struct Kept<K, V, const MOST: usize = 1024>(Mutex<FxHashMap<K, V>>);

impl<K, V, const MOST: usize> Default for Kept<K, V, MOST> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq, V: Clone, const MOST: usize> Kept<K, V, MOST> {
    pub fn get(&self, key: K, parse: impl FnOnce() -> V) -> V {
        self.known(&key).unwrap_or_else(|| self.keep(key, parse()))
    }

    pub fn known(&self, key: &K) -> Option<V> {
        self.0.lock().unwrap().get(key).cloned()
    }

    pub fn keep(&self, key: K, value: V) -> V {
        let mut kept = self.0.lock().unwrap();
        if kept.len() == MOST {
            kept.clear();
        }
        kept.insert(key, value.clone());
        value
    }
}
