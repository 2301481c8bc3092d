//! What one edit made worse, and the agent has not yet been told.
//!
//! The edited files are compared with what they held just before, as if they were the only files,
//! since learning how a repository runs its tests costs more than all the rest. Nearly always that
//! finds nothing. What it does find is told only if, among the real files, it is also worse than
//! at the session's start: the stop would not ask for anything else.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sprag_gate::rules::evidence::needs_tests;
use sprag_gate::rules::{AfterEdit, Method};
use sprag_gate::{Change, Finding, Policy, Rule, Severity, Side, findings_under_baseline};
use sprag_hosts::agents::Edit;
use sprag_repo::{File, Files};
use sprag_snapshot::Snapshot;
use sprag_syntax::links::Import;
use sprag_syntax::{Language, MAX_BYTES, decode};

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

type Versions = BTreeMap<Arc<str>, Option<File>>;

pub struct Feedback<'a> {
    pub workspace: &'a Workspace,
    pub session: &'a Session,
    pub start: &'a Start,
}

impl Feedback<'_> {
    /// Worst first. Each finding is given once in a session.
    pub fn on(&self, edits: &[Edit]) -> Result<Vec<Finding>> {
        let mut since_start = Work::untouched(self.start, self.workspace)?;
        let base = since_start.base.clone();
        let (before, after) = self.versions(edits, &base)?;
        since_start.new = self.with(&base, &after)?;
        let policy = since_start.policy()?;
        let paths = paths_of(&after);
        let mut findings = self.suspects(&base, [&before, &after], &policy)?;
        findings.retain(|it| base.contains(&it.path) || !self.is_ignored(&it.path));
        if findings.is_empty() {
            return Ok(findings);
        }
        findings = self.confirmed(&findings, since_start, &paths, &policy)?;
        OldDebt::drop_moved(&mut findings, self.workspace, &base)?;
        let mut memory = self.session.feedback_file().lock::<Memory>();
        findings.retain(|finding| memory.value.told.insert(identity(finding)));
        memory.save();
        Ok(findings)
    }

    /// Each edited file as it was, or else as `base` has it, and as it is.
    fn versions(&self, edits: &[Edit], base: &View) -> Result<(Versions, Versions)> {
        let files = self.workspace.repo()?.head()?;
        let (mut before, mut after) = (Versions::new(), Versions::new());
        for edit in edits {
            let Some(path) = within(self.workspace.root(), &edit.path) else {
                continue;
            };
            let now = small_file(&edit.path);
            if now.is_none() && edit.path.exists() {
                continue;
            }
            let known = now.as_ref().and_then(|now| edit.text_before(&decode(now)));
            let was = known.map_or_else(|| base.read(&path), |it| Some(it.as_bytes().into()));
            before.insert(path.clone(), was.map(|it| files.hold(it)).transpose()?);
            after.insert(path, now.map(|it| files.hold(it.into())).transpose()?);
        }
        Ok((before, after))
    }

    /// What the edit seems to have made worse. Only a config or a new import needs other files.
    fn suspects(&self, base: &View, edit: [&Versions; 2], policy: &Policy) -> Result<Vec<Finding>> {
        let paths = paths_of(edit[1]);
        let earlier = self.edited_earlier(&paths);
        let among = |others: &View| -> Result<_> {
            Ok([self.with(others, edit[0])?, self.with(others, edit[1])?])
        };
        let with_others = || among(&self.with(base, &self.as_on_disk(&earlier))?);
        let policy = keeping(policy, |rule| timing(rule) != AfterEdit::Wait);
        let may_be_config =
            |path: &Arc<str>| Language::of_path(path).is_none() && needs_tests(path);
        if paths.iter().any(may_be_config) {
            return worsened(&with_others()?, &paths, &policy);
        }
        let alone = among(&self.workspace.empty())?;
        let mut findings = worsened(&alone, &paths, &policy)?;
        if paths.iter().any(|path| gains_an_import(&alone, path)) {
            let policy = keeping(&policy, measures_across_files);
            findings.extend(worsened(&with_others()?, &paths, &policy)?);
        }
        Ok(findings)
    }

    /// The other files that the agent has edited, so that an import of a new one is followed.
    fn edited_earlier(&self, paths: &[Arc<str>]) -> Vec<Arc<str>> {
        let mut memory = self.session.feedback_file().lock::<Memory>();
        let edited = &mut memory.value.edited;
        edited.retain(|path| !paths.contains(path));
        edited.drain(..edited.len().saturating_sub(MOST_EARLIER_FILES));
        let earlier = edited.clone();
        edited.extend_from_slice(paths);
        memory.save();
        earlier
    }

    fn as_on_disk(&self, paths: &[Arc<str>]) -> Versions {
        let file = |path: &str| Files::unread(&self.workspace.root().join(path));
        paths.iter().map(|it| (it.clone(), file(it))).collect()
    }

    fn with(&self, view: &View, versions: &Versions) -> Result<View> {
        let files = Files::empty().with(versions.clone());
        view.taking(&paths_of(versions), &self.workspace.view(files))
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
        let sides = (Side::new(&since_start.base), Side::new(&since_start.new));
        let policy = keeping(policy, |rule| suspects.iter().any(|it| it.rule == rule));
        let change = Change::new(&sides.0, &sides.1, &paths, &policy);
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
    let sides = (Side::new(before), Side::new(after));
    let change = Change::new(&sides.0, &sides.1, &paths, policy);
    let mut findings = sprag_gate::judge(&change).findings;
    before.check().and(after.check())?;
    findings.retain(|finding| !finding.may_be_unfinished);
    Ok(findings)
}

fn paths_of(versions: &Versions) -> Vec<Arc<str>> {
    versions.keys().cloned().collect()
}

fn gains_an_import(sides: &[View; 2], path: &str) -> bool {
    let [before, after] = sides
        .each_ref()
        .map(|it| it.links(path).unwrap_or_default());
    let is_old = |new: &Import| before.imports.iter().any(|old| old.is_wired_like(new));
    !after.imports.iter().all(is_old)
}

fn measures_across_files(rule: Rule) -> bool {
    let is_measure = matches!(rule.definition().method, Method::Ratchet(_));
    is_measure && timing(rule) == AfterEdit::ConfirmFirst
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
    if !metadata.is_file() || metadata.len() > MAX_BYTES as u64 {
        return None;
    }
    std::fs::read(place).ok()
}
