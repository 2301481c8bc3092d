//! `sprag explain`.

use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use sprag_gate::Rule;
use sprag_gate::rules::complexity;
use sprag_report::plain;
use sprag_syntax::{Language, Tree};

use crate::output;
use sprag_engine::workspace::Workspace;

#[derive(clap::Args)]
pub struct Args {
    /// A rule, or FILE:LINE. Without it, the rules are listed
    #[arg(value_name = "RULE|FILE:LINE")]
    subject: Option<String>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let text = match args.subject {
        Some(subject) => explanation(&subject)?,
        None => Rule::ALL.iter().map(summary).collect(),
    };
    output::print(&text)?;
    Ok(ExitCode::SUCCESS)
}

/// Of a rule, or of the score of the function at `FILE:LINE`.
pub fn explanation(subject: &str) -> Result<String> {
    if let Some(rule) = Rule::named(subject) {
        let rule = rule.definition();
        let explanation = rule.explanation.trim();
        return Ok(format!(
            "{}: {}\n\n{explanation}\n",
            rule.name, rule.summary
        ));
    }
    let place = subject.rsplit_once(':');
    let Some((path, Ok(line))) = place.map(|(path, line)| (path, line.parse())) else {
        let rules = Vec::from_iter(Rule::ALL.iter().map(|rule| rule.name())).join(", ");
        bail!("`{subject}` is neither a rule nor FILE:LINE; the rules are {rules}");
    };
    score(path, line)
}

fn score(path: &str, line: u32) -> Result<String> {
    // Findings give paths from the root.
    let from_root = |error| match Workspace::find(".") {
        Ok(Some(workspace)) => std::fs::read(workspace.root().join(path)),
        _ => Err(error),
    };
    let bytes = std::fs::read(path)
        .or_else(from_root)
        .with_context(|| format!("cannot read {path}"))?;
    let language = Language::of_path(path);
    let language =
        language.with_context(|| format!("{path} is in no language that sprag reads"))?;
    let text = complexity::explain(&Tree::parse(language, &bytes), line);
    let text = text.with_context(|| format!("{path} has no function at line {line}"))?;
    Ok(text.lines().map(|line| plain(line) + "\n").collect())
}

fn summary(rule: &Rule) -> String {
    format!("{rule:<14} {}\n", rule.definition().summary)
}
