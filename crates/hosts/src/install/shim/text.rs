//! The text of the shim, and the lines that a person has added to it.

use anyhow::Result;

const SHIM: &str = include_str!("../../../templates/git/shim");
const SIGNATURE: &str = "# sprag shim ";
/// Starts the one line that differs from clone to clone.
const FALLBACK: &str = "installed_in=";

pub fn is_shim(text: &str) -> bool {
    text.lines().any(|line| line.starts_with(SIGNATURE))
}

/// The `current` shim, or else a new one, looking for sprag in `binaries`.
pub fn looking_in(binaries: &str, current: Option<&str>) -> Result<String> {
    let fallback = format!("{FALLBACK}{}", shlex::try_quote(binaries)?);
    let text = current.map_or_else(|| SHIM.replace("\r\n", "\n"), str::to_owned);
    let Some(old) = text.lines().find(|line| line.starts_with(FALLBACK)) else {
        return Ok(text);
    };
    Ok(text.replacen(&format!("\n{old}"), &format!("\n{fallback}"), 1))
}

/// A script of the lines that are not sprag's; empty if there are none. `None` if one of sprag's
/// commands was edited, so that the two cannot be told apart.
pub fn additions(text: &str) -> Option<String> {
    let is_command = |line: &&str| !line.is_empty() && !line.starts_with('#');
    let mut commands = SHIM.lines().filter(is_command).peekable();
    let (first, rest) = text.split_once('\n')?;
    let is_added = |line: &&str| commands.next_if(|own| is_command_line(own, line)).is_none();
    let mut added: Vec<_> = rest.lines().filter(is_added).collect();
    added.retain(|line| !line.starts_with('#') || !SHIM.lines().any(|own| own == *line));
    added.dedup_by(|line, above| line.is_empty() && above.is_empty());
    if commands.next().is_some() {
        return None;
    }
    Some(match added.join("\n").trim_matches('\n') {
        "" => String::new(),
        added => format!("{first}\n{added}\n"),
    })
}

fn is_command_line(own: &str, line: &str) -> bool {
    own == line || own == FALLBACK && line.starts_with(FALLBACK)
}
