//! The programs that call sprag: git's hook managers, CI, agents and MCP clients.

pub mod agents;
pub mod install;
pub mod mcp;
