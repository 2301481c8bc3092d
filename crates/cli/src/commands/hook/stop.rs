//! Decides whether an agent may call its work done.

use std::time::Instant;

use anyhow::Result;
use sprag_engine::ledger::Door;
use sprag_gate::{Finding, Rule};
use sprag_hosts::agents::{Agent, Answer, CLAUDE_LOCAL, Settings, claims};
use sprag_report::{check, plain};

use super::Hook;
use crate::output;
use sprag_engine::approval::{Request, describe};
use sprag_engine::session::{Start, Streak, Work};
use sprag_engine::workspace::Workspace;

/// How many lines of findings and remarks a person is shown.
const MOST_LINES: usize = 20;
const APPROVE: &str = "Commit and CI stay shut until this is mended, or you accept it with \
    `sprag approve --reason TEXT` at a terminal.";

/// What one stop found.
#[derive(Default)]
struct Outcome {
    /// How much the agent has left to mend.
    weight: u64,
    /// What the agent is told while it is held.
    prompt: String,
    /// The same for the person, once the agent is let go.
    red: Vec<String>,
    /// What waits for the person's decision.
    requests: Vec<String>,
    remarks: Vec<String>,
}

pub fn cannot_judge(error: &anyhow::Error) -> String {
    let cause = plain(&format!("{error:#}"));
    format!(
        "sprag could not judge this work, so it does not pass: {cause}\nIf your work caused this, \
         mend it. If not, tell the person.\n"
    )
}

impl Hook {
    pub(super) fn stop(&self, workspace: &Workspace, message: &str, is_same_turn: bool) -> Answer {
        let speaker = self.speaker(workspace);
        let mut streak = Streak::of(&speaker);
        let judged = output::catching_panics(|| self.judge(workspace));
        let mut outcome = judged.unwrap_or_else(|error| Outcome::of_error(&error));
        for hash in self.invented_hashes(workspace, message, &streak.named) {
            outcome.add_invented(&hash);
            streak.named.push(hash);
        }
        if outcome.weight > 0 {
            let is_held = streak.holds(outcome.weight, is_same_turn);
            streak.save(&speaker);
            // This only tells `request` and `approve` where to look.
            let _ = speaker.become_latest(workspace);
            if is_held {
                return Answer::Block(outcome.prompt);
            }
        } else if self.event.subagent.is_some() && outcome.requests.is_empty() {
            speaker.forget();
        } else if streak.is_running() {
            streak.end();
            streak.save(&speaker);
        }
        outcome.for_the_person()
    }

    fn judge(&self, workspace: &Workspace) -> Result<Outcome> {
        let started = Instant::now();
        let start = self.known_start(workspace)?;
        let mut work = Work::since(&start, workspace)?;
        work.comparison
            .observed
            .extend(self.switched_off(workspace));
        let mut judgement = work.judge(workspace)?;
        sprag_engine::ledger::record(workspace, Door::Stop, started, &judgement);
        let mut outcome = Outcome::default();
        judgement.verdict.findings.retain(|finding| {
            let reason = requested(workspace, &start, finding);
            let line = reason.map(|why| format!("{} The agent's reason: {why}", describe(finding)));
            outcome.requests.extend(line.as_deref().map(plain));
            line.is_none()
        });
        for finding in judgement.verdict.findings.iter().filter(|it| it.blocks()) {
            let excess = finding.growth.map(|it| it.after.saturating_sub(it.allowed));
            outcome.weight += 1 + u64::from(excess.unwrap_or(0));
            outcome.red.push(describe(finding));
        }
        if outcome.weight > 0 {
            outcome.prompt = check::prompt(&judgement);
        }
        outcome.remarks = check::remarks(&judgement);
        Ok(outcome)
    }

    /// Git ignores this file, and a veto of it lasts only as long as the client runs.
    fn switched_off(&self, workspace: &Workspace) -> Option<Finding> {
        let settings = Settings::read(&workspace.root().join(CLAUDE_LOCAL)).ok()?;
        (self.args.agent == Agent::Claude && settings.disables_all_hooks()).then(|| Finding {
            message: "The gate's hooks are switched off for the next session.".to_owned(),
            fix: "Remove `disableAllHooks` from this file.".to_owned(),
            ..Finding::new(Rule::Policy, CLAUDE_LOCAL, "disableAllHooks", "set")
        })
    }

    fn invented_hashes(
        &self,
        workspace: &Workspace,
        message: &str,
        named: &[String],
    ) -> Vec<String> {
        let mut hashes = claims::commit_hashes(message);
        let exists = |hash: &str| {
            workspace
                .repo()
                .is_ok_and(|repo| repo.revisions().has_object(hash))
        };
        hashes.retain(|hash| !named.contains(hash) && !exists(hash));
        if let Some(transcript) = &self.event.transcript {
            claims::drop_given(&mut hashes, transcript);
        }
        hashes
    }
}

/// The reason that the agent gave, if it has asked a person since it began.
fn requested(workspace: &Workspace, start: &Start, finding: &Finding) -> Option<String> {
    let request = Request::of(workspace, finding)?;
    (finding.blocks() && Some(request.time) >= start.time).then_some(request.reason)
}

impl Outcome {
    fn of_error(error: &anyhow::Error) -> Self {
        Self {
            weight: u64::from(u32::MAX),
            prompt: cannot_judge(error),
            red: vec![plain(&format!("It could not judge: {error:#}"))],
            ..Self::default()
        }
    }

    fn add_invented(&mut self, hash: &str) {
        self.weight += 1;
        self.red.push(format!("The commit {hash} does not exist."));
        self.prompt += &format!(
            "Your last message names the commit {hash}, which is neither in this repository nor \
             in anything that you were shown. Look at `git log`, and say what really happened.\n"
        );
    }

    fn for_the_person(self) -> Answer {
        let blocks = Streak::PATIENCE;
        let let_go =
            format!("sprag let the agent stop after {blocks} blocks without progress. Still red:");
        let message = [
            section(&let_go, &self.red, APPROVE),
            section(
                "sprag: the agent asks you to decide on:",
                &self.requests,
                APPROVE,
            ),
            section("sprag:", &self.remarks, ""),
        ];
        match message.concat().trim_end() {
            "" => Answer::Pass,
            message => Answer::Tell(message.to_owned()),
        }
    }
}

fn section(heading: &str, lines: &[String], closing: &str) -> String {
    let (shown, rest) = lines.split_at(lines.len().min(MOST_LINES));
    let shown = shown.join("\n- ");
    match (lines.len(), rest.len()) {
        (0, _) => String::new(),
        (_, 0) => format!("{heading}\n- {shown}\n{closing}\n"),
        (_, more) => format!("{heading}\n- {shown}\n- and {more} more\n{closing}\n"),
    }
}
