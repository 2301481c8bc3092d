//! The `policy` rule: the ratchet on the gate itself.

mod hiding;
mod wiring;

use anyhow::Result;

use super::config_findings::line_of;
use super::{AfterEdit, Definition, Method};
use crate::baseline::{self, Baseline};
use crate::policy::CONFIG_PATH;
use crate::policy::loosening::{self, Loosening};
use crate::{Change, Finding, Policy, Rule, Severity};

pub static RULE: Definition = Definition {
    name: "policy",
    summary: "The rules, the baseline or the gate's wiring got looser.",
    explanation: "\
A change is judged by the rules that it started from, and loosening them is a finding of its own. \
The rule compares what `.sprag.toml` means for every path, existing or not: comments, order and \
equivalent patterns are free, tightening applies at once, and an edit whose direction cannot be \
told counts as loosening.

It also guards the baseline and the waivers, the hooks and CI steps that run sprag, its pinned \
version and the code owners of those files, and it reports gated code that moves into an excluded \
or ignored path. It has no off switch.",
    default_severity: Severity::Block,
    after_edit: AfterEdit::Tell,
    method: Method::CompareWithBaseline(compare),
};

fn compare(change: &Change, kept: Option<&Baseline>) -> Result<Vec<Finding>> {
    let recorded = match kept {
        Some(kept) => baseline::loosenings(change, kept)?,
        None => Vec::new(),
    };
    Ok([
        recorded,
        config(change),
        wiring::compare(change),
        hiding::compare(change),
    ]
    .concat())
}

fn config(change: &Change) -> Vec<Finding> {
    if change.base.files.id(CONFIG_PATH) == change.new.files.id(CONFIG_PATH) {
        return Vec::new();
    }
    let whole = |message: &str| {
        vec![Loosening {
            key: String::new(),
            message: message.to_owned(),
        }]
    };
    let loosenings = match (
        Policy::load(change.base.files),
        Policy::load(change.new.files),
    ) {
        (Ok(None), _) => Vec::new(),
        (Ok(Some(base)), Ok(Some(new))) => loosening::between(&base, &new),
        (_, Ok(None)) => whole("the config is gone"),
        (_, Err(error)) => whole(&format!("the config can no longer be read: {error}")),
        (Err(_), Ok(Some(new))) => whole(&format!(
            "the earlier config cannot be read, so this one (digest {:x}) may be looser",
            new.digest()
        )),
    };
    let fix = match Policy::load(change.base.files) {
        Ok(_) => format!("Restore this in {CONFIG_PATH}, and change the code to meet the rule."),
        Err(_) => "Keep the repair. A person must confirm that it loosens nothing.".to_owned(),
    };
    let finding = |Loosening { key, message }| {
        let finding = Finding::new(Rule::Policy, CONFIG_PATH, &key, &message);
        Finding {
            line: line_of(change, CONFIG_PATH, [key.as_str()]),
            message,
            fix: fix.clone(),
            ..finding
        }
    };
    loosenings.into_iter().map(finding).collect()
}
