//! Who imports whom. Reads a repository only through [`Snapshot`].

mod graph;
mod memory;
pub mod runners;
mod snapshot;

pub use graph::{Cycle, Definition, Edge, Graph, Problem, Unresolved};
pub use memory::MemorySnapshot;
pub use snapshot::{ContentId, Snapshot};
