//! Splits a Go file into its top-level declarations without parsing it.
//!
//! A package's test files see each other's names, and there may be hundreds of them. Knowing where
//! each name is declared lets a reader parse only the few declarations that it needs.

use std::ops::Range;

use crate::words::{is_word, quoted_length};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DeclarationKind {
    Import,
    /// A function, a variable, a constant or a type.
    Value,
    Method,
}

#[derive(Debug)]
pub struct Declaration {
    pub kind: DeclarationKind,
    /// It may list a few that it does not declare.
    pub names: Vec<Box<str>>,
    pub span: Range<usize>,
    pub line: u32,
}

/// A word, a bracket or another sign, outside comments and strings.
struct Token<'t> {
    text: &'t str,
    start: usize,
    /// How many brackets stand around it. A bracket is outside itself.
    depth: u32,
    /// No earlier line goes on into it.
    starts_statement: bool,
}

pub fn go_declarations(text: &str) -> Vec<Declaration> {
    let outer: Vec<_> = tokens(text).filter(|token| token.depth < 2).collect();
    let starts = |token: &Token| token.depth == 0 && token.starts_statement;
    let (mut declarations, mut line, mut counted) = (Vec::new(), 1, 0);
    let mut statements = outer.chunk_by(|_, next| !starts(next)).peekable();
    while let Some(tokens) = statements.next() {
        let span = tokens[0].start..statements.peek().map_or(text.len(), |next| next[0].start);
        line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..span.start]).count() as u32;
        counted = span.start;
        if let Some((kind, names)) = declared(tokens) {
            declarations.push(Declaration {
                kind,
                names,
                span,
                line,
            });
        }
    }
    declarations
}

/// The file with nothing between its braces. `None` if a brace is left open.
pub(crate) fn go_skeleton(text: &str) -> Option<String> {
    let (mut skeleton, mut done) = (String::new(), 0);
    for block in tokens(text).filter(|it| it.text.starts_with('{')) {
        let inner = block.text[1..].strip_suffix('}')?;
        skeleton.push_str(&text[done..=block.start]);
        done = block.start + 1 + inner.len();
    }
    Some(skeleton + &text[done..])
}

fn declared(tokens: &[Token]) -> Option<(DeclarationKind, Vec<Box<str>>)> {
    let mut top = tokens.iter().filter(|it| it.depth == 0).map(|it| it.text);
    Some(match (top.next()?, top.next()?) {
        ("import", _) => (DeclarationKind::Import, Vec::new()),
        ("func", "(") => (DeclarationKind::Method, vec![top.nth(1)?.into()]),
        ("func", name) => (DeclarationKind::Value, vec![name.into()]),
        ("var" | "const" | "type", first) => (
            DeclarationKind::Value,
            listed(tokens, u32::from(first == "(")),
        ),
        _ => return None,
    })
}

/// The words at this depth that open a line of a group, or follow the keyword or a comma.
fn listed(tokens: &[Token], depth: u32) -> Vec<Box<str>> {
    let follows = |before: &Token| matches!(before.text, "var" | "const" | "type" | "," | "(");
    let is_name =
        |pair: &&[Token]| pair[1].depth == depth && (pair[1].starts_statement || follows(&pair[0]));
    tokens
        .windows(2)
        .filter(is_name)
        .map(|pair| pair[1].text)
        .filter(|text| text.starts_with(|c: char| c.is_alphabetic() || c == '_'))
        .map(Box::from)
        .collect()
}

/// Braces are one token with all that is between them.
fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut scanner = Scanner {
        text,
        at: 0,
        depth: 0,
        may_end: false,
        has_ended: true,
    };
    std::iter::from_fn(move || scanner.next())
}

struct Scanner<'t> {
    text: &'t str,
    at: usize,
    depth: u32,
    /// A line break here would end the statement.
    may_end: bool,
    has_ended: bool,
}

