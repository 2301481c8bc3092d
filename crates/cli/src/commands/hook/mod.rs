//! `sprag hook`.

mod stop;

use std::io::Read;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use sprag_gate::policy::CONFIG_PATH;
use sprag_hosts::agents::{Agent, Answer, Event, Moment, Wiring, loss_of_hooks, refusal};
use sprag_report::plain;

use crate::output;
use sprag_engine::session::{Session, Start, Work};
use sprag_engine::workspace::Workspace;

/// Left by a hook from the project's settings, to tell the plugin that it is not needed.
const PROJECT_HOOKS_FILE: &str = "project-hooks";

#[derive(clap::Args)]
pub struct Args {
    /// claude, codex, cursor, gemini or copilot
    agent: Agent,
    /// Do nothing in a repository that has no .sprag.toml, or whose own hooks answer
    #[arg(long)]
    plugin: bool,
}

struct Hook {
    args: Args,
    event: Event,
}

/// Hosts read every failure as a pass, so the answer is always on standard output.
pub fn run(args: Args) -> Result<ExitCode> {
    let agent = args.agent;
    let (name, answer) = match read_event() {
        Ok(event) => (event.name.clone(), Hook { args, event }.answer_or_fail()),
        Err(error) => (String::new(), Answer::Block(stop::cannot_judge(&error))),
    };
    match (agent.encode(&name, &answer), answer) {
        (Some(json), _) => output::print(&format!("{json}\n"))?,
        (None, Answer::Tell(message)) => output::note(&message),
        (None, _) => {}
    }
    Ok(ExitCode::SUCCESS)
}

fn read_event() -> Result<Event> {
    let mut input = Vec::new();
    let read = std::io::stdin().read_to_end(&mut input);
    read.context("cannot read the hook's input")?;
    Event::parse(&input)
}

impl Hook {
    fn answer_or_fail(&self) -> Answer {
        output::catching_panics(|| self.answer()).unwrap_or_else(|error| match self.event.moment {
            Moment::Stop { .. } => Answer::Block(stop::cannot_judge(&error)),
            _ => Answer::Tell(plain(&format!("sprag: {error:#}"))),
        })
    }

    fn answer(&self) -> Result<Answer> {
        match &self.event.moment {
            Moment::Start { fresh } => self.in_each_repository(|at| self.start(at, *fresh)),
            Moment::Shell(command) => Ok(self.shell(command)),
            Moment::SettingsChanged(file) => self.in_each_repository(|at| Ok(self.veto(at, file))),
            Moment::Stop { message, again } => {
                self.in_each_repository(|at| Ok(self.stop(at, message, *again)))
            }
            Moment::Other => Ok(Answer::Pass),
        }
    }

    /// A block if any repository gives one, else the nearest answer that says something.
    fn in_each_repository(&self, answer: impl Fn(&Workspace) -> Result<Answer>) -> Result<Answer> {
        let mut answers = Vec::new();
        for workspace in self.repositories()? {
            answers.push(answer(&workspace)?);
        }
        let rank = |it: &Answer| (!matches!(it, Answer::Block(_)), *it == Answer::Pass);
        Ok(answers.into_iter().min_by_key(rank).unwrap_or(Answer::Pass))
    }

    /// The one that `cwd` names and, so that entering a submodule or a scratch repository hides
    /// nothing, any around it in which the session began.
    fn repositories(&self) -> Result<Vec<Workspace>> {
        let outer = |inner: &Workspace| {
            let outer = Workspace::find(inner.root().parent()?).ok()??;
            (outer.root() != inner.root()).then_some(outer)
        };
        let mut all: Vec<_> = std::iter::successors(Workspace::find(&self.event.cwd)?, outer)
            .enumerate()
            .filter(|(depth, it)| {
                self.session(it).has_begun() || *depth == 0 && it.root().join(CONFIG_PATH).exists()
            })
            .map(|(_, workspace)| workspace)
            .collect();
        // A linked work tree may lie inside the main one.
        all.dedup_by_key(|it| it.state_dir());
        if self.args.plugin {
            all.retain(|it| !self.is_answered_by_project(it));
        } else if all.is_empty() {
            all.push(Workspace::discover(&self.event.cwd)?);
        }
        Ok(all)
    }

    fn is_answered_by_project(&self, workspace: &Workspace) -> bool {
        self.session(workspace).file(PROJECT_HOOKS_FILE).exists()
            && Wiring::read(workspace.root()).answers(&self.event.name)
    }

    fn session(&self, workspace: &Workspace) -> Session {
        Session::of(workspace, &self.event.session)
    }

    /// The session, or the subagent that sent the event.
    fn speaker(&self, workspace: &Workspace) -> Session {
        let (session, subagent) = (self.session(workspace), self.event.subagent.as_ref());
        subagent.map(|id| session.subagent(id)).unwrap_or(session)
    }

    /// The speaker's record, else the session's. Without either, the session begins now at HEAD.
    fn known_start(&self, workspace: &Workspace) -> Result<Start> {
        let session = self.session(workspace);
        if let Some(start) = self.speaker(workspace).start().or_else(|| session.start()) {
            return Ok(start);
        }
        let start = Start::assumed(workspace)?;
        // A git directory that cannot be written is no reason not to judge.
        let _ = session.begin(&start);
        Ok(start)
    }

    /// A session keeps its first start, whatever is said later.
    fn start(&self, workspace: &Workspace, is_fresh: bool) -> Result<Answer> {
        let speaker = self.speaker(workspace);
        if is_fresh && !speaker.has_begun() {
            Session::forget_old_ones(workspace);
            speaker.begin(&Start::observed(workspace, self.event.subagent.is_none())?)?;
        }
        speaker.become_latest(workspace)?;
        if !self.args.plugin {
            sprag_repo::write_atomically(self.session(workspace).file(PROJECT_HOOKS_FILE), "")?;
        } else if Wiring::read(workspace.root()).answers(&self.event.name) {
            return Ok(Answer::Pass);
        }
        let work = Work::since(&self.known_start(workspace)?, workspace)?;
        Ok(Answer::Context(work.comparison.policy()?.instructions()))
    }

    /// Opens the repository only for a command that is refused, since this precedes every command.
    fn shell(&self, command: &str) -> Answer {
        let is_gated = || !self.args.plugin || self.repositories().is_ok_and(|it| !it.is_empty());
        let reason = refusal(command).filter(|_| is_gated());
        reason.map_or(Answer::Pass, |reason| Answer::Deny(reason.to_owned()))
    }

    fn veto(&self, workspace: &Workspace, file: &Path) -> Answer {
        let start = self.session(workspace).start();
        let known = start.filter(|start| start.time.is_some());
        let loss = loss_of_hooks(file, known.as_ref().map(|start| &start.wiring));
        loss.map_or(Answer::Pass, |loss| Answer::Block(plain(&loss)))
    }
}
