//! Reads the programs that surround the code: shell scripts, configs written as code, and
//! pytest's hooks. Nothing is run.

mod data;
mod library;
mod python;
mod shell;
mod substance;
mod variables;
mod words;

pub use data::{DEFAULT_EXPORT, REPOSITORY_MARK, exported, is_literal, is_opaque};
pub use python::{Conftest, Statement, nox_commands};
pub use shell::{Command, Shell};
pub use substance::{digest, text_tokens, tokens};
pub use variables::Variables;
pub use words::{expand, split};
