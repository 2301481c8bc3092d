//! `sprag rent`, and the writing of the ledger that it reads.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use sprag_engine::ledger::{self};
use sprag_lab::rent::Rent;

use crate::output;
use sprag_engine::workspace::Workspace;

#[derive(clap::Args)]
pub struct Args {
    /// Ledger files, or folders or clones that hold them, to price together [default: this clone's]
    #[arg(value_name = "LEDGER")]
    ledgers: Vec<PathBuf>,
    /// How to report
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

impl Format {
    pub fn print(self, report: &(impl std::fmt::Display + serde::Serialize)) -> Result<()> {
        output::print(&match self {
            Self::Text => report.to_string(),
            Self::Json => serde_json::to_string_pretty(report)? + "\n",
        })
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let files = if args.ledgers.is_empty() {
        ledger::files_in(&Workspace::discover(".")?.state_dir())
    } else {
        let files: Result<Vec<_>> = args.ledgers.into_iter().map(files_at).collect();
        files?.concat()
    };
    args.format.print(&Rent::of(&ledger::read(&files)?))?;
    Ok(ExitCode::SUCCESS)
}

fn files_at(path: PathBuf) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path]);
    }
    let files = [&path, &path.join(".git/sprag")]
        .map(|folder| ledger::files_in(folder))
        .concat();
    ensure!(!files.is_empty(), "{} holds no ledger", path.display());
    Ok(files)
}
