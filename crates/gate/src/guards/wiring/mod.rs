//! Whether the tracked files that start sprag still do so as often, and still heed it.

mod agents;
mod git_hooks;
mod owners;
mod pins;
mod wire;

use self::wire::Wire;
use super::steps::Tracer;
use super::{distinct, line_of, may_hold_commands, quoted};
use crate::{Change, Finding, Rule};

pub fn compare(change: &Change) -> Vec<Finding> {
    let touches = |test: fn(&str) -> bool| {
        change
            .paths
            .iter()
            .any(|path| test(path) && !path.starts_with(".sprag"))
    };
    let mut findings = Vec::new();
    if touches(|path| {
        may_hold_commands(path) || agents::is_settings(path) || git_hooks::is_config(path)
    }) {
        let (base, new) = (
            Tracer::new(change.base.files),
            Tracer::new(change.new.files),
        );
        let (before, after) = (wires(&base), wires(&new));
        findings.extend(
            before
                .iter()
                .filter_map(|old| weakened(change, old, &after)),
        );
        findings.extend(agents::switched_off(change, &base, &new));
        findings.extend(pins::lowered(change, &before, &after));
        findings.extend(owners::dropped(change, &before));
    }
    distinct(findings)
}

fn wires(tracer: &Tracer) -> Vec<Wire> {
    let jobs = tracer.ci_jobs();
    let in_ci = jobs.iter().flat_map(|job| Wire::all_in("CI", job));
    in_ci
        .chain(git_hooks::wires(tracer))
        .chain(agents::wires(tracer))
        .collect()
}

fn weakened(change: &Change, old: &Wire, after: &[Wire]) -> Option<Finding> {
    let at_door = after.iter().filter(|new| new.door == old.door);
    let nearest = at_door
        .map(|new| (new, new.shortfalls(old)))
        .min_by_key(|(_, shortfalls)| shortfalls.len());
    let (trail, message) = match &nearest {
        Some((new, shortfalls)) => (
            &new.trail,
            format!("sprag in {} now {}", old.door, shortfalls.first()?),
        ),
        None => (&old.trail, format!("sprag no longer runs in {}", old.door)),
    };
    let mut paths = trail.iter().rev().chain(old.trail.iter().rev());
    let path = paths
        .find(|path| change.touches(path))
        .or(old.trail.first())?;
    old.is_binding()
        .then(|| finding(change, path, &old.door, message))
}

fn finding(change: &Change, path: &str, name: &str, message: String) -> Finding {
    let finding = Finding::new(Rule::Policy, path, name, &message);
    Finding {
        line: line_of(change.new.files, path, quoted(&message).chain(["sprag"])),
        fix: "Put this back as it was, and mend what sprag reports.".to_owned(),
        message,
        ..finding
    }
}
