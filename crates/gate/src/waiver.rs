//! A person's approval of one finding: `.sprag/waivers/`.

use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sprag_snapshot::Snapshot;
use xxhash_rust::xxh3::xxh3_64;

use crate::baseline::Record;
use crate::stored::{FORMAT_VERSION, read_unless_mended, to_text};
use crate::{Change, Finding, Rule, Verdict};

pub const WAIVERS_DIR: &str = ".sprag/waivers/";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Waiver {
    version: u32,
    pub who: String,
    pub why: String,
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
            id: finding.id.clone(),
            rule: finding.rule,
            file: finding.path.clone(),
            message: finding.message.clone(),
            against: finding.basis.against.clone(),
            debt: finding.basis.debt.clone(),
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
        self.debt.clone().map(|debt| Record { path, ..debt })
    }

    /// The finding that was approved, or a smaller size of the same item.
    fn covers(&self, finding: &Finding) -> bool {
        let is_smaller = match (self.record(), &finding.basis.debt) {
            (Some(approved), Some(now)) => {
                approved.key() == now.key() && now.value < approved.value
            }
            _ => false,
        };
        self.rule == finding.rule && (self.id == finding.id || is_smaller)
    }
}

fn is_waiver(path: &str) -> bool {
    path.starts_with(WAIVERS_DIR) && path.ends_with(".toml")
}

/// Says whether a person made the waiver at a path, given its bytes.
pub type Trust<'a> = &'a dyn Fn(&str, &[u8]) -> bool;

/// The waivers that a change adds or edits.
#[derive(Default)]
pub struct NewWaivers {
    trusted: Vec<Waiver>,
    untrusted: Vec<(Arc<str>, Waiver)>,
}

impl NewWaivers {
    pub fn of(change: &Change, trust: Trust) -> Result<Self> {
        let mut waivers = Self::default();
        for path in change.paths.iter().filter(|path| is_waiver(path)) {
            let Some(waiver) = read_unless_mended::<Waiver>(change.new.files, path, &[])? else {
                continue;
            };
            let earlier = read_unless_mended(change.base.files, path, change.paths)?;
            if trust(path, &change.new.files.read(path).unwrap_or_default()) {
                waivers.trusted.push(waiver);
            } else if earlier.as_ref() != Some(&waiver) {
                waivers.untrusted.push((path.clone(), waiver));
            }
        }
        Ok(waivers)
    }

    /// Every waiver of the new side that counts.
    pub fn in_force(&self, change: &Change) -> Result<Vec<Waiver>> {
        let mut waivers = Waiver::all_in(change.new.files, &[])?;
        waivers.retain(|waiver| self.untrusted.iter().all(|(_, it)| it != waiver));
        Ok(waivers)
    }

    /// Left to land, an untrusted waiver would count in the next change.
    pub(crate) fn findings(&self) -> impl Iterator<Item = Finding> {
        self.untrusted.iter().map(|(path, waiver)| Finding {
            message: format!(
                "This waiver is new, and nothing shows that a person approved it. It claims to \
                 cover {} in {}.",
                waiver.rule, waiver.file
            ),
            fix: "Delete the waiver and mend the code.".to_owned(),
            ..Finding::new(Rule::Policy, path, "", &waiver.text())
        })
    }

    /// Takes the approved findings out of `verdict`. A waiver that was already in the base is
    /// spent once the file that it was given against has changed.
    pub(crate) fn apply(&self, change: &Change, verdict: &mut Verdict) -> Result<()> {
        if !verdict.blocks() {
            return Ok(());
        }
        let waivers = self.in_force(change)?;
        let Verdict { findings, waived } = verdict;
        findings.retain_mut(|finding| {
            finding.basis.against = digest(change.base.files, &finding.path);
            let is_live =
                |it: &&Waiver| self.trusted.contains(it) || it.against == finding.basis.against;
            let mut covering = waivers.iter().filter(|it| it.covers(finding));
            let waiver = covering.find(is_live).filter(|_| finding.blocks());
            waived.extend(waiver.filter(|it| !waived.contains(it)).cloned());
            waiver.is_none()
        });
        Ok(())
    }
}

fn digest(files: &dyn Snapshot, path: &str) -> String {
    let text = files.text(path).unwrap_or_default().replace('\r', "");
    format!("{:016x}", xxh3_64(text.as_bytes()))
}
