//! A tree as a sequence of tokens, in which a string is one and a comment none.

use std::iter::from_fn;

use memchr::memmem;

use crate::{Node, Tree};

/// The tokens in which `word` occurs, found without a walk. Those of strings and comments are left out.
pub(super) fn containing<'t>(tree: &'t Tree, word: &'t str) -> impl Iterator<Item = Node<'t>> {
    let places = memmem::find_iter(tree.text().as_bytes(), word);
    places.filter_map(|byte| {
        let leaf = last_starting_by(tree, byte as u32);
        let is_text = |node: Node| is_string(node) || node.is_comment();
        let is_code = !is_text(leaf) && !leaf.parent().is_some_and(is_text);
        (is_code && leaf.is_leaf() && leaf.span().contains(&(byte as u32))).then_some(leaf)
    })
}

fn last_starting_by(tree: &Tree, byte: u32) -> Node<'_> {
    let (mut low, mut high) = (0, tree.root().indices().end);
    while high - low > 1 {
        let middle = low.midpoint(high);
        if tree.node(middle).span().start <= byte {
            low = middle;
        } else {
            high = middle;
        }
    }
    tree.node(low)
}

/// From the first token of `node` to the end of the file.
pub(super) fn onward(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let (tree, mut index) = (node.tree(), node.index());
    from_fn(move || {
        while index < tree.root().indices().end {
            let node = tree.node(index);
            let is_whole = node.is_leaf() || node.is_comment() || is_string(node);
            index = if is_whole {
                node.indices().end
            } else {
                index + 1
            };
            if is_whole && !node.is_comment() && !node.span().is_empty() {
                return Some(node);
            }
        }
        None
    })
}

pub(super) fn within(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    onward(node).take_while(move |token| token.index() < node.indices().end)
}

/// The text of `node` with no white space between its tokens.
pub(super) fn squeezed(node: Node) -> String {
    within(node).map(Node::text).collect()
}

pub(super) fn is_string(node: Node) -> bool {
    matches!(
        node.kind(),
        "string"
            | "template_string"
            | "string_literal"
            | "raw_string_literal"
            | "interpreted_string_literal"
    )
}

/// The value of string literals that are at most bracketed or joined.
pub(super) fn constant(node: Node) -> Option<String> {
    let mut parts = within(node)
        .filter(|token| !matches!(token.text(), "+" | "(" | ")"))
        .peekable();
    parts.peek()?;
    parts.map(string_value).collect()
}

pub(super) fn string_value(string: Node) -> Option<String> {
    let part = |part: Node| match part.kind() {
        "string_start" | "string_end" => Some(String::new()),
        "escape_sequence" => unescaped(part.text()),
        "interpolation" | "template_substitution" => None,
        _ => Some(part.text().to_owned()),
    };
    if !is_string(string) {
        return None;
    }
    string.named_children().map(part).collect()
}

fn unescaped(escape: &str) -> Option<String> {
    let Some(digits) = escape.get(1..)?.strip_prefix(['x', 'u']) else {
        return Some(escape[1..].to_owned());
    };
    let code = u32::from_str_radix(digits.trim_matches(['{', '}']), 16).ok()?;
    char::from_u32(code).map(String::from)
}
