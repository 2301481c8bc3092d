//! Enters what happens in a workspace in its ledger. It never fails.

use std::time::{Duration, Instant};

use sprag_report::Judgement;

use super::{Door, Event, Gate, Ledger};
use crate::workspace::Workspace;

/// Enters a run of the gate.
pub fn record(workspace: &Workspace, door: Door, started: Instant, judgement: &Judgement) {
    let gate = Gate::new(door, workspace.head_id().as_deref(), judgement);
    record_event(workspace, Event::Gate(gate), started.elapsed());
}

pub fn record_event(workspace: &Workspace, event: Event, elapsed: Duration) {
    let (state_dir, root) = (&workspace.state_dir(), workspace.root());
    Ledger { state_dir, root }.record(event, elapsed);
}
