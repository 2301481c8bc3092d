//! A verdict for an agent, for a person and for a program.

mod diagnostics;
mod json;
mod prompt;

pub use diagnostics::diagnostics;
pub use json::json;
pub use prompt::{prompt, prompt_with_remarks};
use sprag_gate::Growth;
use sprag_gate::waiver::Waiver;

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
    let waived = judgement.verdict.waived.iter().map(waived);
    let notes = judgement.notes.iter().map(|note| format!("note: {note}"));
    warnings
        .chain(waived)
        .chain(notes)
        .map(|it| plain(&it))
        .collect()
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
    format!("waived[{rule}] {file}: approved by {who}: {why}")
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
