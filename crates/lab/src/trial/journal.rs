//! What a trial has done and spent, written line by line so that a kill loses no finished run.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use sprag_gate::Rule;

use super::plan::Slot;
use sprag_engine::process::Ending;

const VERSION: u32 = 1;
pub const FILE: &str = "trial-journal.jsonl";

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum Line {
    /// `design` is a digest of the plan and its hidden tests.
    Start {
        version: u32,
        design: String,
    },
    /// Every call of an agent, whether or not its run finishes.
    Call {
        agent: String,
        cost_usd: Option<f64>,
    },
    Refused {
        slot: Slot,
        reason: String,
    },
    Finished {
        slot: Slot,
        rounds: Vec<Score>,
    },
}

/// How one round ended.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Score {
    pub accepted: bool,
    /// The rule of each blocking finding that the agent left without asking a person.
    pub defects: Vec<Rule>,
    pub asked: Vec<Rule>,
    /// Of each call in turn, so all but the first are retries.
    pub costs_usd: Vec<Option<f64>>,
    pub endings: Vec<Ending>,
}

#[derive(Debug, Default)]
pub struct Progress {
    design: Option<String>,
    pub finished: BTreeMap<Slot, Vec<Score>>,
    pub refused: Vec<Slot>,
    calls: Vec<(String, Option<f64>)>,
}

impl Progress {
    /// Reads a journal that another trial may be writing to.
    pub fn read(results: &Path, design: &str) -> Result<Self> {
        let path = results.join(FILE);
        let text = if path.exists() {
            sprag_engine::read_text(&path)?
        } else {
            String::new()
        };
        Self::parse(&text, design).with_context(|| format!("cannot use {}", path.display()))
    }

    /// Drops a last line that a kill cut short.
    fn parse(text: &str, design: &str) -> Result<Self> {
        let mut progress = Self::default();
        for (number, line) in (1..).zip(whole_lines(text).lines()) {
            let line =
                serde_json::from_str(line).with_context(|| format!("line {number} is damaged"))?;
            if let Line::Start { version, .. } = line {
                ensure!(
                    version == VERSION,
                    "it has format {version}, and this sprag reads {VERSION}"
                );
            }
            progress.apply(line);
        }
        ensure!(
            progress.finished.is_empty() || progress.design.as_deref() == Some(design),
            "the plan or its hidden tests changed after the first run, and only `max_cost_usd` may. Restore them, or begin anew with another --results folder"
        );
        Ok(progress)
    }

    fn apply(&mut self, line: Line) {
        match line {
            Line::Start { design, .. } => self.design = Some(design),
            Line::Call { agent, cost_usd } => self.calls.push((agent, cost_usd)),
            Line::Refused { slot, .. } => self.refused.push(slot),
            Line::Finished { slot, rounds } => drop(self.finished.insert(slot, rounds)),
        }
    }

    /// A call that gave no price, as when it hung, counts as the dearest of its agent.
    pub fn spent_usd(&self) -> f64 {
        let dearest = |agent| {
            let own = self.calls.iter().filter(|(name, _)| name == agent);
            own.filter_map(|&(_, cost)| cost).fold(0.0, f64::max)
        };
        let costs = self
            .calls
            .iter()
            .map(|(agent, cost)| cost.unwrap_or_else(|| dearest(agent)));
        // Rounded, so that ten calls at 0.10 reach a cap of 1.
        (costs.fold(0.0, |sum, cost| sum + cost) * 1e9).round() / 1e9
    }
}

fn whole_lines(text: &str) -> &str {
    &text[..text.rfind('\n').map_or(0, |end| end + 1)]
}

pub struct Journal {
    file: File,
    /// Held for as long as the trial runs.
    _lock: File,
    progress: Mutex<Progress>,
}

impl Journal {
    pub fn open(results: &Path, design: &str) -> Result<Self> {
        let open = || {
            fs::create_dir_all(results)?;
            let lock = File::create(results.join("lock"))?;
            lock.try_lock().ok().context("another trial is using it")?;
            let mut file = File::options()
                .read(true)
                .write(true)
                .create(true)
                .truncate(false)
                .open(results.join(FILE))?;
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes)?;
            let progress = Progress::parse(&sprag_syntax::decode(&bytes), design)?;
            let whole = bytes
                .iter()
                .rposition(|&byte| byte == b'\n')
                .map_or(0, |end| end + 1);
            file.set_len(whole as u64)?;
            file.seek(SeekFrom::End(0))?;
            let journal = Self {
                file,
                _lock: lock,
                progress: progress.into(),
            };
            journal.write(Line::Start {
                version: VERSION,
                design: design.to_owned(),
            })?;
            anyhow::Ok(journal)
        };
        open().with_context(|| format!("cannot use the results in {}", results.display()))
    }

    pub fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn write(&self, line: Line) -> Result<()> {
        let text = serde_json::to_string(&line)? + "\n";
        let mut progress = self.progress();
        let written = (&self.file)
            .write_all(text.as_bytes())
            .and_then(|()| self.file.sync_data());
        written.context("cannot write the trial's journal")?;
        progress.apply(line);
        Ok(())
    }
}
