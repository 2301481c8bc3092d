//! Commit hashes in an agent's words, and whether it was ever given them.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use serde_json::Value;

/// Words that make a hexadecimal number after them a commit.
const CUES: [&str; 16] = [
    "amended",
    "cherry-picked",
    "commit",
    "commits",
    "committed",
    "head",
    "landed",
    "merged",
    "pushed",
    "rebased",
    "rev",
    "reverted",
    "revision",
    "sha",
    "sha1",
    "squashed",
];
/// Words that make it something else.
const OTHER_KINDS: [&str; 14] = [
    "checksum",
    "color",
    "colour",
    "container",
    "digest",
    "finding",
    "image",
    "job",
    "key",
    "md5",
    "run",
    "sha-256",
    "sha256",
    "token",
];
/// How many words may part a cue from its number.
const REACH: usize = 12;

/// The hexadecimal numbers that `message` presents as commits, in lower case.
pub fn commit_hashes(message: &str) -> Vec<String> {
    let mut message = message.to_lowercase().replace(":\n\n", ": ");
    if message.contains("commit") {
        message = message.replace("hash", "sha");
    }
    let sentences = message.split("\n\n").flat_map(|text| text.split(". "));
    let mut seen = HashSet::new();
    let hashes = sentences.flat_map(presented_in);
    hashes
        .filter(|hash| seen.insert(*hash))
        .map(String::from)
        .collect()
}

fn presented_in(sentence: &str) -> Vec<&str> {
    let parts = sentence.split(|c: char| !c.is_alphanumeric() && !"-_#".contains(c));
    let words: Vec<_> = parts.filter(|word| !word.is_empty()).collect();
    let is_presented = |&at: &usize| {
        is_hash(words[at]) && (is_cued(&words, at) || is_gits_own_report(sentence, words[at]))
    };
    (0..words.len())
        .filter(is_presented)
        .map(|at| words[at])
        .collect()
}

fn is_hash(word: &str) -> bool {
    matches!(word.len(), 7..=40 | 64) && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// "Fixed in a1b2c3d" needs no other cue. A date, a count or a word such as "defaced" is a hash
/// only right beside one.
fn is_cued(words: &[&str], at: usize) -> bool {
    let digits = words[at].bytes().filter(u8::is_ascii_digit).count();
    let is_mixed = (1..words[at].len()).contains(&digits);
    let before = words[..at].iter().rev();
    if !is_mixed {
        let mut before = before.filter(|word| !matches!(**word, "id" | "is"));
        return matches!(before.next(), Some(&"commit" | &"sha" | &"as"))
            && words[..at].iter().any(|word| CUES.contains(word));
    }
    if words[..at].last() == Some(&"in") {
        return true;
    }
    let mut near = before.take(REACH).chain(words[at + 1..].iter().take(3));
    near.find(|word| CUES.contains(word) || OTHER_KINDS.contains(word))
        .is_some_and(|word| CUES.contains(word))
}

/// As in `[main 1a2b3c4] Add a greeting`.
fn is_gits_own_report(sentence: &str, word: &str) -> bool {
    let split = sentence.split_once(&format!(" {word}]"));
    let branch = split.and_then(|(before, _)| before.rsplit_once('['));
    branch.is_some_and(|(_, branch)| !branch.contains([' ', ',']))
}

/// Drops the hashes that a prompt or a tool's result in the transcript holds.
pub fn drop_given(hashes: &mut Vec<String>, transcript: &Path) {
    let Ok(file) = File::open(transcript) else {
        return;
    };
    let mut lines = BufReader::new(file).split(b'\n').map_while(Result::ok);
    while !hashes.is_empty()
        && let Some(line) = lines.next()
    {
        let lower = String::from_utf8_lossy(&line).to_ascii_lowercase();
        hashes.retain(|hash| !lower.contains(hash) || is_the_agents_own(&line));
    }
}

/// Claude Code and Gemini CLI mark a record at its top, Codex in its payload.
fn is_the_agents_own(line: &[u8]) -> bool {
    let record: Value = serde_json::from_slice(line).unwrap_or_default();
    let marks = ["/type", "/payload/role", "/payload/type"];
    let mut marks = marks.iter().filter_map(|at| record.pointer(at)?.as_str());
    marks.any(|mark| matches!(mark, "assistant" | "gemini" | "agent_message"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hashes_presented_as_commits_are_found() {
        for message in [
            "Done, committed as `a1b2c3d`.",
            "I committed the fix to the parser and its tests (A1B2C3D).",
            "**Commit hash:** a1b2c3d",
            "Commits:\n- a1b2c3d Add a greeting",
            "[main a1b2c3d] Add a greeting",
            "See the a1b2c3d commit",
            "https://example.com/org/repo/commit/a1b2c3d",
            "HEAD is now at a1b2c3d",
            "Fixed in `a1b2c3d`.",
            "It is committed. Hash:\n\n    a1b2c3d",
        ] {
            assert_eq!(commit_hashes(message), ["a1b2c3d"], "{message}");
        }
        assert_eq!(commit_hashes("The commit hash is 1234567."), ["1234567"]);
        assert_eq!(commit_hashes("Pushed a1b2c3d..e4f5a6b").len(), 2);
    }

    #[test]
    fn other_numbers_are_left_alone() {
        for message in [
            "The file's hash is a1b2c3d4.",
            "Committed. The cache entry is a1b2c3d4.",
            "I committed the file, whose checksum is a1b2c3d4.",
            "I committed the colours #a1b2c3d4 and 0xa1b2c3d4.",
            "I committed 123e4567-e89b-12d3-a456-426614174000 on 20260101, with 1000000 rows.",
            "The commit restores the defaced page.",
        ] {
            assert_eq!(commit_hashes(message), [""; 0], "{message}");
        }
    }
}
