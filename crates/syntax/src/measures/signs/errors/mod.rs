//! Errors that are caught or received, and then dropped.

mod ecmascript;
mod go;
mod python;
mod reasons;
mod rust;

use sprag_grammars::Language;
use sprag_grammars::roles::Role;
use sprag_grammars::signs::{DRAINING, PASSING_ON, TIDYING, WATCHED_LEVELS};

use super::{Reader, SignKind, body, has_word};
use crate::Node;
use crate::measures::tokens::{Tokens, statements};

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
    /// It could have named the one error for which a fallback is right.
    could_be_narrow: bool,
}

impl<'t> Catch<'t> {
    fn handled_by(handler: Node<'t>, attempt: Node<'t>, error: Option<Node<'t>>) -> Self {
        Self {
            attempt,
            handler: Some(handler),
            error,
            is_idiom: false,
            could_be_narrow: false,
        }
    }

    fn idiom(attempt: Node<'t>) -> Self {
        Self {
            attempt,
            handler: None,
            error: None,
            is_idiom: true,
            could_be_narrow: false,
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
        let only_prints = |it: &Catch| {
            statements(it.attempt)
                .iter()
                .all(|it| body::prints(*it, reader.table))
        };
        let Some(catch) = catch_at(node).filter(|it| !only_prints(it)) else {
            continue;
        };
        let mut calls =
            callees(catch.attempt).filter(|name| !only_tidies(name) && !has_word(DRAINING, name));
        if let Some((kind, callee)) = kind_of(reader, node, &catch).zip(calls.next()) {
            reader.note(kind, node, catch.attempt, callee);
        }
    }
}

/// `None` if the error is passed on.
fn kind_of(reader: &Reader, node: Node, catch: &Catch) -> Option<SignKind> {
    let tokens = reader.tokens;
    let mut acts = catch.handler.map(statements).unwrap_or_default();
    let is_unmeant = is_unmeant(reader, node, catch, &acts);
    acts.retain(|it| !body::is_idle(*it, tokens, reader.table));
    if acts.iter().any(|it| heeds(reader, *it, catch)) {
        return of_handled(&acts, tokens);
    }
    if follows_another_error(reader, node) {
        return Some(SignKind::Excused);
    }
    let is_explained = reasons::are_given(node, catch, tokens);
    Some(match (acts.is_empty(), is_explained) {
        (false, true) => SignKind::Excused,
        (true, false) if is_unmeant => SignKind::Swallowed,
        _ => SignKind::LetGo,
    })
}

/// Whether a handler with these `acts`, if they do nothing, shows no thought for the failure.
fn is_unmeant(reader: &Reader, node: Node, catch: &Catch, acts: &[Node]) -> bool {
    !catch.is_idiom
        && (catch.could_be_narrow || !gives_a_fallback(catch, acts, reader.tokens))
        && !answers_yes_or_no(acts)
        && !winds_up(reader, node)
}

fn of_handled(acts: &[Node], tokens: &Tokens) -> Option<SignKind> {
    let mut words = acts.iter().flat_map(|it| tokens.of_node(*it));
    match words.any(|it| has_word(PASSING_ON, it.node.text())) {
        true => None,
        false => Some(SignKind::Excused),
    }
}

/// For a function that asks whether something works, a failure is the answer.
fn answers_yes_or_no(acts: &[Node]) -> bool {
    let answers = |it: &Node| {
        let first = it
            .text()
            .split(',')
            .next()
            .unwrap_or_default()
            .to_lowercase();
        matches!(&*first, "return false" | "return true")
    };
    matches!(acts, [only] if answers(only))
}

/// Whether the handler `acts` at all, or the attempt returns or sets a variable, so that what follows
/// it is the fallback.
fn gives_a_fallback(catch: &Catch, acts: &[Node], tokens: &Tokens) -> bool {
    let sets = |it: &Node| matches!(tokens.of_node(*it), [name, sign, ..] if name.is_variable && sign.node.text() == "=");
    let mut parts = catch
        .attempt
        .walk(|it| !it.is(Role::Function) && !it.is(Role::Closure));
    acts.iter().any(|it| it.text() != "undefined")
        || statements(catch.attempt).last().is_some_and(sets)
        || parts.any(|it| it.is(Role::Return))
}

/// Whether a statement of a handler may do something about the error. To count it or to log it
/// as a warning does, and merely to print it does not.
fn heeds(reader: &Reader, statement: Node, catch: &Catch) -> bool {
    if body::prints(statement, reader.table) {
        let callee = statement
            .text()
            .split('(')
            .next()
            .unwrap_or_default()
            .to_lowercase();
        return WATCHED_LEVELS.iter().any(|it| callee.contains(it));
    }
    let error = catch.error.map(Node::text);
    let mut words = reader
        .tokens
        .of_node(statement)
        .iter()
        .map(|it| it.node.text());
    words.any(|word| Some(word) == error || matches!(word, "raise" | "throw" | "!" | "+=" | "++"))
        || callees(statement).next().is_some()
}

/// Whether `node` is in a function that says that it winds things up.
fn winds_up(reader: &Reader, node: Node) -> bool {
    let name = reader.outline.units[reader.outline.unit_around(node)].own_name();
    only_tidies(name) || name.to_lowercase().contains("teardown") || name == "__del__"
}

/// There an error of its own would hide the one that is being handled.
fn follows_another_error(reader: &Reader, node: Node) -> bool {
    let unit = &reader.outline.units[reader.outline.unit_around(node)];
    let mut around = node.ancestors().take_while(|it| *it != unit.node);
    around.any(|it| {
        matches!(
            it.kind(),
            "finally_clause" | "catch_clause" | "except_clause"
        )
    })
}

/// The names of the functions that `code` calls, outermost first, less those in the arguments.
fn callees(code: Node<'_>) -> impl Iterator<Item = &str> {
    let calls = code.walk(|it| {
        ![Role::Function, Role::Closure, Role::Arguments]
            .iter()
            .any(|&role| it.is(role))
    });
    let calls = calls.filter(|it| it.children().any(|part| part.is(Role::Arguments)));
    let callees = calls.filter_map(|call| call.named_children().next());
    let names = callees.filter_map(|callee| callee.subtree().next_back());
    names.filter(|name| name.is_named()).map(Node::text)
}

fn only_tidies(callee: &str) -> bool {
    let name = callee.trim_start_matches(['_', '#']).to_lowercase();
    TIDYING.split(' ').any(|start| name.starts_with(start))
}
