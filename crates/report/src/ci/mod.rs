//! A verdict in the formats of CI services.

mod github;
mod gitlab;
mod markdown;
mod sarif;
mod summary;

pub use github::github;
pub use gitlab::gitlab;
pub use sarif::sarif;
pub use summary::{Forge, markdown};

use sprag_gate::Finding;

use crate::check::footing;
use crate::{Judgement, counted};

/// The verdict and what it rests on, in one sentence.
fn summary(judgement: &Judgement) -> String {
    let findings = &judgement.verdict.findings;
    let blocking = findings.iter().filter(|finding| finding.blocks()).count();
    let warnings = counted(findings.len() - blocking, "warning");
    format!("{blocking} blocking, {warnings} in {}", footing(judgement))
}

/// The waivers used and the notes, a line each.
fn remarks(judgement: &Judgement) -> Vec<String> {
    let findings = judgement.verdict.findings.iter();
    let warnings = findings.filter(|finding| !finding.blocks()).count();
    crate::check::remarks(judgement).split_off(warnings)
}

/// Every service counts lines from 1.
fn line(finding: &Finding) -> u32 {
    finding.line.max(1)
}

/// Services merge findings of one fingerprint, and two can share an id.
fn fingerprints(findings: &[Finding]) -> impl Iterator<Item = (&Finding, String)> {
    let mut seen = std::collections::HashMap::new();
    findings.iter().map(move |finding| {
        let count = seen.entry(&finding.id).or_insert(0);
        *count += 1;
        (finding, format!("{}:{count}", finding.id))
    })
}
