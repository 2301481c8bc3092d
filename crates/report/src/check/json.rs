//! `check --format json`.

use serde_json::json;

use crate::Judgement;

pub fn json(judgement: &Judgement) -> String {
    let verdict = &judgement.verdict;
    let waivers = verdict.waived.iter().map(|waiver| {
        json!({
            "id": waiver.id,
            "rule": waiver.rule,
            "path": waiver.file,
            "who": waiver.who,
            "why": waiver.why,
        })
    });
    let requests = verdict.asked.iter().map(|asked| {
        json!({
            "id": asked.finding.id,
            "rule": asked.finding.rule,
            "path": asked.finding.path,
            "who": asked.who,
            "why": asked.why,
        })
    });
    let report = json!({
        "version": 1,
        "verdict": if verdict.blocks() { "block" } else { "pass" },
        "root": judgement.root,
        "base": judgement.base,
        "files_read": judgement.files_read,
        "findings": verdict.findings,
        "waivers": Vec::from_iter(waivers),
        "requests": Vec::from_iter(requests),
        "overridden": verdict.overridden,
        "notes": judgement.notes,
    });
    format!("{report:#}\n")
}
