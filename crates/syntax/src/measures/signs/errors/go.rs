//! `if err != nil` with nothing done about it, and an error assigned to `_`.

use super::Catch;
use crate::Node;

pub(super) fn catch_at(node: Node<'_>) -> Option<Catch<'_>> {
    match node.kind() {
        "if_statement" => check(node),
        _ => discard(node),
    }
}

fn check(statement: Node<'_>) -> Option<Catch<'_>> {
    let condition = statement.child("condition")?;
    if condition.text() != "err != nil" || statement.child("alternative").is_some() {
        return None;
    }
    let earlier = std::iter::successors(statement.previous_sibling(), |it| it.previous_sibling());
    let mut earlier = earlier.filter(|it| it.is_named() && !it.is_comment());
    let attempt = statement.child("initializer").or_else(|| earlier.next())?;
    let handler = statement.child("consequence")?;
    let last = handler
        .named_children()
        .flat_map(Node::named_children)
        .last();
    Some(Catch {
        // A jump shows that the failure was thought of, and a bare `return` may pass it on.
        is_idiom: last.is_some(),
        ..Catch::handled_by(handler, attempt, condition.child("left"))
    })
}

fn discard(assignment: Node<'_>) -> Option<Catch<'_>> {
    let last = assignment.child("left")?.named_children().last()?;
    (last.text() == "_").then_some(Catch::idiom(assignment.child("right")?))
}
