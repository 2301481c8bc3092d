//! `sprag request`.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use sprag_engine::approval::{self, Open, Request, Selection, tracked};
use sprag_engine::own_work::OwnWork;
use sprag_engine::workspace::Workspace;
use sprag_gate::Finding;
use sprag_gate::policy::Venue;
use sprag_gate::waiver::{WAIVERS_DIR, Waiver};

use crate::output;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: super::selection::Args,
}

pub fn run(Args { selection }: Args) -> Result<ExitCode> {
    let selection = Selection::from(selection);
    let workspace = Workspace::discover(".")?;
    let (asked, to_mend) = split(selection.for_an_agent(&workspace)?, &selection)?;
    let policy = OwnWork::of_agent(&workspace)?.work.comparison.policy()?;
    let next = match policy.approval.venue {
        Venue::Ci => ask_in_ci(&workspace, &asked, &selection.reason)?,
        Venue::Terminal => ask_at_the_terminal(&workspace, &asked, &selection.reason)?,
    };
    let closing = match to_mend.is_empty() {
        true => next,
        false => format!("Still yours to mend:\n{}", listed(&to_mend)),
    };
    let asked = listed(&asked);
    output::print(&format!(
        "A person will be asked to decide on:\n{asked}{closing}"
    ))?;
    Ok(ExitCode::SUCCESS)
}

/// What goes to a person, and what is left to mend.
fn split(open: Vec<Open>, selection: &Selection) -> Result<(Vec<Finding>, Vec<Finding>)> {
    ensure!(
        !open.is_empty(),
        "nothing blocks, so there is nothing to ask"
    );
    let (asked, to_mend) = match selection.names_findings() {
        true => open
            .into_iter()
            .map(|it| it.finding)
            .partition(Finding::may_be_asked),
        false => split_unnamed(open),
    };
    ensure!(
        !asked.is_empty() && (to_mend.is_empty() || !selection.names_findings()),
        "only a test, policy or evidence finding, or growth of debt that was already there, goes \
         to a person; mend the code for\n{}",
        listed(&to_mend).trim_end()
    );
    Ok((asked, to_mend))
}

/// Growth does not ride along with a request about a test, and an earlier request keeps its
/// reason while there is something new to ask.
fn split_unnamed(open: Vec<Open>) -> (Vec<Finding>, Vec<Finding>) {
    let (earlier, new): (Vec<_>, Vec<_>) = open.into_iter().partition(|it| it.reason.is_some());
    let mut new = Vec::from_iter(new.into_iter().map(|it| it.finding));
    let mut asked = Vec::from_iter(new.extract_if(.., |it| it.rule.may_ask_a_person()));
    if asked.is_empty() {
        asked.extend(new.extract_if(.., |it| it.may_be_asked()));
    }
    if asked.is_empty() {
        asked.extend(earlier.into_iter().map(|it| it.finding));
    }
    (asked, new)
}

fn listed(findings: &[Finding]) -> String {
    let lines = findings.iter().map(|it| approval::describe(it) + "\n");
    lines.collect()
}

fn ask_at_the_terminal(workspace: &Workspace, asked: &[Finding], reason: &str) -> Result<String> {
    for finding in asked {
        Request::record(workspace, finding, reason)?;
    }
    Ok("Say so in your last message and end your turn. Commits stay blocked until then.\n".into())
}

/// A sandbox may know no author, and may not let git's index be written.
fn ask_in_ci(workspace: &Workspace, asked: &[Finding], reason: &str) -> Result<String> {
    let who = tracked::author(workspace).unwrap_or_else(|_| "An agent".to_owned());
    let time = format!("{:.3}", jiff::Timestamp::now());
    let request = |finding| Waiver::request(finding, &who, reason, &time);
    let requests = Vec::from_iter(asked.iter().map(request));
    tracked::write(workspace, &requests)?;
    let state = match tracked::stage(workspace, &requests) {
        Ok(()) => "is staged",
        Err(_) => "could not be staged, and is",
    };
    Ok(format!(
        "The request {state} in {WAIVERS_DIR}. Commit it with your work, and say so in your last \
         message. CI stays red until a maintainer approves it: do not try to turn it green.\n"
    ))
}
