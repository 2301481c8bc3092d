//! A Rust file without its comments, and with only the paths of each function's body.
//!
//! It has the links of the whole, on the same lines, and is parsed in a fraction of the time.

use rustc_hash::FxHashSet;

use super::rust::may_name_a_module;

/// A body with one of these may hold more links than paths, and is kept whole.
#[rustfmt::skip]
const NOTABLE: [&str; 17] = [
    "#", "$", "const", "enum", "extern", "fn", "impl", "include", "macro_rules", "mod", "pub",
    "static", "struct", "trait", "type", "union", "use",
];

#[derive(Clone, Copy)]
struct Token<'t> {
    text: &'t str,
    start: usize,
}

/// `None` if a body is left open.
pub(super) fn skeleton(text: &str) -> Option<String> {
    let mut tokens = tokens(text);
    let mut skeleton = Skeleton {
        text,
        ..Skeleton::default()
    };
    let (mut last, mut is_in_head) = ("", false);
    while let Some(token) = tokens.next() {
        skeleton.add(token);
        is_in_head |= last == "fn" && is_name(token.text);
        if is_in_head && token.text == "{" {
            skeleton.add_body(&until_closed(&mut tokens)?);
        }
        is_in_head &= !matches!(token.text, ";" | "{" | "}");
        last = token.text;
    }
    Some(skeleton.written)
}

#[derive(Default)]
struct Skeleton<'t> {
    text: &'t str,
    written: String,
    /// How far `text` has been read.
    end: usize,
}

impl Skeleton<'_> {
    fn add(&mut self, token: Token) {
        let gap = &self.text.as_bytes()[self.end..token.start];
        self.written.extend(gap.first().map(|_| ' '));
        self.written
            .extend(memchr::memchr_iter(b'\n', gap).map(|_| '\n'));
        self.written.push_str(token.text);
        self.end = token.start + token.text.len();
    }

    fn add_body(&mut self, body: &[Token]) {
        if body.iter().any(|it| NOTABLE.contains(&it.text)) {
            return body.iter().for_each(|it| self.add(*it));
        }
        let mut seen = FxHashSet::default();
        for path in paths(body) {
            let names = Vec::from_iter(path.iter().step_by(2).map(|it| it.text));
            if may_name_a_module(&names) && seen.insert(names) {
                path.iter().for_each(|it| self.add(*it));
                self.written.push(';');
            }
        }
        self.add(body[body.len() - 1]);
    }
}

/// Each starts and ends with a name.
fn paths<'b, 't>(body: &'b [Token<'t>]) -> impl Iterator<Item = &'b [Token<'t>]> {
    let is_joined = |one: &Token, next: &Token| {
        next.text == "::" && is_name(one.text) || one.text == "::" && is_name(next.text)
    };
    body.chunk_by(is_joined)
        .filter(|run| run.len() > 2)
        .map(|run| {
            let [first, last] = [0, run.len() - 1].map(|at| usize::from(run[at].text == "::"));
            &run[first..run.len() - last]
        })
}

/// The closing brace comes last.
fn until_closed<'t>(tokens: &mut impl Iterator<Item = Token<'t>>) -> Option<Vec<Token<'t>>> {
    let (mut body, mut depth) = (Vec::new(), 1);
    while depth > 0 {
        let token = *body.push_mut(tokens.next()?);
        depth += i32::from(token.text == "{") - i32::from(token.text == "}");
    }
    Some(body)
}

fn is_name(token: &str) -> bool {
    token.starts_with(|it: char| it.is_alphabetic() || it == '_') && !token.contains('"')
}

/// A string is one token, and a comment none.
fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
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
        [b'"', ..] | [b'\'', b'\\', ..] => quoted_length(code.as_bytes()),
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
    let is_letter = |it: &u8| it.is_ascii_alphanumeric() || *it == b'_' || !it.is_ascii();
    let letters = code.bytes().position(|it| !is_letter(&it))?;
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
        None => opening.len() + rest.bytes().take_while(is_letter).count(),
    })
}

fn quoted_length(code: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr::memchr2(code[0], b'\\', code.get(at..)?)?;
        if code[at] != b'\\' {
            return Some(at + 1);
        }
        at += 2;
    }
}

/// Block comments nest.
fn comment_length(code: &[u8]) -> Option<usize> {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 {
        let step = match code.get(at..at + 2)? {
            b"/*" => 1,
            b"*/" => -1,
            _ => 0,
        };
        depth += step;
        at += 1 + usize::from(step != 0);
    }
    Some(at)
}
