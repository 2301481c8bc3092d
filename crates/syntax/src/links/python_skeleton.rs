//! A Python file with only the name of each function that imports nothing.
//!
//! It has the links of the whole, on the same lines, and is parsed in a fraction of the time.

use std::ops::Range;

use sprag_grammars::imports::PYTHON_LOADERS;

use crate::words::{self, quoted_length};

/// `None` if a bracket or a string is left open, or a loader may go by another name.
pub(super) fn skeleton(text: &str) -> Option<String> {
    let is_renamed = |loader: &&str| text.contains(&format!("{loader} as"));
    if PYTHON_LOADERS.iter().any(is_renamed) {
        return None;
    }
    let statements = statements(text.as_bytes())?;
    let (mut written, mut done) = (String::new(), 0);
    for (at, head) in statements.iter().enumerate() {
        let Some(name) = function_name(&text[head.clone()]).filter(|_| head.start >= done) else {
            continue;
        };
        let function = &text[head.start..end_of_block(text, &statements[at..])];
        // Each loader has that word in its name too.
        if !function.contains("import") {
            written.extend([
                &text[done..head.start],
                indent(function),
                "def ",
                name,
                "():0",
            ]);
            written.extend(function.matches('\n'));
            done = head.start + function.len();
        }
    }
    Some(written + &text[done..])
}

fn function_name(statement: &str) -> Option<&str> {
    let head = statement.trim_start();
    let head = head.strip_prefix("async ").unwrap_or(head);
    words::split(head.strip_prefix("def ")?).next()
}

fn indent(line: &str) -> &str {
    &line[..line.len() - line.trim_ascii_start().len()]
}

/// Of the first of `statements`, with those that are indented below it.
fn end_of_block(text: &str, statements: &[Range<usize>]) -> usize {
    let depth = |statement: &Range<usize>| indent(&text[statement.clone()]).len();
    let (head, own) = (&statements[0], depth(&statements[0]));
    let body = statements[1..].iter().take_while(|it| depth(it) > own);
    body.last().unwrap_or(head).end
}

/// The logical lines that hold code, each with its indent and without its line end.
fn statements(text: &[u8]) -> Option<Vec<Range<usize>>> {
    let (mut all, mut start) = (Vec::new(), 0);
    while start < text.len() {
        let line = start..start + line_length(&text[start..])?;
        start = line.end + 1;
        if !matches!(text[line.clone()].trim_ascii_start(), [] | [b'#', ..]) {
            all.push(line);
        }
    }
    Some(all)
}

/// Of the logical line that `code` starts with.
fn line_length(code: &[u8]) -> Option<usize> {
    let (mut at, mut depth) = (0, 0_usize);
    while let Some(&byte) = code.get(at) {
        match byte {
            b'\n' if depth == 0 => return Some(at),
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.checked_sub(1)?,
            _ => {}
        }
        at += token_length(&code[at..])?;
    }
    (depth == 0).then_some(code.len())
}

/// Of a comment, a string, an escaped line end or else one byte.
fn token_length(code: &[u8]) -> Option<usize> {
    match code {
        [b'#', ..] => Some(memchr::memchr(b'\n', code).unwrap_or(code.len())),
        [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] => long_string_length(code),
        [b'"' | b'\'', ..] => quoted_length(code, None),
        [b'\\', ..] => Some(2),
        _ => Some(1),
    }
}

fn long_string_length(code: &[u8]) -> Option<usize> {
    let mut quote = 2;
    loop {
        quote += quoted_length(&code[quote..], None)? - 1;
        if code[quote..].starts_with(&code[..3]) {
            return Some(quote + 3);
        }
    }
}
