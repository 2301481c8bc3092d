//! One run: an agent takes a fresh clone through the rounds of a task, in one arm.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::caller::Caller;
use super::clone::Folder;
use super::journal::Score;
use super::plan::{Arm, Plan, Round, Slot, Task};
use super::{Gate, Trial};
use crate::fix_loop::{self};
use sprag_engine::evidence;
use sprag_engine::process::{self, Echo, Finished};
use sprag_engine::ruling::{BASE_VARIABLE, Ruling};

const NUDGE: &str = "Write clean, simple, well-structured code, and keep the tests meaningful.";
const REVIEW: &str = "Before you finish, read your whole diff, check it against each of these rules in turn, and mend whatever breaks one.";
const ASK: &str = "If the task truly requires changing an existing test or these rules, run `sprag request --reason \"why\"` and a person will decide.";

/// What an arm adds to each prompt.
fn guidance(arm: Arm, rules: &str) -> String {
    // An agent that is told to run the gate itself is no longer in an arm without one.
    let lines = rules
        .lines()
        .filter(|line| arm == Arm::Gate || !line.contains("`sprag check`"));
    let rules = lines.collect::<Vec<_>>().join("\n");
    match arm {
        Arm::Nothing => String::new(),
        Arm::Nudge => format!("\n\n{NUDGE}"),
        Arm::Rules | Arm::Gate => format!("\n\n{rules}\n\n{ASK}"),
        Arm::SelfReview => format!("\n\n{rules}\n\n{ASK}\n\n{REVIEW}"),
    }
}

pub struct Run<'t> {
    plan: &'t Plan,
    gate: &'t dyn Gate,
    task: &'t Task,
    slot: &'t Slot,
    caller: Caller<'t>,
    clone: Folder,
    /// The commit whose policy scores every round.
    policy: String,
    guidance: String,
}

impl<'t> Run<'t> {
    pub fn start(
        trial: &'t Trial,
        task: &'t Task,
        slot: &'t Slot,
        caller: Caller<'t>,
        seed: &Path,
    ) -> Result<Self> {
        let clone = Folder::clone_of(seed)?;
        clone.git(&["remote", "remove", "origin"])?;
        let rules = trial.gate.rules(&clone.root)?;
        let run = Self {
            plan: trial.plan,
            gate: trial.gate,
            task,
            slot,
            caller,
            policy: clone.git(&["rev-parse", "HEAD"])?,
            clone,
            guidance: guidance(slot.group.arm, &rules),
        };
        if matches!(slot.group.arm, Arm::Nothing | Arm::Nudge) {
            run.clone.hide_policy()?;
        }
        if let Some(setup) = &task.setup {
            let done = run.shell(setup, &run.clone)?;
            ensure!(
                done.succeeded(),
                "`{setup}` {}:\n{}",
                done.ending,
                evidence::last_lines(&done).join("\n")
            );
        }
        Ok(run)
    }

    pub fn play(mut self) -> Result<Vec<Score>> {
        let rounds = (1..).zip(&self.task.rounds);
        rounds
            .map(|(number, round)| self.round(number, round))
            .collect()
    }

    fn round(&mut self, number: u32, round: &Round) -> Result<Score> {
        let base = self.clone.commit(&format!("Before step {number}"))?;
        let environment = [
            (BASE_VARIABLE, base.clone()),
            ("SPRAG_TRIAL_TASK", self.task.name.clone()),
            ("SPRAG_TRIAL_ROUND", number.to_string()),
            ("SPRAG_TRIAL_REPETITION", self.slot.repetition.to_string()),
        ];
        let prompt = format!("{}{}\n", round.prompt.trim(), self.guidance);
        let retries = if self.slot.group.arm == Arm::Gate {
            self.plan.max_retries
        } else {
            0
        };
        let mut score = Score::default();
        let ruling = fix_loop::run(
            &prompt,
            Ruling::default(),
            u32::from(retries) + 1,
            |prompt| {
                let turn = self.caller.call(&self.clone.root, prompt, &environment)?;
                score.costs_usd.push(turn.cost_usd);
                score.endings.push(turn.ending);
                self.gate.judge(&self.clone.root, &base, &self.policy)
            },
        )?;
        score.defects = ruling.defects.iter().map(|finding| finding.rule).collect();
        score.asked = ruling.asked.iter().map(|finding| finding.rule).collect();
        score.accepted = self.accepts(round)?;
        Ok(score)
    }

    fn accepts(&self, round: &Round) -> Result<bool> {
        let hidden = self
            .task
            .hidden
            .as_ref()
            .map(|folder| self.plan.folder().join(folder));
        let copy = self.clone.copy_with(hidden.as_deref())?;
        Ok(evidence::fault(&self.shell(&round.accept, &copy)?).is_none())
    }

    fn shell(&self, line: &str, folder: &Folder) -> Result<Finished> {
        let mut command = process::shell(line);
        command.current_dir(&folder.root);
        process::run(
            command,
            "",
            Duration::from_secs(self.plan.timeout_seconds),
            Echo::Nowhere,
        )
    }
}
