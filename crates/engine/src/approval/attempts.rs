//! How often an agent was sent back to mend the same item.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sprag_gate::Finding;

use crate::session::Session;

const FILE: &str = "attempts.json";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Attempts(BTreeMap<String, u32>);

impl Attempts {
    pub fn of(session: &Session) -> Self {
        let bytes = session.file(FILE).read().unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    /// Tells each finding how many mends of it have failed. Gives the count after this block,
    /// which forgets what was mended.
    pub fn note_in(&self, findings: &mut [Finding]) -> Self {
        let mut next = Self::default();
        for finding in findings.iter_mut().filter(|it| it.blocks()) {
            // Not the id, which changes with the size.
            let item = [finding.rule.name(), &finding.path, &finding.name].join("\0");
            finding.failed_mends = self.0.get(&item).copied().unwrap_or(0);
            next.0.insert(item, finding.failed_mends + 1);
        }
        next
    }

    pub fn save(&self, session: &Session) {
        // Without the count the agent is only told to mend for longer.
        let _ = session
            .file(FILE)
            .write(serde_json::json!(self).to_string());
    }
}
