//! `sprag rules`.

use std::path::Path;
use std::process::ExitCode;

use crate::output;
use sprag_engine::doors::Comparison;
use sprag_engine::workspace::Workspace;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> anyhow::Result<ExitCode> {
    let workspace = Workspace::discover(Path::new("."))?;
    let policy = Comparison::tree(&workspace)?.policy()?;
    output::print(&policy.instructions())?;
    Ok(ExitCode::SUCCESS)
}
