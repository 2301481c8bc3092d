//! `sprag rules`.

use std::path::Path;
use std::process::ExitCode;

use crate::engine::Comparison;
use crate::output;
use crate::workspace::Workspace;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> anyhow::Result<ExitCode> {
    let workspace = Workspace::discover(Path::new("."))?;
    let policy = Comparison::tree(&workspace)?.policy()?;
    output::print(&policy.instructions())?;
    Ok(ExitCode::SUCCESS)
}
