//! `sprag hook`.

mod deadline;
mod edit;
mod start;
mod stop;
mod unjudged;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use sprag_gate::policy::CONFIG_PATH;
use sprag_hosts::agents::{Agent, Answer, Event, Moment, Stop, Wiring, loss_of_hooks, refusal};
use sprag_report::plain;

use crate::output;
use sprag_engine::session::{Session, Start};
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
    let (event, error) = match read_event(args.agent) {
        Ok(event) => (event, None),
        Err(error) => (Event::unreadable(args.agent), Some(error)),
    };
    let hook = Hook { args, event };
    let answer = match error {
        Some(error) => hook.stop_in(Err(error), &Stop::default()),
        None => output::catching_panics(|| hook.answer())
            .unwrap_or_else(|error| Answer::Tell(plain(&format!("sprag: {error:#}")))),
    };
    output::print(&hook.encode(&answer).unwrap_or_default())?;
    if let Answer::Tell(message) = answer
        && !hook.args.agent.shows_messages()
    {
        output::note(&message);
    }
    Ok(ExitCode::SUCCESS)
}

fn read_event(agent: Agent) -> Result<Event> {
    let mut input = Vec::new();
    let read = std::io::stdin().read_to_end(&mut input);
    read.context("cannot read the hook's input")?;
    Event::parse(&input, agent)
}

impl Hook {
    fn answer(&self) -> Result<Answer> {
        match &self.event.moment {
            Moment::Start { fresh } => self.in_each_repository(|at| self.start(at, *fresh)),
            Moment::Shell(command) => Ok(self.shell(command)),
            Moment::Edited(edits) => Ok(self.edited(edits)),
            Moment::SettingsChanged(file) => self.in_each_repository(|at| Ok(self.veto(at, file))),
            Moment::Stop(stop) => match output::catching_panics(|| self.repositories()) {
                Ok(none) if none.is_empty() => Ok(Answer::Pass),
                repositories => Ok(self.stop_in(repositories, stop)),
            },
            Moment::Other => Ok(Answer::Pass),
        }
    }

    /// Cursor translates what a hook of Claude Code's answers, and Copilot does not.
    fn encode(&self, answer: &Answer) -> Option<String> {
        let reader = match self.event.sender {
            Agent::Copilot => Agent::Copilot,
            _ => self.args.agent,
        };
        reader.encode(&self.event.name, answer)
    }

    fn in_each_repository(&self, answer: impl Fn(&Workspace) -> Result<Answer>) -> Result<Answer> {
        let join = |all: Answer, workspace| Ok(all.join(answer(workspace)?));
        self.repositories()?.iter().try_fold(Answer::Pass, join)
    }

    /// Those that the event names and, so that entering a submodule or a scratch repository hides
    /// nothing, any around them in which the session began.
    fn repositories(&self) -> Result<Vec<Workspace>> {
        let mut all = self.gated_around(&self.event.folders, usize::MAX)?;
        if all.is_empty() && !self.args.plugin {
            all.push(Workspace::discover(&self.event.folders[0])?);
        }
        Ok(all)
    }

    /// For each of `folders`, up to `most` repositories that this hook answers for, nearest first.
    fn gated_around(&self, folders: &[PathBuf], most: usize) -> Result<Vec<Workspace>> {
        let mut all: Vec<Workspace> = Vec::new();
        for folder in folders {
            let mut around = self.gated_from(Workspace::find(folder)?, most);
            // A linked work tree may lie inside the main one.
            around.dedup_by_key(|it| it.state_dir());
            around.retain(|new| all.iter().all(|known| known.root() != new.root()));
            all.extend(around);
        }
        all.retain(|it| !self.args.plugin || !self.is_answered_by_project(it));
        Ok(all)
    }

    fn gated_from(&self, mut next: Option<Workspace>, most: usize) -> Vec<Workspace> {
        let (mut gated, mut is_nearest) = (Vec::new(), true);
        while let Some(workspace) = next {
            let is_adopted = is_nearest && workspace.root().join(CONFIG_PATH).exists();
            if is_adopted || self.session(&workspace).has_begun() {
                gated.push(workspace.clone());
            }
            if gated.len() == most {
                break;
            }
            (next, is_nearest) = (outer(&workspace), false);
        }
        gated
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

fn outer(inner: &Workspace) -> Option<Workspace> {
    let outer = Workspace::find(inner.root().parent()?).ok()??;
    (outer.root() != inner.root()).then_some(outer)
}
