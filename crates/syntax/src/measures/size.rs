//! What makes a logical line.

use sprag_grammars::roles::Role;

use crate::Node;
use crate::tree::Roles;

/// The names and literals that fit on one line, and on each further line of a long statement.
const FIRST_LINE_WORDS: u32 = 8;
const LATER_LINE_WORDS: u32 = 4;

pub(super) fn starts_line(node: Node, roles: Roles) -> bool {
    roles.has(Role::Line)
        && !roles.has(Role::NoLine)
        && !node.symbol().is_error
        && !continues_line(node)
}

fn continues_line(node: Node) -> bool {
    let Some(parent) = node.parent() else {
        return false;
    };
    let roles = Roles::at(parent);
    let mut siblings = parent.named_children().filter(|it| !it.is(Role::Inert));
    if roles.has(Role::OptionalBraces) {
        return siblings.nth(1).is_none();
    }
    roles.has(Role::Prefix) && siblings.next() == Some(node)
}

pub(super) fn is_word(node: Node, roles: Roles) -> bool {
    let word = roles.has(Role::Word) || node.is_leaf() && node.is_named();
    word && !roles.has(Role::Filler)
}

/// Whether the statement's `count`th name or literal starts another line.
pub(super) fn wraps_at(count: u32) -> bool {
    count > FIRST_LINE_WORDS && (count - FIRST_LINE_WORDS - 1).is_multiple_of(LATER_LINE_WORDS)
}

pub(super) fn is_docstring(statement: Node) -> bool {
    statement.subtree().skip(1).all(|part| {
        let textual = part.is(Role::Filler) || part.is(Role::Word) || part.is(Role::Inert);
        textual || part.is(Role::Parentheses) || matches!(part.kind(), "(" | ")")
    })
}
