//! Wires sprag into git, its hook managers and CI.

mod ci;
mod editor;
pub mod fresh_clone;
pub mod git_hooks;
pub mod ignored;
pub mod instructions;
mod lefthook;
mod marked;
mod pre_commit;
mod script;
mod shim;
mod site;
mod structured;

pub use ci::{Job, Service, Source, ci_bases};
pub use editor::{Editor, Step};
pub use site::Site;

/// What every git hook runs.
const CHECK: &str = "sprag check --staged";
