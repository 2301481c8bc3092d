//! What git knows of the files on disk, and how far that can be trusted.

use std::fs;
use std::path::Path;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::capture::{LARGEST_HELD, OnDisk};
use crate::file::{File, Kind};
use crate::index::{Entry, Index, State};
use crate::objects::Edits;
use crate::{Repo, config, name};

pub struct Tracking<'t> {
    pub repo: &'t Repo,
    pub index: &'t Index,
    /// How the index differs from HEAD.
    staged: &'t Edits,
    /// The paths that a clean filter may have rewritten on their way into the index.
    filtered: FxHashSet<String>,
    is_sparse: bool,
    pub composes_names: bool,
}

impl<'t> Tracking<'t> {
    pub fn new(repo: &'t Repo, index: &'t Index, staged: &'t Edits) -> Result<Self> {
        Ok(Self {
            repo,
            index,
            staged,
            filtered: filtered_paths(repo)?,
            is_sparse: repo.flag("core.sparseCheckout") == Some(true),
            composes_names: config::composes_names(repo),
        })
    }

    /// Whether the file is absent from disk only because the checkout is sparse.
    pub fn is_left_out(&self, entry: &Entry) -> bool {
        self.is_sparse && entry.state == State::Skipped
    }

    /// Whether the file is sure to hold what the index has, without being read.
    pub fn vouches_for(&self, entry: &Entry, on_disk: &fs::Metadata) -> bool {
        let may_be_rewritten =
            self.staged.contains_key(&entry.path) || self.filtered.contains(&*entry.path);
        self.index.vouches_for(entry, on_disk)
            && (!may_be_rewritten || on_disk.len() > LARGEST_HELD)
    }

    pub fn capture(&self, on_disk: &OnDisk, entry: Option<&Entry>) -> Result<File> {
        let is_committed = entry.is_some_and(|entry| !self.staged.contains_key(&entry.path));
        on_disk.capture(self.repo, entry, is_committed)
    }

    /// Whether `entry` is a submodule that HEAD has or `.gitmodules` declares. Any other is just
    /// a folder in which somebody ran `git init`.
    pub fn is_submodule(&self, entry: &Entry) -> bool {
        entry.kind == Kind::Submodule
            && (!self.staged.contains_key(&entry.path) || self.declares(&entry.path))
    }

    fn declares(&self, path: &str) -> bool {
        let mut found = false;
        let modules = git2::Config::open(&self.repo.root().join(".gitmodules"));
        let read = modules.and_then(|modules| {
            let paths = modules.entries(Some(r"^submodule\..*\.path$"))?;
            paths.for_each(|entry| {
                found |= entry.has_value() && name::text(entry.value_bytes()) == path
            })
        });
        read.is_ok() && found
    }
}

/// Whether an untracked folder with a `.git` in it is a linked work tree or a clone, and so holds
/// code that is judged elsewhere. A mere `.git` does not take a folder out of the snapshot.
pub fn is_other_checkout(folder: &Path) -> bool {
    git2::Repository::open(folder).is_ok_and(|other| {
        let has_remote = other.remotes().is_ok_and(|remotes| !remotes.is_empty());
        (other.is_worktree() || has_remote) && other.head().is_ok()
    })
}

/// Most repositories define no filter but LFS, and then git need not be asked.
fn filtered_paths(repo: &Repo) -> Result<FxHashSet<String>> {
    let mut pathspecs = Vec::new();
    let config = repo.library().config()?;
    config.entries(None)?.for_each(|entry| {
        let name = entry
            .name()
            .ok()
            .and_then(|name| name.strip_prefix("filter."));
        if let Some((driver, "clean" | "process")) = name.and_then(|name| name.rsplit_once('.'))
            && driver != "lfs"
        {
            let escaped = String::from_iter(driver.chars().flat_map(|c| ['\\', c]));
            pathspecs.push(format!(":(attr:filter={escaped})"));
        }
    })?;
    if pathspecs.is_empty() {
        return Ok(FxHashSet::default());
    }
    let mut git = repo.git_command();
    let listed = git
        .args(["ls-files", "-z", "--"])
        .args(pathspecs)
        .output()?
        .stdout;
    Ok(listed
        .split(|&byte| byte == 0)
        .map(|path| name::text(path).into())
        .collect())
}
