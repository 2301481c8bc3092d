//! Runs the built binary on scratch repositories.

mod adoption;
mod agents;
mod audit;
mod baseline;
mod check;
mod explain;
mod git_states;
mod lab;
mod properties;
mod refactor;
mod reports;
mod rot;
mod support;
