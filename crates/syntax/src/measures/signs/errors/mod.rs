//! Errors that are caught or received, and then dropped.

mod ecmascript;
mod go;
mod python;
mod rust;

use sprag_grammars::Language;
use sprag_grammars::roles::Role;
use sprag_grammars::signs::TIDYING;

use super::{Reader, SignKind, body};
use crate::measures::tokens::{Tokens, inside, statements};
use crate::{Node, words};

/// A shorter comment, such as "ignore errors", gives no reason.
const WORDS_OF_A_REASON: usize = 4;

/// A place where every error of some code ends.
struct Catch<'t> {
    /// The code that can fail.
    attempt: Node<'t>,
    /// What runs if it does.
    handler: Option<Node<'t>>,
    /// What the handler calls the error.
    error: Option<Node<'t>>,
    /// The language has no shorter way to say that a failure does not matter.
    is_idiom: bool,
}

impl<'t> Catch<'t> {
    fn handled_by(handler: Node<'t>, attempt: Node<'t>, error: Option<Node<'t>>) -> Self {
        Self {
            attempt,
            handler: Some(handler),
            error,
            is_idiom: false,
        }
    }

    fn idiom(attempt: Node<'t>) -> Self {
        Self {
            attempt,
            handler: None,
            error: None,
            is_idiom: true,
        }
    }
}

pub(super) fn read(reader: &mut Reader) {
    let catch_at = match reader.outline.units[0].node.tree().language() {
        Language::Go => go::catch_at,
        Language::JavaScript
        | Language::Tsx
        | Language::TypeScript
        | Language::Svelte
        | Language::Vue => ecmascript::catch_at,
        Language::Python => python::catch_at,
        Language::Rust => rust::catch_at,
    };
    for &node in &reader.tokens.fallible {
        let Some(catch) = catch_at(node) else {
            continue;
        };
        let mut calls = callees(catch.attempt).filter(|name| !only_tidies(name));
        if let Some((kind, callee)) = kind_of(reader, node, &catch).zip(calls.next()) {
            reader.note(kind, node, catch.attempt, callee);
        }
    }
}

/// `None` if the error is handled or passed on.
fn kind_of(reader: &Reader, node: Node, catch: &Catch) -> Option<SignKind> {
    let tokens = reader.tokens;
    let mut acts = catch.handler.map(statements).unwrap_or_default();
    let gives_fallback = acts.iter().any(|it| tokens.positions(*it).len() > 1);
    acts.retain(|it| !body::is_idle(*it, tokens, reader.table));
    if acts.iter().any(|it| heeds(reader, *it, catch)) {
        return None;
    }
    let is_silent = acts.is_empty() && !gives_fallback;
    let is_unmeant = is_silent && !catch.is_idiom && !has_reason(node, catch, tokens);
    Some(match is_unmeant {
        true => SignKind::Swallowed,
        false => SignKind::LetGo,
    })
}

/// Whether a statement of a handler may do something about the error, beyond printing it.
fn heeds(reader: &Reader, statement: Node, catch: &Catch) -> bool {
    let mut prints = reader.table.prints.iter();
    if prints.any(|start| statement.text().starts_with(start)) {
        return false;
    }
    let error = catch.error.map(Node::text);
    let mut words = reader
        .tokens
        .of_node(statement)
        .iter()
        .map(|it| it.node.text());
    words.any(|word| Some(word) == error || matches!(word, "raise" | "throw" | "!"))
        || callees(statement).next().is_some()
}

/// A comment in the handler, or at the end of its line.
fn has_reason(node: Node, catch: &Catch, tokens: &Tokens) -> bool {
    let first = tokens
        .comments
        .partition_point(|it| it.index() < node.index());
    let last_line = catch.handler.unwrap_or(node).end_line();
    let near = tokens.comments[first..].iter();
    let near = near.take_while(|it| it.line() <= last_line);
    let own = near.filter(|it| inside(&[**it], catch.attempt).is_empty());
    own.flat_map(|it| words::split(it.text())).count() >= WORDS_OF_A_REASON
}

/// The names of the functions that `code` calls, outermost first.
fn callees(code: Node<'_>) -> impl Iterator<Item = &str> {
    let calls = code.walk(|it| !it.is(Role::Function) && !it.is(Role::Closure));
    let calls = calls.filter(|it| it.children().any(|part| part.is(Role::Arguments)));
    let callees = calls.filter_map(|call| call.named_children().next());
    let names = callees.filter_map(|callee| callee.subtree().next_back());
    names.filter(|name| name.is_named()).map(Node::text)
}

fn only_tidies(callee: &str) -> bool {
    let name = callee.trim_start_matches(['_', '#']).to_lowercase();
    TIDYING.split(' ').any(|start| name.starts_with(start))
}
