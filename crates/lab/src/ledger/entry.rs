//! What one line of the ledger says.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use sprag_gate::{Finding, Policy, Rule, Verdict};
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

/// A gate run, as its door saw it.
pub struct Run<'a> {
    pub door: Door,
    pub elapsed: Duration,
    pub policy: &'a Policy,
    pub verdict: &'a Verdict,
    /// The base in words that differ when it does.
    pub base: &'a str,
    pub head: Option<String>,
    pub changed: &'a [Arc<str>],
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
        rounds: u32,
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
    pub waived: Vec<Mark>,
    /// Digests of the first changed paths.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changed: Vec<String>,
    /// A digest of the settings of each rule that is not at its defaults.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub settings: BTreeMap<Rule, String>,
}

/// Stands for a finding. Unlike the finding's id, it stays the same while a fix is under way.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Mark {
    pub rule: Rule,
    pub path: String,
    pub name: String,
}

impl From<&Finding> for Mark {
    fn from(finding: &Finding) -> Self {
        Self {
            rule: finding.rule,
            path: digest(&finding.path),
            name: digest(&finding.name),
        }
    }
}

impl From<&Run<'_>> for Gate {
    fn from(run: &Run) -> Self {
        let blocking = run.verdict.findings.iter().filter(|f| f.blocks());
        Self {
            door: run.door,
            base: digest(run.base),
            head: digest(run.head.as_deref().unwrap_or_default()),
            blocking: blocking.map(Mark::from).collect(),
            waived: Vec::new(),
            changed: run
                .changed
                .iter()
                .take(LISTED_PATHS)
                .map(|path| digest(path))
                .collect(),
            settings: super::settings::digests(run.policy),
        }
    }
}

pub(super) fn digest(text: &str) -> String {
    format!("{:010x}", xxh3_64(text.as_bytes()) >> 24)
}
