//! Policy, baseline, matching and rules: two snapshots in, a verdict out. Does no I/O.

#![cfg_attr(not(test), warn(unused_crate_dependencies))]

pub mod audit;
pub mod baseline;
mod change;
mod finding;

mod judge;
pub mod mends;
pub mod policy;
pub mod ratchet;
mod rule;
pub mod rules;
mod stored;
pub mod waiver;

pub use change::Change;
pub use finding::{Asked, Finding, Growth, Severity, Spot, Verdict};
pub use judge::{findings_under_baseline, judge};
pub use policy::Policy;
pub use rule::Rule;
pub use sprag_graph::Side;
