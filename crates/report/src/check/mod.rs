//! A verdict for an agent, for a person and for a program.

mod diagnostics;
mod edit;
mod json;
mod prompt;

pub use diagnostics::diagnostics;
pub use edit::after_edit;
pub use json::json;
pub use prompt::{prompt, prompt_with_remarks};
use sprag_gate::waiver::Waiver;
use sprag_gate::{Asked, Finding, Growth};

use crate::{Judgement, counted, plain};

/// What the person should see of a verdict that lets the change through: warnings, the waivers
/// used and notes, a line each.
pub fn remarks(judgement: &Judgement) -> Vec<String> {
    let warnings = judgement.verdict.findings.iter().filter(|it| !it.blocks());
    let warnings = warnings.map(|it| {
        format!(
            "warning[{}] {}:{}: {}",
            it.rule, it.path, it.line, it.message
        )
    });
    let warnings = warnings.map(|it| plain(&it));
    warnings.chain(decisions_and_notes(judgement)).collect()
}

/// What people decided or have yet to decide, then the notes, a line each.
fn decisions_and_notes(judgement: &Judgement) -> impl Iterator<Item = String> {
    let verdict = &judgement.verdict;
    let waived = verdict.waived.iter().map(waived);
    let asked = verdict.asked.iter().map(asked);
    let overridden = verdict.overridden.iter().map(overridden);
    let notes = judgement.notes.iter().map(|note| format!("note: {note}"));
    let lines = waived.chain(asked).chain(overridden).chain(notes);
    lines.map(|line| plain(&line))
}

/// Which root and base were used, and how many files were read.
pub fn footing(judgement: &Judgement) -> String {
    let (root, base) = (&judgement.root, &judgement.base);
    let read = counted(judgement.files_read, "file");
    plain(&format!("{root} against {base}; {read} read"))
}

fn waived(waiver: &Waiver) -> String {
    let Waiver {
        rule,
        file,
        who,
        why,
        ..
    } = waiver;
    format!("waived[{rule}] {file}: {} {who}: {why}", waiver.role())
}

fn asked(asked: &Asked) -> String {
    let Asked {
        finding, who, why, ..
    } = asked;
    let (rule, path) = (finding.rule, &finding.path);
    format!("waits for a person[{rule}] {path}: asked for by {who}: {why}")
}

fn overridden(finding: &Finding) -> String {
    let Finding {
        rule,
        path,
        line,
        message,
        ..
    } = finding;
    format!("overridden[{rule}] {path}:{line}: {message}")
}

/// `8 → 12, limit 10`.
fn figures(growth: Growth) -> String {
    let Growth {
        after,
        limit,
        allowed,
        ..
    } = growth;
    let before = growth.before.map_or("new".to_owned(), |it| it.to_string());
    if allowed > limit {
        format!("{before} → {after}, limit {limit}, at most {allowed} passes")
    } else {
        format!("{before} → {after}, limit {limit}")
    }
}
