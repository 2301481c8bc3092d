//! A layer still binds the change that renames its folder.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use sprag_snapshot::paths::{folders, name};

use super::{Violation, layers_of, violations};
use crate::policy::{Globs, Layer};
use crate::{Change, Finding, Policy, Rule, Side};

pub fn crossed_under_new_names(change: &Change) -> Vec<Finding> {
    let follow = |layer: &Layer| Layer {
        from: with_new_names(change, &layer.from),
        forbid: with_new_names(change, &layer.forbid),
        ..layer.clone()
    };
    let layers: Vec<_> = change.policy.layers.iter().map(follow).collect();
    if layers == change.policy.layers {
        return Vec::new();
    }
    let followed = Policy {
        layers,
        ..change.policy.clone()
    };
    let known = [change.base, change.new].map(|side| all(side, change.policy));
    let known: FxHashSet<_> = known.iter().flatten().map(without_folders).collect();
    let finding = |violation: &Violation| {
        let path = &violation.item.place.path;
        let mut finding = Finding::new(Rule::Layer, path, "", &violation.what);
        finding.line = violation.item.line;
        violation.describe(&mut finding);
        finding
    };
    let crossed = all(change.new, &followed);
    let fresh = crossed
        .iter()
        .filter(|it| !known.contains(&without_folders(it)));
    fresh.map(finding).collect()
}

fn all<'p>(side: &Side, policy: &'p Policy) -> Vec<Violation<'p>> {
    let mut paths = policy.sources(side);
    paths.retain(|it| layers_of(policy, it).next().is_some() && !side.graph.is_test_code(it));
    let found = paths.iter().flat_map(|path| violations(side, policy, path));
    found.collect()
}

fn without_folders(Violation { item, .. }: &Violation) -> [String; 3] {
    let target = item.target.as_deref().unwrap_or_default();
    [name(&item.place.path), name(target), &item.kind].map(str::to_owned)
}

fn with_new_names(change: &Change, globs: &Globs) -> Globs {
    let is_deleted = |path: &&Arc<str>| !change.new.files.contains(path);
    let matching = change.paths.iter().filter(|path| globs.matches(path));
    let deleted: Vec<_> = matching.filter(is_deleted).collect();
    if deleted.is_empty() {
        return globs.clone();
    }
    let renamed = globs.each().filter_map(|glob| {
        let gone = Vec::from_iter(deleted.iter().copied().filter(|path| glob.matches(path)));
        let is_emptied = || !change.new.files.paths().iter().any(|it| glob.matches(it));
        let folder = new_folder(change, &gone).filter(|_| is_emptied())?;
        Some(format!("{}**", globset::escape(folder)))
    });
    let patterns = globs.patterns().iter().cloned().chain(renamed);
    Globs::new(patterns).unwrap_or_else(|_| globs.clone())
}

/// The folder, new in this change, that holds most of the `gone` files as theirs did.
fn new_folder<'c>(change: &'c Change, gone: &[&Arc<str>]) -> Option<&'c str> {
    let old = folders(gone.first()?).find(|it| gone.iter().all(|path| path.starts_with(it)))?;
    let holds_most = |folder: &&str| {
        let moved = gone
            .iter()
            .map(|path| [folder, &path[old.len()..]].concat());
        2 * moved.filter(|path| change.new.files.contains(path)).count() >= gone.len()
    };
    let mut seen = FxHashSet::default();
    let around = change.paths.iter().flat_map(|path| folders(path));
    around
        .filter(|folder| seen.insert(*folder) && change.base.files.under(folder).is_empty())
        .find(holds_most)
}
