//! The `fan-out` rule.

mod reach;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use sprag_graph::{Edge, unit};

use super::{AfterEdit, Definition, Method, coupling, measured};
use crate::ratchet::{Item, Measure, Place};
use crate::{Change, Finding, Growth, Policy, Rule, Severity, Side, Spot};

pub static RULE: Definition = Definition {
    name: "fan-out",
    summary: "A file imports more of the repository than it may.",
    explanation: "\
Fan-out is the number of distinct source files of the repository that a file imports, in any way; \
in Go it is the number of packages. Outside packages, assets and imports for tests count nothing, \
and a file that only re-exports is free.

A name counts for the file that declares it, even if it is taken through a module that merely \
imports it; only a folder's own index stands for the folder. When a file is split, its parts count \
as one in that change, for its importers and for itself.

A file that knows many others breaks when any of them changes, and usually does several jobs. Move \
one job, with the imports that only it needs, into a file of its own.",
    default_severity: Severity::Block,
    after_edit: AfterEdit::ConfirmFirst,
    method: Method::Ratchet(&FanOut),
};

struct FanOut;

impl Measure for FanOut {
    /// Imports that seem few, since they come through other modules.
    fn other_findings(&self, change: &Change) -> Vec<Finding> {
        let paths = change
            .sources()
            .into_iter()
            .filter(|it| is_rewired(change, it));
        paths
            .filter_map(|path| hidden_growth(change, &path))
            .collect()
    }

    /// A split raises the count of every importer for good, so only the change itself is judged.
    fn drop_implied(&self, change: &Change, findings: &mut Vec<Finding>) {
        let mut seen = BTreeSet::new();
        findings.retain(|finding| {
            let is_growth = finding.rule == Rule::FanOut && finding.growth.is_some();
            !is_growth
                || growth(change, &finding.path).is_some() && seen.insert(finding.path.clone())
        });
    }

    fn scope(&self, change: &Change) -> Vec<Arc<str>> {
        coupling::gated(change, coupling::rewiring(change).files.clone())
    }

    fn items(&self, side: &Side, policy: &Policy, paths: &[Arc<str>]) -> Vec<Item> {
        coupling::items(paths, |path| {
            side.files
                .links(path)
                .filter(|links| !links.only_reexports)?;
            let (value, limit) = (side.graph.fan_out(path), policy.limits_for(path).fan_out);
            Some(measured::item(Place::file(path), 1, value, limit))
        })
    }

    fn advise(&self, side: &Side, _: &Policy, item: &Item, growth: Growth, finding: &mut Finding) {
        let edges = side.graph.imports(&item.place.path);
        let group = largest_group(&edges);
        let names: Vec<_> = group.iter().map(|edge| unit(&edge.target)).collect();
        let excess = growth.after.saturating_sub(growth.allowed);
        finding.message = measured::message("", "imported files", growth);
        finding.fix = format!(
            "Import at least {excess} fewer: move one job into a file of its own, with the imports that only it needs. The largest group from one folder is {}.",
            coupling::listed(&names)
        );
        let spot = |edge: &&Edge| Spot {
            line: edge.line,
            label: format!("imports {}", unit(&edge.target)),
        };
        finding.spots = group.iter().take(4).map(spot).collect();
    }
}

fn largest_group(edges: &[Edge]) -> Vec<&Edge> {
    let mut by_folder = BTreeMap::<_, BTreeMap<_, _>>::new();
    for edge in edges.iter().filter(|edge| edge.counts()) {
        let unit = unit(&edge.target);
        let folder = unit
            .trim_end_matches('/')
            .rsplit_once('/')
            .map(|(folder, _)| folder);
        by_folder.entry(folder).or_default().insert(unit, edge);
    }
    let largest = by_folder
        .into_values()
        .min_by_key(|group| Reverse(group.len()));
    largest.unwrap_or_default().into_values().collect()
}

fn is_rewired(change: &Change, path: &str) -> bool {
    let [before, after] = [change.base, change.new].map(|side| side.files.links(path));
    after.is_some_and(|after| {
        !after.only_reexports && before.is_none_or(|it| !it.is_wired_like(&after))
    })
}

/// If the file depends on more than it may.
fn growth(change: &Change, path: &str) -> Option<Growth> {
    let (reach, limit) = (
        reach::of(change, path),
        change.policy.limits_for(path).fan_out,
    );
    let was_production = !change.base.graph.looks_like_test(path);
    let allowed = if was_production {
        limit.max(reach.before)
    } else {
        limit
    };
    let before = change.base.files.contains(path).then_some(reach.before);
    (reach.after > allowed).then_some(Growth {
        before,
        after: reach.after,
        limit,
        allowed,
    })
}

fn hidden_growth(change: &Change, path: &str) -> Option<Finding> {
    let links = change.new.files.links(path)?;
    let names: usize = links
        .imports
        .iter()
        .map(|it| it.bindings.len().max(1))
        .sum();
    let may_exceed = names > change.policy.limits_for(path).fan_out as usize;
    if !may_exceed || !reach::is_indirect(change.new, path) {
        return None;
    }
    let growth = growth(change, path)?;
    let is_plain = change.new.graph.fan_out(path) >= growth.after;
    (!is_plain && !change.new.graph.is_test_code(path)).then(|| Finding {
        growth: Some(growth),
        message: measured::message(
            "",
            "files whose names it takes, directly or through other modules",
            growth,
        ),
        fix: "Move one job into a file of its own, with the imports that only it needs.".to_owned(),
        ..Finding::new(
            Rule::FanOut,
            path,
            "",
            &format!("indirect {}", growth.after),
        )
    })
}
