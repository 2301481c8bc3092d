//! `sprag trial`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use sprag_engine::process::Echo;
use sprag_engine::ruling::Ruling;
use sprag_gate::Policy;
use sprag_hosts::agents::{self, Agent};
use sprag_hosts::install::{Editor, Step};
use sprag_lab::trial::{Gate, Plan, Trial};

use super::rent;
use crate::output;
use sprag_engine::unattended::UnattendedCheck;
use sprag_engine::workspace::Workspace;

#[derive(clap::Args)]
#[command(
    after_help = "Exits with 0 when every run is finished, 1 when the cap or refusals left some undone, and 2 when it could not run or an agent failed the control."
)]
pub struct Args {
    /// The plan, a TOML file
    plan: PathBuf,
    /// Where finished runs are kept and resumed from [default: beside the plan, as NAME.results]
    #[arg(long, value_name = "FOLDER")]
    results: Option<PathBuf>,
    /// Run nothing: report what is planned and what is finished so far
    #[arg(long)]
    dry_run: bool,
    /// How many runs go at once
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..))]
    jobs: u8,
    /// How to report
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    /// One self-contained page, with a plot of drift against cost
    Html,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let plan = Plan::load(&args.plan)?;
    let results = args.results.unwrap_or(args.plan.with_extension("results"));
    let trial = Trial {
        plan: &plan,
        results: &std::path::absolute(results)?,
        gate: &TheGate,
        tell: output::note,
    };
    if !args.dry_run {
        output::note(&trial.report()?.status());
        trial.run(args.jobs.into())?;
    }
    let report = trial.report()?;
    match args.format {
        Format::Text => rent::Format::Text.print(&report),
        Format::Json => rent::Format::Json.print(&report),
        Format::Html => output::print(&report.html()?),
    }?;
    Ok(u8::from(!args.dry_run && !report.is_complete()).into())
}

struct TheGate;

impl Gate for TheGate {
    fn unhook(&self, root: &Path) -> Result<()> {
        for agent in Agent::ALL {
            agents::uninstall(root, agent)?;
        }
        let mut editor = Editor::new(root);
        super::init::wiring::remove_instructions(&mut editor);
        editor.steps.into_iter().try_for_each(|step| match step {
            Step::Failed(error) => Err(error),
            _ => Ok(()),
        })
    }

    fn rules(&self, root: &Path) -> Result<String> {
        let policy = Policy::load(&Workspace::discover(root)?.head()?)?;
        Ok(policy.unwrap_or_default().instructions())
    }

    fn judge(&self, root: &Path, base: &str, policy: &str) -> Result<Ruling> {
        let workspace = Workspace::discover(root)?;
        let mut referee = UnattendedCheck::new(&workspace, Some(base), Echo::Nowhere)?;
        referee.policy_from = Some(workspace.commit(policy)?);
        referee.rule_on_work()
    }
}
