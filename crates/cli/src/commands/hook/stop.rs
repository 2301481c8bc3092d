//! Decides whether an agent may call its work done.

use anyhow::Result;
use sprag_engine::ledger::Door;
use sprag_hosts::agents::{Agent, Answer, Stop, claims};
use sprag_report::{check, plain};

use super::Hook;
use crate::output;
use sprag_engine::approval::describe;
use sprag_engine::own_work::OwnWork;
use sprag_engine::session::Streak;
use sprag_engine::workspace::Workspace;

/// How many lines of findings and remarks a person is shown.
const MOST_LINES: usize = 20;
const APPROVE: &str = "Commit and CI stay shut until this is mended, or you accept it with \
    `sprag approve --reason TEXT` at a terminal.";
const APPROVE_IN_CI: &str = "The request goes with the commit, and CI stays red until a \
    maintainer approves it there.";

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
    /// Whether that is in the branch, for a maintainer to approve in CI.
    asks_in_ci: bool,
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
    pub(super) fn stop(&self, workspace: &Workspace, stop: &Stop) -> Answer {
        let speaker = self.speaker(workspace);
        let mut streak = Streak::at(&speaker.streak_file(), self.args.agent, stop);
        let judged = output::catching_panics(|| self.judge(workspace, streak.value.is_counted));
        let mut outcome = judged.unwrap_or_else(|error| Outcome::of_error(&error));
        for hash in self.invented_hashes(workspace, &stop.message, &streak.value.named) {
            outcome.add_invented(&hash);
            streak.value.named.push(hash);
        }
        let is_held = streak.holds(outcome.weight, stop);
        if outcome.weight > 0 {
            // This only tells `request` and `approve` where to look.
            let _ = speaker.become_latest(workspace);
        } else if self.event.subagent.is_some() && outcome.requests.is_empty() {
            speaker.forget();
        }
        match is_held {
            true => Answer::Block(outcome.prompt),
            false => outcome.for_the_person(),
        }
    }

    /// A stop that another hook `is_counted` by leaves no second trace.
    fn judge(&self, workspace: &Workspace, is_counted: bool) -> Result<Outcome> {
        let start = self.known_start(workspace)?;
        let mut own = OwnWork::since(&start, Some(self.speaker(workspace)), workspace)?;
        if self.args.agent == Agent::Claude {
            own.mind_claudes_hooks(workspace);
        }
        own.is_repeat = is_counted;
        let mut judgement = own.judge(workspace, Door::Stop)?;
        let mut outcome = Outcome::default();
        for asked in judgement.verdict.asked.drain(..) {
            let line = format!(
                "{} The agent's reason: {}",
                describe(&asked.finding),
                asked.why
            );
            outcome.requests.push(plain(&line));
            outcome.asks_in_ci |= asked.stated_in.is_some();
        }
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
        let let_go = "sprag let the agent stop, since blocking it brought no progress. Still red:";
        let message = [
            section(let_go, &self.red, APPROVE),
            section(
                "sprag: the agent asks you to decide on:",
                &self.requests,
                if self.asks_in_ci {
                    APPROVE_IN_CI
                } else {
                    APPROVE
                },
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
