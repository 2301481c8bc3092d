//! A Rust file without its comments, and with only the paths of each function's body.
//!
//! It has the links of the whole, on the same lines, and is parsed in a fraction of the time.

use rustc_hash::FxHashSet;

use super::rust::may_name_a_module;
use crate::rust_lexer::{Token, is_name, tokens};

/// A body with one of these may hold more links than paths, and is kept whole.
#[rustfmt::skip]
const NOTABLE: [&str; 17] = [
    "#", "$", "const", "enum", "extern", "fn", "impl", "include", "macro_rules", "mod", "pub",
    "static", "struct", "trait", "type", "union", "use",
];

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
        if !gap.is_empty() {
            self.written.push(' ');
        }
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
        .map(without_outer_colons)
}

fn without_outer_colons<'b, 't>(run: &'b [Token<'t>]) -> &'b [Token<'t>] {
    match run {
        [Token { text: "::", .. }, rest @ ..] | [rest @ .., Token { text: "::", .. }] => {
            without_outer_colons(rest)
        }
        path => path,
    }
}

/// The closing brace comes last.
fn until_closed<'t>(tokens: &mut impl Iterator<Item = Token<'t>>) -> Option<Vec<Token<'t>>> {
    let (mut body, mut depth) = (Vec::new(), 1);
    while depth > 0 {
        let token = *body.push_mut(tokens.next()?);
        match token.text {
            "{" => depth += 1,
            "}" => depth -= 1,
            _ => {}
        }
    }
    Some(body)
}
