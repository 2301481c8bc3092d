//! Joins a repository's files to their cached facts.

mod facts;
mod installed;
mod layouts;
mod trees;
mod view;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use sprag_repo::{Commit, Files, Repo};

use self::facts::{FactStore, Purpose};
pub use self::view::View;

/// A repository, or a plain folder. Its views share what is known about each file's content.
#[derive(Clone)]
pub struct Workspace {
    root: PathBuf,
    repo: Option<Repo>,
    facts: Arc<FactStore>,
}

impl Workspace {
    /// The repository that git would use in `folder`.
    pub fn discover(folder: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::of(Repo::discover(folder.as_ref())?))
    }

    /// As [`Self::discover`], but `None` where there is no repository.
    pub fn find(folder: impl AsRef<Path>) -> Result<Option<Self>> {
        Ok(Repo::find(folder.as_ref())?.map(Self::of))
    }

    fn of(repo: Repo) -> Self {
        Self {
            root: repo.root().to_owned(),
            facts: FactStore::cached_in(state_dir(repo.common_dir()).join("cache")).into(),
            repo: Some(repo),
        }
    }

    /// A folder without git. It has only a work tree, and no cache.
    pub fn folder(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let root = folder.canonicalize();
        Ok(Self {
            root: root.with_context(|| format!("cannot read {}", folder.display()))?,
            repo: None,
            facts: Arc::default(),
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn repo(&self) -> Result<&Repo> {
        let missing = || format!("{} is not in a git repository", self.root.display());
        self.repo.as_ref().with_context(missing)
    }

    /// Where sprag keeps what is not committed, for all work trees. It may not exist yet.
    pub fn state_dir(&self) -> PathBuf {
        let git_dir = self.repo.as_ref().map(|repo| repo.common_dir().to_owned());
        state_dir(&git_dir.unwrap_or_else(|| self.root.join(".git")))
    }

    /// `None` before the first commit.
    pub fn head_id(&self) -> Option<String> {
        self.repo.as_ref()?.revisions().head_id()
    }

    /// The full id of the commit that `revision` names.
    pub fn resolve(&self, revision: &str) -> Result<String> {
        self.repo()?.revisions().resolve(revision)
    }

    pub fn merge_base(&self, one: &str, other: &str) -> Result<String> {
        self.repo()?.revisions().merge_base(one, other)
    }

    /// Up to `count` first-parent commits of `revision`, newest first, that are about to be read.
    pub fn history_to_read(&self, revision: &str, count: usize) -> Result<Vec<Commit>> {
        self.facts.expect(Purpose::History);
        self.repo()?.revisions().history(revision, count)
    }

    /// Says that the files of one snapshot are about to be read, and then some of its tests.
    pub fn expect_audit(&self) {
        self.facts.expect(Purpose::Audit);
    }

    /// Does `work`, which reads files one after another, so that few trees are kept.
    pub fn as_survey<T>(&self, work: impl FnOnce() -> T) -> T {
        self.facts.as_survey(work)
    }

    pub fn view(&self, files: Files) -> View {
        View::new(files, self.facts.clone())
    }

    pub fn empty(&self) -> View {
        self.view(Files::empty())
    }

    pub fn commit(&self, revision: &str) -> Result<View> {
        Ok(self.view(self.repo()?.commit(revision)?))
    }

    /// Empty before the first commit.
    pub fn head(&self) -> Result<View> {
        Ok(self.view(self.repo()?.head()?))
    }

    /// What `git commit` would record now.
    pub fn index(&self) -> Result<View> {
        Ok(self.view(self.repo()?.index()?))
    }

    /// The files on disk now, untracked ones too. Later edits do not reach the view.
    pub fn work_tree(&self) -> Result<View> {
        let repo = self.repo.as_ref();
        let files = repo.map_or_else(|| Files::of_folder(&self.root), Repo::work_tree);
        Ok(self.view(files?))
    }

    /// HEAD or, in a merge, the automatic result with our version of each conflicted file.
    /// If there are such, the second view is the same with theirs.
    pub fn commit_base(&self) -> Result<(View, Option<View>)> {
        let (ours, theirs) = self.repo()?.commit_base()?;
        Ok((self.view(ours), theirs.map(|files| self.view(files))))
    }
}

fn state_dir(git_dir: &Path) -> PathBuf {
    git_dir.join("sprag")
}
