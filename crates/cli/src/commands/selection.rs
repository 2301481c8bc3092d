//! The arguments that `request` and `approve` share.

use anyhow::{Result, ensure};
use sprag_engine::approval::Selection;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Findings, by the start of their ids [default: all that block]
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Why, for whoever reads this later
    #[arg(long, value_name = "TEXT", value_parser = some_text)]
    reason: String,
    /// Also look at the commits since REF [default: the remote's default branch]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
}

fn some_text(text: &str) -> Result<String> {
    ensure!(!text.trim().is_empty(), "it is blank");
    Ok(text.trim().to_owned())
}

impl From<Args> for Selection {
    fn from(Args { ids, reason, base }: Args) -> Self {
        Self { ids, reason, base }
    }
}
