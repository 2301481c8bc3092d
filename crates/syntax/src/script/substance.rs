//! What is left of a file without its comments and layout.

use sprag_grammars::tools::Comments;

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
