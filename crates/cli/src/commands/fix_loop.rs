//! `sprag loop`.

use std::ffi::OsString;
use std::fmt;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde::Serialize;
use sprag_engine::ledger::Event;
use sprag_engine::process::{Echo, Ending};
use sprag_engine::ruling::{BASE_VARIABLE, Ruling, Standing};
use sprag_gate::Finding;
use sprag_lab::agent::{self, Calls};
use sprag_lab::fix_loop::{self};
use sprag_lab::table::dollars;
use sprag_report::{counted, plain};

use super::rent::Format;
use crate::output;
use sprag_engine::unattended::UnattendedCheck;
use sprag_engine::workspace::Workspace;

#[derive(clap::Args)]
#[command(
    after_help = "Exits with 0 when clean, 1 when still blocked, 2 when it could not run, and 3 when all that is left waits for a person."
)]
pub struct Args {
    /// The most times that the agent is run
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    max_rounds: u32,
    /// The task [default: to mend what blocks now]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// How long the agent may run in each round
    #[arg(long, value_name = "SECONDS", default_value_t = 3600, value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
    /// How to report
    #[arg(long, default_value = "text")]
    format: Format,
    /// The agent, which reads each prompt on its standard input
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let started = Instant::now();
    let workspace = Workspace::discover(".")?;
    let base = workspace.head_id();
    let referee = UnattendedCheck::new(&workspace, base.as_deref(), Echo::Stderr)?;
    let task = args.prompt.as_deref().unwrap_or_default();
    // Before anything is spent, this shows that the tree can be judged at all.
    let start = if task.is_empty() {
        referee.test_and_judge()
    } else {
        referee.judge()
    }?;
    let mut agent = Agent {
        args: &args,
        base,
        calls: Calls::default(),
        costs: Vec::new(),
    };
    let ruling = fix_loop::run(task, start, args.max_rounds, |prompt| {
        agent.call(prompt)?;
        referee.rule_on_work()
    });
    let (rounds, cost_usd) = (agent.costs.len(), agent::total(agent.costs));
    let clean = ruling
        .as_ref()
        .is_ok_and(|it| it.standing() == Standing::Clean);
    sprag_engine::ledger::record_event(
        &workspace,
        Event::Loop {
            rounds,
            clean,
            cost_usd,
        },
        started.elapsed(),
    );
    let ruling = ruling?;
    let Ruling { defects, asked, .. } = &ruling;
    let standing = ruling.standing();
    args.format.print(&Outcome {
        version: 1,
        standing,
        rounds,
        cost_usd,
        findings: defects,
        asked,
    })?;
    Ok(ExitCode::from(match standing {
        Standing::Clean => 0,
        Standing::Blocked => 1,
        Standing::Waiting => 3,
    }))
}

struct Agent<'a> {
    args: &'a Args,
    base: Option<String>,
    calls: Calls,
    /// Of each round so far.
    costs: Vec<Option<f64>>,
}

impl Agent<'_> {
    fn call(&mut self, prompt: &str) -> Result<()> {
        let Args {
            max_rounds,
            timeout,
            command,
            ..
        } = self.args;
        output::note(&format!(
            "sprag: round {} of at most {max_rounds}",
            self.costs.len() + 1
        ));
        let mut command = agent::command(command, &std::env::current_dir()?)?;
        command.envs(self.base.iter().map(|base| (BASE_VARIABLE, base)));
        let turn = self
            .calls
            .call(command, prompt, Duration::from_secs(*timeout), Echo::Stderr)?;
        self.costs.push(turn.cost_usd);
        if let Some(refusal) = turn.refusal {
            bail!("the agent's provider refused: {refusal}");
        }
        if turn.ending != Ending::Exited(0) {
            output::note(&format!(
                "sprag: the agent {}; judging what it left",
                turn.ending
            ));
        }
        Ok(())
    }
}

#[derive(Serialize)]
struct Outcome<'a> {
    version: u32,
    standing: Standing,
    rounds: usize,
    cost_usd: Option<f64>,
    findings: &'a [Finding],
    asked: &'a [Finding],
}

impl fmt::Display for Outcome<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Finding {
            path,
            line,
            rule,
            message,
            ..
        } in self.findings.iter().chain(self.asked)
        {
            writeln!(f, "{}:{line} [{rule}] {}", plain(path), plain(message))?;
        }
        let (standing, next) = match self.standing {
            Standing::Clean => ("Clean", ""),
            Standing::Blocked => ("Still blocked", ""),
            Standing::Waiting => (
                "Waiting for a person",
                " `sprag approve` shows what was asked.",
            ),
        };
        let cost = self
            .cost_usd
            .map(|cost| format!(" and {}", dollars(Some(cost))));
        let rounds = counted(self.rounds, "round");
        writeln!(
            f,
            "{standing} after {rounds}{}.{next}",
            cost.unwrap_or_default()
        )
    }
}
