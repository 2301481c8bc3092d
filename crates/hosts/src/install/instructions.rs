//! Keeps the policy's instructions in the files that agents read at the start.

use std::path::PathBuf;

use xxhash_rust::xxh3::xxh3_64;

use super::editor::{Editor, read, real};
use super::marked::MARKDOWN;

const CLAUDE: &str = "CLAUDE.md";
const AGENTS: &str = "AGENTS.md";
const FILES: [&str; 3] = [AGENTS, CLAUDE, ".claude/CLAUDE.md"];

/// Starts a comment that lists a digest of each line that sprag wrote in the block.
const SEAL: &str = "<!-- sprag:lines";
/// In a block with no seal, a line that begins like one of today's for this long is sprag's.
const TELLING_BYTES: usize = 20;

pub fn install(editor: &mut Editor, instructions: &str) {
    let body = body(instructions);
    let lines = body.lines().filter(|line| !line.is_empty());
    let seal: String = lines.map(|line| format!(" {}", digest(line))).collect();
    let sealed = format!("{body}{SEAL}{seal} -->\n");
    for path in homes(editor) {
        editor.attempt(|editor| {
            let text = released(&read(&path)?.unwrap_or_default(), &body);
            editor.write(&path, &MARKDOWN.set(&text, &sealed))
        });
    }
}

pub fn uninstall(editor: &mut Editor, instructions: &str) {
    let body = body(instructions);
    let strip = |text: &str| MARKDOWN.strip(&released(text, &body));
    for name in FILES {
        editor.attempt(|editor| editor.unmark(&editor.root.join(name), strip, ""));
    }
}

fn body(instructions: &str) -> String {
    format!("\n## Code quality gate\n\n{}\n\n", instructions.trim_end())
}

/// Blind to what a Markdown formatter changes within a line.
fn digest(line: &str) -> String {
    let letters: String = line.matches(char::is_alphanumeric).collect();
    format!("{:05x}", xxh3_64(letters.as_bytes()) >> 44)
}

/// With the lines that a person added to sprag's block moved below it.
fn released(text: &str, body: &str) -> String {
    let mut block = MARKDOWN.block_in(text).lines();
    let seal = block.find(|line| line.starts_with(SEAL));
    let begins_like = |line: &str, own: &str| {
        own.bytes()
            .take(TELLING_BYTES)
            .eq(line.bytes().take(TELLING_BYTES))
    };
    MARKDOWN.release(text, |line| match seal {
        Some(seal) => line.starts_with(SEAL) || seal.contains(&digest(line)),
        None => body.lines().any(|own| begins_like(line, own)),
    })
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
