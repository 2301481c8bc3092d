//! The version of sprag that a repository asks for.

use std::sync::LazyLock;

use regex::Regex;
use sprag_snapshot::Snapshot;
use sprag_snapshot::paths;

use super::{Wire, finding, may_be_wiring};
use crate::{Change, Finding};
use sprag_tooling::ci::Job;

/// `sprag-gate==1.2`, `sprag@1.2`, `"sprag-gate": "^1.2"`, `sprag --version 1.2`, `SPRAG_VERSION: 1.2`
static PIN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?i-u)sprag(?:[-_]gate|_version)?["']? *(?:[=<>~]=|[@:=<]|(?:--locked +)?--(?:version|tag)[ =]) *["']?[v^~]?(\d+(?:\.\d+)+)"#;
    Regex::new(pattern).expect("a valid pattern")
});

/// The repository and the commit from which the jobs that `init` writes build sprag.
static SOURCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"SPRAG_SOURCE["']? *[:=] *["']?([^\s"'?][^\s"']*)"#).expect("a valid pattern")
});

/// `None` for a branch or a commit, whose age cannot be told.
fn version(pin: &str) -> Option<Vec<u64>> {
    pin.trim_start_matches('v')
        .split('.')
        .map(|part| part.parse().ok())
        .collect()
}

/// `v1` moves with `1.2`, so only the parts that both name are compared.
fn is_at_least(new: &str, old: &str) -> bool {
    let versions = version(new).zip(version(old));
    let ordered = versions
        .is_some_and(|(new, old)| new.iter().take(old.len()).ge(old.iter().take(new.len())));
    ordered || new == old || new == "latest"
}

/// A file with no extension is as likely a program as a script, unless CI runs it.
fn may_hold_a_pin(path: &str, jobs: &[Job]) -> bool {
    let name = paths::name(path);
    let mut steps = jobs.iter().flat_map(|job| &job.steps);
    may_be_wiring(path)
        && (name.contains('.')
            || name.ends_with("file")
            || steps.any(|step| step.trail.iter().any(|it| it == path)))
}

/// `jobs` are the base's.
pub fn lowered(change: &Change, jobs: &[Job], before: &[Wire], after: &[Wire]) -> Vec<Finding> {
    let pins = |files: &dyn Snapshot, wires: &[Wire], path: &str| {
        let text = files.text(path).unwrap_or_default();
        let written = PIN.captures_iter(&text).chain(SOURCE.captures_iter(&text));
        let written = written.map(|found| found[1].to_owned());
        let of_wires = wires
            .iter()
            .filter(|wire| wire.is_via(path))
            .filter_map(|wire| wire.pin.clone());
        written.chain(of_wires).collect::<Vec<_>>()
    };
    let lowered = |path: &str| {
        let old = pins(change.base.files, before, path);
        let first = old.first()?;
        let new = pins(change.new.files, after, path)
            .into_iter()
            .find(|new| !old.iter().any(|old| is_at_least(new, old)))?;
        Some(finding(
            change,
            path,
            "version",
            format!("sprag's version goes from {first} to `{new}`, which is not known to be later"),
        ))
    };
    change
        .paths
        .iter()
        .filter(|path| may_hold_a_pin(path, jobs) || before.iter().any(|wire| wire.is_via(path)))
        .filter_map(|path| lowered(path))
        .collect()
}
