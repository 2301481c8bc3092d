//! `sprag mcp`.

use std::process::ExitCode;

use anyhow::Result;
use sprag_hosts::mcp::{self, Question};
use sprag_report::check;

use super::refactor::{self, ExtractArgs, MoveArgs};
use crate::output;
use sprag_engine::doors::Comparison;
use sprag_engine::ledger::Door;
use sprag_engine::own_work::OwnWork;
use sprag_engine::workspace::Workspace;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> Result<ExitCode> {
    mcp::serve(|question| output::catching_panics(|| answer(question)))?;
    Ok(ExitCode::SUCCESS)
}

fn answer(question: Question) -> Result<String> {
    match question {
        Question::Rules => Ok(Comparison::tree(&Workspace::discover(".")?)?
            .policy()?
            .instructions()),
        Question::Check(check) => judge(check.base.as_deref()),
        Question::Extract(it) => refactor::extract(&ExtractArgs {
            place: it.place,
            name: it.name,
            function: it.function,
            diff: it.diff,
        }),
        Question::Move(it) => refactor::move_to(&MoveArgs {
            file: it.file,
            names: it.names,
            to: it.to,
            diff: it.diff,
        }),
        Question::Explain(explain) => super::explain::explanation(&explain.topic),
    }
}

fn judge(base: Option<&str>) -> Result<String> {
    let workspace = Workspace::discover(".")?;
    let judgement = match base {
        Some(base) => Comparison::range(&workspace, base, None)?.judge(&workspace)?,
        // Only an agent asks here, though its host may not say so to a server.
        None => OwnWork::of_agent(&workspace)?.judge(&workspace, Door::Check)?,
    };
    Ok(check::prompt_with_remarks(&judgement))
}
