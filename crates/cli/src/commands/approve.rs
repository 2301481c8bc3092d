//! `sprag approve`.

use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use sprag_engine::ledger::Ledger;
use sprag_gate::waiver::Waiver;
use sprag_hosts::agents::shell_marker;
use sprag_report::{counted, plain};

use crate::output;
use sprag_engine::approval::{self, Open, Request, Selection, tracked};
use sprag_engine::workspace::Workspace;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: super::selection::Args,
}

pub fn run(Args { selection }: Args) -> Result<ExitCode> {
    let selection = Selection::from(selection);
    ensure_a_person()?;
    let workspace = Workspace::discover(".")?;
    let who = tracked::author(&workspace)?;
    let findings = selection.for_a_person(&workspace)?;
    if findings.is_empty() {
        output::print("Nothing blocks. For older commits, name their base with --base.\n")?;
        return Ok(ExitCode::SUCCESS);
    }
    if !is_confirmed(&findings, &who)? {
        output::print("Nothing was approved.\n")?;
        return Ok(ExitCode::FAILURE);
    }
    let paths = waive(&workspace, findings, &who, &selection.reason)?;
    output::print(&format!(
        "Staged, to commit with the change:\n{}\n",
        paths.join("\n")
    ))?;
    Ok(ExitCode::SUCCESS)
}

fn ensure_a_person() -> Result<()> {
    if shell_marker().is_some() {
        bail!("only a person can approve, and this is an agent's shell");
    }
    let is_terminal = std::io::stdin().is_terminal();
    ensure!(
        is_terminal,
        "only a person can approve, and standard input is no terminal"
    );
    Ok(())
}

fn is_confirmed(findings: &[Open], who: &str) -> Result<bool> {
    let mut question = String::new();
    for Open { finding, reason } in findings {
        question += &(approval::describe(finding) + "\n");
        if let Some(reason) = reason {
            question += &format!("  The agent asks: {}\n", plain(reason));
        }
    }
    let count = counted(findings.len(), "finding");
    output::print(&format!(
        "{question}Approve {count} as {}? [y/N] ",
        plain(who)
    ))?;
    let mut reply = String::new();
    std::io::stdin().read_line(&mut reply)?;
    Ok(matches!(reply.trim().to_lowercase().as_str(), "y" | "yes"))
}

/// Writes and stages a waiver for each finding, and gives their paths.
fn waive(workspace: &Workspace, open: Vec<Open>, who: &str, why: &str) -> Result<Vec<String>> {
    let findings = Vec::from_iter(open.into_iter().map(|it| it.finding));
    let waivers = Vec::from_iter(findings.iter().map(|it| Waiver::of(it, who, why)));
    for waiver in &waivers {
        approval::trust(workspace, &waiver.text())?;
    }
    tracked::write(workspace, &waivers)?;
    for finding in &findings {
        Request::close(workspace, finding);
    }
    let (state_dir, root) = (&workspace.state_dir(), workspace.root());
    Ledger { state_dir, root }.record_approval(&findings);
    tracked::stage(workspace, &waivers)?;
    Ok(waivers.iter().map(Waiver::path).collect())
}
