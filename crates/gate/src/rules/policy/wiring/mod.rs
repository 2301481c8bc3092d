//! Whether the tracked files that start sprag still do so as often, and still heed it.

mod agents;
mod git_hooks;
mod owners;
mod pins;
mod wire;

use self::wire::Wire;
use crate::rules::config_findings::{distinct, line_of, quoted};
use crate::{Change, Finding, Rule};
use sprag_tooling::agent_settings;
use sprag_tooling::ci::{self, Concern, Job, edited_jobs, mentions_sprag};
use sprag_tooling::commands::{Tracer, may_hold_commands};
use sprag_tooling::edits::is_inert;

pub fn compare(change: &Change) -> Vec<Finding> {
    let paths = change.paths.iter().map(|path| &**path);
    let tracers = [change.base, change.new].map(|side| Tracer::new(side.files));
    // A manifest may also pin sprag's version.
    let names_sprag = |path: &str| {
        change
            .base
            .files
            .text(path)
            .is_some_and(|it| it.to_lowercase().contains("sprag"))
    };
    let matters =
        |path: &&str| may_be_wiring(path) && (!is_inert(&tracers, path) || names_sprag(path));
    let changed: Vec<_> = paths.filter(matters).collect();
    let [base, new] = tracers;
    let has_gate = |job: &Job| mentions_sprag(&job.steps);
    if edited_jobs(&base, &new, &changed).is_some_and(|jobs| !jobs.iter().any(has_gate)) {
        return Vec::new();
    }
    let jobs = &ci::jobs(base.files, Concern::Gate);
    let before = wires(&base, jobs);
    let after = match before.is_empty() {
        true => Vec::new(),
        false => wires(&new, &ci::jobs(new.files, Concern::Gate)),
    };
    let binding = before.iter().filter(|old| old.is_binding());
    let mut findings: Vec<Finding> = binding
        .filter_map(|old| weakened(change, old, &after))
        .collect();
    findings.extend(agents::switched_off(change, &base, &new));
    findings.extend(pins::lowered(change, jobs, &before, &after));
    findings.extend(owners::dropped(change, &before));
    distinct(findings)
}

fn may_be_wiring(path: &str) -> bool {
    may_hold_commands(path) || agent_settings::is_settings(path) || git_hooks::is_config(path)
}

fn wires(tracer: &Tracer, jobs: &[Job]) -> Vec<Wire> {
    let in_ci = jobs.iter().flat_map(|job| Wire::all_in("CI", job));
    in_ci
        .chain(git_hooks::wires(tracer))
        .chain(agents::wires(tracer))
        .collect()
}

fn weakened(change: &Change, old: &Wire, after: &[Wire]) -> Option<Finding> {
    let at_door = after.iter().filter(|new| new.door == old.door);
    let mut rivals: Vec<_> = at_door.map(|new| (new, new.shortfalls(old))).collect();
    if rivals.iter().any(|(_, shortfalls)| shortfalls.is_empty()) {
        return None;
    }
    let changed = |wire: &Wire| {
        wire.trail
            .iter()
            .rev()
            .find(|path| change.touches(path))
            .cloned()
    };
    rivals.retain(|(new, _)| changed(new).is_some());
    rivals.sort_by_key(|(new, shortfalls)| {
        (
            new.trail != old.trail,
            new.event() != old.event(),
            shortfalls.len(),
        )
    });
    let (wire, message) = match rivals.first() {
        Some((new, shortfalls)) => (*new, format!("sprag in {} now {}", old.door, shortfalls[0])),
        None => (old, format!("sprag no longer runs in {}", old.door)),
    };
    let path = changed(wire).or(old.trail.first().cloned())?;
    Some(finding(change, &path, &old.door, message))
}

fn finding(change: &Change, path: &str, name: &str, message: String) -> Finding {
    let finding = Finding::new(Rule::Policy, path, name, &message);
    Finding {
        line: line_of(change, path, quoted(&message).chain(["sprag"])),
        fix: "Put this back as it was, and mend what sprag reports.".to_owned(),
        message,
        ..finding
    }
}
