//! The words of a file, read without a parse. They tell which files are worth one.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::Language;

/// Stands for a run of letters, digits and underscores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Word(u32);

impl Word {
    pub fn of(word: &str) -> Self {
        Self(xxh3_64(word.as_bytes()) as u32)
    }

    pub fn all_in(text: &str) -> impl Iterator<Item = Self> {
        split(text).map(Self::of)
    }
}

pub(crate) fn split(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = &rest[rest.bytes().position(is_word)?..];
        let word;
        (word, rest) = rest.split_at(rest.bytes().take_while(|it| is_word(*it)).count());
        Some(word)
    })
}

/// Whether `byte` can be part of a name or a number.
pub(crate) fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// Of the string that `code` starts with, which ends at the same quote or else at `stop`.
pub(crate) fn quoted_length(code: &[u8], stop: Option<u8>) -> Option<usize> {
    let (mut at, quote) = (1, code[0]);
    loop {
        at += memchr::memchr3(quote, stop.unwrap_or(quote), b'\\', code.get(at..)?)?;
        if code[at] != b'\\' {
            return Some(at + 1);
        }
        at += 2;
    }
}

/// Each name of a source file in `text`, as far as it is one word and an extension.
fn file_names(text: &str) -> impl Iterator<Item = Word> {
    let is_letter = |it: &u8| it.is_ascii_alphanumeric() || *it == b'_';
    memchr::memchr_iter(b'.', text.as_bytes()).filter_map(move |dot| {
        let extension = text[dot + 1..].bytes().take_while(is_letter).count();
        if !(2..=6).contains(&extension) {
            return None;
        }
        let stem = text[..dot].bytes().rev().take_while(is_letter).count();
        let name = &text[dot - stem..=dot + extension];
        Language::of_path(name).map(|_| Word::of(name))
    })
}

/// Those of comments and strings too, and the names of source files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Words(Vec<Word>);

impl Words {
    pub fn of(text: &str) -> Self {
        Word::all_in(text).chain(file_names(text)).collect()
    }

    pub fn holds(&self, word: Word) -> bool {
        self.0.binary_search(&word).is_ok()
    }

    pub fn holds_all(&self, words: impl IntoIterator<Item = Word>) -> bool {
        words.into_iter().all(|it| self.holds(it))
    }

    /// Whether the file may have `text`, with no letter before or after it.
    pub fn may_hold(&self, text: &str) -> bool {
        self.holds_all(Word::all_in(text).chain(file_names(text)))
    }

    pub fn iter(&self) -> impl Iterator<Item = Word> {
        self.0.iter().copied()
    }
}

impl FromIterator<Word> for Words {
    fn from_iter<I: IntoIterator<Item = Word>>(words: I) -> Self {
        let mut words = Vec::from_iter(rustc_hash::FxHashSet::from_iter(words));
        words.sort_unstable();
        Self(words)
    }
}

/// The names that each definition of a file uses.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Uses {
    pub by_name: rustc_hash::FxHashMap<Word, Vec<Word>>,
    /// Of the definitions that loading the file runs or registers, though nothing names them.
    pub on_load: Vec<Word>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_named_only_with_its_extension() {
        let words = Words::of("run('tools/seed.py', rs)");
        assert!(words.may_hold("tools/seed.py"));
        assert!(!words.may_hold("seed.rs"));
        assert!(!words.may_hold("bin/seed.py"));
    }
}
