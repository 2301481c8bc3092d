//! What an audit looks at: a repository, a part of one, or a plain folder.

use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;
use sprag_gate::audit::{Grading, History, Step, Survey, Unseen, excerpts};
use sprag_gate::waiver::Waiver;
use sprag_gate::{Change, Finding, Policy, Side};
use sprag_repo::Commit;
use sprag_report::audit::{Audit, Churn, Details, PastCommit};
use sprag_snapshot::Snapshot;

use super::grades::grades;
use crate::workspace::{View, Workspace};

const CHURN_COMMITS: usize = 300;
/// These keep the page quick to write and to open on a large repository.
const MOST_SOURCE_BYTES: usize = 10 << 20;
const MOST_ADVISED: usize = 500;
const SHALLOW: &str = "This clone is shallow, so history is missing: changes are undercounted, and \
    older crossings are unknown. `git fetch --unshallow` gets it.";

pub struct Subject {
    pub workspace: Workspace,
    pub view: View,
    /// Stands for the installed packages that the view leaves out.
    installed: Vec<Finding>,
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
        let (view, installed) = workspace.own_work_tree()?;
        Ok(Self {
            workspace,
            view,
            installed,
            part,
        })
    }

    fn holds(&self, path: &str) -> bool {
        let rest = path.strip_prefix(&self.part);
        self.part.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    /// What the test rules see in the file, or in its test at `line`.
    pub fn tests(&self, line: Option<u32>) -> Result<Option<String>> {
        let listing = sprag_suite::listing(&Side::new(&self.view), &self.part, line);
        self.view.check().map(|()| listing)
    }

    /// Newest first.
    fn recent_commits(&self, most: usize) -> Result<Vec<Commit>> {
        match self.workspace.head_id() {
            Some(head) => self.workspace.repo()?.revisions().history(&head, most),
            None => Ok(Vec::new()),
        }
    }

    fn churn(&self) -> Result<Churn> {
        let (mut churn, commits) = (Churn::default(), self.recent_commits(CHURN_COMMITS)?);
        for commit in commits.iter().filter(|commit| commit.parent.is_some()) {
            churn.commits += 1;
            for path in self.workspace.repo()?.revisions().changed_by(commit)? {
                *churn.by_path.entry(path).or_default() += 1;
            }
        }
        Ok(churn)
    }

    pub fn audit(&self, side: &Side) -> Result<Audit> {
        let policy = Policy::load(&self.view)?.unwrap_or_default();
        let mut paths = policy.sources(side);
        paths.retain(|path| self.holds(path));
        self.workspace.expect_audit();
        self.view.prefetch(&paths);
        let mut survey = Survey::of(side, &policy, &paths);
        let installed = self.installed.iter().filter(|it| self.holds(&it.path));
        survey
            .notes
            .extend(installed.map(|it| format!("{}: {} {}", it.path, it.message, it.fix)));
        let is_shallow = self
            .workspace
            .repo()
            .is_ok_and(|it| it.revisions().is_shallow());
        if is_shallow {
            survey.notes.insert(0, SHALLOW.to_owned());
        }
        let audit = Audit {
            is_shallow,
            root: self.workspace.root().display().to_string(),
            survey,
            unseen: Unseen::of(side, &policy, |path| self.holds(path)),
            churn: self.churn()?,
            waivers: Waiver::all_in(&self.view, &[])?,
            policy,
        };
        self.view.check().map(|()| audit)
    }

    /// Reads tests, to grade them and to find those that cannot fail.
    pub fn grade_tests(&self, side: &Side, audit: &mut Audit, grading: Grading) -> Result<()> {
        let paths = audit.survey.files_to_grade(side, grading);
        let grades = || grades(&self.workspace, &self.view, side, paths);
        let grades = self.workspace.as_survey(grades);
        audit.survey.add_grades(&audit.policy, &grades);
        self.view.check()
    }

    /// What only the page shows: sources, advice and the debt's history. `on_step` is told the
    /// number of steps after each.
    pub fn details(
        &self,
        side: &Side,
        audit: &Audit,
        last: usize,
        on_step: &(dyn Fn(usize) + Sync),
    ) -> Result<Details> {
        let commits = &self.recent_commits(last)?;
        let Audit { survey, policy, .. } = audit;
        let advised = audit.hotspots().into_par_iter().take(MOST_ADVISED);
        let step = |(base, new): (View, View)| {
            let mut paths = base.changed_paths(&new);
            paths.retain(|path| self.holds(path));
            let sides = (Side::new(&base), Side::new(&new));
            let change = Change::new(&sides.0, &sides.1, &paths, policy);
            let step = Step::of(&change, side);
            on_step(commits.len() + 1);
            base.check().and(new.check()).map(|()| step)
        };
        let (past, pairs): (Vec<_>, Vec<_>) = self.steps_back(commits)?.into_iter().unzip();
        let steps: Result<Vec<_>> = pairs.into_par_iter().map(step).collect();
        let details = Details {
            advice: advised.map(|it| it.advice(side, policy)).collect(),
            excerpts: excerpts(survey, side, policy, MOST_SOURCE_BYTES),
            history: History::of(&survey.offenders, &steps?),
            past,
        };
        self.view.check().map(|()| details)
    }

    /// Each commit with the snapshots before and after it, led by the uncommitted work.
    fn steps_back(&self, commits: &[Commit]) -> Result<Vec<(PastCommit, (View, View))>> {
        let Some(head) = commits.first() else {
            return Ok(Vec::new());
        };
        let view = |id: Option<&String>| match id {
            Some(id) => self.workspace.commit(id),
            None => Ok(self.workspace.empty()),
        };
        let drafts = PastCommit {
            id: String::new(),
            subject: "Uncommitted work".to_owned(),
            time: head.time,
        };
        let mut steps = vec![(drafts, (view(Some(&head.id))?, self.view.clone()))];
        for commit in commits {
            let past = PastCommit {
                id: commit.id.clone(),
                subject: commit.subject.clone(),
                time: commit.time,
            };
            steps.push((
                past,
                (view(commit.parent.as_ref())?, view(Some(&commit.id))?),
            ));
        }
        Ok(steps)
    }
}
