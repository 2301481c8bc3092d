//! The tokens of Rust code, for looks that cost no parse.

use crate::words::{is_word, quoted_length};

#[derive(Clone, Copy)]
pub(crate) struct Token<'t> {
    pub text: &'t str,
    pub start: usize,
}

pub(crate) fn is_name(token: &str) -> bool {
    token.starts_with(|it: char| it.is_alphabetic() || it == '_') && !token.contains('"')
}

/// A string is one token, and a comment none.
pub(crate) fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut at = 0;
    let all = std::iter::from_fn(move || {
        let rest = text[at..].trim_ascii_start();
        let start = text.len() - rest.len();
        at = start + length(rest).unwrap_or(rest.len());
        let text = &text[start..at];
        (!text.is_empty()).then_some(Token { text, start })
    });
    all.filter(|it| !matches!(it.text.as_bytes(), [b'/', _, ..]))
}

/// Of the token or comment that `code` starts with. `None` if that runs to the end.
fn length(code: &str) -> Option<usize> {
    match code.as_bytes() {
        [b'/', b'/', ..] => code.find('\n'),
        [b'/', b'*', ..] => comment_length(code.as_bytes()),
        [b':', b':', ..] => Some(2),
        [b'"', ..] | [b'\'', b'\\', ..] => quoted_length(code.as_bytes(), None),
        [b'\'', ..] => Some(character_length(code)),
        _ => word_length(code),
    }
}

/// A lifetime gives 1.
fn character_length(code: &str) -> usize {
    match code.char_indices().nth(2) {
        Some((at, '\'')) => at + 1,
        _ => 1,
    }
}

/// A sign is a word by itself, and a raw string or name is one with its prefix.
fn word_length(code: &str) -> Option<usize> {
    let letters = code.bytes().position(|it| !is_word(it))?;
    if !matches!(&code[..letters], "r" | "br" | "cr") {
        return Some(letters.max(1));
    }
    let hashes = code[letters..].bytes().take_while(|it| *it == b'#').count();
    let (opening, rest) = code.split_at(letters + hashes);
    Some(match rest.strip_prefix('"') {
        Some(rest) => {
            let closing = ["\"", &opening[letters..]].concat();
            opening.len() + 1 + rest.find(&closing)? + closing.len()
        }
        None => opening.len() + rest.bytes().take_while(|it| is_word(*it)).count(),
    })
}

/// Block comments nest.
fn comment_length(code: &[u8]) -> Option<usize> {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 {
        (at, depth) = match code.get(at..at + 2)? {
            b"/*" => (at + 2, depth + 1),
            b"*/" => (at + 2, depth - 1),
            _ => (at + 1, depth),
        };
    }
    Some(at)
}
