//! Walks the files on disk, in parallel, beside the index.

mod capture;

use std::collections::BTreeMap;
use std::fs::{self, DirEntry};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result};
use rayon::prelude::*;

use crate::file::{File, Kind};
use crate::ignores::Ignores;
use crate::index::{self, Entry, Index, State};
use crate::objects::Edits;
use crate::{Repo, name};

/// The edits that turn the index into the work tree.
pub fn work_tree(repo: &Repo, index: &Index) -> Result<Edits> {
    Scan::run(repo.root(), Some(repo), index)
}

/// Every file under `root`.
pub fn folder(root: &Path) -> Result<Edits> {
    Scan::run(root, None, &Index::default())
}

struct Scan<'s> {
    repo: Option<&'s Repo>,
    index: &'s Index,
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
    fn run(root: &Path, repo: Option<&'s Repo>, index: &'s Index) -> Result<Edits> {
        let edits = Mutex::default();
        let scan = Self { repo, index, edits };
        let top = Folder {
            place: root.to_owned(),
            prefix: String::new(),
            tracked: &index.entries,
            is_ignored: false,
        };
        scan.walk(&top, &Ignores::outermost(root, repo))?;
        Ok(scan.edits.into_inner()?)
    }

    fn walk(&self, folder: &Folder<'s>, outer: &Ignores) -> Result<()> {
        let children = self
            .children(folder)
            .with_context(|| format!("cannot read {}", folder.place.display()))?;
        let has_list = children.iter().any(|child| child.name == ".gitignore");
        let own = has_list.then(|| outer.within(&folder.place));
        let ignores = own.as_ref().unwrap_or(outer);
        children
            .into_par_iter()
            .try_for_each(|child| self.visit(folder, &child, ignores))
    }

    /// Pairs what is on disk with what is tracked, and notes the tracked files that are gone.
    fn children(&self, folder: &Folder<'s>) -> std::io::Result<Vec<Child<'s>>> {
        let mut tracked = BTreeMap::from_iter(index::children(folder.tracked, &folder.prefix));
        let mut children = Vec::new();
        for on_disk in list(&folder.place)? {
            let mut name = name::text(on_disk.file_name().as_encoded_bytes()).into_owned();
            let is_submodule = |at: &&[Entry]| at[0].kind == Kind::Submodule;
            if name == ".git"
                || on_disk.file_type()?.is_dir() && tracked.get(&*name).is_some_and(is_submodule)
            {
                continue;
            }
            if on_disk.file_type()?.is_dir() {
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
            if gone.state != State::Skipped {
                self.edits.lock().unwrap().insert(gone.path.clone(), None);
            }
        }
        Ok(children)
    }

    fn visit(&self, parent: &Folder, child: &Child<'s>, ignores: &Ignores) -> Result<()> {
        let is_folder = child.name.ends_with('/');
        let is_ignored = || parent.is_ignored || ignores.ignores(&child.on_disk.path(), is_folder);
        if child.tracked.is_empty() && is_ignored() {
            return Ok(());
        }
        if !is_folder {
            return self.visit_file(parent, child);
        }
        let folder = Folder {
            place: child.on_disk.path(),
            prefix: [&*parent.prefix, &child.name].concat(),
            tracked: child.tracked,
            is_ignored: !child.tracked.is_empty() && is_ignored(),
        };
        self.walk(&folder, ignores)
    }

    fn visit_file(&self, parent: &Folder, child: &Child) -> Result<()> {
        let path = || [&*parent.prefix, &child.name].concat();
        let entry = child.tracked.first();
        let file = match child.on_disk.metadata() {
            Ok(metadata) if entry.is_some_and(|at| self.index.vouches_for(at, &metadata)) => {
                return Ok(());
            }
            Ok(metadata) => capture::file(self.repo, &child.on_disk.path(), &metadata, entry)?,
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(error).context(format!("cannot read {}", path())),
        };
        self.note(&path(), file, entry);
        Ok(())
    }

    fn note(&self, path: &str, file: Option<File>, entry: Option<&Entry>) {
        if file != entry.and_then(Entry::file) {
            self.edits.lock().unwrap().insert(path.into(), file);
        }
    }
}

/// A folder that has just gone is empty.
fn list(folder: &Path) -> std::io::Result<Vec<DirEntry>> {
    match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        listed => listed?.collect(),
    }
}
