//! `sprag audit`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use sprag_gate::Side;
use sprag_report::audit;

use crate::output;
use sprag_engine::doors::Subject;

/// Logical lines of files with tests.
const MOST_LINES_GRADED_UNASKED: u32 = 20_000;

#[derive(clap::Args)]
pub struct Args {
    /// A folder or a file; it needs no config and no git
    #[arg(default_value = ".")]
    path: PathBuf,
    /// How to report
    #[arg(long, default_value = "text")]
    format: Format,
    /// Write the report to FILE
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// How many hotspots the text or the advice lists
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    /// Have the text grade the tests however many there are, as JSON and the page do
    #[arg(long)]
    strength: bool,
    /// How many commits the page traces the debt through
    #[arg(long, value_name = "N", default_value_t = 2000)]
    last: usize,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// One screen
    Text,
    Json,
    /// What to do about each hotspot, with the commands that do it
    Advice,
    /// The import graph between folders
    Mermaid,
    /// One page that works offline
    Html,
}

impl Args {
    /// To read the tests takes longer than all the rest, so the quick look leaves out many.
    fn grades_tests(&self, audit: &audit::Audit) -> bool {
        let files = audit.survey.files.iter().filter(|it| it.may_hold_tests);
        let lines: u32 = files.map(|it| it.measures.lines).sum();
        match self.format {
            Format::Json | Format::Html => true,
            Format::Text => self.strength || lines <= MOST_LINES_GRADED_UNASKED,
            Format::Mermaid | Format::Advice => false,
        }
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let subject = Subject::at(&args.path)?;
    let side = Side::new(&subject.view);
    let mut audit = subject.audit(&side)?;
    if args.grades_tests(&audit) {
        subject.grade_tests(&side, &mut audit)?;
    }
    let report = match args.format {
        Format::Text => audit::text(&audit, args.top),
        Format::Json => audit::json(&audit),
        Format::Advice => advice(&side, &audit, args.top),
        Format::Mermaid => audit::mermaid(&audit),
        Format::Html => {
            let progress = output::progress("Tracing the debt", args.last + 1);
            let advance = |steps| {
                progress.set_length(steps as u64);
                progress.inc(1);
            };
            audit::html(
                &audit,
                &subject.details(&side, &audit, args.last, &advance)?,
            )
        }
    };
    match args.output {
        Some(file) => {
            let report = anstream::adapter::strip_str(&report).to_string();
            sprag_repo::write_atomically(&std::path::absolute(file)?, report.as_bytes())?;
        }
        None => output::print(&report)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn advice(side: &Side, audit: &audit::Audit, top: usize) -> String {
    let hotspots = audit.hotspots().into_iter().take(top);
    let mut findings = Vec::from_iter(hotspots.filter_map(|it| it.advice(side, &audit.policy)));
    sprag_gate::mends::add_commands(side, None, &audit.policy, &mut findings, top);
    sprag_report::advice::list(&findings)
}
