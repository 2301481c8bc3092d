//! Writes waivers into the work tree and the index.

use anyhow::{Context, Result};
use sprag_gate::waiver::Waiver;
use sprag_repo::write_atomically;

use crate::workspace::Workspace;

/// Who git would name as the author of a commit.
pub fn author(workspace: &Workspace) -> Result<String> {
    let ident = workspace.repo()?.git(["var", "GIT_AUTHOR_IDENT"]);
    let ident = ident.context("a waiver names its author; set git's user.name and user.email")?;
    let without_time = ident.split_inclusive('>').next();
    Ok(without_time.unwrap_or_default().to_owned())
}

pub fn write(workspace: &Workspace, waivers: &[Waiver]) -> Result<()> {
    let write = |it: &Waiver| write_atomically(workspace.root().join(it.path()), it.text());
    waivers.iter().try_for_each(write)
}

pub fn stage(workspace: &Workspace, waivers: &[Waiver]) -> Result<()> {
    let add = ["add", "--force", "--sparse", "--"].map(str::to_owned);
    let arguments = add.into_iter().chain(waivers.iter().map(Waiver::path));
    let staged = workspace.repo()?.git(arguments);
    staged.context("the waivers are written, but could not be staged")?;
    Ok(())
}
