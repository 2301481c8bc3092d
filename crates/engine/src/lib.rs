//! Brings a repository to the gate: the doors, cached facts, sessions, approvals, test evidence
//! and the ledger.

#![cfg_attr(not(test), warn(unused_crate_dependencies))]

pub mod approval;
pub mod doors;
pub mod evidence;
mod interrupt;
pub mod ledger;
mod memory;
pub mod own_work;
pub mod process;
pub mod ruling;
pub mod session;
pub mod state;
pub mod test_run;
pub mod unattended;
pub mod workspace;

/// Reads a file that a person may have saved with a byte-order mark.
pub fn read_text(path: &std::path::Path) -> std::io::Result<String> {
    Ok(sprag_syntax::decode(&std::fs::read(path)?).into_owned())
}
