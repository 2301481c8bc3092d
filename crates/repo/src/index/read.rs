//! Reads versions 2 to 4 of the index file, as gitformat-index(5) describes them.
//!
//! libgit2 hashes the whole file on loading it, and keeps its cache of trees to itself.

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::{Entry, Index, Stamp, State};
use crate::file::Kind;
use crate::name;
use crate::objects::ObjectId;

const HAS_MORE_FLAGS: u32 = 0x4000 << 16;
const STAGE: u32 = 0x3000 << 16;
const SKIP_WORKTREE: u32 = 0x4000;
const INTENT_TO_ADD: u32 = 0x2000;

/// `None` for an index that is damaged, split, sparse or of a later version.
pub fn parse(bytes: &[u8], id_size: usize) -> Option<Index> {
    let unsigned = &bytes[..bytes.len().checked_sub(id_size)?];
    let rest = unsigned.strip_prefix(b"DIRC")?;
    let mut reader = Reader { rest, id_size };
    let version = reader.number(4).filter(|at| (2..=4).contains(at))?;
    let mut path = Vec::new();
    let entries = (0..reader.number(4)?).map(|_| reader.entry(version, &mut path));
    let mut entries: Vec<_> = entries.collect::<Option<_>>()?;
    // Spelling a name as text can move it, and an unmerged path has several entries.
    entries.sort_by(|one, other| one.path.cmp(&other.path));
    entries.dedup_by(|one, other| one.path == other.path);
    Some(Index {
        entries,
        trees: reader.extensions()?,
        written: Stamp::default(),
    })
}

struct Reader<'b> {
    rest: &'b [u8],
    id_size: usize,
}

impl<'b> Reader<'b> {
    fn take(&mut self, count: usize) -> Option<&'b [u8]> {
        self.rest.split_off(..count)
    }

    fn until(&mut self, end: u8) -> Option<&'b [u8]> {
        self.take(self.rest.find_byte(end)? + 1)?
            .strip_suffix(&[end])
    }

    fn number(&mut self, size: usize) -> Option<u32> {
        let bytes = self.take(size)?.iter();
        Some(bytes.fold(0, |number, &byte| number << 8 | u32::from(byte)))
    }

    fn decimal(&mut self, end: u8) -> Option<i64> {
        self.until(end)?.to_str().ok()?.parse().ok()
    }

    fn varint(&mut self) -> Option<usize> {
        let mut number = 0_usize;
        loop {
            let byte = self.take(1)?[0];
            number |= usize::from(byte & 0x7f);
            if byte < 0x80 {
                return Some(number);
            }
            number = number.checked_add(1)?.checked_mul(0x80)?;
        }
    }

    fn id(&mut self) -> Option<ObjectId> {
        self.take(self.id_size).map(ObjectId::from_bytes)
    }

    /// `path` holds the path of the entry before, on which version 4 builds.
    fn entry(&mut self, version: u32, path: &mut Vec<u8>) -> Option<Entry> {
        let start = self.rest.len();
        let (fields, _) = self.take(40)?.as_chunks();
        let fields: [u32; 10] = std::array::from_fn(|at| u32::from_be_bytes(fields[at]));
        let id = self.id()?;
        let mut flags = self.number(2)? << 16;
        if flags & HAS_MORE_FLAGS != 0 {
            flags |= self.number(2)?;
        }
        let dropped = if version == 4 {
            self.varint()?
        } else {
            path.len()
        };
        path.truncate(path.len().checked_sub(dropped)?);
        path.extend(self.until(0)?);
        if version < 4 {
            let size = start - self.rest.len();
            self.take(size.next_multiple_of(8) - size)?;
        }
        let names_a_file = path.last().is_some_and(|&last| last != b'/');
        names_a_file.then(|| Entry {
            path: name::text(path).into(),
            kind: Kind::of_mode(fields[6]),
            id,
            state: state(flags),
            stamp: Stamp::recorded(fields),
        })
    }

    /// An extension whose name starts with a capital may be ignored; no other may.
    fn extensions(&mut self) -> Option<FxHashMap<Box<str>, ObjectId>> {
        let mut trees = FxHashMap::default();
        while !self.rest.is_empty() {
            let name = self.take(4).filter(|name| name[0].is_ascii_uppercase())?;
            let size = self.number(4)?;
            let rest = self.take(size as usize)?;
            if name == b"TREE" {
                trees = Reader { rest, ..*self }.trees()?;
            }
        }
        Some(trees)
    }

    fn trees(mut self) -> Option<FxHashMap<Box<str>, ObjectId>> {
        let mut trees = FxHashMap::default();
        let mut path = String::new();
        // For each open folder: the length of its path, and how many subfolders are to come.
        let mut open: Vec<(usize, i64)> = Vec::new();
        while !self.rest.is_empty() {
            let name = name::text(self.until(0)?);
            while open.pop_if(|(_, left)| *left <= 0).is_some() {}
            if let Some((length, left)) = open.last_mut() {
                *left -= 1;
                path.truncate(*length);
                path.extend([&name, "/"]);
            }
            let is_known = self.decimal(b' ')? >= 0;
            open.push((path.len(), self.decimal(b'\n')?));
            if is_known {
                trees.insert(path.as_str().into(), self.id()?);
            }
        }
        Some(trees)
    }
}

