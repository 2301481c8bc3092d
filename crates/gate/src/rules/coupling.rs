//! What the rules on the import graph share.

use std::sync::Arc;

use rayon::prelude::*;
use sprag_graph::{Rewiring, in_test_folder, manifests};

use crate::ratchet::{Item, Place};
use crate::{Change, Finding, Rule, Severity};

pub(super) fn rewiring(change: &Change) -> Arc<Rewiring> {
    Rewiring::between(&change.base.graph, &change.new.graph, change.paths)
}

/// Those of `paths` that the policy gates, sorted.
pub(super) fn gated(change: &Change, paths: impl IntoIterator<Item = Arc<str>>) -> Vec<Arc<str>> {
    let mut paths: Vec<_> = paths
        .into_iter()
        .filter(|path| change.policy.gates(path))
        .collect();
    paths.sort();
    paths.dedup();
    paths
}

/// The items that `of_file` finds in each of `paths`, in their order.
pub(super) fn items<I: IntoIterator<Item = Item>>(
    paths: &[Arc<str>],
    of_file: impl Fn(&Arc<str>) -> I + Sync,
) -> Vec<Item> {
    // Waking the thread pool costs more than a few files do.
    match paths.len() {
        ..8 => paths.iter().flat_map(of_file).collect(),
        _ => paths.par_iter().flat_map_iter(&of_file).collect(),
    }
}

/// Something about a file that should not be there at all.
pub(super) fn fault(path: &Arc<str>, line: u32, target: Option<Arc<str>>, kind: &str) -> Item {
    Item {
        place: Place::file(path),
        target,
        kind: kind.to_owned(),
        line,
        value: 1,
        limit: 0,
    }
}

/// The first few, in backticks.
pub(super) fn listed(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 4;
    let shown: Vec<_> = names.iter().take(SHOWN).map(AsRef::as_ref).collect();
    match names.len() - shown.len() {
        0 => format!("`{}`", shown.join("`, `")),
        more => format!("`{}` and {more} more", shown.join("`, `")),
    }
}

/// The changed manifests that cannot be read. One that could be read before blocks, since the
/// imports that it steered can no longer be judged.
pub fn broken_manifests(change: &Change) -> Vec<Finding> {
    let in_force = |rule: &Rule| change.policy.severity(*rule) == Severity::Block;
    let layer = (!change.policy.layers.is_empty()).then_some(Rule::Layer);
    let rule = layer
        .into_iter()
        .chain([Rule::Cycle, Rule::FanOut])
        .find(in_force);
    let finding = |path: &Arc<str>| {
        let why = manifests::check(&change.new.graph, path)?.err()?;
        let was_readable = manifests::check(&change.base.graph, path) == Some(Ok(()));
        Some(Finding {
            severity: if was_readable && !in_test_folder(path) {
                Severity::Block
            } else {
                Severity::Warn
            },
            message: format!(
                "The file cannot be read ({why}), so the imports that it steers cannot be followed."
            ),
            fix: "Mend its syntax.".to_owned(),
            ..Finding::new(rule.unwrap_or(Rule::Cycle), path, "", "unreadable")
        })
    };
    change
        .paths
        .iter()
        .filter(|path| !change.policy.excludes(path))
        .filter_map(finding)
        .collect()
}
