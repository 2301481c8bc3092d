//! The findings that shut some door now, so that nobody has to say which door it was.

use anyhow::{Context, Result, ensure};
use sprag_gate::Finding;
use sprag_report::{Judgement, plain};

use super::Request;
use crate::doors::Comparison;
use crate::session::{Session, Start, Streak, Work};
use crate::workspace::Workspace;

/// Where CI is likely to measure a branch from, best guess first.
const TRUNKS: [&str; 6] = [
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "@{upstream}",
    "refs/heads/main",
    "refs/heads/master",
];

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

    /// Those named, or all: of an agent's work, the work tree, the index and the branch.
    pub fn findings(&self, workspace: &Workspace, of_agent: Vec<Finding>) -> Result<Vec<Finding>> {
        let mut open = of_agent;
        open.extend(blocking(Comparison::tree(workspace)?.judge(workspace)?));
        open.extend(blocking(Comparison::staged(workspace)?.judge(workspace)?));
        let trunk = || {
            TRUNKS
                .into_iter()
                .find(|it| workspace.merge_base(it, "HEAD").is_ok())
        };
        if let Some(base) = self.base.as_deref().or_else(trunk) {
            open.extend(since(workspace, base)?);
        }
        // A revert runs no hook, and on the trunk itself there is no branch to look at.
        if open.is_empty() && workspace.resolve("HEAD~").is_ok() {
            open = since(workspace, "HEAD~")?;
        }
        let mut seen = std::collections::HashSet::new();
        open.retain(|finding| seen.insert(finding.id.clone()));
        self.named_among(open)
    }

    fn named_among(&self, mut open: Vec<Finding>) -> Result<Vec<Finding>> {
        for id in &self.ids {
            let named = open.iter().filter(|it| it.id.starts_with(id)).count();
            ensure!(
                named > 0,
                "no finding that blocks has the id `{id}`; for older commits, add --base REF"
            );
            ensure!(named == 1, "`{id}` starts the ids of {named} findings");
        }
        if self.names_findings() {
            open.retain(|it| self.ids.iter().any(|id| it.id.starts_with(id)));
        }
        Ok(open)
    }
}

/// What CI would find once the index is committed.
fn since(workspace: &Workspace, base: &str) -> Result<Vec<Finding>> {
    let fork = workspace.commit(&workspace.merge_base(base, "HEAD")?)?;
    let mut comparison = Comparison::between(fork, workspace.index()?, base);
    comparison.policy_from = Some(workspace.commit(base)?);
    let judged = comparison.judge(workspace);
    judged
        .map(blocking)
        .with_context(|| format!("cannot judge the commits since {base}"))
}

/// What would keep the agent that runs this command from stopping.
pub fn of_this_agent(workspace: &Workspace) -> Result<Vec<Finding>> {
    if let Ok(base) = std::env::var("SPRAG_LOOP_BASE") {
        return Ok(blocking(
            Work::since_commit(&base, workspace)?.judge(workspace)?,
        ));
    }
    let own = std::env::var("CLAUDE_CODE_SESSION_ID").ok();
    let own = own.map(|id| Session::of(workspace, &id));
    let mut findings = Vec::new();
    for session in own.into_iter().chain(Session::latest(workspace)) {
        let start = session
            .start()
            .map_or_else(|| Start::assumed(workspace), Ok)?;
        findings.extend(blocking(Work::since(&start, workspace)?.judge(workspace)?));
    }
    Ok(findings)
}

/// What the last agent here was stopped for, or has asked about.
pub fn of_last_agent(workspace: &Workspace) -> Vec<Finding> {
    let is_red = Session::latest(workspace).is_some_and(|it| Streak::of(&it).is_running());
    // A session whose base git has since dropped must not keep a person from the other doors.
    let mut findings = of_this_agent(workspace).unwrap_or_default();
    findings.retain(|finding| is_red || Request::of(workspace, finding).is_some());
    findings
}

fn blocking(judgement: Judgement) -> Vec<Finding> {
    let mut findings = judgement.verdict.findings;
    findings.retain(Finding::blocks);
    findings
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
