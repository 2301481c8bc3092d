//! What is left of a file without its comments and layout.

use sprag_grammars::tools::Comments;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::Node;

/// The tokens of some code, without comments and docstrings, and with one kind of quote.
pub fn tokens<'t>(node: Node<'t>) -> impl Iterator<Item = &'t str> {
    let is_whole = |node: Node| node.is_leaf() || node.kind() == "string_content";
    node.walk(move |node| !is_remark(node) && !is_whole(node))
        .filter(move |node| is_whole(*node) && !is_remark(*node))
        .map(|node| {
            if node.text() == "'" {
                "\""
            } else {
                node.text()
            }
        })
        .filter(|token| !token.trim().is_empty())
}

/// Equal for code that differs only in comments, layout and brackets that change nothing.
/// `None` if there is no code.
pub fn digest(root: Node) -> Option<u64> {
    let is_optional = |token: &&str| ["(", ")", "{", "}", ",", ";"].contains(token);
    let words = tokens(root).filter(|token| !is_optional(token));
    let words = words.map(|word| xxh3_64(word.as_bytes()));
    // With the brackets gone, this keeps `(a + b) * c` apart from `a + b * c`.
    let parts = |node: Node| node.named_children().filter(|it| !is_remark(*it)).count() as u64;
    let shape = root
        .walk(|node| !is_remark(node))
        .filter(|node| !is_remark(*node));
    let shape = shape
        .map(|node| (node, parts(node)))
        .filter(|(_, parts)| *parts > 1);
    let shape = shape.map(|(node, parts)| xxh3_64_with_seed(operator(node).as_bytes(), parts));
    words
        .chain(shape)
        .reduce(|hash, next| xxh3_64_with_seed(&next.to_le_bytes(), hash))
}

fn operator(node: Node<'_>) -> &str {
    node.child("operator").map_or(node.kind(), Node::text)
}

fn is_remark(node: Node) -> bool {
    let is_bare_string = || node.named_children().all(|part| part.kind() == "string");
    node.is_comment() || node.kind() == "expression_statement" && is_bare_string()
}

/// The words, marks and quoted strings of a text that has no grammar here.
pub fn text_tokens(text: &str, comments: Comments) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let comment = comments
            .marks
            .iter()
            .find(|(open, _)| rest.starts_with(open));
        let length = match comment {
            Some((open, close)) => length_through(rest, open.len(), close).unwrap_or(rest.len()),
            None => token_length(rest, comments.quotes),
        };
        tokens.extend(comment.is_none().then_some(&rest[..length]));
        rest = rest[length..].trim_start();
    }
    tokens
}

fn length_through(text: &str, from: usize, close: &str) -> Option<usize> {
    Some(from + text[from..].find(close)? + close.len())
}

fn token_length(text: &str, quotes: &str) -> usize {
    let first = &text[..text.ceil_char_boundary(1)];
    let line = || text.lines().next().unwrap_or(text);
    let quoted = quotes
        .contains(first)
        .then(|| length_through(line(), 1, first))
        .flatten();
    let word = || {
        text.find(|c: char| !c.is_alphanumeric() && c != '_')
            .unwrap_or(text.len())
    };
    quoted.unwrap_or_else(word).max(first.len())
}
