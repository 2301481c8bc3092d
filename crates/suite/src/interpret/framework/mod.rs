//! What the names of a test framework do: assertions, marks, fixtures and mocks.

pub mod assertion;
pub mod chain;
pub mod decorator;
pub mod embedded;
pub mod expectation;
pub mod failure;
pub mod fixture;
pub mod foreign;
pub mod harness;
pub mod mark;
mod matcher;
pub mod meaning;
pub mod mock;
pub mod overload;
mod predicates;
pub mod program;
pub mod queries;
mod server;
pub mod synonyms;
pub mod throwing;
