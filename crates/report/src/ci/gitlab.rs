//! GitLab's code quality report.

use serde_json::{Value, json};

use crate::Judgement;

pub fn gitlab(judgement: &Judgement) -> String {
    let findings = super::fingerprints(&judgement.verdict.findings);
    let issues = findings.map(|(finding, fingerprint)| {
        json!({
            "description": format!("{} {}", finding.message, finding.fix),
            "check_name": finding.rule.name(),
            "fingerprint": fingerprint,
            "severity": if finding.blocks() { "blocker" } else { "minor" },
            "location": {"path": finding.path, "lines": {"begin": super::line(finding)}},
        })
    });
    format!("{:#}\n", issues.collect::<Value>())
}
