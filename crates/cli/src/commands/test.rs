//! `sprag test`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use sprag_gate::rules::evidence::TestCommand;
use sprag_gate::{Finding, Policy, Rule, Severity};
use sprag_lab::evidence::Record;

use crate::workspace::{View, Workspace};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`sprag test` is not built yet")
}

/// A finding for each command that `changed` calls for and that has not passed on `new`.
pub fn missing_evidence(
    workspace: &Workspace,
    policy: &Policy,
    new: &View,
    changed: &[Arc<str>],
) -> Vec<Finding> {
    let mut commands = TestCommand::all(policy);
    commands.retain(|command| command.wanted_by(changed).is_some());
    if commands.is_empty() || policy.severity(Rule::Evidence) == Severity::Off {
        return Vec::new();
    }
    let record = Record::load(&record_path(workspace));
    let finding = |command: &TestCommand| {
        let lack = record.lack(command, new)?;
        Some(command.finding(lack, changed, &record.contents(command, new), policy))
    };
    commands.iter().filter_map(finding).collect()
}

fn record_path(workspace: &Workspace) -> PathBuf {
    Record::path(&workspace.state_dir(), workspace.root())
}
