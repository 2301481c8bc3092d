//! What tests check, and whether one suite checks as much as another.

#![cfg_attr(not(test), warn(unused_crate_dependencies))]

mod change;
mod compare;
pub mod grade;
mod hollow;
mod ignored;
mod impact;
mod interpret;
mod listing;
mod model;
mod new_lines;
mod skips;
mod special;

pub use change::Change;
pub use compare::loss::{Cause, Loss};
pub use compare::losses;
pub use compare::quote::Quotes;
pub use hollow::{Flaw, Hollow, Review, hollow_tests};
pub use ignored::ci_runs_ignored_tests;
pub use listing::listing;
pub use model::ConditionKind;
pub use model::source::SourceCache;
pub use skips::has_unconditional_test;
pub use special::{Kind as SpecialKind, SpecialCase, brings_tests, special_cases};
