//! Comments, attributes and types that tell a checker to look away.

use serde::{Deserialize, Serialize};
use sprag_grammars::roles::Role;

use super::outline::Mark;
use super::{Outline, naming};
use crate::Node;

const CONTEXT_WORDS: usize = 8;
const CONTEXT_NODES: usize = 64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Silencer {
    /// Such as `@ts-ignore`, `any` or `allow(dead_code)`.
    pub what: String,
    pub line: u32,
    /// The function around it; empty outside any.
    pub function: String,
    /// A hash of the first words of the code that it stands on.
    pub context: u32,
}

pub(super) fn all(outline: &Outline) -> Vec<Silencer> {
    let mut found = Vec::new();
    for &Mark { node, unit, .. } in outline
        .notes
        .iter()
        .filter(|it| it.node.is(Role::Directive))
    {
        let silencer = |what| Silencer {
            what,
            line: node.line(),
            function: if unit > 0 {
                outline.units[unit].function.name.clone()
            } else {
                String::new()
            },
            context: context(node),
        };
        found.extend(directives(node).into_iter().map(silencer));
    }
    found
}

fn directives(node: Node) -> Vec<String> {
    let known = node.tree().language().roles().silencers;
    if node.is(Role::Attribute) {
        let words = node.subtree().filter(|word| known.contains(&word.text()));
        return words.flat_map(lints).collect();
    }
    // A bare word, such as `any`, silences as code but not as the start of a comment.
    let is_word = |what: &str| what == "any";
    let holds = |what: &&&str| match node.is_comment() {
        true => !is_word(what) && remarks(node.text()).any(|it| starts_with(it, what)),
        false => node.text() == **what,
    };
    known
        .iter()
        .filter(holds)
        .map(|&what| what.to_owned())
        .collect()
}

/// `# type: ignore # noqa` is two remarks.
fn remarks(comment: &str) -> impl Iterator<Item = &str> {
    let body =
        comment.trim_start_matches(|c: char| matches!(c, '/' | '*' | '#') || c.is_whitespace());
    let later = comment.starts_with('#').then(|| body.split('#').skip(1));
    [body].into_iter().chain(later.into_iter().flatten())
}

fn starts_with(remark: &str, directive: &str) -> bool {
    let mut letters = remark.bytes().filter(|byte| *byte != b' ');
    let mut wanted = directive.bytes().filter(|byte| *byte != b' ');
    wanted.all(|byte| {
        letters
            .next()
            .is_some_and(|it| it.eq_ignore_ascii_case(&byte))
    })
}

/// `allow(a, b)` silences two lints.
fn lints(level: Node) -> Vec<String> {
    let Some(list) = level.later_siblings().next().filter(|next| !next.is_leaf()) else {
        return Vec::new();
    };
    let tokens = list.children().filter(|token| !token.is_comment());
    let text: String = tokens.map(Node::text).collect();
    let named = text
        .trim_matches(['(', ')'])
        .split("reason=")
        .next()
        .unwrap_or_default();
    let lints = named.split(',').filter(|lint| !lint.is_empty());
    lints
        .map(|lint| format!("{}({lint})", level.text()))
        .collect()
}

fn context(silencer: Node) -> u32 {
    let is_code = |node: &Node| !node.is(Role::Inert) && !node.is(Role::Attribute);
    let trails = silencer
        .previous_sibling()
        .filter(|before| before.end_line() == silencer.line());
    let code = match is_code(&silencer) {
        true => silencer.ancestors().nth(1),
        false => trails.or_else(|| silencer.later_siblings().take(CONTEXT_NODES).find(is_code)),
    };
    let nodes = code.into_iter().flat_map(Node::subtree).take(CONTEXT_NODES);
    let words = nodes.filter(|node| {
        node.is_leaf() && node.is_named() && !node.is(Role::Filler) && is_code(node)
    });
    naming::hash(
        &words
            .take(CONTEXT_WORDS)
            .map(Node::text)
            .collect::<String>(),
    )
}
