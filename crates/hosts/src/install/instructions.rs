//! Keeps the policy's instructions in the files that agents read at the start.

use std::path::PathBuf;

use super::editor::{Editor, read, real};
use super::marked::MARKDOWN;

const CLAUDE: &str = "CLAUDE.md";
const AGENTS: &str = "AGENTS.md";
const FILES: [&str; 3] = [AGENTS, CLAUDE, ".claude/CLAUDE.md"];

pub fn install(editor: &mut Editor, instructions: &str) {
    let body = format!("\n## Code quality gate\n\n{}\n\n", instructions.trim_end());
    for path in homes(editor) {
        editor.attempt(|editor| {
            let text = read(&path)?.unwrap_or_default();
            editor.write(&path, &MARKDOWN.set(&text, &body))
        });
    }
}

pub fn uninstall(editor: &mut Editor) {
    for name in FILES {
        editor.attempt(|editor| editor.unmark(&editor.root.join(name), &MARKDOWN, ""));
    }
}

/// The files that exist, each once however it is linked or imported; else a new CLAUDE.md.
fn homes(editor: &Editor) -> Vec<PathBuf> {
    let mut homes: Vec<PathBuf> = Vec::new();
    for path in FILES.map(|name| editor.root.join(name)) {
        let text = read(&path).ok().flatten().unwrap_or_default();
        let imports = text.contains(&format!("@{AGENTS}")) && !MARKDOWN.is_in(&text);
        let is_covered = homes
            .iter()
            .any(|home| imports || real(home) == real(&path));
        if path.symlink_metadata().is_ok() && !is_covered {
            homes.push(path);
        }
    }
    if homes.is_empty() {
        homes.push(editor.root.join(CLAUDE));
    }
    homes
}
