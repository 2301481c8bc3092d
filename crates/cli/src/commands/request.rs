//! `sprag request`.

use std::process::ExitCode;

use anyhow::{Result, ensure};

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
    let workspace = Workspace::discover(".")?;
    let open = selection.findings(&workspace, approval::of_this_agent(&workspace)?)?;
    let (asked, to_mend): (Vec<_>, Vec<_>) = open.iter().partition(|it| it.rule.may_ask_a_person());
    let to_mend = String::from_iter(to_mend.iter().map(|it| approval::describe(it) + "\n"));
    ensure!(
        !open.is_empty(),
        "nothing blocks, so there is nothing to ask"
    );
    ensure!(
        !asked.is_empty() && (to_mend.is_empty() || !selection.names_findings()),
        "only a test, policy or evidence finding goes to a person; mend the code for\n{}",
        to_mend.trim_end()
    );
    let mut report = "A person will be asked to decide on:\n".to_owned();
    for finding in asked {
        Request::record(&workspace, finding, &selection.reason)?;
        report += &(approval::describe(finding) + "\n");
    }
    if to_mend.is_empty() {
        report +=
            "Say so in your last message and end your turn. Commits stay blocked until then.\n";
    } else {
        report += &format!("Still yours to mend:\n{to_mend}");
    }
    output::print(&report)?;
    Ok(ExitCode::SUCCESS)
}
