//! What an audit looks at: a repository, a part of one, or a plain folder.

use std::path::Path;

use anyhow::{Context, Result};
use sprag_gate::audit::Survey;
use sprag_gate::waiver::Waiver;
use sprag_gate::{Policy, Side};
use sprag_graph::Snapshot;
use sprag_repo::Commit;
use sprag_report::audit::{Audit, Churn};

use crate::workspace::{View, Workspace};

pub struct Subject {
    pub workspace: Workspace,
    pub view: View,
    /// A file or a folder below the root; empty for all of it.
    part: String,
}

impl Subject {
    /// Inside a repository its imports resolve against the whole, unless git ignores it.
    pub fn at(path: &Path) -> Result<Self> {
        let path =
            (path.canonicalize()).with_context(|| format!("cannot read {}", path.display()))?;
        let folder = path.parent().filter(|_| path.is_file()).unwrap_or(&path);
        if let Some(workspace) = Workspace::find(folder)? {
            let subject = Self::within(workspace, &path)?;
            if subject.view.paths().iter().any(|it| subject.holds(it)) {
                return Ok(subject);
            }
        }
        Self::within(Workspace::folder(folder)?, &path)
    }

    fn within(workspace: Workspace, path: &Path) -> Result<Self> {
        let part = path
            .strip_prefix(workspace.root().canonicalize()?)
            .unwrap_or(path);
        let part = Vec::from_iter(part.iter().map(|name| name.to_string_lossy())).join("/");
        let view = workspace.work_tree()?;
        Ok(Self {
            workspace,
            view,
            part,
        })
    }

    fn holds(&self, path: &str) -> bool {
        let rest = path.strip_prefix(&self.part);
        self.part.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    /// Newest first.
    pub fn recent_commits(&self, most: usize) -> Result<Vec<Commit>> {
        match self.workspace.head_id() {
            Some(head) => self.workspace.repo()?.history(&head, most),
            None => Ok(Vec::new()),
        }
    }

    pub fn audit(&self, side: &Side, commits: &[Commit]) -> Result<Audit> {
        let policy = Policy::load(&self.view)?.unwrap_or_default();
        let mut paths = side.sources(&policy);
        paths.retain(|path| self.holds(path));
        self.view.prefetch(&paths);
        let audit = Audit {
            root: self.workspace.root().display().to_string(),
            survey: Survey::of(side, &policy, &paths),
            churn: churn(commits),
            waivers: Waiver::all_in(&self.view, &[])?,
            policy,
        };
        self.view.check().map(|()| audit)
    }
}

fn churn(commits: &[Commit]) -> Churn {
    let mut churn = Churn::default();
    for commit in commits.iter().filter(|commit| commit.parent.is_some()) {
        churn.commits += 1;
        for path in &commit.paths {
            *churn.by_path.entry(path.clone()).or_default() += 1;
        }
    }
    churn
}
