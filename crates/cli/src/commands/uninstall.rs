//! `sprag uninstall`.

use std::process::ExitCode;

use sprag_gate::policy::CONFIG_PATH;
use sprag_hosts::install::{Editor, Service};

use super::init::wiring;
use sprag_engine::workspace::Workspace;

#[derive(clap::Args)]
pub struct Args {
    /// Also delete the config, the baseline, the waivers, sprag's own CI job and its cache
    #[arg(long)]
    all: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let workspace = Workspace::discover(".")?;
    let mut editor = Editor::new(workspace.root());
    wiring::uninstall(&workspace, &mut editor)?;
    if args.all {
        let jobs = Service::ALL.map(Service::job_path);
        for path in [CONFIG_PATH, ".sprag"].into_iter().chain(jobs) {
            editor.attempt(|editor| editor.remove(path));
        }
        editor.attempt(|editor| editor.remove(workspace.state_dir()));
    } else if editor.root.join(CONFIG_PATH).exists() {
        editor.advise("The config and the baseline stay. `sprag uninstall --all` deletes them.");
    }
    wiring::report(editor)?;
    Ok(ExitCode::SUCCESS)
}
