//! Revisions and their ancestry.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use git2::{ErrorCode, Object, ObjectType, Repository};

use crate::objects::{Edits, ObjectId};
use crate::{Files, Repo};

const UNSHALLOW: &str = "this clone is shallow, so run `git fetch --unshallow`";

pub struct Commit {
    pub id: String,
    /// The first parent; `None` for a root commit.
    pub parent: Option<String>,
    pub subject: String,
    /// When it was committed, in seconds since 1970.
    pub time: i64,
    /// That of the first parent, then its own.
    trees: [ObjectId; 2],
}

/// Finds the commits of one clone.
pub struct Revisions<'r> {
    pub(crate) repo: &'r Repo,
}

impl Revisions<'_> {
    /// `None` before the first commit.
    pub fn head_id(&self) -> Option<String> {
        self.resolve("HEAD").ok()
    }

    /// The full id of the commit that `revision` names.
    pub fn resolve(&self, revision: &str) -> Result<String> {
        Ok(find(&self.repo.library(), revision)?.id().to_string())
    }

    pub(crate) fn tree_of(&self, revision: &str) -> Result<ObjectId> {
        let library = self.repo.library();
        let tree = library
            .revparse_single(revision)
            .and_then(|at| at.peel_to_tree());
        let id = tree
            .map(|tree| tree.id())
            .or_else(|_| find(&library, revision).map(|at| at.tree_id()));
        Ok(id?.into())
    }

    pub(crate) fn head_tree(&self) -> Result<ObjectId> {
        match self
            .repo
            .library()
            .head()
            .and_then(|head| head.peel_to_commit())
        {
            Ok(commit) => Ok(commit.tree_id().into()),
            Err(error) if error.code() == ErrorCode::UnbornBranch => Ok(ObjectId::EMPTY),
            Err(error) => Err(anyhow!("cannot read HEAD: {}", error.message())),
        }
    }

    /// Whether some object's id starts with these hexadecimal digits.
    pub fn has_object(&self, prefix: &str) -> bool {
        let found = self.repo.library().revparse_single(prefix).map(drop);
        found.map_err(|error| error.code()) != Err(git2::ErrorCode::NotFound)
    }

    pub fn is_shallow(&self) -> bool {
        self.repo.library().is_shallow()
    }

    pub fn merge_base(&self, one: &str, other: &str) -> Result<String> {
        let library = self.repo.library();
        let found = library.merge_base(find(&library, one)?.id(), find(&library, other)?.id());
        found.map(|id| id.to_string()).map_err(|error| {
            let cause = match (library.is_shallow(), error.code()) {
                (true, _) => UNSHALLOW,
                (_, ErrorCode::NotFound) => "their histories are unrelated",
                _ => error.message(),
            };
            anyhow!("cannot find the merge base of {one} and {other}: {cause}")
        })
    }

    /// Up to `count` commits along the first parents of `revision`, newest first. The oldest
    /// commit of a shallow clone is left out, since what it changed is unknown.
    pub fn history(&self, revision: &str, count: usize) -> Result<Vec<Commit>> {
        let library = self.repo.library();
        let mut commits = Vec::new();
        let mut next = Some(find(&library, revision)?);
        while let Some(commit) = next.take().filter(|_| commits.len() < count) {
            next = commit.parent(0).ok();
            let has_parent = commit
                .raw_header_bytes()
                .split(|&byte| byte == b'\n')
                .any(|line| line.starts_with(b"parent "));
            if has_parent && next.is_none() {
                break;
            }
            commits.push(describe(&commit, next.as_ref()));
        }
        Ok(commits)
    }

    /// The paths that differ from the first parent, sorted.
    pub fn changed_by(&self, commit: &Commit) -> Result<Vec<Arc<str>>> {
        let files = |root| Files::new(Some(self.repo), root, Edits::new());
        let [before, after] = commit.trees.map(files);
        before.changed_paths(&after)
    }
}

fn describe(commit: &git2::Commit, parent: Option<&git2::Commit>) -> Commit {
    let before = parent.map_or(ObjectId::EMPTY, |parent| parent.tree_id().into());
    Commit {
        id: commit.id().to_string(),
        parent: parent.map(|parent| parent.id().to_string()),
        subject: String::from_utf8_lossy(commit.summary_bytes().unwrap_or_default()).into(),
        time: commit.time().seconds(),
        trees: [before, commit.tree_id().into()],
    }
}

pub(crate) fn find<'r>(library: &'r Repository, revision: &str) -> Result<git2::Commit<'r>> {
    let found = library.revparse_single(revision);
    let is_content = |at: &Object| matches!(at.kind(), Some(ObjectType::Blob | ObjectType::Tree));
    let is_other_object = found.as_ref().is_ok_and(is_content);
    found.and_then(|at| at.peel_to_commit()).map_err(|error| {
        let cause = match error.code() {
            ErrorCode::NotFound => fetch_advice(library, revision),
            _ if is_other_object => "it names a file or a folder".to_owned(),
            _ => error.message().to_owned(),
        };
        anyhow!("cannot find the commit `{revision}`: {cause}")
    })
}

/// A clone made for CI often lacks the other branches as well as the history.
fn fetch_advice(library: &Repository, revision: &str) -> String {
    let name = revision.split(['~', '^']).next().unwrap_or(revision);
    let name = name.trim_start_matches("refs/remotes/");
    let (remote, branch) = name
        .split_once('/')
        .filter(|(remote, _)| library.find_remote(remote).is_ok())
        .unwrap_or(("origin", name));
    let deepen = if library.is_shallow() {
        " --unshallow"
    } else {
        ""
    };
    if library.revparse_single(name).is_ok() || library.find_remote(remote).is_err() {
        let cause = if library.is_shallow() {
            UNSHALLOW
        } else {
            "there is no such revision"
        };
        return cause.to_owned();
    }
    let is_id = name.len() >= 40 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    let wanted = if is_id {
        name.to_owned()
    } else {
        format!("{branch}:{}", local_ref(name, branch))
    };
    format!("if the remote has it, run `git fetch{deepen} {remote} {wanted}`")
}

fn local_ref(name: &str, branch: &str) -> String {
    if name == branch {
        name.to_owned()
    } else {
        format!("refs/remotes/{name}")
    }
}
