//! Bytes by key, kept between runs. Whatever goes wrong here only makes an entry unknown.
//!
//! A run adds one segment file, whole, and never changes another. So runs need no lock, and a
//! kill leaves at most a draft that nobody reads.

mod segment;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::time::SystemTime;

use self::segment::Segment;

/// Past this size the oldest segments go, whichever version wrote them.
const MOST_BYTES: u64 = 512 << 20;
/// Past this count the smallest segments are merged, since a run opens them all.
const MOST_SEGMENTS: usize = 12;

/// New entries are written when it is dropped.
pub struct Cache {
    folder: PathBuf,
    version: String,
    most_bytes: u64,
    /// Largest first.
    segments: OnceLock<Vec<Segment>>,
    added: Mutex<BTreeMap<u128, Vec<u8>>>,
}

impl Cache {
    /// Sees only what the same `version` wrote. Entries with near keys are stored together.
    pub fn new(folder: PathBuf, version: &str) -> Self {
        Self {
            folder,
            version: version.to_owned(),
            most_bytes: MOST_BYTES,
            segments: OnceLock::new(),
            added: Mutex::default(),
        }
    }

    /// In bytes, in place of the usual bound.
    pub fn with_room(mut self, room: u64) -> Self {
        self.most_bytes = room;
        self
    }

    pub fn get(&self, key: u128) -> Option<&[u8]> {
        let segments = self.segments.get_or_init(|| self.open_segments());
        segments.iter().find_map(|segment| segment.get(key))
    }

    pub fn put(&self, key: u128, mut bytes: Vec<u8>) {
        bytes.shrink_to_fit();
        self.added.lock().unwrap().insert(key, bytes);
    }

    /// Writes the new entries and lets go of them, so only a later run can get them. Says whether
    /// there were any.
    pub fn flush(&self) -> bool {
        let added = self.added.lock().map(|mut it| std::mem::take(&mut *it));
        let added = added.unwrap_or_default();
        if !added.is_empty() {
            let _ = self.write(&added);
            self.evict();
        }
        !added.is_empty()
    }

    fn open_segments(&self) -> Vec<Segment> {
        let mut files = files_in(&self.folder);
        files.retain(|(path, _)| path.extension().is_some_and(|at| *at == *self.version));
        files.sort_by_key(|(_, metadata)| std::cmp::Reverse(metadata.len()));
        files
            .into_iter()
            .filter_map(|(path, _)| Segment::open(path))
            .collect()
    }

    fn write(&self, added: &BTreeMap<u128, Vec<u8>>) -> std::io::Result<()> {
        let mut segments = self.open_segments();
        let merged = segments.split_off(first_to_merge(&segments, self.most_bytes / 4));
        let old = merged.iter().flat_map(Segment::entries);
        let new = added.iter().map(|(&key, bytes)| (key, &bytes[..]));
        let written = segment::write(&self.folder, &self.version, &old.chain(new).collect())?;
        let spent = merged.into_iter().map(Segment::close);
        for path in spent.filter(|path| *path != written) {
            // Another run may have merged it too.
            let _ = fs::remove_file(path);
        }
        Ok(())
    }

    fn evict(&self) {
        let mut files = files_in(&self.folder);
        files.sort_by_key(|(_, file)| file.modified().unwrap_or(SystemTime::UNIX_EPOCH));
        let mut total = 0;
        for (path, metadata) in files.iter().rev() {
            total += metadata.len().next_multiple_of(4096);
            if total > self.most_bytes {
                let _ = fs::remove_file(path);
            }
        }
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        self.segments.take();
        self.flush();
    }
}

/// Takes segments from the small end while each is in proportion to those taken, so that a
/// hook seldom rewrites a large one.
fn first_to_merge(segments: &[Segment], most_bytes: u64) -> usize {
    if segments.len() < MOST_SEGMENTS {
        return segments.len();
    }
    let mut taken = 0;
    let kept = segments.iter().rposition(|segment| {
        let is_out_of_proportion = segment.size() > (2 * taken).max(1 << 18);
        taken += segment.size();
        is_out_of_proportion && taken > segment.size() || taken > most_bytes
    });
    kept.map_or(0, |last| last + 1)
}

fn files_in(folder: &Path) -> Vec<(PathBuf, fs::Metadata)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let files = entries.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)));
    files.filter(|(_, metadata)| metadata.is_file()).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use tempfile::TempDir;

    use super::*;

    fn open(folder: &TempDir) -> Cache {
        Cache::new(folder.path().to_owned(), "one")
    }

    fn value(key: u128) -> Vec<u8> {
        format!("value {key}").into_bytes()
    }

    #[test]
    fn many_runs_keep_every_entry_in_few_files() {
        let folder = TempDir::new().unwrap();
        for key in 0..100 {
            open(&folder).put(key, value(key));
        }
        let cache = open(&folder);
        assert!((0..100).all(|key| cache.get(key) == Some(&value(key))));
        assert!(files_in(folder.path()).len() <= MOST_SEGMENTS);
        assert_eq!(Cache::new(folder.path().to_owned(), "two").get(1), None);
    }

    #[test]
    fn concurrent_runs_lose_nothing() {
        let folder = &TempDir::new().unwrap();
        std::thread::scope(|scope| {
            for run in 0..16 {
                let keys = run * 10..run * 10 + 10;
                scope.spawn(move || keys.for_each(|key| open(folder).put(key, value(key))));
            }
        });
        let cache = open(folder);
        assert!((0..160).all(|key| cache.get(key) == Some(&value(key))));
    }

    #[test]
    fn the_oldest_entries_go_past_the_bound() {
        let folder = TempDir::new().unwrap();
        for key in 0..40 {
            open(&folder).with_room(100_000).put(key, vec![0; 10_000]);
        }
        let files = files_in(folder.path());
        let total: u64 = files.iter().map(|(_, file)| file.len()).sum();
        assert!((50_000..=100_000).contains(&total), "{total}");
    }

    proptest! {
        #![proptest_config(crate::fuzz::seeded())]

        #[test]
        fn damage_never_gives_a_wrong_value(damage in crate::fuzz::damage()) {
            let folder = TempDir::new().unwrap();
            let cache = open(&folder);
            (0..8).for_each(|key| cache.put(key, value(key)));
            drop(cache);
            let (path, _) = &files_in(folder.path())[0];
            fs::write(path, damage.apply(fs::read(path).unwrap())).unwrap();
            let cache = open(&folder);
            for key in 0..8 {
                prop_assert!(cache.get(key).is_none_or(|found| found == value(key)));
                cache.put(key, value(key));
            }
            drop(cache);
            let cache = open(&folder);
            prop_assert!((0..8).all(|key| cache.get(key) == Some(&value(key))));
        }
    }
}
