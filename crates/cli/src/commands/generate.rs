//! `sprag generate`.

use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;
use clap_mangen::Man;

use crate::{Cli, output};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    what: What,
}

#[derive(clap::Subcommand)]
enum What {
    /// Completions for a shell
    Completions { shell: clap_complete::Shell },
    /// The man page, in roff
    Man,
    /// The JSON schema of .sprag.toml
    Schema,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut text = Vec::new();
    match args.what {
        What::Completions { shell } => {
            clap_complete::generate(shell, &mut Cli::command(), "sprag", &mut text);
        }
        What::Man => man_page(&mut text)?,
        What::Schema => text = sprag_gate::policy::schema().into_bytes(),
    }
    output::print(&String::from_utf8(text)?)?;
    Ok(ExitCode::SUCCESS)
}

/// One page with a section for each command, as no package installs a page for each.
fn man_page(page: &mut Vec<u8>) -> Result<()> {
    let mut sprag = Cli::command().disable_help_subcommand(true);
    sprag.build();
    let man = Man::new(sprag.clone());
    man.render_title(page)?;
    man.render_name_section(page)?;
    man.render_synopsis_section(page)?;
    man.render_description_section(page)?;
    man.render_options_section(page)?;
    for command in sprag.get_subcommands() {
        let (man, mut section) = (Man::new(command.clone()), Vec::new());
        man.render_synopsis_section(&mut section)?;
        man.render_description_section(&mut section)?;
        man.render_options_section(&mut section)?;
        let title = format!(".SH \"SPRAG {}\"\n", command.get_name().to_uppercase());
        let body = String::from_utf8(section)?.replace(".SH ", ".SS ");
        page.extend((title + &body).bytes());
    }
    Ok(())
}
