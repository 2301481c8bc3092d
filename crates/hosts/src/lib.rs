//! The programs that call sprag: git's hook managers, CI, agents and MCP clients.

#![cfg_attr(not(test), warn(unused_crate_dependencies))]

pub mod agents;
pub mod install;
pub mod mcp;
