//! What a command or a CI job really runs, which packages a project declares, and which texts a
//! pattern matches.

#![cfg_attr(not(test), warn(unused_crate_dependencies))]

pub mod agent_settings;
pub mod automaton;
pub mod ci;
pub mod commands;
pub mod discovery;
pub mod edits;
pub mod hook_endings;
mod markers;
pub mod packages;
mod path_set;
pub mod runners;

pub use path_set::PathSet;
