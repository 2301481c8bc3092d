//! What an unattended agent's work amounts to.

use serde::Serialize;
use sprag_gate::Finding;

/// Tells the `sprag` commands that an agent runs which commit its work is judged against.
pub const BASE_VARIABLE: &str = "SPRAG_LOOP_BASE";

/// What the gate and the tests say of the tree as it is now.
#[derive(Debug, Default)]
pub struct Ruling {
    /// The blocking findings that are the agent's to mend.
    pub defects: Vec<Finding>,
    /// The blocking findings on which the agent has asked a person.
    pub asked: Vec<Finding>,
    pub fix_prompt: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Clean,
    Blocked,
    Waiting,
}

impl Ruling {
    pub fn standing(&self) -> Standing {
        match (self.defects.is_empty(), self.asked.is_empty()) {
            (true, true) => Standing::Clean,
            (true, false) => Standing::Waiting,
            (false, _) => Standing::Blocked,
        }
    }

    /// An agent's command may remember nothing, and one that does not know the task is apt to
    /// satisfy the gate by undoing it.
    pub fn prompt_after(&self, task: &str) -> String {
        if task.is_empty() {
            return self.fix_prompt.clone();
        }
        let fix = self.fix_prompt.trim_end();
        format!(
            "{fix}\n\nThe work so far is in the tree. It must still do what this task asked:\n\n{task}"
        )
    }
}
