//! Git's index: what is staged, and how each file looked on disk when it was.

mod read;
mod stamp;

use std::fs;
use std::io::{ErrorKind, Read};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;

pub use self::stamp::Stamp;
use crate::Repo;
use crate::file::{File, Kind};
use crate::objects::{Edits, ObjectId, Objects, Tree, differences, folder_id};

#[derive(Default)]
pub struct Index {
    /// Sorted by path, one for each.
    pub entries: Vec<Entry>,
    /// The tree of each folder (`""`, `"src/"`) that git has worked out since it last changed.
    trees: FxHashMap<Box<str>, ObjectId>,
    /// When the index was written.
    written: Stamp,
}

pub struct Entry {
    pub path: Arc<str>,
    pub kind: Kind,
    pub id: ObjectId,
    pub state: State,
    stamp: Stamp,
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Staged,
    /// Marked `skip-worktree`, as files outside a sparse checkout are.
    Skipped,
    /// Announced by `git add -N`; a commit leaves it out.
    Intended,
    Unmerged,
}

impl Entry {
    pub fn file(&self) -> Option<File> {
        File::stored(self.kind, self.id).filter(|_| self.is_staged())
    }

    fn is_staged(&self) -> bool {
        matches!(self.state, State::Staged | State::Skipped)
    }
}

/// Those of the sorted `entries` whose path starts with `prefix`.
pub fn under<'e>(entries: &'e [Entry], prefix: &str) -> &'e [Entry] {
    let rest = &entries[entries.partition_point(|entry| &*entry.path < prefix)..];
    &rest[..rest.partition_point(|entry| entry.path.starts_with(prefix))]
}

/// Groups the entries of the folder `prefix` by their name in it; a folder's ends with `/`.
pub fn children<'e>(
    mut entries: &'e [Entry],
    prefix: &str,
) -> impl Iterator<Item = (&'e str, &'e [Entry])> {
    std::iter::from_fn(move || {
        let path = &entries.first()?.path;
        let name = path[prefix.len()..].split_inclusive('/').next()?;
        let count = match name.ends_with('/') {
            true => entries.partition_point(|entry| entry.path[prefix.len()..].starts_with(name)),
            false => 1,
        };
        Some((name, entries.split_off(..count)?))
    })
}

impl Index {
    pub fn load(repo: &Repo, path: &Path) -> Result<Self> {
        let mut file = match fs::File::open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            opened => opened?,
        };
        let metadata = file.metadata()?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        let id_size = repo.objects().id_size();
        let index = match read::parse(&bytes, id_size) {
            Some(index) => index,
            None => read::parse(&plain_copy(repo, &bytes, &metadata)?, id_size)
                .context("its format is unknown")?,
        };
        let written = Stamp::of(&metadata);
        Ok(Self { written, ..index })
    }

    /// Whether the file on disk is sure to be the one that was staged.
    pub fn vouches_for(&self, entry: &Entry, on_disk: &fs::Metadata) -> bool {
        entry.is_staged() && entry.stamp == Stamp::of(on_disk) && entry.stamp.precedes(self.written)
    }

    /// The edits that turn tree `root` into what is staged. Skips equal subtrees.
    pub fn edits_since(&self, objects: &Objects, root: ObjectId) -> Result<Edits> {
        let mut edits = Edits::new();
        let mut pending = vec![(String::new(), root)];
        while let Some((prefix, old)) = pending.pop() {
            let (old, new) = (objects.tree(old)?, self.tree(&prefix));
            for (name, old, new) in differences(&old, &new) {
                let path = format!("{prefix}{name}");
                if name.ends_with('/') {
                    pending.push((path, folder_id(old)));
                } else {
                    edits.insert(
                        path.into(),
                        new.and_then(|(kind, id)| File::stored(kind, id)),
                    );
                }
            }
        }
        Ok(edits)
    }

    /// A subfolder whose tree is not known gets an id that no stored tree has.
    fn tree(&self, prefix: &str) -> Tree {
        let slot = |name: &str, first: &Entry| {
            if !name.ends_with('/') {
                return first.is_staged().then_some((first.kind, first.id));
            }
            let known = self.trees.get(&first.path[..prefix.len() + name.len()]);
            Some((Kind::Folder, known.copied().unwrap_or(ObjectId::EMPTY)))
        };
        children(under(&self.entries, prefix), prefix)
            .filter_map(|(name, entries)| Some((name.into(), slot(name, &entries[0])?)))
            .collect()
    }
}

/// Has git rewrite a copy of a split or sparse index in the plain format.
fn plain_copy(repo: &Repo, bytes: &[u8], original: &fs::Metadata) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    let copy = folder.path().join("index");
    fs::write(&copy, bytes)?;
    let file = fs::File::options().write(true).open(&copy)?;
    file.set_modified(original.modified()?)?;
    drop(file);
    let mut git = repo.git_command();
    for setting in ["index.sparse", "core.splitIndex", "core.fsmonitor"] {
        git.args(["-c", &format!("{setting}=false")]);
    }
    git.args(["-c", "core.hooksPath=/dev/null", "update-index"]);
    git.args(["--no-split-index", "--force-write-index"]);
    crate::repo::output_of(git.env("GIT_INDEX_FILE", &copy))?;
    Ok(fs::read(copy)?)
}
