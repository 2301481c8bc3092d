//! `sprag approve`.

use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use sprag_engine::ledger::Ledger;
use sprag_gate::Finding;
use sprag_gate::waiver::Waiver;
use sprag_hosts::agents::shell_marker;
use sprag_repo::write_atomically;
use sprag_report::{counted, plain};

use crate::output;
use sprag_engine::approval::{self, Request, Selection};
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
    let who = who(&workspace)?;
    let findings = selection.findings(&workspace, approval::of_last_agent(&workspace))?;
    if findings.is_empty() {
        output::print("Nothing blocks. For older commits, name their base with --base.\n")?;
        return Ok(ExitCode::SUCCESS);
    }
    if !is_confirmed(&workspace, &findings, &who)? {
        output::print("Nothing was approved.\n")?;
        return Ok(ExitCode::FAILURE);
    }
    let paths = waive(&workspace, &findings, &who, &selection.reason)?;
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

fn who(workspace: &Workspace) -> Result<String> {
    let ident = workspace.repo()?.git(["var", "GIT_AUTHOR_IDENT"]);
    let ident = ident.context("a waiver names who gave it; set git's user.name and user.email")?;
    Ok(ident
        .split_inclusive('>')
        .next()
        .unwrap_or_default()
        .to_owned())
}

fn is_confirmed(workspace: &Workspace, findings: &[Finding], who: &str) -> Result<bool> {
    let mut question = String::new();
    for finding in findings {
        question += &(approval::describe(finding) + "\n");
        if let Some(request) = Request::of(workspace, finding) {
            question += &format!("  The agent asks: {}\n", plain(&request.reason));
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
fn waive(workspace: &Workspace, findings: &[Finding], who: &str, why: &str) -> Result<Vec<String>> {
    let mut paths = Vec::new();
    for finding in findings {
        let waiver = Waiver::of(finding, who, why);
        approval::trust(workspace, &waiver.text())?;
        write_atomically(workspace.root().join(waiver.path()), waiver.text())?;
        Request::close(workspace, finding);
        paths.push(waiver.path());
    }
    let (state_dir, root) = (&workspace.state_dir(), workspace.root());
    Ledger { state_dir, root }.record_approval(findings);
    let add = ["add", "--force", "--sparse", "--"].into_iter();
    let staged = workspace
        .repo()?
        .git(add.chain(paths.iter().map(String::as_str)));
    staged.context("the waivers are written, but could not be staged")?;
    Ok(paths)
}
