//! What code does, whichever framework runs it: values, names, calls, branches and modules.

pub mod binding;
pub mod call;
pub mod callback;
mod caught;
pub mod define;
pub mod errors;
pub mod escape;
pub mod expression;
pub mod flow;
pub mod function;
mod handler;
pub mod helper;
pub mod library;
pub mod loops;
pub mod macros;
pub mod matching;
pub mod module;
pub mod name;
pub mod object;
pub mod package;
pub mod promise;
mod race;
pub mod record;
mod search;
mod tasks;
pub mod teardown;
mod variables;
