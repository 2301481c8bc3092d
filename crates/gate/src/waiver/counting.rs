//! Which waivers count for a change, and what they take out of its verdict.

use std::sync::Arc;

use anyhow::Result;
use sprag_snapshot::Snapshot;
use xxhash_rust::xxh3::xxh3_64;

use super::{Waiver, is_waiver};
use crate::policy::Venue;
use crate::stored::read_unless_mended;
use crate::{Asked, Change, Finding, Rule, Verdict};

const WAITS: &str = "It waits for a maintainer's approval in CI. Leave it as it is.";

/// What a door knows of people's decisions. By default, nothing.
pub trait Decisions {
    /// Whether a person stands behind the waiver at `path`, given its bytes.
    fn vouches_for(&self, _path: &str, _bytes: &[u8]) -> bool {
        false
    }

    /// Whether the waiver at `path` has reached the default branch.
    fn has_landed(&self, _path: &str) -> bool {
        true
    }

    /// Whether this is the door that stays shut until a maintainer gives their word.
    fn is_final(&self) -> bool {
        false
    }
}

/// A door that knows of no decision.
impl Decisions for () {}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Approved,
    /// A request that opens the local doors, since CI stands behind them.
    Deferred,
    Unapproved,
}

struct NewWaiver {
    path: Arc<str>,
    waiver: Waiver,
    standing: Standing,
}

/// The waivers that a change adds or edits.
pub struct NewWaivers<'d> {
    added: Vec<NewWaiver>,
    decisions: &'d dyn Decisions,
    defers_requests: bool,
}

impl<'d> NewWaivers<'d> {
    pub fn of(change: &Change, decisions: &'d dyn Decisions) -> Result<Self> {
        let mut waivers = Self {
            added: Vec::new(),
            decisions,
            defers_requests: change.policy.approval.venue == Venue::Ci && !decisions.is_final(),
        };
        for path in change.paths.iter().filter(|path| is_waiver(path)) {
            waivers.added.extend(waivers.read(change, path)?);
        }
        Ok(waivers)
    }

    /// `None` for one that was deleted, or that only changed its layout.
    fn read(&self, change: &Change, path: &Arc<str>) -> Result<Option<NewWaiver>> {
        let Some(waiver) = read_unless_mended::<Waiver>(change.new.files, path, &[])? else {
            return Ok(None);
        };
        let earlier = read_unless_mended(change.base.files, path, change.paths)?;
        let bytes = change.new.files.read(path).unwrap_or_default();
        let standing = if waiver.is_request() && self.defers_requests {
            Standing::Deferred
        } else if self.decisions.vouches_for(path, &bytes) {
            Standing::Approved
        } else {
            Standing::Unapproved
        };
        if standing != Standing::Approved && earlier.as_ref() == Some(&waiver) {
            return Ok(None);
        }
        Ok(Some(NewWaiver {
            path: path.clone(),
            waiver,
            standing,
        }))
    }

    fn unapproved(&self) -> impl Iterator<Item = &NewWaiver> {
        let added = self.added.iter();
        added.filter(|it| it.standing == Standing::Unapproved)
    }

    /// Every waiver of the new side that counts.
    pub fn in_force(&self, change: &Change) -> Result<Vec<Waiver>> {
        let mut waivers = Waiver::all_in(change.new.files, &[])?;
        waivers.retain(|waiver| self.unapproved().all(|it| it.waiver != *waiver));
        Ok(waivers)
    }

    /// Left to land, an unapproved waiver would count in the next change.
    pub(crate) fn findings(&self) -> impl Iterator<Item = Finding> {
        self.unapproved()
            .map(|it| it.finding(self.decisions.is_final()))
    }

    /// Takes the approved findings out of `verdict`, and notes those that wait for approval.
    pub(crate) fn apply(&self, change: &Change, verdict: &mut Verdict) -> Result<()> {
        if !verdict.blocks() {
            return Ok(());
        }
        let waivers = self.in_force(change)?;
        for mut finding in std::mem::take(&mut verdict.findings) {
            finding.basis.against = digest(change.base.files, &finding.path);
            let mut covering = waivers.iter().filter(|it| it.covers(&finding));
            match covering.find_map(|it| Some((it, self.standing(it, &finding)?))) {
                Some((waiver, Standing::Deferred)) => verdict.asked.push(waiver.asks(finding)),
                Some((waiver, _)) if verdict.waived.contains(waiver) => {}
                Some((waiver, _)) => verdict.waived.push(waiver.clone()),
                None => verdict.findings.push(finding),
            }
        }
        if self.decisions.is_final() {
            self.note_waiting(verdict);
        }
        Ok(())
    }

    /// `None` for a waiver of the base that is spent. A person's is, once the file that it was
    /// given against has changed; a request also once it has landed.
    fn standing(&self, waiver: &Waiver, finding: &Finding) -> Option<Standing> {
        if let Some(new) = self.added.iter().find(|it| it.waiver == *waiver) {
            return Some(new.standing);
        }
        if waiver.against != finding.basis.against {
            return None;
        }
        if !waiver.is_request() {
            return Some(Standing::Approved);
        }
        let is_open = self.defers_requests && !self.decisions.has_landed(&waiver.path());
        is_open.then_some(Standing::Deferred)
    }

    /// Pairs each unapproved waiver with the findings that a maintainer's word would let through.
    fn note_waiting(&self, verdict: &mut Verdict) {
        for new in self.unapproved() {
            let covered = verdict.findings.iter_mut();
            for finding in covered.filter(|it| new.waiver.covers(it)) {
                finding.fix = WAITS.to_owned();
                verdict.asked.push(Asked {
                    stated_in: Some(new.path.clone()),
                    ..new.waiver.asks(finding.clone())
                });
            }
        }
    }
}

impl NewWaiver {
    fn finding(&self, is_final: bool) -> Finding {
        let Waiver {
            who,
            why,
            rule,
            file,
            ..
        } = &self.waiver;
        let (message, fix) = match (is_final, self.waiver.is_request()) {
            (true, true) => (
                format!("{who} asks a maintainer to approve {rule} in {file}: {why}"),
                "It waits for a maintainer's approval in CI. Take it out only if the change no \
                 longer needs it.",
            ),
            (true, false) => (
                format!(
                    "This waiver is new, and waits for a maintainer's word. It says that {who} \
                     approved {rule} in {file}: {why}"
                ),
                "If a person made it, leave it as it is. If you wrote it, take it out and mend \
                 the code.",
            ),
            (false, _) => (
                format!(
                    "This waiver is new, and nothing shows that a person approved it. It claims \
                     to cover {rule} in {file}."
                ),
                "Delete the waiver and mend the code.",
            ),
        };
        Finding {
            message,
            fix: fix.to_owned(),
            ..Finding::new(Rule::Policy, &self.path, "", &self.waiver.text())
        }
    }
}

fn digest(files: &dyn Snapshot, path: &str) -> String {
    let text = files.text(path).unwrap_or_default().replace('\r', "");
    format!("{:016x}", xxh3_64(text.as_bytes()))
}
