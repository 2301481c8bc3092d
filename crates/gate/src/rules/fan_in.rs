//! The `fan-in` rule.

use std::sync::Arc;

use sprag_graph::unit;

use super::{AfterEdit, Definition, Method, coupling, measured};
use crate::ratchet::{Item, Measure, Place};
use crate::{Change, Finding, Growth, Policy, Severity, Side};

pub static RULE: Definition = Definition {
    name: "fan-in",
    summary: "More files import a file than may.",
    explanation: "\
Fan-in is the number of production files that import a file. A small, stable module may well have \
many, so it is only reported unless `fan_in` is set under `[limits]`. Go imports packages rather \
than files, so there it is always only reported.

Split a file that everything depends on by what its importers take from it, or hand a new importer \
the value that it needs.",
    default_severity: Severity::Block,
    after_edit: AfterEdit::Wait,
    method: Method::Ratchet(&FanIn),
};

struct FanIn;

impl Measure for FanIn {
    fn scope(&self, change: &Change) -> Vec<Arc<str>> {
        let (base, new) = (&change.base.graph, &change.new.graph);
        let has_limit = |path: &Arc<str>| change.policy.limits_for(path).fan_in.is_some();
        let mut targets: Vec<_> = coupling::rewiring(change)
            .edges
            .iter()
            .map(|(_, edge)| edge.target.clone())
            .collect();
        let overrides = change.policy.overrides.iter().map(|it| it.fan_in);
        if overrides
            .chain([change.policy.limits.fan_in])
            .any(|limit| limit.is_some())
        {
            for importer in new.promoted_since(base, change.paths) {
                targets.extend(
                    new.imports(&importer)
                        .iter()
                        .map(|edge| edge.target.clone()),
                );
            }
        }
        coupling::gated(change, targets.into_iter().filter(has_limit))
    }

    fn items(&self, side: &Side, policy: &Policy, paths: &[Arc<str>]) -> Vec<Item> {
        coupling::items(paths, |path| {
            let limit = policy.limits_for(path).fan_in?;
            let is_imported_alone = unit(path) == &**path && side.files.contains(path);
            is_imported_alone
                .then(|| measured::item(Place::file(path), 1, side.graph.fan_in(path), limit))
        })
    }

    fn advise(&self, side: &Side, _: &Policy, item: &Item, growth: Growth, finding: &mut Finding) {
        let mut importers = side.graph.importers(&item.place.path);
        importers.retain(|path| !side.graph.is_test_code(path));
        finding.message = measured::message("", "importers", growth);
        finding.fix = format!(
            "Split the file by what its importers take from it, or hand the new importer the value that it needs. It is imported by {}.",
            coupling::listed(&importers)
        );
    }
}
