//! The blocks of one turn, counted so that a stuck agent is let go and a busy one is not.

use serde::{Deserialize, Serialize};
use sprag_repo::write_atomically;

use super::Session;

const FILE: &str = "streak.json";

#[derive(Default, Serialize, Deserialize)]
pub struct Streak {
    /// Since the last progress.
    blocks: u32,
    /// How much was left to mend at each block.
    weights: Vec<u64>,
    /// The invented hashes that have had their one block.
    pub named: Vec<String>,
}

impl Streak {
    pub const PATIENCE: u32 = 5;

    pub fn of(session: &Session) -> Self {
        let bytes = std::fs::read(session.file(FILE)).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub fn is_running(&self) -> bool {
        !self.weights.is_empty()
    }

    /// Counts a stop with this much left to mend, and says whether to block it. Progress is a
    /// fall to a weight not seen before, so going back and forth is none. An agent that was let
    /// go is held afresh after the person's next prompt.
    pub fn holds(&mut self, weight: u64, is_same_turn: bool) -> bool {
        if self.blocks > Self::PATIENCE && !is_same_turn {
            self.end();
        }
        let has_fallen = self.weights.last().is_some_and(|&last| weight < last);
        if has_fallen && !self.weights.contains(&weight) {
            self.blocks = 0;
        }
        self.weights.push(weight);
        self.blocks += 1;
        self.blocks <= Self::PATIENCE
    }

    pub fn end(&mut self) {
        self.blocks = 0;
        self.weights.clear();
    }

    pub fn save(&self, session: &Session) {
        // An uncounted block is still a block.
        let _ = write_atomically(session.file(FILE), serde_json::json!(self).to_string());
    }
}
