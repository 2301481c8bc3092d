//! Extracts functions and moves declarations, and works out which such edits mend a finding.
//!
//! An edit keeps behaviour, or it is refused with the cause. Nothing here writes a file.

#![cfg_attr(not(test), warn(unused_crate_dependencies))]

mod bindings;
mod edit;
mod extract;
mod flow;
mod go_package;
mod moving;
mod nodes;
pub mod plan;
mod refusal;
mod trees;

pub use edit::{Edit, FileEdit};
pub use extract::{Extraction, extract};
pub use moving::{Move, move_declarations};
pub use refusal::Refusal;
