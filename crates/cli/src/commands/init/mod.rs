//! `sprag init`.

mod draft;
mod foreign;
mod interview;
mod layers;
mod limits;
mod paths;
mod testing;
pub mod wiring;

use std::io::{IsTerminal, stdin};
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use sprag_gate::Policy;
use sprag_gate::baseline::BASELINE_DIR;
use sprag_gate::policy::CONFIG_PATH;
use sprag_hosts::agents::Agent;
use sprag_hosts::install::{Editor, Service, Step};
use sprag_report::counted;
use sprag_snapshot::Snapshot;

use self::draft::{Draft, SCHEMA_PATH};
use crate::output;
use sprag_engine::doors;
use sprag_engine::workspace::{View, Workspace};

#[derive(clap::Args)]
pub struct Args {
    /// Ask nothing and take the safe defaults, as is done without a terminal
    #[arg(long, short)]
    yes: bool,
    /// Write the config and the baseline only
    #[arg(long)]
    no_hooks: bool,
    /// Also hook an agent that has left no trace here: codex, cursor, gemini or copilot
    #[arg(long, value_name = "NAME", conflicts_with = "no_hooks")]
    agent: Vec<Agent>,
    /// Write a job for this CI service
    #[arg(long, value_name = "SERVICE", value_parser = service_parser())]
    ci: Option<Service>,
}

fn service_parser() -> impl TypedValueParser<Value = Service> {
    PossibleValuesParser::new(["github", "gitlab"]).map(|name| match name.as_str() {
        "github" => Service::GitHub,
        _ => Service::GitLab,
    })
}

pub fn run(mut args: Args) -> Result<ExitCode> {
    let workspace = Workspace::discover(".")?;
    let mut editor = Editor::new(workspace.root());
    require_unignored(&workspace)?;
    let tree = workspace.work_tree()?;
    let policy = match Policy::load(&tree)? {
        Some(policy) => policy,
        None => configure(&workspace, &tree, &mut editor, &mut args)?,
    };
    editor.attempt(refresh_schema);
    // Once only: a second run must not record what was written since the first.
    if tree.under(BASELINE_DIR).is_empty() {
        editor.attempt(|editor| record_debt(&workspace, editor));
    }
    if !args.no_hooks {
        editor.attempt(|editor| wiring::install(&workspace, editor, &policy, &args.agent));
    }
    if let Some(service) = args.ci {
        editor.attempt(|editor| service.install(editor));
    }
    wiring::report(editor)?;
    output::print(match args.no_hooks {
        true => "Next: commit these files, then run `sprag check`.\n",
        false => "Next: commit these files, then run `sprag doctor` to see each door shut.\n",
    })?;
    Ok(ExitCode::SUCCESS)
}

/// An ignored config or baseline would reach neither the gate nor the team.
fn require_unignored(workspace: &Workspace) -> Result<()> {
    let paths = [CONFIG_PATH, BASELINE_DIR];
    // git fails where it ignores none of them.
    let Ok(ignored) = workspace.repo()?.git(["check-ignore"].iter().chain(&paths)) else {
        return Ok(());
    };
    bail!(
        "git ignores {}. Add `!/.sprag.toml`, `!/.sprag/` and `!/.sprag/**` to .gitignore, \
         and run `sprag init` again",
        ignored.replace('\n', " and ")
    )
}

fn configure(
    workspace: &Workspace,
    tree: &View,
    editor: &mut Editor,
    args: &mut Args,
) -> Result<Policy> {
    // A file that cannot be read must not pass for a missing one.
    tree.check()?;
    if workspace.head()?.contains(CONFIG_PATH) {
        bail!("{CONFIG_PATH} is committed but missing here: run `git checkout HEAD {CONFIG_PATH}`");
    }
    let mut draft = Draft::propose(tree)?;
    if !args.yes && stdin().is_terminal() {
        interview::hold(workspace, tree, &mut draft)?;
        if args.ci.is_none() {
            args.ci = interview::offer_ci(workspace.root())?;
        }
    }
    tree.check()?;
    let text = draft.text();
    let policy = Policy::parse(&text)?;
    editor.write(CONFIG_PATH, &text)?;
    Ok(policy)
}

fn refresh_schema(editor: &mut Editor) -> Result<()> {
    let config = std::fs::read(editor.root.join(CONFIG_PATH))?;
    if sprag_syntax::decode(&config).contains(SCHEMA_PATH) {
        editor.write(SCHEMA_PATH, &sprag_gate::policy::schema())?;
    }
    Ok(())
}

fn record_debt(workspace: &Workspace, editor: &mut Editor) -> Result<()> {
    let debt = counted(doors::adopt(workspace)?, "item");
    editor.steps.push(Step::Wrote(BASELINE_DIR.into()));
    editor.advise(format!(
        "The baseline holds today's debt, {debt}: it may shrink, but not grow."
    ));
    Ok(())
}
