//! Rewrites valid code that a grammar rejects, at the same length, so that no position moves.
//!
//! Only the parser sees the result; nodes give the text as it was written.

mod go;
mod jsx;
mod python;
mod typescript;

use memchr::memmem;
use sprag_grammars::Language;

use super::{Tree, noise};

/// A letter as long as U+FFFD, so that a name in a legacy encoding stays a name.
const LETTER: &str = "\u{4e00}";

/// The text without the characters that stop a lexer.
pub(super) fn legible(text: &str) -> Vec<u8> {
    let mut input = text.as_bytes().to_vec();
    for byte in &mut input {
        *byte = if noise::is_noise(*byte) { b' ' } else { *byte };
    }
    for at in memmem::find_iter(text.as_bytes(), "\u{fffd}") {
        input[at..at + LETTER.len()].copy_from_slice(LETTER.as_bytes());
    }
    input
}

/// When the repairs of a language are tried.
enum Repair {
    None,
    /// Before the first parse, since failing costs more than they do.
    Foreseen(fn(&[u8]) -> Vec<u8>),
    /// Once a parse has failed, whose tokens may guide them.
    AfterFailure(fn(&Tree, &[u8]) -> Vec<u8>),
}

impl Repair {
    fn of(language: Language) -> Self {
        match language {
            Language::Rust => Self::None,
            Language::Go => Self::Foreseen(go::repaired),
            Language::JavaScript => Self::AfterFailure(jsx::repaired),
            Language::Python => Self::AfterFailure(python::repaired),
            Language::Svelte | Language::TypeScript | Language::Vue => {
                Self::Foreseen(typescript::repaired)
            }
            // A line that starts with `<` is mostly JSX.
            Language::Tsx => {
                Self::AfterFailure(|tree, input| typescript::repaired(&jsx::repaired(tree, input)))
            }
        }
    }
}

pub(super) fn foreseen(language: Language, input: &[u8]) -> Option<Vec<u8>> {
    let Repair::Foreseen(repair) = Repair::of(language) else {
        return None;
    };
    Some(repair(input)).filter(|repaired| repaired != input)
}

pub(super) fn after_failure(tree: &Tree, input: &[u8]) -> Option<Vec<u8>> {
    let Repair::AfterFailure(repair) = Repair::of(tree.language) else {
        return None;
    };
    Some(repair(tree, input)).filter(|repaired| repaired != input)
}
