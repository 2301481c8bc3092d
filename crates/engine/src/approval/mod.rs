//! What this clone knows of people's decisions: who was asked, and which waivers a person made.

mod open;

use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sprag_gate::Finding;
use sprag_repo::write_atomically;
use xxhash_rust::xxh3::xxh3_128;

pub use self::open::{Selection, describe, of_last_agent, of_this_agent};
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
    pub reason: String,
    pub time: SystemTime,
}

impl Request {
    pub fn of(workspace: &Workspace, finding: &Finding) -> Option<Self> {
        let bytes = std::fs::read(Self::path(workspace, finding)).ok()?;
        let request: Self = serde_json::from_slice(&bytes).ok()?;
        (request.version == FORMAT_VERSION && finding.rule.may_ask_a_person()).then_some(request)
    }

    pub fn record(workspace: &Workspace, finding: &Finding, reason: &str) -> Result<()> {
        let request = Self {
            version: FORMAT_VERSION,
            reason: reason.to_owned(),
            time: SystemTime::now(),
        };
        write_atomically(
            Self::path(workspace, finding),
            serde_json::to_vec(&request)?,
        )
    }

    pub fn close(workspace: &Workspace, finding: &Finding) {
        // Most findings have none.
        let _ = std::fs::remove_file(Self::path(workspace, finding));
    }

    fn path(workspace: &Workspace, finding: &Finding) -> PathBuf {
        let name = format!("requests/{}.json", finding.id);
        workspace.state_dir().join(name)
    }
}
