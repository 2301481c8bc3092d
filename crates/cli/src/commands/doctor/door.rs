//! Tries one door from both sides.

use std::fmt;

use anyhow::Result;
use sprag_engine::process::{Ending, Finished};
use sprag_hosts::agents::{self, Agent};
use sprag_hosts::install::Site;

use super::scratch::Scratch;
use super::shells;
use crate::commands::init::wiring::is_expected;

/// The last lines of a hook's output that are shown with a fault.
const QUOTED_LINES: usize = 12;

pub enum Door {
    Git(&'static str),
    Agent(Agent),
}

impl fmt::Display for Door {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Git(hook) => write!(f, "git {hook}"),
            Self::Agent(agent) => write!(f, "{agent} {}", agent.host().stop_event),
        }
    }
}

impl Door {
    pub fn all(site: &Site) -> impl Iterator<Item = Self> {
        let agents = Agent::ALL.into_iter();
        let agents = agents.filter(|&agent| is_expected(agent, &site.root));
        let git = ["pre-commit", "pre-merge-commit"].map(Self::Git);
        git.into_iter().chain(agents.map(Self::Agent))
    }

    /// What is wrong with the door, and its mend.
    pub fn probe(&self, site: &Site, scratch: &Scratch) -> Result<Option<String>> {
        match *self {
            Self::Git(hook) => probe_git(hook, site, scratch),
            Self::Agent(agent) => probe_agent(agent, shells::of(agent), site, scratch),
        }
    }

    pub fn success(&self) -> String {
        let holds = "blocks a planted regression, passes a clean change";
        match *self {
            Self::Git(_) => holds.to_owned(),
            Self::Agent(agent) => format!("{holds}, in {}", shells::of(agent)),
        }
    }

    /// What may open a door that held when it was tried.
    pub fn notes(&self, site: &Site, scratch: &Scratch) -> Result<Vec<String>> {
        let Self::Agent(agent) = *self else {
            return Ok(Vec::new());
        };
        let mut notes = Vec::from_iter(agents::missing_trust(agent, &site.root).map(String::from));
        if let Some(shell) = shells::of_teammates(agent)
            && let Some(fault) = probe_agent(agent, shell, site, scratch)?
        {
            notes.push(format!("in PowerShell, as on Windows, it {fault}"));
        }
        Ok(notes)
    }
}

fn probe_git(hook: &str, site: &Site, scratch: &Scratch) -> Result<Option<String>> {
    if let Some(fault) = site.why_git_skips(hook) {
        return Ok(Some(fault));
    }
    // The hook alone, since a whole commit would also set off hooks that push or notify.
    let line = format!("git add -A && \"$(git rev-parse --git-path hooks)/{hook}\"");
    let attempt = |change: &dyn Fn() -> Result<()>| {
        scratch.reset().and_then(|()| change())?;
        let run = scratch.shell(&line, "")?;
        Ok((!run.succeeded(), run))
    };
    both_sides(scratch, attempt, &site.hooks.join(hook).to_string_lossy())
}

fn probe_agent(
    agent: Agent,
    shell: &str,
    site: &Site,
    scratch: &Scratch,
) -> Result<Option<String>> {
    let status = match agents::status(&site.root, agent) {
        Ok(status) => status,
        Err(error) => return Ok(Some(format!("{error:#}\nMend that file."))),
    };
    let host = agent.host();
    let Some(stop) = &status.stop_command else {
        let settings = host.settings[0];
        return Ok(Some(format!(
            "{settings} has no hook for sprag: run `sprag init`."
        )));
    };
    if !status.faults.is_empty() {
        return Ok(Some(status.faults.join("\n")));
    }
    let attempt = |change: &dyn Fn() -> Result<()>| {
        scratch.reset()?;
        let payload = |event| agent.payload(event, "doctor", &scratch.root().to_string_lossy());
        if let Some(start) = &status.start_command {
            scratch.run_in(shell, start, &payload(host.start_event))?;
        }
        change()?;
        let run = scratch.run_in(shell, stop, &payload(host.stop_event))?;
        let blocks =
            matches!(run.ending, Ending::Exited(code) if agent.is_block(code, &run.stdout));
        Ok((blocks, run))
    };
    both_sides(scratch, attempt, host.settings[0])
}

/// `attempt` makes a change and says whether the door refused it. `home` holds the hook.
fn both_sides(
    scratch: &Scratch,
    attempt: impl Fn(&dyn Fn() -> Result<()>) -> Result<(bool, Finished)>,
    home: &str,
) -> Result<Option<String>> {
    let (refused, run) = attempt(&|| scratch.make_clean_change())?;
    if refused {
        let fault =
            "refuses a clean change. Install sprag if it is missing, or mend what fails here:";
        return Ok(Some(quoting(fault, &run)));
    }
    let (refused, run) = attempt(&|| scratch.plant_regression())?;
    let is_sprags = [&run.stdout, &run.stderr].map(|text| scratch.is_finding_in(text));
    Ok(match (refused, is_sprags.contains(&true)) {
        (true, true) => None,
        (true, false) => Some(quoting(
            "refuses a planted regression, but not by sprag's verdict. Let sprag run before this:",
            &run,
        )),
        (false, true) => Some(format!(
            "ignores sprag's verdict. Let {home} fail when sprag does."
        )),
        (false, false) => Some(format!(
            "lets a planted regression through. Run `sprag init`, and see that nothing skips sprag in {home}."
        )),
    })
}

fn quoting(fault: &str, run: &Finished) -> String {
    let said = format!("{}\n{}\nThe hook {}.", run.stdout, run.stderr, run.ending);
    let lines: Vec<_> = said.lines().filter(|line| !line.is_empty()).collect();
    let last = &lines[lines.len().saturating_sub(QUOTED_LINES)..];
    format!("{fault}\n| {}", last.join("\n| "))
}
