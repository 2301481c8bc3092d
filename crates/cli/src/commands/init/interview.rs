//! The questions that `init` asks at a terminal. Nothing is written before the last answer.

use std::io::{Write, stderr, stdin};
use std::path::Path;

use anyhow::{Result, ensure};
use sprag_gate::Rule;
use sprag_hosts::install::Service;
use sprag_report::plain;

use super::draft::{Draft, Pairing, Proposal};
use super::limits::{Costs, LIMITS, Limit};
use crate::output::note;
use sprag_engine::workspace::{View, Workspace};

pub fn hold(workspace: &Workspace, tree: &View, draft: &mut Draft) -> Result<()> {
    note("sprag has read the repository. Press Enter to take the answer in brackets.");
    for path in &mut draft.exclude {
        let question = format!("Leave {} unjudged ({})?", path.value, path.evidence);
        path.accepted = confirm(&question, path.accepted)?;
    }
    let costs = Costs::measure(workspace, tree, draft.policy()?);
    note("\nCode that is over a limit today may stay, but not grow.");
    for limit in &LIMITS {
        *(limit.setting)(&mut draft.limits) = choose_limit(limit, &costs)?;
    }
    draft.limits.file_headroom = choose_headroom(draft.limits.file_lines, &costs)?;
    for layer in &mut draft.layers {
        offer(layer, "Forbid", "to import")?;
    }
    for pair in &mut draft.also_update {
        offer(pair, "Make each change to", "come with a change to")?;
    }
    choose_test_command(draft)?;
    note("\nTests may never be deleted, skipped or weakened without a person.");
    draft.tests_are_read_only = !confirm("May agents otherwise edit existing tests?", true)?;
    note("\nA new @ts-ignore, any, noqa or #[allow] draws a warning.");
    draft.silencers_block = confirm("Block such a silencer instead?", false)?;
    Ok(())
}

pub fn offer_ci(root: &Path) -> Result<Option<Service>> {
    let Some(service) = Service::used_in(root) else {
        return Ok(None);
    };
    note(
        "\nA hook can be skipped; a required CI job cannot. The job installs sprag-gate from PyPI.",
    );
    let wanted = confirm(&format!("Write {}?", service.job_path()), false)?;
    Ok(wanted.then_some(service))
}

fn choose_limit(limit: &Limit, costs: &Costs) -> Result<u32> {
    note(&format!("\n{}", limit.title));
    for choice in limit.choices {
        note(&format!(
            "  at most {choice:>4}: {:>4} over it today{}",
            costs.debt(limit.rule, choice),
            history(costs, costs.blocked(limit.rule, choice, None))
        ));
    }
    number("Limit", limit.choices[1], 1)
}

fn choose_headroom(limit: u32, costs: &Costs) -> Result<u32> {
    let files = costs.debt(Rule::FileSize, limit);
    if files == 0 {
        return Ok(0);
    }
    let blocked = costs.blocked(Rule::FileSize, limit, Some(limit));
    note(&format!(
        "\nFiles over {limit} lines: {files}. With no headroom they cannot gain a line{}.",
        history(costs, blocked)
    ));
    number("Headroom, in lines that each may gain in all", 0, 0)
}

fn history(costs: &Costs, blocked: usize) -> String {
    match costs.commits.len() {
        0 => String::new(),
        all => format!("; would have blocked {blocked} of the last {all} commits"),
    }
}

fn offer(proposal: &mut Proposal<Pairing>, opening: &str, link: &str) -> Result<()> {
    note(&format!("\n{}", plain(&proposal.evidence)));
    let Pairing { these, those, .. } = &proposal.value;
    let (these, those) = (these.join(", "), those.join(", "));
    proposal.accepted = confirm(&format!("{opening} {these} {link} {those}?"), false)?;
    Ok(())
}

fn choose_test_command(draft: &mut Draft) -> Result<()> {
    note("\nWith a test command, an agent may finish only after a passing run of it.");
    let default = draft.test_command.as_deref().unwrap_or("none");
    let parse = |answer: &str| match answer.to_lowercase().as_str() {
        "" | "y" | "yes" => Some(default.to_owned()),
        "n" | "no" => Some("none".to_owned()),
        _ => Some(answer.to_owned()),
    };
    let command = ask(&format!("Test command, or `none` [{default}]"), parse)?;
    if command != "none" {
        (draft.test_command, draft.wants_evidence) = (Some(command), true);
    }
    Ok(())
}

fn confirm(question: &str, default: bool) -> Result<bool> {
    let hint = if default { "Y/n" } else { "y/N" };
    let parse = |answer: &str| match answer.to_lowercase().as_str() {
        "" => Some(default),
        "y" | "yes" => Some(true),
        "n" | "no" => Some(false),
        _ => None,
    };
    ask(&format!("{question} [{hint}]"), parse)
}

fn number(question: &str, default: u32, least: u32) -> Result<u32> {
    let parse = |answer: &str| match answer {
        "" | "y" => Some(default),
        _ => answer.parse().ok().filter(|&number| number >= least),
    };
    ask(&format!("{question} [{default}]"), parse)
}

/// Asks until the answer parses.
fn ask<T>(question: &str, parse: impl Fn(&str) -> Option<T>) -> Result<T> {
    loop {
        write!(stderr(), "{} ", plain(question))?;
        let mut answer = String::new();
        let length = stdin().read_line(&mut answer)?;
        ensure!(length > 0, "the input ended, so nothing was written");
        if let Some(value) = parse(answer.trim()) {
            return Ok(value);
        }
        note("That is no answer to this question.");
    }
}
