//! Walks the files on disk, in parallel, beside the index.

mod capture;
mod ignores;
mod tracking;

use std::collections::BTreeMap;
use std::fs::{self, DirEntry};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result};
use rayon::prelude::*;

use self::capture::OnDisk;
use self::ignores::Ignores;
use self::tracking::{Tracking, is_other_checkout};
use crate::file::File;
use crate::index::{self, Entry, Index};
use crate::objects::Edits;
use crate::{Repo, name};

/// The edits that turn the index into the work tree. `staged` turns HEAD into the index.
pub fn work_tree(repo: &Repo, index: &Index, staged: &Edits) -> Result<Edits> {
    Scan::run(repo.root(), Some(&Tracking::new(repo, index, staged)?))
}

/// Every file under `root`.
pub fn folder(root: &Path) -> Result<Edits> {
    Scan::run(root, None)
}

struct Scan<'s> {
    git: Option<&'s Tracking<'s>>,
    edits: Mutex<Edits>,
}

struct Folder<'s> {
    place: PathBuf,
    /// Its path from the root: empty, or ending with `/`.
    prefix: String,
    tracked: &'s [Entry],
    /// Git ignores it or a folder above, so only its tracked files count.
    is_ignored: bool,
}

/// What a folder holds, under a name that ends with `/` for a subfolder.
struct Child<'s> {
    name: String,
    on_disk: DirEntry,
    tracked: &'s [Entry],
}

impl<'s> Scan<'s> {
    fn run(root: &Path, git: Option<&'s Tracking<'s>>) -> Result<Edits> {
        let edits = Mutex::default();
        let scan = Self { git, edits };
        let top = Folder {
            place: root.to_owned(),
            prefix: String::new(),
            tracked: git.map_or(&[], |git| &git.index.entries),
            is_ignored: false,
        };
        scan.walk(&top, &Ignores::outermost(root, git.map(|git| git.repo)))?;
        Ok(scan.edits.into_inner()?)
    }

    fn walk(&self, folder: &Folder<'s>, outer: &Ignores) -> Result<()> {
        let mut children = self
            .children(folder)
            .with_context(|| format!("cannot read {}", folder.place.display()))?;
        if let Some(at) = children
            .iter()
            .position(|child| matches!(&*child.name, ".git" | ".git/"))
        {
            if self.is_foreign(folder) {
                return Ok(());
            }
            children.swap_remove(at);
        }
        let has_list = children.iter().any(|child| child.name == ".gitignore");
        let own = has_list.then(|| outer.within(&folder.place));
        let ignores = own.as_ref().unwrap_or(outer);
        children
            .into_par_iter()
            .try_for_each(|child| self.visit(folder, &child, ignores))
    }

    fn is_foreign(&self, folder: &Folder) -> bool {
        let is_untracked =
            self.git.is_some() && !folder.prefix.is_empty() && folder.tracked.is_empty();
        is_untracked && is_other_checkout(&folder.place)
    }

    /// Pairs what is on disk with what is tracked, and notes the tracked files that are gone.
    fn children(&self, folder: &Folder<'s>) -> io::Result<Vec<Child<'s>>> {
        let mut tracked = BTreeMap::from_iter(index::children(folder.tracked, &folder.prefix));
        let mut children = Vec::new();
        for (mut name, on_disk) in self.named_entries(folder)? {
            if on_disk.file_type()?.is_dir() {
                let entry = tracked.get(&*name).zip(self.git);
                if entry.is_some_and(|(entries, git)| git.is_submodule(&entries[0])) {
                    continue;
                }
                name.push('/');
            }
            let tracked = tracked.remove(&*name).unwrap_or_default();
            children.push(Child {
                name,
                on_disk,
                tracked,
            });
        }
        for gone in tracked.into_values().flatten() {
            if self.git.is_none_or(|git| !git.is_left_out(gone)) {
                self.note(&gone.path, None, Some(gone));
            }
        }
        Ok(children)
    }

    /// What is on disk, under the names that git gives it. A file system that keeps both
    /// spellings of a name apart may hold, or have had tracked, the other one.
    fn named_entries(&self, folder: &Folder) -> io::Result<Vec<(String, DirEntry)>> {
        let named = |at: DirEntry| (name::text(at.file_name().as_encoded_bytes()).into(), at);
        let mut entries: Vec<(String, _)> = list(&folder.place)?.into_iter().map(named).collect();
        if !self.git.is_some_and(|git| git.composes_names) {
            return Ok(entries);
        }
        for at in 0..entries.len() {
            let Some(composed) = name::composed(&entries[at].0) else {
                continue;
            };
            let mut tracked = index::children(folder.tracked, &folder.prefix);
            let is_tracked = tracked.any(|(name, _)| name.trim_end_matches('/') == entries[at].0);
            if !is_tracked && entries.iter().all(|(name, _)| *name != composed) {
                entries[at].0 = composed;
            }
        }
        Ok(entries)
    }

    fn visit(&self, parent: &Folder, child: &Child<'s>, ignores: &Ignores) -> Result<()> {
        let is_folder = child.name.ends_with('/');
        let is_ignored = || parent.is_ignored || ignores.ignores(&child.on_disk.path(), is_folder);
        if child.tracked.is_empty() && is_ignored() {
            return Ok(());
        }
        let path = || [&*parent.prefix, &child.name].concat();
        if !is_folder {
            return self
                .visit_file(child, path)
                .with_context(|| format!("cannot read {}", path()));
        }
        let folder = Folder {
            place: child.on_disk.path(),
            prefix: path(),
            tracked: child.tracked,
            is_ignored: !child.tracked.is_empty() && is_ignored(),
        };
        self.walk(&folder, ignores)
    }

    fn visit_file(&self, child: &Child, path: impl Fn() -> String) -> Result<()> {
        let entry = child.tracked.first();
        // Git cannot hold a socket, a pipe or a device.
        let metadata = unless_gone(child.on_disk.metadata())?;
        let Some(metadata) = &metadata.filter(|at| at.is_file() || at.is_symlink()) else {
            self.note(&path(), None, entry);
            return Ok(());
        };
        if self
            .git
            .zip(entry)
            .is_some_and(|(git, at)| git.vouches_for(at, metadata))
        {
            return Ok(());
        }
        let place = &child.on_disk.path();
        let on_disk = OnDisk { place, metadata };
        let file = self
            .git
            .map_or_else(|| Ok(on_disk.loose()), |git| git.capture(&on_disk, entry));
        self.note(&path(), Some(file?), entry);
        Ok(())
    }

    fn note(&self, path: &str, file: Option<File>, entry: Option<&Entry>) {
        if file != entry.and_then(Entry::file) {
            self.edits.lock().unwrap().insert(path.into(), file);
        }
    }
}

fn list(folder: &Path) -> io::Result<Vec<DirEntry>> {
    unless_gone(fs::read_dir(folder))?
        .into_iter()
        .flatten()
        .collect()
}

/// Another program may delete something while the walk is under way.
fn unless_gone<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}
