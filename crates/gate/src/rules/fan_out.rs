//! The `fan-out` rule.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use sprag_graph::{Edge, unit};

use super::{AfterEdit, Definition, Method, coupling, measured};
use crate::ratchet::{Item, Measure, Place};
use crate::{Change, Finding, Growth, Policy, Severity, Side, Spot};

pub static RULE: Definition = Definition {
    name: "fan-out",
    summary: "A file imports more of the repository than it may.",
    explanation: "\
Fan-out is the number of distinct source files of the repository that a file imports, in any way; \
in Go it is the number of packages. Outside packages, assets and imports for tests count nothing, \
and a file that only re-exports is free.

A file that knows many others breaks when any of them changes, and usually does several jobs. Move \
one job, with the imports that only it needs, into a file of its own.",
    default_severity: Severity::Block,
    after_edit: AfterEdit::ConfirmFirst,
    method: Method::Ratchet(&FanOut),
};

struct FanOut;

impl Measure for FanOut {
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
