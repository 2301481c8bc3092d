//! What one edit made worse, and the agent has not yet been told.
//!
//! The work tree is not scanned. The edited files are compared with what they held just before,
//! and nearly always that finds nothing. What it does find is told only if it is also worse than
//! at the session's start, since the stop would not ask for anything else.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sprag_gate::rules::AfterEdit;
use sprag_gate::rules::evidence::needs_tests;
use sprag_gate::{Change, Finding, Policy, Rule, Severity, Side, findings_under_baseline};
use sprag_hosts::agents::Edit;
use sprag_repo::{File, Files};
use sprag_snapshot::Snapshot;
use sprag_syntax::{MAX_BYTES, decode};

use super::old_debt::OldDebt;
use super::{Session, Start, Work};
use crate::doors::Comparison;
use crate::state::key;
use crate::workspace::{View, Workspace};

/// How many of the files that were edited earlier are seen as they are now.
const MOST_EARLIER_FILES: usize = 200;

#[derive(Default, Serialize, Deserialize)]
struct Memory {
    /// Oldest first.
    edited: Vec<Arc<str>>,
    told: BTreeSet<String>,
}

type Versions = Vec<(Arc<str>, Option<File>)>;

pub struct Feedback<'a> {
    pub workspace: &'a Workspace,
    pub session: &'a Session,
    pub start: &'a Start,
}

impl Feedback<'_> {
    /// Worst first. Each finding is given once in a session.
    pub fn on(&self, edits: &[Edit]) -> Result<Vec<Finding>> {
        let (before, after) = self.versions(edits)?;
        let paths = Vec::from_iter(after.iter().map(|(path, _)| path.clone()));
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let mut since_start = Work::untouched(self.start, self.workspace)?;
        since_start.new = self.with(&since_start.base, &after)?;
        let policy = since_start.policy()?;
        let around = self.with(&since_start.base, &self.edited_earlier(&paths))?;
        let sides = [self.with(&around, &before)?, self.with(&around, &after)?];
        let mut findings = worsened(&sides, &paths, &policy)?;
        if findings.is_empty() {
            return Ok(findings);
        }
        findings.retain(|it| since_start.base.contains(&it.path) || !self.is_ignored(&it.path));
        findings = self.confirmed(&findings, since_start, &paths, &policy)?;
        OldDebt::drop_moved(&mut findings, self.workspace, &sides[0])?;
        let mut memory = self.session.feedback_file().lock::<Memory>();
        findings.retain(|finding| memory.value.told.insert(identity(finding)));
        memory.save();
        Ok(findings)
    }

    /// Each edited file as it was, where that is known, and as it is.
    fn versions(&self, edits: &[Edit]) -> Result<(Versions, Versions)> {
        let (root, files) = (self.workspace.root(), self.workspace.repo()?.head()?);
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for edit in edits {
            let Some(path) = within(root, &edit.path).filter(|path| needs_tests(path)) else {
                continue;
            };
            let Some(bytes) = small_file(&edit.path) else {
                after.push((path, Files::unread(&edit.path)));
                continue;
            };
            if let Some(text) = edit.text_before(&decode(&bytes)) {
                before.push((path.clone(), Some(files.hold(text.as_bytes().into())?)));
            }
            after.push((path, Some(files.hold(bytes.into())?)));
        }
        after.sort_by(|(one, _), (other, _)| one.cmp(other));
        after.dedup_by(|(one, _), (other, _)| one == other);
        Ok((before, after))
    }

    /// The other files that the agent has edited, so that an import of a new one is followed.
    fn edited_earlier(&self, paths: &[Arc<str>]) -> Versions {
        let mut memory = self.session.feedback_file().lock::<Memory>();
        let edited = &mut memory.value.edited;
        edited.retain(|path| !paths.contains(path));
        edited.drain(..edited.len().saturating_sub(MOST_EARLIER_FILES));
        let on_disk = |path: &Arc<str>| Files::unread(&self.workspace.root().join(&**path));
        let earlier = Vec::from_iter(edited.iter().map(|path| (path.clone(), on_disk(path))));
        edited.extend_from_slice(paths);
        memory.save();
        earlier
    }

    fn with(&self, view: &View, versions: &Versions) -> Result<View> {
        let paths = Vec::from_iter(versions.iter().map(|(path, _)| path.clone()));
        let files = Files::empty().with(versions.iter().cloned());
        view.taking(&paths, &self.workspace.view(files))
    }

    fn is_ignored(&self, path: &str) -> bool {
        self.workspace.repo().is_ok_and(|repo| repo.ignores(path))
    }

    /// Each of `suspects` that the stop would hold, as the stop would word it.
    fn confirmed(
        &self,
        suspects: &[Finding],
        mut since_start: Comparison,
        edited: &[Arc<str>],
        policy: &Policy,
    ) -> Result<Vec<Finding>> {
        let mut paths = edited.to_vec();
        if suspects.iter().any(|it| timing(it.rule) != AfterEdit::Tell) {
            since_start = Work::since(self.start, self.workspace)?.comparison;
            paths = since_start.base.changed_paths(&since_start.new);
        }
        let committed = since_start.policy_from.as_ref();
        let change = Change {
            base: &Side::new(&since_start.base),
            new: &Side::new(&since_start.new),
            paths: &paths,
            policy: &keeping(policy, |rule| suspects.iter().any(|it| it.rule == rule)),
        };
        let mut held = findings_under_baseline(&change, committed.map(|it| it as _))?;
        let counterpart = |suspect: &Finding| {
            let mut same = (0..held.len()).filter(|&at| is_same_fault(&held[at], suspect));
            let finding = held.swap_remove(same.next()?);
            let severity = finding.severity.min(suspect.severity);
            Some(Finding {
                severity,
                ..finding
            })
        };
        Ok(suspects.iter().filter_map(counterpart).collect())
    }
}

