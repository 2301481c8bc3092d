//! Calls a trial's agent, with every call on the books and none past the cap.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::journal::{Journal, Line};
use super::plan::{Agent, Plan};
use crate::agent::{self, Calls, Turn};
use sprag_engine::process::Echo;

/// Why a run ends without a result, although nothing is broken.
#[derive(Debug)]
pub enum Halt {
    Cap,
    Refused(String),
}

impl fmt::Display for Halt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cap => f.write_str("the spending cap is reached; raise `max_cost_usd` to go on"),
            Self::Refused(reason) => write!(f, "the provider refused: {reason}"),
        }
    }
}

pub struct Caller<'t> {
    pub plan: &'t Plan,
    pub agent: &'t Agent,
    pub journal: &'t Journal,
    pub calls: Calls,
}

impl Caller<'_> {
    pub fn call(
        &mut self,
        folder: &Path,
        prompt: &str,
        environment: &[(&str, String)],
    ) -> Result<Turn> {
        ensure!(
            self.journal.progress().spent_usd() < self.plan.max_cost_usd,
            Halt::Cap
        );
        let plan_folder = self.plan.folder().to_string_lossy();
        let words = self
            .agent
            .command
            .iter()
            .map(|word| word.replace("{plan}", &plan_folder));
        let mut command = agent::command(words, folder)?;
        command.envs(environment.iter().cloned());
        let timeout = Duration::from_secs(self.plan.timeout_seconds);
        let mut turn = self.calls.call(command, prompt, timeout, Echo::Nowhere)?;
        let unreported = turn
            .refusal
            .as_ref()
            .map_or(self.agent.cost_per_call_usd, |_| Some(0.0));
        turn.cost_usd = turn.cost_usd.or(unreported);
        self.journal.write(Line::Call {
            agent: self.agent.name.clone(),
            cost_usd: turn.cost_usd,
        })?;
        match turn.refusal.take() {
            Some(reason) => Err(anyhow::Error::msg(Halt::Refused(reason))),
            None => Ok(turn),
        }
    }
}
