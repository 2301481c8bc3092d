//! `sprag baseline`.

use std::process::ExitCode;

use sprag_report::counted;

use crate::output;
use sprag_engine::doors;
use sprag_engine::workspace::Workspace;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> anyhow::Result<ExitCode> {
    let rewrite = doors::rewrite_baseline(&Workspace::discover(".")?)?;
    output::print(&format!(
        "The baseline holds {}; {} changed, {} pruned.\n",
        counted(rewrite.entries, "item"),
        counted(rewrite.files_changed, "file"),
        counted(rewrite.waivers_pruned, "spent waiver"),
    ))?;
    if rewrite.refused > 0 {
        output::print(&format!(
            "New debt is never recorded: `sprag check` shows the {} left to mend.\n",
            counted(rewrite.refused, "item"),
        ))?;
    }
    Ok(ExitCode::SUCCESS)
}
