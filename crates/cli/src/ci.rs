//! What `sprag check` does besides when it runs in a CI job.

use std::env;
use std::fs::OpenOptions;
use std::io::Write;

use sprag_gate::Finding;
use sprag_hosts::install::ci_bases;
use sprag_report::Judgement;
use sprag_report::ci::{self, Forge};

use crate::output;
use sprag_engine::workspace::Workspace;

/// The base that the job's event names.
pub fn base(workspace: &Workspace) -> Option<String> {
    let bases = ci_bases(workspace.root(), |name| env::var(name).ok());
    let found = bases.iter().find(|base| workspace.resolve(base).is_ok());
    // Where none is in this clone, the error for the first says how to fetch it.
    found.or(bases.first()).cloned()
}

pub fn forge() -> Forge {
    env::var_os("GITLAB_CI").map_or(Forge::GitHub, |_| Forge::GitLab)
}

/// The verdict on a range with that on the tree. Findings are only added, so the event's
/// variables relax nothing.
pub fn joined(mut all: Judgement, tree: Judgement) -> Judgement {
    let identity = |it: &Finding| (it.rule, it.severity, it.path.clone(), it.name.clone());
    let known: Vec<_> = all.verdict.findings.iter().map(identity).collect();
    let findings = tree.verdict.findings.into_iter();
    let findings = findings.filter(|finding| !known.contains(&identity(finding)));
    all.verdict.findings.extend(findings);
    all.verdict.findings.sort_by_key(|it| !it.blocks());
    add_missing(&mut all.verdict.waived, tree.verdict.waived);
    add_missing(&mut all.notes, tree.notes);
    all.sources.extend(tree.sources);
    all.files_read = all.files_read.max(tree.files_read);
    all
}

fn add_missing<T: PartialEq>(list: &mut Vec<T>, mut more: Vec<T>) {
    more.retain(|item| !list.contains(item));
    list.extend(more);
}

/// GitHub shows ten annotations of a step, and the whole of its summary.
pub fn write_job_summary(judgement: &Judgement) {
    let Some(path) = env::var_os("GITHUB_STEP_SUMMARY") else {
        return;
    };
    let file = OpenOptions::new().create(true).append(true).open(path);
    let page = ci::markdown(judgement, Forge::GitHub);
    if let Err(error) = file.and_then(|mut file| file.write_all(page.as_bytes())) {
        output::note(&format!("warning: cannot write the job summary: {error}"));
    }
}
