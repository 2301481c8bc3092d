//! Tells a binary file from source that holds control characters.
//!
//! Source can hold any number of them, but only in its comments and strings. So no file that
//! runs is taken for binary, whatever is put into it.

use sprag_grammars::roles::Role;

use super::Tree;

/// Random bytes hold a run of control characters in every ten.
const BYTES_PER_RUN: usize = 32;

pub(super) fn is_noise(byte: u8) -> bool {
    byte.is_ascii_control() && !byte.is_ascii_whitespace()
}

fn runs(bytes: &[u8]) -> usize {
    let runs = bytes.chunk_by(|a, b| is_noise(*a) == is_noise(*b));
    runs.filter(|run| is_noise(run[0])).count()
}

pub(super) fn is_noisy(bytes: &[u8]) -> bool {
    // Sums that fit a byte let the compiler count many bytes at once.
    let count = |chunk: &[u8]| {
        chunk
            .iter()
            .map(|&byte| u8::from(is_noise(byte)))
            .sum::<u8>()
    };
    let noise: usize = bytes
        .chunks(128)
        .map(|chunk| usize::from(count(chunk)))
        .sum();
    noise > 0 && runs(bytes) * BYTES_PER_RUN > bytes.len() - noise
}

/// Whether noise comes before anything that could open a comment or a string.
pub(super) fn starts_with_noise(bytes: &[u8]) -> bool {
    let mut bytes = bytes.iter().copied();
    let first = bytes.find(|&byte| is_noise(byte) || b"/#\"'`<".contains(&byte));
    first.is_some_and(is_noise)
}

/// Whether a good part of the noise is outside comments and strings.
pub(super) fn is_loose(tree: &Tree) -> bool {
    let is_text =
        |node: super::Node| node.is_comment() || node.is(Role::Word) || node.is(Role::Filler);
    let texts = tree
        .root()
        .walk(|node| !is_text(node))
        .filter(|&node| is_text(node));
    let held: usize = texts.map(|node| runs(node.text().as_bytes())).sum();
    held * 10 < runs(tree.text.as_bytes()) * 9
}
