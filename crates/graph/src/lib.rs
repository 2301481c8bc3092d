//! Who imports whom. Reads a repository only through [`Snapshot`].

mod graph;
mod memory;
pub mod runners;
mod snapshot;

pub use graph::{Edge, Graph};
pub use memory::MemorySnapshot;
pub use snapshot::{ContentId, Snapshot};
