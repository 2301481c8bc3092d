//! What one line of the ledger says.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sprag_gate::{Finding, Rule, Verdict};
use sprag_report::Judgement;
use xxhash_rust::xxh3::xxh3_64;

/// The most paths that an entry lists as changed.
const LISTED_PATHS: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Door {
    Check,
    Commit,
    Stop,
    Range,
    Loop,
}

impl Door {
    pub fn name(self) -> &'static str {
        match self {
            Self::Check => "check",
            Self::Commit => "commit",
            Self::Stop => "stop",
            Self::Range => "range",
            Self::Loop => "loop",
        }
    }

    pub fn judges_the_work_tree(self) -> bool {
        !matches!(self, Self::Commit | Self::Range)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub version: u32,
    pub at: jiff::Timestamp,
    pub work_tree: String,
    pub milliseconds: u64,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum Event {
    Gate(Gate),
    Approval {
        findings: Vec<Mark>,
    },
    Tests {
        passed: bool,
    },
    Loop {
        rounds: usize,
        clean: bool,
        cost_usd: Option<f64>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gate {
    pub door: Door,
    pub base: String,
    pub head: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub blocking: Vec<Mark>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waived: Vec<String>,
    /// Digests of the first changed paths.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changed: Vec<String>,
    /// A digest of the settings of each rule that is not at its defaults.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub settings: BTreeMap<Rule, String>,
}

/// Stands for a finding. Its id can change while a fix is under way; the rest stays.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub id: String,
    pub rule: Rule,
    pub path: String,
    pub name: String,
}

impl From<&Finding> for Mark {
    fn from(finding: &Finding) -> Self {
        Self {
            id: finding.id.clone(),
            rule: finding.rule,
            path: digest(&finding.path),
            name: digest(&finding.name),
        }
    }
}

impl Gate {
    /// `head` is the id of the commit that was checked out.
    pub fn new(door: Door, head: Option<&str>, judgement: &Judgement) -> Self {
        let Verdict {
            findings,
            waived,
            asked,
            ..
        } = &judgement.verdict;
        let blocking = findings.iter().filter(|finding| finding.blocks());
        let changed = judgement.changed.iter().take(LISTED_PATHS);
        Self {
            door,
            base: digest(&judgement.base),
            head: digest(head.unwrap_or_default()),
            blocking: blocking.map(Mark::from).collect(),
            waived: (waived.iter().map(|waiver| &waiver.id))
                .chain(asked.iter().map(|it| &it.finding.id))
                .cloned()
                .collect(),
            changed: changed.map(|path| digest(path)).collect(),
            settings: super::settings::digests(&judgement.policy),
        }
    }
}

pub(super) fn digest(text: &str) -> String {
    format!("{:010x}", xxh3_64(text.as_bytes()) >> 24)
}
