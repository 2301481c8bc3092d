//! Who imports whom. Reads a repository only through a snapshot.

#![cfg_attr(not(test), warn(unused_crate_dependencies))]

pub mod cycles;
mod files;
mod graph;
mod imports;
pub mod manifests;
mod names;
mod reach;
mod resolve;
mod rewiring;
mod side;
mod test_code;
mod test_files;
mod test_paths;

pub use cycles::Cycle;
pub use graph::Graph;
pub use imports::{Edge, Imports, PackageUse, Unresolved, unit};
pub use manifests::Problem;
pub use names::{Definition, Forwarded, Origin, Passed, forwarded, passed_on};
pub use rewiring::Rewiring;
pub use side::Side;
pub use test_code::reached_by_tests;
pub use test_files::{Evidence, IdleTest, TestFiles};
pub use test_paths::{has_test_name, in_test_folder};
