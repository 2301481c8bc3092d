//! Keeps a file of this clone out of commits, without a change to the team's `.gitignore`.

use anyhow::Result;

use super::editor::read;
use super::marked::COMMENT;
use super::{Editor, Site};

const EXCLUDE: &str = "info/exclude";

pub fn install(editor: &mut Editor, site: &Site, name: &str) -> Result<()> {
    let path = site.git_dir.join(EXCLUDE);
    let text = read(&path)?.unwrap_or_default();
    editor.put(&path, &COMMENT.set(&text, &format!("/{name}")))
}

pub fn uninstall(editor: &mut Editor, site: &Site) -> Result<()> {
    let path = site.git_dir.join(EXCLUDE);
    read(&path)?.map_or(Ok(()), |text| editor.put(&path, &COMMENT.strip(&text)))
}
