//! What each door knows of people's decisions.

use sprag_gate::waiver::Decisions;
use sprag_snapshot::Snapshot;

use crate::approval;
use crate::workspace::{View, Workspace};

/// What this clone has seen.
pub struct InClone<'a>(pub &'a Workspace);

impl Decisions for InClone<'_> {
    fn vouches_for(&self, path: &str, bytes: &[u8]) -> bool {
        approval::is_trusted(self.0, path, bytes)
    }

    fn has_landed(&self, path: &str) -> bool {
        let trunk = approval::trunk(self.0).and_then(|name| self.0.commit(name).ok());
        trunk.is_none_or(|trunk| trunk.contains(path))
    }
}

/// A range trusts nothing local.
pub struct InRange<'a> {
    pub is_approved: bool,
    /// The branch that the range is to join.
    pub target: &'a View,
    pub new: &'a View,
}

impl Decisions for InRange<'_> {
    fn vouches_for(&self, path: &str, _bytes: &[u8]) -> bool {
        self.is_approved || self.target.id(path) == self.new.id(path)
    }

    fn is_final(&self) -> bool {
        true
    }
}
