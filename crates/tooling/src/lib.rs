//! What a command or a CI job really runs, and which packages a project declares.

pub mod agent_settings;
pub mod ci;
pub mod commands;
pub mod packages;
pub mod runners;
