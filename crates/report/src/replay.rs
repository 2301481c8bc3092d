//! What the gate would have said of past commits.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;
use sprag_gate::{Finding, Rule, Verdict};

use crate::plain;

/// The text names this many findings of a commit and counts the rest.
const FINDINGS_SHOWN: usize = 5;

/// One commit, judged against its first parent.
pub struct Replayed {
    pub commit: String,
    pub subject: String,
    pub verdict: Verdict,
}

/// For each rule, how many commits it blocked; most first.
pub fn blocks_per_rule(commits: &[Replayed]) -> Vec<(Rule, usize)> {
    let mut counts = BTreeMap::new();
    for commit in commits {
        for rule in BTreeSet::from_iter(blocking(commit).map(|finding| finding.rule)) {
            *counts.entry(rule).or_default() += 1;
        }
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts
}

fn blocking(commit: &Replayed) -> impl Iterator<Item = &Finding> {
    commit
        .verdict
        .findings
        .iter()
        .filter(|finding| finding.blocks())
}

pub fn json(commits: &[Replayed], root: &str, policy: &str) -> String {
    let per_rule = BTreeMap::from_iter(blocks_per_rule(commits));
    let commits = commits.iter().map(|at| {
        json!({
            "commit": at.commit,
            "subject": at.subject,
            "verdict": if at.verdict.blocks() { "block" } else { "pass" },
            "findings": at.verdict.findings,
        })
    });
    let report = json!({
        "version": 1,
        "root": root,
        "policy": policy,
        "blocks_per_rule": per_rule,
        "commits": Vec::from_iter(commits),
    });
    format!("{report:#}\n")
}

pub fn text(commits: &[Replayed], root: &str, policy: &str) -> String {
    let blocked = Vec::from_iter(commits.iter().filter(|commit| commit.verdict.blocks()));
    let mut text = String::from_iter(blocked.iter().map(|commit| blocked_commit(commit)));
    let share = |count: usize| 100.0 * count as f64 / commits.len().max(1) as f64;
    text += &format!(
        "Under {policy}, the gate would have blocked {} of {} commits ({:.1}%) in {}.\n",
        blocked.len(),
        commits.len(),
        share(blocked.len()),
        plain(root),
    );
    for (rule, count) in blocks_per_rule(commits) {
        text += &format!("  {rule:<14} {count:>4} {:>6.1}%\n", share(count));
    }
    text
}

fn blocked_commit(commit: &Replayed) -> String {
    let mut text = format!("{:.10} {}\n", commit.commit, plain(&commit.subject));
    for finding in blocking(commit).take(FINDINGS_SHOWN) {
        let place = format!("{}:{}", finding.path, finding.line);
        let line = format!("{:<14} {place} {}", finding.rule, what_happened(finding));
        text += &format!("  {}\n", plain(&line));
    }
    if let more @ 1.. = blocking(commit).skip(FINDINGS_SHOWN).count() {
        text += &format!("  and {more} more\n");
    }
    text + "\n"
}

fn what_happened(finding: &Finding) -> String {
    let Some(growth) = finding.growth else {
        return finding.message.clone();
    };
    let before = growth.before.map_or("new".into(), |size| size.to_string());
    let climb = format!(
        "{} {before} → {} (limit {})",
        finding.name, growth.after, growth.limit
    );
    climb.trim_start().to_owned()
}
