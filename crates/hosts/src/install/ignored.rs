//! Keeps a file of this clone out of commits, without a change to the team's `.gitignore`.

use anyhow::Result;

use super::editor::read;
use super::marked::COMMENT;
use super::{Editor, Site};

const EXCLUDE: &str = "info/exclude";

pub fn install(editor: &mut Editor, site: &Site, name: &str) -> Result<()> {
    let (path, pattern) = (site.git_dir.join(EXCLUDE), format!("/{name}"));
    let text = COMMENT.release(&read(&path)?.unwrap_or_default(), |line| line == pattern);
    editor.put(&path, &COMMENT.set(&text, &pattern))
}

pub fn uninstall(editor: &mut Editor, site: &Site, name: &str) -> Result<()> {
    let (path, pattern) = (site.git_dir.join(EXCLUDE), format!("/{name}"));
    let Some(text) = read(&path)? else {
        return Ok(());
    };
    editor.put(
        &path,
        &COMMENT.strip(&COMMENT.release(&text, |line| line == pattern)),
    )
}
