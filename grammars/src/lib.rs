//! What sprag knows about each language, as data: bindings and tables, with no tree walking.

pub mod closing_lines;
pub mod identity;
pub mod imports;
mod language;
pub mod roles;
pub mod strictness;
pub mod testing;
pub mod tools;

pub use language::{Language, shell_grammar};
