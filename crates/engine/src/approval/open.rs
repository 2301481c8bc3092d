//! The findings that shut some door now, so that nobody has to say which door it was.

use anyhow::{Context, Result, ensure};
use sprag_gate::Finding;
use sprag_report::{Judgement, plain};

use super::Request;
use crate::doors::Comparison;
use crate::own_work::OwnWork;
use crate::session::{Session, Streak};
use crate::workspace::{View, Workspace};

/// Where CI is likely to measure a branch from, best guess first.
const TRUNKS: [&str; 6] = [
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "@{upstream}",
    "refs/heads/main",
    "refs/heads/master",
];

/// The name of the default branch, as far as this clone can tell.
pub fn trunk(workspace: &Workspace) -> Option<&'static str> {
    let mut names = TRUNKS.into_iter();
    names.find(|it| workspace.merge_base(it, "HEAD").is_ok())
}

/// A finding that shuts a door, or that will shut CI.
pub struct Open {
    pub finding: Finding,
    /// The agent's, if it has asked.
    pub reason: Option<String>,
}

/// Which of the open findings a request or an approval is for.
pub struct Selection {
    /// The starts of their ids; empty for all that block.
    pub ids: Vec<String>,
    pub reason: String,
    /// Where the branch began, if not at the remote's default branch.
    pub base: Option<String>,
}

impl Selection {
    pub fn names_findings(&self) -> bool {
        !self.ids.is_empty()
    }

    /// Those named, or all: of the last agent's work, the work tree, the index and the branch.
    pub fn for_a_person(&self, workspace: &Workspace) -> Result<Vec<Open>> {
        // A session whose base git has since dropped must not keep a person from the other doors.
        let mut open = of_last_agent(workspace).unwrap_or_default();
        open.extend(open_in(
            workspace,
            Comparison::tree(workspace)?.judge(workspace)?,
        ));
        self.with_other_doors(workspace, open, workspace.index()?)
    }

    /// The same for the agent that runs this command, which answers for no debt of others.
    pub fn for_an_agent(&self, workspace: &Workspace) -> Result<Vec<Open>> {
        let mut own = OwnWork::of_agent(workspace)?;
        let mut open = open_in(workspace, own.work.judge(workspace)?);
        let tree = own.work.comparison.new;
        let drafts = Comparison::between(workspace.head()?, tree.clone(), "HEAD");
        open.extend(open_in(workspace, drafts.judge(workspace)?));
        self.with_other_doors(workspace, open, tree)
    }

    /// `next` is what the branch is about to hold.
    fn with_other_doors(
        &self,
        workspace: &Workspace,
        mut open: Vec<Open>,
        next: View,
    ) -> Result<Vec<Open>> {
        open.extend(open_in(
            workspace,
            Comparison::staged(workspace)?.judge(workspace)?,
        ));
        if let Some(base) = self.base.as_deref().or_else(|| trunk(workspace)) {
            open.extend(since(workspace, base, &next)?);
        }
        // A revert runs no hook, and on the trunk itself there is no branch to look at.
        if open.is_empty() && workspace.resolve("HEAD~").is_ok() {
            open = since(workspace, "HEAD~", &next)?;
        }
        // What any door takes for unasked is still to be asked.
        open.sort_by_key(|it| it.reason.is_some());
        let mut seen = std::collections::HashSet::new();
        open.retain(|it| seen.insert(it.finding.id.clone()));
        self.named_among(open)
    }

    fn named_among(&self, mut open: Vec<Open>) -> Result<Vec<Open>> {
        for id in &self.ids {
            let named = open
                .iter()
                .filter(|it| it.finding.id.starts_with(id))
                .count();
            ensure!(
                named > 0,
                "no finding that blocks has the id `{id}`; for older commits, add --base REF"
            );
            ensure!(named == 1, "`{id}` starts the ids of {named} findings");
        }
        if self.names_findings() {
            open.retain(|it| self.ids.iter().any(|id| it.finding.id.starts_with(id)));
        }
        Ok(open)
    }
}

/// What CI would find once `next` is committed.
fn since(workspace: &Workspace, base: &str, next: &View) -> Result<Vec<Open>> {
    let fork = workspace.commit(&workspace.merge_base(base, "HEAD")?)?;
    let mut comparison = Comparison::between(fork, next.clone(), base);
    comparison.policy_from = Some(workspace.commit(base)?);
    let judged = comparison.judge(workspace);
    let judgement = judged.with_context(|| format!("cannot judge the commits since {base}"))?;
    Ok(open_in(workspace, judgement))
}

/// What the last agent here was stopped for, or has asked about.
fn of_last_agent(workspace: &Workspace) -> Result<Vec<Open>> {
    let Some(session) = Session::latest(workspace) else {
        return Ok(Vec::new());
    };
    let is_red = Streak::is_running(&session);
    let mut own = OwnWork::of_session(Some(session), workspace)?;
    let mut open = open_in(workspace, own.work.judge(workspace)?);
    open.retain(|it| is_red || it.reason.is_some());
    Ok(open)
}

fn open_in(workspace: &Workspace, judgement: Judgement) -> Vec<Open> {
    let mut verdict = judgement.verdict;
    Request::set_aside(workspace, None, &mut verdict);
    let blocking = verdict.findings.into_iter().filter(Finding::blocks);
    let unasked = blocking.map(|finding| Open {
        finding,
        reason: None,
    });
    let asked = verdict.asked.into_iter().map(|it| Open {
        finding: it.finding,
        reason: Some(it.why),
    });
    unasked.chain(asked).collect()
}

/// A finding on one line, for a person.
pub fn describe(finding: &Finding) -> String {
    let Finding {
        id,
        rule,
        path,
        line,
        message,
        ..
    } = finding;
    plain(&format!("{id} [{rule}] {path}:{line}: {message}"))
}
