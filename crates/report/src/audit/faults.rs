//! The cheats and the rot in a survey, which have no limit to be over.

use serde_json::{Value, json};
use sprag_gate::Finding;

fn by_rule(faults: &[Finding]) -> impl Iterator<Item = &[Finding]> {
    faults.chunk_by(|one, next| one.rule == next.rule)
}

/// Such as "Cheats and rot: 1 secret, 6 duplicate.", or nothing.
pub(super) fn summary(faults: &[Finding]) -> Option<String> {
    let counts = by_rule(faults).map(|all| format!("{} {}", all.len(), all[0].rule));
    let counts = Vec::from_iter(counts).join(", ");
    (!faults.is_empty()).then(|| format!("Cheats and rot: {counts}."))
}

/// The first few of each rule.
pub(super) fn rows(faults: &[Finding], most: usize) -> impl Iterator<Item = String> {
    let shown = by_rule(faults).flat_map(move |all| all.iter().take(most));
    shown.map(|it| format!("{:<15} {}:{} {}", it.rule, it.path, it.line, it.message))
}

pub(super) fn json(faults: &[Finding]) -> Vec<Value> {
    let fault = |it: &Finding| {
        json!({
            "rule": it.rule,
            "severity": it.severity,
            "path": it.path,
            "line": it.line,
            "name": it.name,
            "message": it.message,
            "fix": it.fix,
        })
    };
    faults.iter().map(fault).collect()
}