fn worsened(sides: &[View; 2], paths: &[Arc<str>], policy: &Policy) -> Result<Vec<Finding>> {
    let [before, after] = sides;
    let mut paths = paths.to_vec();
    paths.retain(|path| before.id(path) != after.id(path));
    let change = Change {
        base: &Side::new(before),
        new: &Side::new(after),
        paths: &paths,
        policy: &keeping(policy, |rule| timing(rule) != AfterEdit::Wait),
    };
    let mut findings = sprag_gate::judge(&change).findings;
    before.check().and(after.check())?;
    findings.retain(|finding| !finding.may_be_unfinished);
    Ok(findings)
}

fn timing(rule: Rule) -> AfterEdit {
    rule.definition().after_edit
}

/// `policy` with all other rules off.
fn keeping(policy: &Policy, is_kept: impl Fn(Rule) -> bool) -> Policy {
    let mut policy = policy.clone();
    let others = Rule::ALL.iter().filter(|rule| !is_kept(**rule));
    (policy.severity).extend(others.map(|rule| (*rule, Severity::Off)));
    policy
}

/// An id may depend on the base, and the two have different ones.
fn is_same_fault(one: &Finding, other: &Finding) -> bool {
    let is_same_place = (&one.path, &one.name, one.line) == (&other.path, &other.name, other.line);
    one.id == other.id || one.rule == other.rule && is_same_place
}

/// What has grown past its limit is not news each time that it grows.
fn identity(finding: &Finding) -> String {
    match finding.growth {
        Some(_) => key(&[finding.rule.name(), &finding.path, &finding.name].join("\0")),
        None => finding.id.clone(),
    }
}

/// The path of `file` from `root`, as a snapshot spells it. The file itself may be gone.
fn within(root: &Path, file: &Path) -> Option<Arc<str>> {
    let in_its_folder = || Some(file.parent()?.canonicalize().ok()?.join(file.file_name()?));
    let real = file.canonicalize().ok().or_else(in_its_folder)?;
    let relative = real.strip_prefix(root.canonicalize().ok()?).ok()?;
    let names: Option<Vec<_>> = relative.iter().map(|name| name.to_str()).collect();
    Some(names?.join("/").into())
}

fn small_file(place: &Path) -> Option<Vec<u8>> {
    let metadata = place.metadata().ok()?;
    let is_small = metadata.is_file() && metadata.len() <= MAX_BYTES as u64;
    is_small.then(|| std::fs::read(place).ok())?
}
