//! What the reflogs say about where commits came from.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use git2::{Oid, Repository};

use super::Undo;

/// The commands that make the commit that they move a ref to, and the steps of a rebase that do.
const MAKING_COMMANDS: [&str; 4] = ["commit", "cherry-pick", "revert", "am"];
const MAKING_STEPS: [&str; 7] = [
    "(pick)",
    "(reword)",
    "(edit)",
    "(squash)",
    "(fixup)",
    "(continue)",
    "(merge)",
];

/// One move of a ref.
pub struct Entry {
    pub old: Oid,
    pub new: Oid,
    pub time: i64,
    /// Such as `commit (amend)` or `pull --rebase (pick)`.
    pub action: String,
    detail: String,
}

impl Entry {
    fn command(&self) -> &str {
        self.action.split(' ').next().unwrap_or_default()
    }

    pub fn is_plain_commit(&self) -> bool {
        self.command() == "commit" && !self.action.ends_with("(merge)")
    }

    fn makes_a_commit(&self) -> bool {
        let is_step = MAKING_STEPS.iter().any(|step| self.action.ends_with(step));
        is_step
            || MAKING_COMMANDS.contains(&self.command())
            || self.detail.starts_with("Merge made")
    }

    /// The commit that this move brought from another repository.
    fn fetched(&self, library: &Repository) -> Option<Oid> {
        if !matches!(self.command(), "pull" | "fetch") || self.action.ends_with("(finish)") {
            return None;
        }
        match self.makes_a_commit() {
            true => library.find_commit(self.new).ok()?.parent_id(1).ok(),
            false => Some(self.new),
        }
    }
}

/// Newest first; none where the log is missing.
pub fn entries(library: &Repository, name: &str) -> Vec<Entry> {
    // Asked for a log that does not exist, libgit2 would create it.
    let exists = library.reference_has_log(name).unwrap_or(false);
    let Some(log) = exists.then(|| library.reflog(name).ok()).flatten() else {
        return Vec::new();
    };
    let entries = log.iter().map(|entry| {
        let message = String::from_utf8_lossy(entry.message_bytes().unwrap_or_default());
        let (action, detail) = message.split_once(": ").unwrap_or((&message, ""));
        Entry {
            old: entry.id_old(),
            new: entry.id_new(),
            time: entry.committer().when().seconds(),
            action: action.to_owned(),
            detail: detail.to_owned(),
        }
    });
    entries.collect()
}

/// Each work tree of the clone, with its root.
pub fn work_trees(library: &Repository) -> Vec<(PathBuf, Repository)> {
    let names = library.worktrees();
    let linked = names.iter().flatten().filter_map(|name| {
        let linked = library.find_worktree(name.ok()?).ok()?;
        Repository::open_from_worktree(&linked).ok()
    });
    let main = Repository::open(library.commondir()).ok();
    let all = main.into_iter().chain(linked);
    all.filter_map(|tree| Some((tree.workdir()?.canonicalize().ok()?, tree)))
        .collect()
}

pub struct Journal {
    /// The moves that made a commit here, newest first.
    pub made: Vec<Entry>,
    /// Commits that came from elsewhere, as did their ancestors unless they were made here.
    pub arrived: Vec<Oid>,
}

impl Journal {
    pub fn read(library: &Repository, is_others: &dyn Fn(&Path) -> bool) -> Self {
        let (mut moves, mut others) = (Vec::new(), HashSet::new());
        for (root, tree) in work_trees(library) {
            let log = entries(&tree, "HEAD");
            if is_others(&root) {
                let made = log.iter().filter(|entry| entry.makes_a_commit());
                others.extend(made.map(|entry| entry.new));
            }
            moves.extend(log);
        }
        // A branch's log outlives the work tree in which its commits were made.
        for branch in refs(library, "refs/heads/*") {
            moves.extend(entries(library, branch.name().unwrap_or_default()));
        }
        let remote = refs(library, "refs/remotes/*").filter_map(|tip| tip.target());
        let mut arrived: Vec<_> = remote.chain(others.iter().copied()).collect();
        arrived.extend(moves.iter().filter_map(|entry| entry.fetched(library)));
        // There is no FETCH_HEAD before the first fetch.
        let _ = library.fetchhead_foreach(|_, _, &commit, _| {
            arrived.push(commit);
            true
        });
        // `others` goes on to hold the commits already listed.
        moves.retain(|entry| entry.makes_a_commit() && others.insert(entry.new));
        moves.sort_by_key(|entry| Reverse(entry.time));
        Self {
            made: moves,
            arrived,
        }
    }

    /// The commits made since `time`, any of which a server may have squashed or rebased.
    pub fn perhaps_returned(&self, time: i64) -> impl Iterator<Item = Undo> {
        let since = self.made.iter().filter(move |entry| entry.time >= time);
        since
            .filter(|entry| entry.is_plain_commit())
            .map(|entry| Undo {
                commit: entry.new,
                before: Some(entry.old).filter(|old| !old.is_zero()),
                is_ancestor: false,
            })
    }
}

fn refs<'r>(library: &'r Repository, glob: &str) -> impl Iterator<Item = git2::Reference<'r>> {
    library
        .references_glob(glob)
        .into_iter()
        .flatten()
        .flatten()
}
