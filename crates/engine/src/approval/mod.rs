//! What this clone knows of people's decisions: who was asked, and which waivers a person made.

mod attempts;
mod open;
pub mod tracked;

use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sprag_gate::{Asked, Finding, Verdict};
use sprag_repo::write_atomically;
use xxhash_rust::xxh3::xxh3_128;

pub use self::attempts::Attempts;
pub use self::open::{Open, Selection, describe, trunk};
use crate::state::State;
use crate::workspace::Workspace;

const FORMAT_VERSION: u32 = 1;

/// Whether `approve` made this waiver here, or it came from a fetched branch.
pub fn is_trusted(workspace: &Workspace, path: &str, bytes: &[u8]) -> bool {
    let was_fetched = || sprag_repo::Authorship::of(workspace.repo()?).was_fetched(path, bytes);
    receipt(workspace, bytes).exists() || was_fetched().unwrap_or(false)
}

pub fn trust(workspace: &Workspace, waiver: &str) -> Result<()> {
    write_atomically(receipt(workspace, waiver.as_bytes()), "")
}

/// A checkout may have changed the waiver's line ends.
fn receipt(workspace: &Workspace, waiver: &[u8]) -> PathBuf {
    let digest = xxh3_128(sprag_syntax::decode(waiver).replace('\r', "").as_bytes());
    workspace
        .state_dir()
        .join(format!("approved/{digest:032x}"))
}

/// An agent's word that a person must decide on a finding. It waives nothing.
#[derive(Serialize, Deserialize)]
pub struct Request {
    version: u32,
    reason: String,
    time: SystemTime,
}

impl Request {
    fn of(workspace: &Workspace, finding: &Finding) -> Option<Self> {
        let bytes = Self::file(workspace, finding).read_newest()?;
        let request: Self = serde_json::from_slice(&bytes).ok()?;
        (request.version == FORMAT_VERSION && finding.may_be_asked()).then_some(request)
    }

    /// Moves to `asked` what an agent has asked about in this clone, `since` it began.
    pub fn set_aside(workspace: &Workspace, since: Option<SystemTime>, verdict: &mut Verdict) {
        for finding in std::mem::take(&mut verdict.findings) {
            let request = Self::of(workspace, &finding);
            match request.filter(|it| finding.blocks() && Some(it.time) >= since) {
                Some(request) => verdict.asked.push(Asked {
                    finding,
                    who: "the agent".to_owned(),
                    why: request.reason,
                    up_to: None,
                    stated_in: None,
                }),
                None => verdict.findings.push(finding),
            }
        }
    }

    pub fn record(workspace: &Workspace, finding: &Finding, reason: &str) -> Result<()> {
        let request = Self {
            version: FORMAT_VERSION,
            reason: reason.to_owned(),
            time: SystemTime::now(),
        };
        Self::file(workspace, finding).write(serde_json::to_vec(&request)?)
    }

    pub fn close(workspace: &Workspace, finding: &Finding) {
        Self::file(workspace, finding).remove();
    }

    fn file(workspace: &Workspace, finding: &Finding) -> State {
        let name = format!("requests/{}.json", finding.id);
        State::of(workspace).join(name)
    }
}
