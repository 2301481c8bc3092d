//! Tells an agent what its last edit made worse. It never blocks.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use sprag_engine::session::Feedback;
use sprag_hosts::agents::{Answer, Edit};
use sprag_report::check;

use super::{Hook, deadline};

/// Less than any host waits. What is cut off here is still told at the stop.
const MOST_TIME: Duration = Duration::from_secs(20);

impl Hook {
    /// Says nothing of a file that it cannot judge: that is for the stop.
    pub(super) fn edited(&self, edits: &[Edit]) -> Answer {
        let feedback = deadline::within(MOST_TIME, None, || self.feedback(edits));
        feedback.unwrap_or(Answer::Pass)
    }

    fn feedback(&self, edits: &[Edit]) -> Result<Answer> {
        let folders = edits.iter().filter_map(|edit| edit.path.parent());
        let mut findings = Vec::new();
        for workspace in &self.gated_around(&Vec::from_iter(folders.map(PathBuf::from)), 1)? {
            let feedback = Feedback {
                workspace,
                session: &self.speaker(workspace),
                start: &self.known_start(workspace)?,
            };
            findings.extend(feedback.on(edits)?);
        }
        Ok(match findings.is_empty() {
            true => Answer::Pass,
            false => Answer::Context(check::after_edit(&findings)),
        })
    }
}