fn state(flags: u32) -> State {
    let states = [
        (STAGE, State::Unmerged),
        (INTENT_TO_ADD, State::Intended),
        (SKIP_WORKTREE, State::Skipped),
    ];
    let found = states.into_iter().find(|(mask, _)| flags & mask != 0);
    found.map_or(State::Staged, |(_, state)| state)
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;

    use git2::Repository;
    use proptest::prelude::*;

    use super::*;
    use crate::fuzz::{damage, seeded};

    const PATHS: [&str; 5] = ["a.py", "a/b.py", "a/c/d.py", "a0/é.py", "z.py"];

    /// Versions 2 and 4 as libgit2 writes them, and the tree of `a/c/`.
    static SAMPLES: LazyLock<[(Vec<u8>, ObjectId); 2]> = LazyLock::new(|| [2, 4].map(sample));

    fn sample(version: u32) -> (Vec<u8>, ObjectId) {
        let folder = tempfile::tempdir().unwrap();
        let repo = Repository::init(&folder).unwrap();
        let mut index = repo.index().unwrap();
        index.set_version(version).unwrap();
        for path in PATHS {
            let place = folder.path().join(path);
            crate::write_atomically(place, path).unwrap();
            index.add_path(path.as_ref()).unwrap();
        }
        let root = repo.find_tree(index.write_tree().unwrap()).unwrap();
        index.write().unwrap();
        let inner = root.get_path("a/c".as_ref()).unwrap().id();
        (std::fs::read(index.path().unwrap()).unwrap(), inner.into())
    }

    #[test]
    fn reads_entries_and_trees() {
        for (bytes, inner) in &*SAMPLES {
            let index = parse(bytes, 20).unwrap();
            assert!(index.entries.iter().map(|entry| &*entry.path).eq(PATHS));
            assert_eq!(index.trees["a/c/"], *inner);
            assert_eq!(index.trees.len(), 4);
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_damaged_index_is_refused_or_can_be_walked(sample in 0..2_usize, damage in damage()) {
            let index = parse(&damage.apply(SAMPLES[sample].0.clone()), 20).unwrap_or_default();
            let (mut folders, mut files) = (vec![String::new()], 0);
            while let Some(prefix) = folders.pop() {
                for name in index.tree(&prefix).into_keys() {
                    files += usize::from(!name.ends_with('/'));
                    folders.extend(name.ends_with('/').then(|| format!("{prefix}{name}")));
                }
            }
            prop_assert_eq!(files, index.entries.iter().filter(|at| at.is_staged()).count());
        }
    }
}
