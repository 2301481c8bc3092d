//! What the gate says.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::Rule;
use crate::baseline::Record;
use crate::waiver::Waiver;

/// From loosest to strictest.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Off,
    Warn,
    Block,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// The same at every door and for as long as the fault is the same.
    pub id: String,
    pub rule: Rule,
    /// The most that the rule asks for; the policy may lower it.
    pub severity: Severity,
    pub path: String,
    pub line: u32,
    /// The function, type, test or setting concerned; empty for a whole file.
    pub name: String,
    /// What got worse, in a sentence that does not repeat the path.
    pub message: String,
    /// The next step. It never names a way round the gate.
    pub fix: String,
    /// Those that `fix` gives, in order. Words such as `NAME_1` hold the place of names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub growth: Option<Growth>,
    /// The lines of `path` that matter most, in the new snapshot.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spots: Vec<Spot>,
    /// The next edit may well settle it, as when a check is on its way to another test.
    #[serde(skip)]
    pub may_be_unfinished: bool,
    #[serde(skip)]
    pub basis: Basis,
    /// How often the agent was sent back for this item, and came again with it unmended.
    #[serde(skip)]
    pub failed_mends: u32,
}

/// What a waiver must remember of a finding.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Basis {
    pub(crate) debt: Option<Record>,
    pub(crate) against: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Growth {
    pub before: Option<u32>,
    pub after: u32,
    pub limit: u32,
    /// The largest value that passes.
    pub allowed: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spot {
    pub line: u32,
    pub label: String,
}

impl Finding {
    /// A blocking finding on line 1. An approval covers its id, so `what` must say exactly
    /// what happened to `name`, and hold nothing that layout changes, such as a line number.
    pub fn new(rule: Rule, path: &str, name: &str, what: &str) -> Self {
        let identity = [rule.name(), path, name, what].join("\0");
        Self {
            id: format!("{:012x}", xxh3_64(identity.as_bytes()) >> 16),
            rule,
            severity: Severity::Block,
            path: path.to_owned(),
            line: 1,
            name: name.to_owned(),
            message: String::new(),
            fix: String::new(),
            commands: Vec::new(),
            growth: None,
            spots: Vec::new(),
            may_be_unfinished: false,
            basis: Basis::default(),
            failed_mends: 0,
        }
    }

    pub fn blocks(&self) -> bool {
        self.severity == Severity::Block
    }

    /// Whether an agent may ask a person for it. Old debt may have to grow; a new offender never.
    pub fn may_be_asked(&self) -> bool {
        let was_debt = |it: Growth| it.before.is_some_and(|before| before > it.limit);
        self.rule.may_ask_a_person() || self.growth.is_some_and(was_debt)
    }

    /// Whether the prompt says so. For growth it waits until two mends have failed.
    pub fn offers_a_request(&self) -> bool {
        self.rule.may_ask_a_person() || self.may_be_asked() && self.failed_mends >= 2
    }
}

/// A finding on which a person has yet to decide.
#[derive(Clone, Debug, PartialEq)]
pub struct Asked {
    pub finding: Finding,
    pub who: String,
    pub why: String,
    /// The size that was asked for, if the finding has one.
    pub up_to: Option<u32>,
    /// The tracked file that asks; `None` for a request that only this clone knows.
    pub stated_in: Option<Arc<str>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verdict {
    /// Worst first.
    pub findings: Vec<Finding>,
    /// The waivers that it rests on.
    pub waived: Vec<Waiver>,
    /// What waits for a person. At a door that stays shut for it, it is among `findings` too.
    pub asked: Vec<Asked>,
    /// What would block, had a maintainer not let the whole change through.
    pub overridden: Vec<Finding>,
}

impl Verdict {
    pub fn blocks(&self) -> bool {
        self.findings.iter().any(Finding::blocks)
    }

    /// Lets everything through but a loosening of the gate itself.
    pub fn override_all_but_policy(&mut self) {
        let passes = |it: &mut Finding| it.blocks() && it.rule != Rule::Policy;
        self.overridden.extend(self.findings.extract_if(.., passes));
    }
}
