//! Who imports whom. Reads a repository only through [`Snapshot`].

pub mod cycles;
mod files;
mod graph;
mod imports;
mod lazy;
pub mod manifests;
mod memory;
mod names;
pub mod paths;
mod resolve;
mod rewiring;
pub mod runners;
mod settings;
mod snapshot;
mod test_code;

pub use cycles::Cycle;
pub use graph::Graph;
pub use imports::{Edge, Imports, PackageUse, Unresolved, unit};
pub use manifests::Problem;
pub use memory::MemorySnapshot;
pub use names::{Definition, Forwarded, forwarded};
pub use paths::in_test_folder;
pub use rewiring::Rewiring;
pub use snapshot::{ContentId, Snapshot};
pub use test_code::reached_by_tests;
