//! The blocks of one turn, counted so that a stuck agent is let go and a busy one is not.

use serde::{Deserialize, Serialize};
use sprag_hosts::agents::{Agent, Stop};

use super::Session;
use crate::state::{Locked, State};

#[derive(Default, Serialize, Deserialize)]
pub struct Streak {
    /// Since the last progress.
    blocks: u32,
    /// How much was left to mend at each block.
    weights: Vec<u64>,
    /// The invented hashes that have had their one block.
    pub named: Vec<String>,
    /// The id of the last stop, and the agents whose hooks have answered it.
    stop: String,
    answered_by: Vec<String>,
    /// Whether an earlier hook has counted the stop at hand.
    #[serde(skip)]
    pub is_counted: bool,
}

impl Streak {
    const PATIENCE: u32 = 5;
    /// Adding to the faults and then mending some would look like progress for ever.
    const MOST_BLOCKS: usize = 50;

    /// Whether the last stop of `session` was red.
    pub fn is_running(session: &Session) -> bool {
        let bytes = session.streak_file().read_newest().unwrap_or_default();
        serde_json::from_slice::<Self>(&bytes).is_ok_and(|it| !it.weights.is_empty())
    }

    /// Opens the count for the hook of `agent`. A host may run several hooks for one stop: one
    /// from each agent's settings, and for Claude Code one from each of its two files.
    pub fn at(file: &State, agent: Agent, stop: &Stop) -> Locked<Self> {
        let mut locked = file.lock::<Self>();
        let (streak, host) = (&mut locked.value, agent.host());
        let is_same_id = !stop.id.is_empty() && stop.id == streak.stop;
        let most_hooks = if is_same_id { host.settings.len() } else { 1 };
        let own = streak.answered_by.iter().filter(|it| *it == host.name);
        streak.is_counted = !streak.answered_by.is_empty() && own.count() < most_hooks;
        if !streak.is_counted {
            streak.answered_by.clear();
        }
        streak.answered_by.push(host.name.to_owned());
        streak.stop.clone_from(&stop.id);
        locked
    }

    /// Progress is a fall to a weight not seen before, so going back and forth is none. An agent
    /// that was let go is held afresh after the person's next prompt.
    fn count(&mut self, weight: u64, stop: &Stop) {
        if !self.has_patience() && !stop.is_again {
            self.end();
        }
        let has_fallen = self.weights.last().is_some_and(|&last| weight < last);
        if has_fallen && !self.weights.contains(&weight) {
            self.blocks = 0;
        }
        self.weights.push(weight);
        self.blocks += 1;
    }

    fn has_patience(&self) -> bool {
        self.blocks <= Self::PATIENCE && self.weights.len() <= Self::MOST_BLOCKS
    }

    fn end(&mut self) {
        self.blocks = 0;
        self.weights.clear();
    }
}

impl Locked<Streak> {
    /// Counts a stop with this much left to mend, and says whether to block it. Where no count
    /// can be kept, only the first stop of a turn is blocked.
    pub fn holds(mut self, weight: u64, stop: &Stop) -> bool {
        let streak = &mut self.value;
        if weight == 0 {
            streak.end();
        } else if !streak.is_counted || streak.weights.is_empty() {
            streak.count(weight, stop);
        }
        let is_held = weight > 0 && streak.has_patience();
        let is_saved = self.save();
        is_held && (is_saved || !stop.is_again)
    }
}
