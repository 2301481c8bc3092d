//! What an agent has done in one work tree since it began, committed or not.

use std::path::Path;

use anyhow::Result;
use sprag_gate::Finding;
use sprag_gate::policy::CONFIG_PATH;
use sprag_repo::{Authorship, Files, Outset};
use sprag_report::Judgement;
use sprag_snapshot::Snapshot;

use super::{Session, Start};
use crate::doors::Comparison;
use crate::test_run::missing_evidence;
use crate::workspace::{View, Workspace};

pub struct Work {
    pub comparison: Comparison,
    /// Where others' work conflicted, against a base with the conflicts settled the other way.
    alternative: Option<Comparison>,
}

impl Work {
    pub fn since(start: &Start, workspace: &Workspace) -> Result<Self> {
        Self::up_to(Some(workspace.work_tree()?), start, workspace)
    }

    /// The base and its policy on both sides. It takes no look at the work tree.
    pub fn untouched(start: &Start, workspace: &Workspace) -> Result<Comparison> {
        Ok(Self::up_to(None, start, workspace)?.comparison)
    }

    fn up_to(new: Option<View>, start: &Start, workspace: &Workspace) -> Result<Self> {
        let root = workspace.root().canonicalize()?;
        let tree = start.trees.get(&root);
        let outset = tree.map_or_else(Outset::default, |tree| Outset {
            head: tree.head.as_deref(),
            saved: tree.saved.as_deref(),
        });
        // A work tree made since is the agent's, unless another session runs in it.
        let is_others = |other: &Path| {
            let is_taken =
                || start.trees.contains_key(other) || Session::any_began_in(workspace, other);
            other != root && other != start.home && is_taken()
        };
        let untouched =
            Authorship::of(workspace.repo()?).untouched(&start.mark, &outset, &is_others)?;
        let committed = workspace.view(untouched.committed);
        let policy_from = match outset.head {
            // Checking out a commit from before adoption does not let the agent write the rules.
            Some(head) if !committed.contains(CONFIG_PATH) => workspace.commit(head)?,
            _ => committed.clone(),
        };
        let name = base_name(&outset);
        let against = |base: Files| -> Result<_> {
            let base = workspace.view(base);
            let new = new.as_ref().unwrap_or(&base);
            // Drafts are often stashed, or left behind, to pull or to change branch.
            let mut shelved = match untouched.has_moved {
                true => base.changed_paths(&committed),
                false => Vec::new(),
            };
            shelved.retain(|path| new.id(path) == committed.id(path));
            let base = base.taking(&shelved, &committed)?;
            let mut comparison = Comparison::between(base, new.clone(), &name);
            comparison.policy_from = Some(policy_from.clone());
            Ok(comparison)
        };
        Ok(Self {
            comparison: against(untouched.drafted)?,
            alternative: untouched.alternative.map(against).transpose()?,
        })
    }

    pub fn since_commit(commit: &str, workspace: &Workspace) -> Result<Self> {
        let new = workspace.work_tree()?;
        Ok(Self {
            comparison: Comparison::between(workspace.commit(commit)?, new, commit),
            alternative: None,
        })
    }

    /// Asks for a fresh test run too. Blames the agent for nothing that either side of a conflict already had.
    pub fn judge(&mut self, workspace: &Workspace) -> Result<Judgement> {
        let Comparison { base, new, .. } = &self.comparison;
        let policy = self.comparison.policy()?;
        let untested = missing_evidence(workspace, &policy, new, &base.changed_paths(new));
        self.comparison.observed.extend(untested);
        let mut judgement = self.comparison.judge(workspace)?;
        if let Some(alternative) = &self.alternative {
            let mut others = alternative.judge(workspace)?.verdict.findings;
            others.extend(self.comparison.observed.iter().cloned());
            let subject = |it: &Finding| (it.rule, it.path.clone(), it.name.clone());
            let others: Vec<_> = others.iter().map(subject).collect();
            let findings = &mut judgement.verdict.findings;
            findings.retain(|finding| others.contains(&subject(finding)));
        }
        Ok(judgement)
    }
}

fn base_name(outset: &Outset) -> String {
    let commit = outset.head.and_then(|id| id.get(..7));
    match (outset.saved, commit) {
        (Some(_), Some(commit)) => format!("the work tree when the session began, at {commit}"),
        (None, Some(commit)) => format!("commit {commit}"),
        (_, None) => "the start of the session".to_owned(),
    }
}
