//! Tells the work done in this clone since some moment from the work of others that has arrived.
//!
//! A new commit is own work if a reflog shows it being made here, or if nothing shows it arriving.

mod blend;
mod journal;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use git2::{FileFavor, Oid, Repository};
use serde::{Deserialize, Serialize};

use self::journal::{Journal, entries};
use crate::{Files, Repo};

/// The commits that a clone knew at one moment.
#[derive(Serialize, Deserialize)]
pub struct Mark {
    /// In seconds since 1970.
    time: i64,
    refs: BTreeMap<String, String>,
}

/// Where one work tree stood at a [`Mark`]. The default suits one that was made later.
#[derive(Default)]
pub struct Outset<'a> {
    pub head: Option<&'a str>,
    /// From [`Files::save`], where the drafts are known.
    pub saved: Option<&'a [u8]>,
}

/// What a work tree would hold had no work been done in it.
pub struct Untouched {
    /// The commit at the outset, with the work that has arrived.
    pub committed: Files,
    /// Whether that differs from the commit at the outset.
    pub has_moved: bool,
    /// `committed` with the drafts of the outset.
    pub drafted: Files,
    /// `drafted` with each conflict settled the other way, if there was one.
    pub alternative: Option<Files>,
}

/// A commit of others, and the own changes to take out of it, newest first.
struct Source {
    commit: Oid,
    undo: Vec<Undo>,
}

struct Undo {
    commit: Oid,
    before: Option<Oid>,
    /// Whether the source descends from it. If not, it may still hold it, squashed or rebased.
    is_ancestor: bool,
}

/// Answers who made the commits of one clone.
pub struct Authorship<'r> {
    repo: &'r Repo,
}

impl<'r> Authorship<'r> {
    pub fn of(repo: &'r Repo) -> Self {
        Self { repo }
    }

    pub fn mark(&self) -> Result<Mark> {
        let library = self.repo.library();
        let refs = library.references()?.flatten();
        let refs = refs.filter_map(|at| Some((at.name().ok()?.into(), at.target()?.to_string())));
        Ok(Mark {
            time: SystemTime::UNIX_EPOCH.elapsed()?.as_secs().try_into()?,
            refs: refs.collect(),
        })
    }

    /// The roots of all work trees of this clone.
    pub fn work_tree_roots(&self) -> Vec<PathBuf> {
        let all = journal::work_trees(&self.repo.library());
        all.into_iter().map(|(root, _)| root).collect()
    }

    /// Commits made in a work tree that `is_others` count as having arrived.
    pub fn untouched(
        &self,
        mark: &Mark,
        outset: &Outset,
        is_others: &dyn Fn(&Path) -> bool,
    ) -> Result<Untouched> {
        let start = outset.head.map(|id| self.repo.commit(id)).transpose()?;
        let start = start.unwrap_or_else(|| self.no_files());
        let saved = outset
            .saved
            .and_then(|saved| Files::reopen(self.repo, saved).ok());
        let merging = std::fs::read_to_string(self.repo.git_dir().join("MERGE_HEAD"));
        let merging = merging.unwrap_or_default();
        if merging.is_empty() && self.has_only_committed_since(outset.head) {
            return Ok(Untouched {
                drafted: saved.unwrap_or_else(|| start.with([])),
                committed: start,
                has_moved: false,
                alternative: None,
            });
        }
        let sources = sources(&self.repo.library(), mark, outset.head, &merging, is_others)?;
        let build = |favor| -> Result<_> {
            let committed = self.joined(&sources, favor)?;
            let drafts = saved.as_ref().unwrap_or(&start);
            let drafted = blend::merge(&start, &committed, drafts, favor)?;
            Ok((committed, drafted))
        };
        let (committed, drafted) = build(FileFavor::Theirs)?;
        let (_, other) = build(FileFavor::Ours)?;
        Ok(Untouched {
            alternative: (!drafted.changed_paths(&other)?.is_empty()).then_some(other),
            has_moved: !committed.changed_paths(&start)?.is_empty(),
            committed,
            drafted,
        })
    }

    /// The usual case, which needs no walk through history.
    fn has_only_committed_since(&self, start: Option<&str>) -> bool {
        let head = self.repo.revisions().head_id();
        if head.as_deref() == start {
            return true;
        }
        let log = entries(&self.repo.library(), "HEAD");
        let mut commits = log.iter().take_while(|entry| entry.is_plain_commit());
        log.first().map(|entry| entry.new.to_string()) == head
            && commits.any(|entry| Some(&*entry.old.to_string()) == start)
    }

