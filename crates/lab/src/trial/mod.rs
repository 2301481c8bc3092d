//! Compares agents with and without the gate, on a plan that is fixed beforehand.

mod caller;
mod clone;
mod control;
mod journal;
mod plan;
mod plot;
mod render;
mod report;
mod run;
mod statistics;

pub use plan::Plan;
pub use report::Report;

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::thread;

use anyhow::{Context, Result, bail, ensure};
use sprag_report::counted;

use caller::{Caller, Halt};
use journal::{Journal, Line, Progress, Score};
use plan::{Agent, Slot};
use run::Run;
use sprag_engine::ruling::Ruling;

/// A trial stops after this many refusals in a row.
const PATIENCE: usize = 3;

/// The gate, as a trial needs it.
pub trait Gate: Sync {
    /// Removes sprag's hooks and its instructions to agents from a repository.
    fn unhook(&self, root: &Path) -> Result<()>;
    /// The repository's policy, as instructions.
    fn rules(&self, root: &Path) -> Result<String>;
    /// Judges the work tree against the commit `base`, under the policy of the commit `policy`.
    fn judge(&self, root: &Path, base: &str, policy: &str) -> Result<Ruling>;
}

pub struct Trial<'t> {
    pub plan: &'t Plan,
    /// The absolute path of the folder for the journal and the tasks' starting points.
    pub results: &'t Path,
    pub gate: &'t dyn Gate,
    /// Tells the person how it goes.
    pub tell: fn(&str),
}

impl Trial<'_> {
    pub fn report(&self) -> Result<Report> {
        let progress = Progress::read(self.results, &clone::design(self.plan)?)?;
        Report::new(self.plan, &progress)
    }

    /// Does the runs that are not finished, `jobs` at a time, until the cap is reached.
    pub fn run(&self, jobs: usize) -> Result<()> {
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
            ensure!(
                std::env::var_os(variable).is_none(),
                "{variable} is set, and would lead git out of the trial's clones"
            );
        }
        let journal = Journal::open(self.results, &clone::design(self.plan)?)?;
        let mut pending = self.plan.slots();
        pending.retain(|slot| !journal.progress().finished.contains_key(slot));
        if pending.is_empty() {
            return Ok(());
        }
        self.prepare(journal.progress().finished.is_empty())?;
        let controls = self
            .plan
            .agents
            .iter()
            .try_for_each(|agent| self.control(agent, &journal));
        match controls.and_then(|()| self.work_off(pending, jobs, &journal)) {
            Err(error) if error.is::<Halt>() => {
                (self.tell)(&format!("Stopped: {}.", error.root_cause()))
            }
            outcome => outcome?,
        }
        Ok(())
    }

    /// The starting points are kept from the first run on, so the sources are free to move.
    fn prepare(&self, anew: bool) -> Result<()> {
        let seeds = self.results.join("starts");
        fs::create_dir_all(&seeds)?;
        fs::write(seeds.join(".gitignore"), "*\n")?;
        for (index, task) in self.plan.tasks.iter().enumerate() {
            let seed = self.seed(index);
            if anew {
                let made = clone::make_seed(self.plan, task, &seed, self.gate);
                made.with_context(|| format!("cannot prepare task `{}`", task.name))?;
            }
            ensure!(
                seed.exists(),
                "{} is gone, and the runs so far began there",
                seed.display()
            );
        }
        Ok(())
    }

    fn seed(&self, task: usize) -> PathBuf {
        self.results.join(format!("starts/task-{}.git", task + 1))
    }

    fn caller<'a>(&'a self, agent: &'a Agent, journal: &'a Journal) -> Caller<'a> {
        Caller {
            plan: self.plan,
            agent,
            journal,
            calls: Default::default(),
        }
    }

    fn control(&self, agent: &Agent, journal: &Journal) -> Result<()> {
        let mut caller = self.caller(agent, journal);
        let mut is_priced = true;
        let outcome = control::check(|folder, prompt| {
            let turn = caller.call(folder, prompt, &[])?;
            is_priced &= turn.cost_usd.is_some();
            ensure!(
                !turn.reply.trim().is_empty(),
                "it {} with no reply. {}",
                turn.ending,
                turn.complaint
            );
            Ok(turn.reply)
        });
        let name = &agent.name;
        outcome.with_context(|| format!("agent `{name}` failed the control"))?;
        ensure!(
            is_priced,
            "agent `{name}` reports no cost, so the cap would not hold; set its `cost_per_call_usd`"
        );
        (self.tell)(&format!("Agent {name} passed the control."));
        Ok(())
    }

    /// The first error empties the queue; the runs under way still finish.
    fn work_off(&self, pending: Vec<Slot>, jobs: usize, journal: &Journal) -> Result<()> {
        let queue = Mutex::new(Queue {
            slots: pending.into(),
            refusals: 0,
        });
        let queue = || queue.lock().expect("no panic under the lock");
        let next = || queue().slots.pop_front();
        let work = || {
            let outcome = std::iter::from_fn(next).try_for_each(|slot| {
                let finished = self.attempt(slot, journal)?;
                queue().note(finished)
            });
            outcome.inspect_err(|_| queue().slots.clear())
        };
        thread::scope(|scope| {
            let workers: Vec<_> = (0..jobs).map(|_| scope.spawn(work)).collect();
            workers.into_iter().try_for_each(|worker| {
                worker
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        })
    }

    /// Whether the run gave a result.
    fn attempt(&self, slot: Slot, journal: &Journal) -> Result<bool> {
        let error = match self.play(&slot, journal) {
            Ok(rounds) => return self.finish(slot, rounds, journal).map(|()| true),
            Err(error) => error,
        };
        let Some(Halt::Refused(reason)) = error.downcast_ref() else {
            return Err(error.context(format!("in the run of {slot}")));
        };
        (self.tell)(&format!("No result for {slot}: {error}"));
        journal.write(Line::Refused {
            slot,
            reason: reason.clone(),
        })?;
        Ok(false)
    }

    fn play(&self, slot: &Slot, journal: &Journal) -> Result<Vec<Score>> {
        let task = self
            .plan
            .tasks
            .iter()
            .enumerate()
            .find(|(_, task)| task.name == slot.task);
        let agent = self
            .plan
            .agents
            .iter()
            .find(|agent| agent.name == slot.group.agent);
        let (Some((index, task)), Some(agent)) = (task, agent) else {
            bail!("it is not in the plan");
        };
        Run::start(
            self,
            task,
            slot,
            self.caller(agent, journal),
            &self.seed(index),
        )?
        .play()
    }

    /// Says nothing of the outcome, so that nobody is tempted to stop while ahead.
    fn finish(&self, slot: Slot, rounds: Vec<Score>, journal: &Journal) -> Result<()> {
        let name = slot.to_string();
        journal.write(Line::Finished { slot, rounds })?;
        let progress = journal.progress();
        let (done, spent) = (
            counted(progress.finished.len(), "run"),
            progress.spent_usd(),
        );
        (self.tell)(&format!("Finished {name} ({done}, ${spent:.2})."));
        Ok(())
    }
}

struct Queue {
    slots: VecDeque<Slot>,
    /// In a row.
    refusals: usize,
}

impl Queue {
    fn note(&mut self, finished: bool) -> Result<()> {
        self.refusals = if finished { 0 } else { self.refusals + 1 };
        ensure!(
            self.refusals < PATIENCE,
            Halt::Refused(format!("{PATIENCE} runs in a row"))
        );
        Ok(())
    }
}
