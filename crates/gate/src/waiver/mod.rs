//! A person's approval of one finding, or an agent's request for it: `.sprag/waivers/`.

mod counting;

use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sprag_snapshot::Snapshot;

pub use self::counting::{Decisions, NewWaivers};
use crate::baseline::Record;
use crate::stored::{FORMAT_VERSION, read_unless_mended, to_text};
use crate::{Asked, Finding, Rule};

pub const WAIVERS_DIR: &str = ".sprag/waivers/";
/// How many items of one file may agree in name and size, and still be asked for.
const MOST_TWINS: u32 = 64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Waiver {
    version: u32,
    pub who: String,
    pub why: String,
    /// When an agent asked. Such a waiver can land only on a maintainer's word in CI.
    #[serde(skip_serializing_if = "Option::is_none")]
    requested: Option<String>,
    /// The id of the finding.
    pub id: String,
    pub rule: Rule,
    /// The file of the finding.
    pub file: String,
    pub message: String,
    /// A digest of that file before the change.
    against: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    debt: Option<Record>,
}

impl Waiver {
    pub fn of(finding: &Finding, who: &str, why: &str) -> Self {
        Self {
            version: FORMAT_VERSION,
            who: who.to_owned(),
            why: why.to_owned(),
            requested: None,
            id: finding.id.clone(),
            rule: finding.rule,
            file: finding.path.clone(),
            message: finding.message.clone(),
            against: finding.basis.against.clone(),
            debt: finding.basis.debt.clone(),
        }
    }

    /// With its `time`, to ask again is a new request.
    pub fn request(finding: &Finding, who: &str, why: &str, time: &str) -> Self {
        Self {
            requested: Some(time.to_owned()),
            ..Self::of(finding, who, why)
        }
    }

    pub fn is_request(&self) -> bool {
        self.requested.is_some()
    }

    /// What `who` did, in words that precede the name.
    pub fn role(&self) -> &'static str {
        match self.is_request() {
            true => "asked for by",
            false => "approved by",
        }
    }

    /// Where it is kept.
    pub fn path(&self) -> String {
        format!("{WAIVERS_DIR}{}-{}.toml", self.rule, self.id)
    }

    pub fn text(&self) -> String {
        to_text(self)
    }

    /// A broken waiver is an error, unless it is among the sorted `mended`.
    pub fn all_in(files: &dyn Snapshot, mended: &[Arc<str>]) -> Result<Vec<Self>> {
        let paths = files.under(WAIVERS_DIR).iter().filter(|it| is_waiver(it));
        let waivers = paths.map(|path| read_unless_mended(files, path, mended));
        waivers.filter_map(Result::transpose).collect()
    }

    /// The debt that it holds from then on, as an entry of the baseline would.
    pub(crate) fn record(&self) -> Option<Record> {
        let path = self.file.as_str().into();
        let record = self.debt.clone().map(|debt| Record { path, ..debt })?;
        // An id states its size, so a request whose figure was edited holds nothing.
        let is_as_asked = || {
            let mut ids = (0..MOST_TWINS).map(|ordinal| record.finding(ordinal).id);
            record.rule == self.rule && ids.any(|id| id == self.id)
        };
        (!self.is_request() || is_as_asked()).then_some(record)
    }

    /// The finding that was approved, or a smaller size of the same item.
    fn covers(&self, finding: &Finding) -> bool {
        if self.rule != finding.rule || !finding.blocks() {
            return false;
        }
        let is_smaller = match (self.record(), &finding.basis.debt) {
            (Some(approved), Some(now)) => {
                approved.key() == now.key() && now.value < approved.value
            }
            _ => false,
        };
        (self.id == finding.id || is_smaller) && (!self.is_request() || self.may_ask(finding))
    }

    /// Whether `sprag request` could have written this for `finding`.
    fn may_ask(&self, finding: &Finding) -> bool {
        let is_whole = match finding.basis.debt {
            Some(_) => self.record().is_some(),
            None => self.debt.is_none(),
        };
        let has_reason = !self.why.trim().is_empty();
        finding.may_be_asked() && self.file == finding.path && is_whole && has_reason
    }

    fn asks(&self, finding: Finding) -> Asked {
        Asked {
            finding,
            who: self.who.clone(),
            why: self.why.clone(),
            up_to: self.debt.as_ref().map(|debt| debt.value),
            stated_in: Some(self.path().into()),
        }
    }
}

fn is_waiver(path: &str) -> bool {
    path.starts_with(WAIVERS_DIR) && path.ends_with(".toml")
}
