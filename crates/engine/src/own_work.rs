//! The verdict on an agent's own work. Its Stop and the commands that it runs all give this one.

use std::env;
use std::time::{Instant, SystemTime};

use anyhow::Result;
use sprag_gate::{Finding, Rule};
use sprag_hosts::agents::{CLAUDE_LOCAL, Settings, shell_marker};
use sprag_report::Judgement;

use crate::approval::{Attempts, Request};
use crate::ledger::{self, Door};
use crate::ruling::BASE_VARIABLE;
use crate::session::{Session, Start, Streak, Work};
use crate::workspace::Workspace;

const CLAUDE_SESSION: &str = "CLAUDE_CODE_SESSION_ID";
/// Set for the test command, which cannot have passed while it still runs.
pub(crate) const TESTING_VARIABLE: &str = "SPRAG_TESTING";

pub struct OwnWork {
    pub work: Work,
    /// Another hook has judged this stop, so it is not counted again.
    pub is_repeat: bool,
    /// Requests from before this are an earlier agent's.
    began: Option<SystemTime>,
    session: Option<Session>,
}

impl OwnWork {
    pub fn since(start: &Start, session: Option<Session>, workspace: &Workspace) -> Result<Self> {
        Ok(Self {
            work: Work::since(start, workspace)?,
            is_repeat: false,
            began: start.time,
            session,
        })
    }

    /// The work of the agent that runs this command, or `None` if a person does.
    pub fn of_caller(workspace: &Workspace) -> Result<Option<Self>> {
        let is_agent = shell_marker().is_some() || loop_base(workspace).is_some();
        is_agent.then(|| Self::of_agent(workspace)).transpose()
    }

    /// For a command that only an agent runs.
    pub fn of_agent(workspace: &Workspace) -> Result<Self> {
        if let Some(base) = loop_base(workspace) {
            return Ok(Self {
                work: Work::since_commit(&base, workspace)?,
                is_repeat: false,
                began: None,
                session: None,
            });
        }
        let mut own = Self::of_session(calling_session(workspace), workspace)?;
        if env::var_os(CLAUDE_SESSION).is_some() {
            own.mind_claudes_hooks(workspace);
        }
        Ok(own)
    }

    /// With no record of a start, all that is not committed counts as the agent's.
    pub fn of_session(session: Option<Session>, workspace: &Workspace) -> Result<Self> {
        match session.as_ref().and_then(Session::start) {
            Some(start) => Self::since(&start, session, workspace),
            None => Self::since(&Start::assumed(workspace)?, None, workspace),
        }
    }

    /// Whether a hook saw this agent begin, which no variable can feign.
    pub fn was_seen_to_begin(&self) -> bool {
        self.session.is_some()
    }

    /// Git ignores this file, and a veto of it lasts only as long as the client runs.
    pub fn mind_claudes_hooks(&mut self, workspace: &Workspace) {
        let settings = Settings::read(&workspace.root().join(CLAUDE_LOCAL));
        if settings.is_ok_and(|it| it.disables_all_hooks()) {
            self.work.comparison.observed.push(Finding {
                message: "The gate's hooks are switched off for the next session.".to_owned(),
                fix: "Remove `disableAllHooks` from this file.".to_owned(),
                ..Finding::new(Rule::Policy, CLAUDE_LOCAL, "disableAllHooks", "set")
            });
        }
    }

    /// Enters the run in the ledger. Only a block at Stop counts as a mend that failed.
    pub fn judge(mut self, workspace: &Workspace, door: Door) -> Result<Judgement> {
        let started = Instant::now();
        let mut judgement = self.work.judge(workspace)?;
        let verdict = &mut judgement.verdict;
        if door != Door::Stop && env::var_os(TESTING_VARIABLE).is_some() {
            verdict.findings.retain(|it| it.rule != Rule::Evidence);
        }
        if !self.is_repeat {
            ledger::record(workspace, door, started, &judgement);
        }
        Request::set_aside(workspace, self.began, &mut judgement.verdict);
        if let Some(session) = &self.session {
            let attempts = Attempts::of(session);
            let next = attempts.note_in(&mut judgement.verdict.findings);
            if door == Door::Stop && !self.is_repeat && next != attempts {
                next.save(session);
            }
        }
        Ok(judgement)
    }
}

/// The variable also reaches other repositories that the agent works in.
fn loop_base(workspace: &Workspace) -> Option<String> {
    let base = env::var(BASE_VARIABLE).ok();
    base.filter(|base| workspace.resolve(base).is_ok())
}

/// A subagent's shell names its parent's session, so it is known only while its Stop holds it.
fn calling_session(workspace: &Workspace) -> Option<Session> {
    let latest = Session::latest(workspace);
    let Ok(id) = env::var(CLAUDE_SESSION) else {
        return latest;
    };
    let own = Session::of(workspace, &id);
    let held = latest.filter(|it| it.is_part_of(&own) && Streak::is_running(it));
    held.filter(Session::has_begun).or(Some(own))
}
