//! `catch` clauses and the `catch` of a promise.

use sprag_grammars::roles::Role;

use super::Catch;
use crate::Node;

pub(super) fn catch_at(node: Node<'_>) -> Option<Catch<'_>> {
    match node.kind() {
        "catch_clause" => {
            let attempt = node.parent()?.child("body")?;
            let handler = node.child("body")?;
            Some(Catch::handled_by(handler, attempt, node.child("parameter")))
        }
        _ => promise(Some(node).filter(|it| it.text() == "catch")?),
    }
}

fn promise(method: Node<'_>) -> Option<Catch<'_>> {
    let callee = method.parent()?;
    let handler = callee.parent()?.child("arguments")?.named_children().next();
    let handler = handler.filter(|it| it.is(Role::Function))?;
    let error = handler.child("parameter").or_else(|| {
        let mut words = handler.child("parameters")?.subtree();
        words.find(|it| it.kind() == "identifier")
    });
    let attempt = callee.child("object")?;
    let body = handler.child("body")?;
    let user = user_of(callee.parent()?)?;
    let goes_on = match user.kind() {
        "member_expression" => body.text() == "undefined",
        kind => matches!(
            kind,
            "assignment_expression"
                | "binary_expression"
                | "ternary_expression"
                | "variable_declarator"
        ),
    };
    Some(Catch {
        // `void` leaves a promise to itself on purpose. Code that goes on from it is its fallback.
        is_idiom: user.text().starts_with("void ") || goes_on,
        ..Catch::handled_by(body, attempt, error)
    })
}

/// What takes the value of `expression`, past all that only hands it on, as `ready && …` does.
fn user_of(expression: Node<'_>) -> Option<Node<'_>> {
    let outer = expression.parent()?;
    let hands_on = match outer.kind() {
        "await_expression" | "parenthesized_expression" => true,
        "binary_expression" => outer.child("right") == Some(expression),
        "ternary_expression" => outer.child("condition") != Some(expression),
        _ => false,
    };
    match hands_on {
        true => user_of(outer),
        false => Some(outer),
    }
}
