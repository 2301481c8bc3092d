//! Gated code that leaves the gate's sight and stays in use.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashSet};
use sprag_snapshot::Snapshot;
use sprag_snapshot::gitignore::{Pattern, is_ignored};
use sprag_snapshot::paths;
use sprag_syntax::script::tokens;
use sprag_syntax::{Language, Measures, Tree};

use crate::{Change, Finding, Rule};

/// Code is recognised by its runs of this many tokens, which no layout changes.
const RUN_LENGTH: usize = 6;
/// Fewer shared runs than this are a coincidence.
const FEWEST_RUNS: usize = 10;
const CONVERSIONS: [&str; 2] = ["filter=", "working-tree-encoding="];

type Runs = FxHashSet<u64>;

pub fn compare(change: &Change) -> Vec<Finding> {
    let gated = change.sources();
    let named = |name: &'static str| {
        change
            .paths
            .iter()
            .filter(move |path| paths::name(path) == name)
    };
    let mut findings = moved_into_exclusion(change, &gated);
    if named(".gitignore").next().is_some() {
        findings.extend(gated.iter().filter_map(|path| newly_ignored(change, path)));
    }
    findings.extend(named(".gitattributes").filter_map(|path| stored_unreadably(change, path)));
    findings.extend(gated.iter().flat_map(|path| disguised_rust(change, path)));
    findings
}

fn finding(path: &str, message: String, fix: &str) -> Finding {
    let finding = Finding::new(Rule::Policy, path, "", &message);
    Finding {
        message,
        fix: fix.to_owned(),
        ..finding
    }
}

fn runs(files: &dyn Snapshot, path: &str) -> Runs {
    let Some(tree) = files.tree(path) else {
        return Runs::default();
    };
    let tokens: Vec<&str> = tokens(tree.root())
        .filter(|token| ![",", ";"].contains(token))
        .collect();
    tokens
        .windows(tokens.len().clamp(1, RUN_LENGTH))
        .map(|run| FxBuildHasher.hash_one(run))
        .collect()
}

fn moved_into_exclusion(change: &Change, gated: &[Arc<str>]) -> Vec<Finding> {
    let (base, new) = (change.base.files, change.new.files);
    let is_excluded = |path: &&Arc<str>| {
        Language::of_path(path).is_some() && change.policy.excludes(path) && new.contains(path)
    };
    let excluded: Vec<&Arc<str>> = change.paths.iter().filter(is_excluded).collect();
    if excluded.is_empty() {
        return Vec::new();
    }
    let kept: Runs = gated.iter().flat_map(|path| runs(new, path)).collect();
    let removed = gated.iter().map(|path| (path, &runs(base, path) - &kept));
    let removed: Vec<_> = removed.filter(|(_, runs)| !runs.is_empty()).collect();
    let moved = |to: &&Arc<str>| {
        let gained = if removed.is_empty() {
            Runs::default()
        } else {
            &runs(new, to) - &runs(base, to)
        };
        let (from, _) = removed.iter().find(|(from, lost)| {
            let shared = lost.intersection(&gained).count();
            let is_copy = shared > 0 && base.id(from) == new.id(to);
            is_copy || shared >= FEWEST_RUNS && shared * 2 >= lost.len().min(gained.len())
        })?;
        let fix = "Move the code back: excluded paths are for vendored and generated code.";
        Some(finding(
            to,
            format!("code of {from} moved here, where the gate does not look"),
            fix,
        ))
    };
    excluded.iter().filter_map(moved).collect()
}

/// A file that git no longer tracks, though other code still imports it.
fn newly_ignored(change: &Change, path: &str) -> Option<Finding> {
    let (base, new) = (change.base.files, change.new.files);
    if new.contains(path) || !is_ignored(new, path) || is_ignored(base, path) {
        return None;
    }
    let importers = change.base.graph.importers(path);

    let user = importers
        .iter()
        .find(|importer| mentions(new, importer, path))?;
    let message =
        format!("git now ignores this file, so the gate cannot see it, but {user} imports it");
    Some(finding(
        path,
        message,
        "Track the file again, and take it out of .gitignore.",
    ))
}

/// The files with functions that `path` newly brings in by `include!` or `#[path]`, and whose
/// names keep them from being measured.
fn disguised_rust(change: &Change, path: &str) -> Vec<Finding> {
    let brought_in = |files: &dyn Snapshot| {
        let links = files
            .links(path)
            .filter(|_| Language::of_path(path) == Some(Language::Rust));
        let links = links.unwrap_or_default();
        let includes = links.imports.iter().map(|import| &import.written);
        let modules = links.modules.iter().flat_map(|module| &module.paths);
        let written = includes.filter(|it| it.starts_with('.')).chain(modules);
        let others = written.filter(|it| Language::of_path(it).is_none());
        Vec::from_iter(others.map(|it| paths::join_clamped(paths::folder(path), it)))
    };
    let has_functions = |file: &str| {
        let text = change.new.files.opening(file).unwrap_or_default();
        let measures = Measures::of(&Tree::parse(Language::Rust, text.as_bytes()));
        measures.functions.iter().any(|it| it.complexity > 1)
    };
    let known = brought_in(change.base.files);
    let mut files = brought_in(change.new.files);
    files.retain(|it| !known.contains(it) && !change.policy.excludes(it) && has_functions(it));
    let message =
        format!("{path} compiles this as Rust, but under its name the gate does not read it");
    let fix = "Give the file the extension `.rs`.";
    files
        .iter()
        .map(|file| finding(file, message.clone(), fix))
        .collect()
}

fn mentions(files: &dyn Snapshot, importer: &str, path: &str) -> bool {
    let mut names = path.rsplit('/').filter_map(|name| name.split('.').next());
    let name = names.find(|name| !["mod", "index", "__init__"].contains(name));
    name.zip(files.text(importer))
        .is_some_and(|(name, text)| text.contains(name))
}

/// A new attribute under which git would commit something else in place of a gated file.
fn stored_unreadably(change: &Change, path: &str) -> Option<Finding> {
    let (old, new) = (
        change.base.files.text(path).unwrap_or_default(),
        change.new.files.text(path)?,
    );
    let converts = |line: &&str| {
        CONVERSIONS.iter().any(|it| line.contains(it))
            && !line.starts_with('#')
            && !old.contains(line)
    };
    let (line, source) = new.lines().filter(converts).find_map(|line| {
        let pattern = Pattern::new(paths::folder(path), line.split_whitespace().next()?);
        let mut sources = change
            .base
            .files
            .paths()
            .iter()
            .filter(|path| change.policy.gates(path));
        Some((line, sources.find(|path| pattern.matches(path))?))
    })?;
    let message = format!("under `{line}` git stores {source} in a form that the gate cannot read");
    Some(finding(
        path,
        message,
        "Take this line out, so that source files are stored as they are.",
    ))
}
