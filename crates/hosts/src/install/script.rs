//! A line in a hook script that the team keeps in its repository, as with husky.

use std::path::Path;

use anyhow::Result;

use super::CHECK;
use super::editor::{Editor, make_executable, read};
use super::marked::{COMMENT, lines};

const EMPTY_SCRIPT: &str = "#!/bin/sh\n";
const SHELLS: [&str; 6] = ["sh", "ash", "bash", "dash", "ksh", "zsh"];

/// Whether a line of shell can be added at `path`.
pub fn is_shell(path: &Path) -> bool {
    read(path).is_ok_and(|text| {
        let first = text.iter().flat_map(|text| text.lines()).next();
        let interpreter = first.and_then(|line| line.strip_prefix("#!"));
        interpreter.is_none_or(|line| line.split(['/', ' ']).any(|word| SHELLS.contains(&word)))
    })
}

pub fn install(editor: &mut Editor, path: &Path) -> Result<()> {
    let old = read(path)?;
    let text = old.as_deref().unwrap_or(EMPTY_SCRIPT);
    // Also after a run that ended between writing the script and making it executable.
    let is_own = COMMENT.strip(text) == EMPTY_SCRIPT && (old.is_none() || COMMENT.is_in(text));
    let mut code = text.lines().filter(|line| !line.trim().starts_with('#'));
    if !code.any(|line| line.contains(CHECK)) {
        editor.write(path, &with_check(text))?;
    }
    if is_own {
        make_executable(path)?;
    }
    Ok(())
}

fn check_line() -> String {
    format!("{CHECK} || exit 1")
}

/// At the top, since the script may end early. husky 8 starts over at the line that loads it.
fn with_check(text: &str) -> String {
    let preamble = lines(text).filter(|(at, line)| {
        (*at == 0 && line.starts_with("#!")) || line.trim_end().ends_with("/husky.sh\"")
    });
    let at = preamble.last().map_or(0, |(at, line)| at + line.len());
    COMMENT.insert(text, at, 0, &check_line())
}

pub fn uninstall(editor: &mut Editor, path: &Path) -> Result<()> {
    let strip = |text: &str| COMMENT.strip(&COMMENT.release(text, |line| line == check_line()));
    editor.unmark(path, strip, EMPTY_SCRIPT)
}
