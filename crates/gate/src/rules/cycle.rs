//! The `cycle` rule.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use sprag_graph::{Graph, cycles};
use sprag_syntax::links::When;

use super::{AfterEdit, Definition, Method, coupling};
use crate::ratchet::{Item, Measure};
use crate::{Change, Finding, Growth, Policy, Rule, Severity, Side, Spot};

pub static RULE: Definition = Definition {
    name: "cycle",
    summary: "A file or an import joins a cycle of imports that run at load time.",
    explanation: "\
Files in a cycle cannot be understood, tested or moved apart, and whichever loads first sees the \
others half-initialised. Each import in a cycle is an item of debt, so an old cycle may stay but \
takes in no further file or import.

Imports written as type-only, imports that run later, and the modules of one Rust crate make no \
cycle. Move what both sides need into a file that imports neither, or pass it in as an argument.",
    default_severity: Severity::Block,
    after_edit: AfterEdit::ConfirmFirst,
    method: Method::Ratchet(&Cycles),
};

/// Every import of a huge cycle is a finding, so the search for each stays this small.
const QUICK_SEARCH: usize = 256;
const FULL_SEARCHES: usize = 16;
const FILES_SHOWN: usize = 12;

struct Cycles;

impl Measure for Cycles {
    fn other_findings(&self, change: &Change) -> Vec<Finding> {
        coupling::broken_manifests(change)
    }

    fn drop_implied(&self, change: &Change, findings: &mut Vec<Finding>) {
        keep_closing_imports(change, findings);
    }

    fn scope(&self, change: &Change) -> Vec<Arc<str>> {
        let (base, new) = (&change.base.graph, &change.new.graph);
        let rewiring = coupling::rewiring(change);
        let loading = rewiring
            .edges
            .iter()
            .filter(|(_, edge)| edge.when == When::Load);
        let importers: Vec<_> = loading.map(|(from, _)| from.clone()).collect();
        let members = [
            cycles::around(base, &importers),
            cycles::around(new, &importers),
        ];
        let members = coupling::gated(change, members.concat().concat());
        let imports = |graph: &Graph| {
            let imports = cycles::imports_within(graph, &members).into_iter();
            FxHashSet::from_iter(imports.map(|(from, edge)| (from, edge.target)))
        };
        let (before, after) = (imports(base), imports(new));
        coupling::gated(
            change,
            before
                .symmetric_difference(&after)
                .map(|(from, _)| from.clone()),
        )
    }

    fn items(&self, side: &Side, _: &Policy, paths: &[Arc<str>]) -> Vec<Item> {
        let imports = cycles::imports_within(&side.graph, paths).into_iter();
        imports
            .map(|(from, edge)| coupling::fault(&from, edge.line, Some(edge.target), ""))
            .collect()
    }

    fn advise(&self, side: &Side, _: &Policy, item: &Item, _: Growth, finding: &mut Finding) {
        if let Some(target) = &item.target {
            describe(&side.graph, target, "is part of", QUICK_SEARCH, finding);
        }
    }
}

/// One import can pull hundreds of old ones into a cycle. While it stands, it speaks for them.
fn keep_closing_imports(change: &Change, findings: &mut Vec<Finding>) {
    let target = |finding: &Finding| {
        finding
            .basis
            .debt
            .as_ref()
            .filter(|_| finding.rule == Rule::Cycle)?
            .target
            .clone()
    };
    let is_old = |path: &str, target: &Arc<str>| {
        let edges = change.base.graph.imports(path);
        edges
            .iter()
            .any(|edge| edge.target == *target && edge.when == When::Load)
    };
    let new_target =
        |finding: &Finding| target(finding).filter(|target| !is_old(&finding.path, target));
    let closing = findings
        .iter_mut()
        .filter_map(|finding| Some((new_target(finding)?, finding)));
    let closing: Vec<_> = closing.take(FULL_SEARCHES).collect();
    if closing.is_empty() {
        return;
    }
    for (target, finding) in closing {
        describe(&change.new.graph, &target, "closes", usize::MAX, finding);
    }
    findings.retain(|finding| target(finding) == new_target(finding));
}

fn describe(
    graph: &Graph,
    target: &Arc<str>,
    verb: &str,
    most_files: usize,
    finding: &mut Finding,
) {
    let from = Arc::from(&*finding.path);
    let cycle = cycles::shortest(graph, &from, std::slice::from_ref(target), most_files);
    let way = cycle.map(|files| {
        let mut shown: Vec<_> = files
            .iter()
            .take(FILES_SHOWN)
            .map(ToString::to_string)
            .collect();
        shown.extend(
            (files.len() > FILES_SHOWN).then(|| format!("{} more", files.len() - FILES_SHOWN)),
        );
        format!(": {} → {from}", shown.join(" → "))
    });
    finding.message = format!(
        "The import of `{target}` {verb} a cycle{}.",
        way.unwrap_or_default()
    );
    finding.fix = format!(
        "Move what this file needs from `{target}` into a file that imports neither of them, or have it passed in as an argument."
    );
    finding.spots = vec![Spot {
        line: finding.line,
        label: format!("{target} leads back here"),
    }];
}
