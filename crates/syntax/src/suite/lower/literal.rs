//! One spelling for each number, string and operator.

use std::borrow::Cow;
use std::str::Chars;

use sprag_grammars::testing::Op;

use super::{Lowering, Term};
use crate::Node;

/// What makes a JavaScript template a raw string.
pub(super) const RAW_TAG: &str = "String.raw";

/// The letters that stand, after a backslash, for the characters from 7 on.
const CONTROLS: &str = "abtnvfr";

pub(super) fn label(op: Op, written: &str) -> Cow<'_, str> {
    match op {
        Op::Number => number(written)
            .unwrap_or_else(|| written.to_lowercase())
            .into(),
        // Linters disagree on the name of this encoding.
        Op::Text if written == "utf8" => "utf-8".into(),
        Op::Unary | Op::Binary => operator(written).into(),
        Op::Class => written.split('<').next().unwrap_or_default().into(),
        Op::Regex => pattern(written).into(),
        _ => written.into(),
    }
}

/// `/a/gi` as `(?i)a`, with only the flags that let it match more.
fn pattern(written: &str) -> String {
    let (body, flags) = written.rsplit_once('/').unwrap_or((written, ""));
    let set = ['i', 'm', 's'].into_iter().filter(|it| flags.contains(*it));
    let mut pattern = String::from_iter(set.flat_map(|it| ['(', '?', it, ')']));
    pattern.push_str(body.strip_prefix('/').unwrap_or(body));
    pattern
}

pub(super) fn operator(written: &str) -> &str {
    match written {
        "===" | "is" => "==",
        "!==" | "is not" => "!=",
        "&&" => "and",
        "||" => "or",
        "!" => "not",
        other => other,
    }
}

fn number(written: &str) -> Option<String> {
    let digits = written.replace('_', "").to_lowercase();
    let digits = digits.split(['u', 'i', 'n']).next()?;
    let radix = [("0x", 16), ("0o", 8), ("0b", 2), ("0", 8), ("", 10)].into_iter();
    let mut integers = radix.filter_map(|(prefix, radix)| {
        u128::from_str_radix(digits.strip_prefix(prefix)?, radix).ok()
    });
    let real = || Some(digits.split('f').next()?.parse::<f64>().ok()?.to_string());
    integers
        .next()
        .map(|integer| integer.to_string())
        .or_else(real)
}

/// A string, whatever its quotes, with what is interpolated into it.
pub(super) fn string(lowering: Lowering, node: Node) -> Term {
    let is_raw = is_raw(node);
    let skips_indentation = node.kind() == "string_literal";
    let mut is_continued = false;
    let (mut pieces, mut text) = (Vec::new(), String::new());
    for child in node.named_children() {
        match child.kind() {
            "string_start" | "string_end" => {}
            "interpolation" | "template_substitution" => {
                pieces.push(Term::leaf(Op::Text, &std::mem::take(&mut text)));
                pieces.push(lowering.term(child));
            }
            _ if is_continued => text.push_str(&content(child.text().trim_start(), is_raw)),
            _ => text.push_str(&content(&unbraced(child), is_raw)),
        }
        // In Rust, a backslash at the end of a line also takes the white space that follows.
        is_continued = skips_indentation && child.text().trim_end() == "\\";
    }
    if pieces.is_empty() {
        return lowering.make(node, Op::Text, &label(Op::Text, &text), Vec::new());
    }
    pieces.push(Term::leaf(Op::Text, &text));
    let holes = node.named_children();
    let formats = holes.filter_map(|it| it.child_of_kind("format_specifier"));
    let formats = String::from_iter(formats.map(|it| it.text()));
    lowering.make(node, Op::Template, &formats, pieces)
}

fn is_raw(string: Node) -> bool {
    let mut prefix = string.text().chars().take_while(char::is_ascii_alphabetic);
    let is_tagged = |call: Node| super::text_of(call, "function") == RAW_TAG;
    string.kind().starts_with("raw")
        || string.kind() == "template_string" && string.parent().is_some_and(is_tagged)
        || prefix.any(|it| matches!(it, 'r' | 'R'))
}

/// In a Python f-string, a doubled brace is one.
fn unbraced<'t>(content: Node<'t>) -> Cow<'t, str> {
    match content.child_of_kind("escape_interpolation") {
        Some(_) => content.text().replace("{{", "{").replace("}}", "}").into(),
        None => content.text().into(),
    }
}

pub(super) fn character(node: Node) -> Term {
    let quoted = node.text().trim_start_matches('b');
    let inside = quoted.get(1..quoted.len().saturating_sub(1));
    Term::leaf(Op::Text, &content(inside.unwrap_or_default(), false))
}

/// The character that `\x41`, `\u0041` or `\u{41}` stands for.
fn coded(kind: char, rest: &mut Chars) -> char {
    let digits: String = match (rest.as_str().starts_with('{'), kind) {
        (true, _) => rest.skip(1).take_while(|digit| *digit != '}').collect(),
        (_, 'x') => rest.take(2).collect(),
        (_, 'U') => rest.take(8).collect(),
        _ => rest.take(4).collect(),
    };
    // Half of a surrogate pair is no character, and gets one from a private plane.
    let character = |code| char::from_u32(code).or(char::from_u32(code | 0xF_0000));
    u32::from_str_radix(&digits, 16)
        .ok()
        .and_then(character)
        .unwrap_or(kind)
}

/// The character that `\0` or `\033` stands for.
fn octal(first: char, rest: &mut Chars) -> char {
    let more = rest.clone().take(2).take_while(|it| it.is_digit(8)).count();
    let digits = std::iter::once(first).chain(rest.take(more));
    let code = digits.fold(0, |code, it| 8 * code + it.to_digit(8).unwrap_or(0));
    char::from_u32(code).unwrap_or(first)
}

fn content(written: &str, is_raw: bool) -> String {
    let written = written.replace("\r\n", "\n");
    let (mut text, mut characters) = (String::new(), written.chars());
    while let Some(character) = characters.next() {
        if character != '\\' || is_raw {
            text.push(character);
            continue;
        }
        let kind = characters.next().unwrap_or('\\');
        match escaped(kind, &mut characters) {
            Some(meant) => text.push(meant),
            None if kind == '\n' => {}
            None => text.extend(['\\', kind]),
        }
    }
    text
}

/// The character that a backslash and `kind` start to stand for.
fn escaped(kind: char, rest: &mut Chars) -> Option<char> {
    match kind {
        '0'..='7' => Some(octal(kind, rest)),
        'x' | 'u' | 'U' => Some(coded(kind, rest)),
        '\\' | '\'' | '"' | '`' => Some(kind),
        _ => CONTROLS.find(kind).map(|at| char::from(7 + at as u8)),
    }
}