impl<'t> Scanner<'t> {
    fn next(&mut self) -> Option<Token<'t>> {
        self.skip_layout();
        let (start, rest) = (self.at, self.text.as_bytes().get(self.at..)?);
        let first = *rest.first()?;
        self.at += match first {
            b'{' => block_length(rest),
            _ => token_length(rest),
        };
        self.depth = self.depth.saturating_sub(u32::from(b")]".contains(&first)));
        let token = Token {
            text: self.text.get(start..self.at)?,
            start,
            depth: self.depth,
            starts_statement: self.has_ended,
        };
        self.depth += u32::from(b"([".contains(&first));
        self.may_end = is_word(first) || b")]{\"'`".contains(&first);
        self.has_ended = first == b';';
        Some(token)
    }

    fn skip_layout(&mut self) {
        loop {
            let rest = &self.text.as_bytes()[self.at..];
            self.at += match rest {
                [b'/', b'/' | b'*', ..] => token_length(rest),
                [b' ' | b'\t' | b'\r' | b'\n', ..] => 1,
                _ => return,
            };
            self.has_ended |= self.may_end && rest[0] == b'\n';
        }
    }
}

/// Of the word, string, comment or sign that `code` starts with.
fn token_length(code: &[u8]) -> usize {
    let length = match code {
        [b'/', b'/', ..] => memchr::memchr(b'\n', code),
        [b'/', b'*', rest @ ..] => memchr::memmem::find(rest, b"*/").map(|at| at + 4),
        [b'`', rest @ ..] => memchr::memchr(b'`', rest).map(|at| at + 2),
        [b'"' | b'\'', ..] => quoted_length(code, Some(b'\n')),
        _ => code.iter().position(|it| !is_word(*it)).map(|at| at.max(1)),
    };
    length.unwrap_or(code.len())
}

/// Of the braces that `code` starts with, and all between them.
fn block_length(code: &[u8]) -> usize {
    let is_notable = |byte: &u8| matches!(byte, b'{' | b'}' | b'"' | b'\'' | b'`' | b'/');
    let (mut at, mut depth) = (0, 0_usize);
    while let Some(gap) = code[at..].iter().position(is_notable) {
        at += gap;
        match code[at] {
            b'{' => depth += 1,
            b'}' => depth -= 1,
            _ => {}
        }
        at += token_length(&code[at..]);
        if depth == 0 {
            return at;
        }
    }
    code.len()
}

#[cfg(test)]
mod tests {
    use super::DeclarationKind::{Import, Method, Value};
    use super::*;

    fn found(text: &str) -> Vec<(DeclarationKind, String, u32)> {
        let all = go_declarations(text).into_iter();
        all.map(|it| (it.kind, it.names.join(" "), it.line))
            .collect()
    }

    #[test]
    fn each_declaration_has_its_names_and_its_line() {
        let text = "package p\n\nimport (\n\t\"os\"\n)\nfunc a[T any](t T) {}\n\
                    func (e *env[T]) b() {\n}\nvar c, d = 1,\n\tfunc() {}\n\
                    const (\n\te = iota\n\tf\n)\ntype g struct{ h int }; func i() {}";
        let names = |kind, names: &str, line| (kind, names.to_owned(), line);
        let wanted = [
            names(Import, "", 3),
            names(Value, "a", 6),
            names(Method, "b", 7),
            names(Value, "c d func", 9),
            names(Value, "e f", 11),
            names(Value, "g", 15),
            names(Value, "i", 15),
        ];
        assert_eq!(found(text), wanted);
    }

    #[test]
    fn code_in_strings_and_comments_declares_nothing() {
        let text = "func a() {\r\n\t_ = `\n}\nfunc x() {`\n\t_ = '}' // }\n\t_ = \"\\\"}\"\n}\r\n\
                    /*\nfunc y() {}\n*/\nfunc b() {}\n";
        let names = Vec::from_iter(found(text).into_iter().map(|it| it.1));
        assert_eq!(names, ["a", "b"]);
    }

    #[test]
    fn a_file_that_is_cut_short_keeps_what_came_before() {
        let text = "func a() {}\nfunc b() { _ = \"é\\\"\" /* é */ + `é` }\nvar (c = 'é')";
        for (end, _) in text.char_indices().skip(12) {
            assert_eq!(found(&text[..end])[0].1, "a", "{end}");
        }
    }
}
