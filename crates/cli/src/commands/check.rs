//! `sprag check`.

use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;
use sprag_engine::ledger::Door;
use sprag_hosts::agents::shell_marker;
use sprag_report::{Judgement, check, ci};

use crate::output;
use sprag_engine::doors::Comparison;
use sprag_engine::workspace::Workspace;

#[derive(clap::Args)]
pub struct Args {
    /// Judge the index, as a pre-commit hook does
    #[arg(long, conflicts_with = "base")]
    staged: bool,
    /// Judge the commits since the merge base of REF and HEAD, under the policy of REF
    #[arg(long, value_name = "REF", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    base: Option<String>,
    /// Count the waivers that the range adds, on this maintainer's word
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    approved_by: Option<String>,
    /// How to report [default: `prompt` in an agent's shell, else `text`]
    #[arg(long)]
    format: Option<Format>,
    /// Say on standard error which files were read, and how each test and check was settled
    #[arg(long, short)]
    verbose: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Diagnostics for a person
    Text,
    /// The fix prompt for an agent
    Prompt,
    Json,
    /// Annotations for GitHub Actions, and the job's summary
    Github,
    /// GitLab's code quality report
    Gitlab,
    Sarif,
    Markdown,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let started = Instant::now();
    if args.verbose {
        output::show_reasons();
    }
    let workspace = Workspace::discover(".")?;
    let (door, comparison) = match &args.base {
        Some(base) => (
            Door::Range,
            Comparison::range(&workspace, base, args.approved_by.clone())?,
        ),
        None if args.staged => (Door::Commit, Comparison::staged(&workspace)?),
        None => (Door::Check, Comparison::tree(&workspace)?),
    };
    let mut judgement = comparison.judge(&workspace)?;
    if door == Door::Check {
        judgement = crate::ci::with_range(&workspace, judgement, args.approved_by)?;
    }
    sprag_engine::ledger::record(&workspace, door, started, &judgement);
    let usual = shell_marker().map_or(Format::Text, |_| Format::Prompt);
    let format = args.format.unwrap_or(usual);
    if matches!(format, Format::Github) {
        crate::ci::write_job_summary(&judgement);
    }
    output::print(&render(format, &judgement))?;
    Ok(u8::from(judgement.verdict.blocks()).into())
}

fn render(format: Format, judgement: &Judgement) -> String {
    match format {
        Format::Text => check::diagnostics(judgement),
        Format::Prompt => check::prompt_with_remarks(judgement),
        Format::Json => check::json(judgement),
        Format::Github => ci::github(judgement),
        Format::Gitlab => ci::gitlab(judgement),
        Format::Sarif => ci::sarif(judgement),
        Format::Markdown => ci::markdown(judgement),
    }
}