    /// Whether `content` is or was at `path` on a remote branch, put there by a commit from elsewhere.
    pub fn was_fetched(&self, path: &str, content: &[u8]) -> Result<bool> {
        let library = self.repo.library();
        let holds = |commit: &git2::Commit| {
            let entry = commit.tree().and_then(|tree| tree.get_path(path.as_ref()));
            let blob = entry.and_then(|entry| library.find_blob(entry.id()));
            blob.is_ok_and(|blob| blob.content() == content)
        };
        let branches = Vec::from_iter(library.references_glob("refs/remotes/*")?.flatten());
        // A rebase and a forced push put own commits in place of those that were fetched.
        let earlier = branches
            .iter()
            .flat_map(|it| entries(&library, it.name().unwrap_or_default()));
        let tips = branches.iter().filter_map(|tip| tip.peel_to_commit().ok());
        let tips = tips.chain(earlier.filter_map(|entry| library.find_commit(entry.new).ok()));
        let mut origins = tips.filter(holds).filter_map(|tip| {
            std::iter::successors(Some(tip), |commit| commit.parents().find(holds)).last()
        });
        let made = std::cell::LazyCell::new(|| Journal::read(&library, &|_| false).made);
        Ok(origins.any(|origin| !made.iter().any(|entry| entry.new == origin.id())))
    }
}

/// The newest commits of others under the work tree's HEAD, and under where its branch began.
fn sources(
    library: &Repository,
    mark: &Mark,
    start: Option<&str>,
    merging: &str,
    is_others: &dyn Fn(&Path) -> bool,
) -> Result<Vec<Source>> {
    let id = |text: &str| Oid::from_str_ext(text, library.object_format()).ok();
    let mut tips = Vec::from_iter(anchor(library, mark, &id).or(start.and_then(id)));
    tips.extend(library.refname_to_id("HEAD").ok());
    tips.extend(merging.lines().filter_map(id));
    let known = mark.refs.values().map(String::as_str).chain(start);
    let known: Vec<_> = known.filter_map(id).collect();

    let journal = Journal::read(library, is_others);
    let new = reachable(library, &tips, &known)?;
    let mut own = reachable(library, &tips, &[&known[..], &journal.arrived].concat())?;
    own.extend(journal.made.iter().map(|entry| entry.new));
    let own: HashSet<_> = own.into_iter().filter(|id| new.contains(id)).collect();

    let mut commits = frontier(library, &tips, &own)?;
    if commits.is_empty() {
        // An orphan branch is all own work.
        commits.extend(start.and_then(id));
    }
    // A log's times are whole seconds, so a commit from just before the mark may seem newer.
    let is_since = |undo: &Undo| {
        reachable(library, &[undo.commit], &known).is_ok_and(|unknown| !unknown.is_empty())
    };
    let mut sources = Vec::new();
    for commit in commits {
        let undo = match new.contains(&commit) {
            true => returned(library, &reachable(library, &[commit], &known)?, &own)
                .chain(journal.perhaps_returned(mark.time).filter(is_since))
                .collect(),
            false => Vec::new(),
        };
        sources.push(Source { commit, undo });
    }
    Ok(sources)
}

/// Where the branch that is checked out stood at the mark, or began. Dropping what it held then
/// is own work; leaving it for another branch is not.
fn anchor(library: &Repository, mark: &Mark, id: &dyn Fn(&str) -> Option<Oid>) -> Option<Oid> {
    let head = library.head().ok()?;
    let name = head.name().ok()?;
    if let Some(tip) = mark.refs.get(name) {
        return id(tip);
    }
    let log = entries(library, name);
    let mut since = log.iter().filter(|entry| entry.time >= mark.time);
    let began = match head.is_branch() {
        true => since.next_back(),
        false => since.find(|entry| entry.action == "checkout"),
    };
    Some(began?.new)
}

/// The commits under `tips` and not under `hidden`, children first.
fn reachable(library: &Repository, tips: &[Oid], hidden: &[Oid]) -> Result<Vec<Oid>> {
    let mut walk = library.revwalk()?;
    walk.set_sorting(git2::Sort::TOPOLOGICAL)?;
    for &tip in tips {
        walk.push(tip)?;
    }
    for &commit in hidden {
        // A tag may name a blob, and git may have dropped a commit since.
        let _ = walk.hide(commit);
    }
    Ok(walk.collect::<Result<_, _>>()?)
}

/// The first commits that are not `own` on each way down from `tips`.
fn frontier(library: &Repository, tips: &[Oid], own: &HashSet<Oid>) -> Result<Vec<Oid>> {
    let mut pending: Vec<_> = tips.iter().rev().copied().collect();
    let (mut seen, mut found) = (HashSet::new(), Vec::new());
    while let Some(id) = pending.pop() {
        if !seen.insert(id) {
            continue;
        }
        if own.contains(&id) {
            pending.extend(library.find_commit(id)?.parent_ids().rev());
        } else {
            found.push(id);
        }
    }
    Ok(found)
}

/// The own commits among `commits`, on which others have since built.
fn returned(
    library: &Repository,
    commits: &[Oid],
    own: &HashSet<Oid>,
) -> impl Iterator<Item = Undo> {
    let commits = commits.iter().filter(|id| own.contains(id));
    let commits = commits.filter_map(|&id| library.find_commit(id).ok());
    let changes = commits.filter(|commit| commit.parent_count() < 2);
    changes.map(|commit| Undo {
        commit: commit.id(),
        before: commit.parent_ids().next(),
        is_ancestor: true,
    })
}
