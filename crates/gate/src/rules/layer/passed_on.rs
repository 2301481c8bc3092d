//! A module that merely imports a name does not make it free to use.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use sprag_graph::{Origin, Passed, passed_on};

use super::{Violation, layers_of, names_package, violations};
use crate::policy::{Layer, Policy};
use crate::rules::coupling;
use crate::{Change, Finding, Rule, Side};

/// Only what the change brings is a finding, so none of it is ever debt.
pub fn newly_taken(change: &Change) -> Vec<Finding> {
    let mut paths = change.sources();
    paths.retain(|path| layers_of(change.policy, path).next().is_some());
    let all = |side| {
        paths
            .iter()
            .flat_map(move |path| taken(side, change.policy, path))
    };
    let found = Vec::from_iter(all(change.new));
    if found.is_empty() {
        return Vec::new();
    }
    // A file may have moved, or have imported the same directly.
    let direct = |side, path| violations(side, change.policy, path);
    let earlier = all(change.base).chain(paths.iter().flat_map(|path| direct(change.base, path)));
    let is_same = |was: &Violation, it: &Violation| {
        let (path, now) = (&was.item.place.path, &it.item.place.path);
        let may_have_moved = !change.base.files.contains(now) || !change.new.files.contains(path);
        (&was.item.target, &was.item.kind) == (&it.item.target, &it.item.kind)
            && (path == now || may_have_moved)
    };
    let known =
        Vec::from_iter(earlier.chain(paths.iter().flat_map(|path| direct(change.new, path))));
    let is_new = |it: &&Violation| {
        !known.iter().any(|was| is_same(was, it))
            && !change.new.graph.is_test_code(&it.item.place.path)
    };
    let finding = |violation: &Violation| {
        let mut finding =
            Finding::new(Rule::Layer, &violation.item.place.path, "", &violation.what);
        finding.line = violation.item.line;
        violation.describe(&mut finding);
        finding
    };
    found.iter().filter(is_new).map(finding).collect()
}

fn taken<'p>(side: &Side, policy: &'p Policy, path: &Arc<str>) -> Vec<Violation<'p>> {
    let layers = Vec::from_iter(layers_of(policy, path));
    let mut passed = passed_on(&side.graph, path);
    // A module that is itself forbidden is the one finding.
    passed.retain(|it| !layers.iter().any(|layer| layer.forbid.matches(&it.through)));
    let mut found = Vec::from_iter(
        passed
            .iter()
            .filter_map(|it| layers.iter().find_map(|layer| violation(layer, path, it))),
    );
    let mut seen = FxHashSet::default();
    found.retain(|it| seen.insert((it.item.target.clone(), it.item.kind.clone())));
    found
}

fn violation<'p>(layer: &'p Layer, path: &Arc<str>, passed: &Passed) -> Option<Violation<'p>> {
    let Passed { line, through, .. } = passed;
    let (item, what) = match &passed.origin {
        Origin::File(file) if !layer.forbid.matches(file) => return None,
        Origin::File(file) => (
            coupling::fault(path, *line, Some(file.clone()), ""),
            format!("`{file}`"),
        ),
        Origin::Package(used) => {
            let package = layer
                .packages
                .iter()
                .find(|it| names_package(it, used, path))?;
            (
                coupling::fault(path, *line, None, package),
                format!("the package `{package}`"),
            )
        }
    };
    Some(Violation {
        item,
        layer,
        what: format!("{what} through `{through}`"),
    })
}
