//! The files of a repository at one moment, and the few tools that every reader of them needs.

#![cfg_attr(not(test), warn(unused_crate_dependencies))]

pub mod document;
pub mod gitignore;
pub mod lazy;
mod memory;
pub mod paths;

pub mod recall;
mod snapshot;

pub use memory::MemorySnapshot;
pub use snapshot::{ContentId, Snapshot};
