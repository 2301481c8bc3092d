//! `except:`, `except Exception:` and `with suppress(Exception):`.

use sprag_grammars::signs::EVERY_ERROR;

use super::Catch;
use crate::Node;

pub(super) fn catch_at(node: Node<'_>) -> Option<Catch<'_>> {
    match node.kind() {
        "except_clause" => except(node),
        _ => suppress(node),
    }
}

fn takes_all(types: Node) -> bool {
    types.subtree().any(|it| EVERY_ERROR.contains(&it.text()))
}

fn except(clause: Node<'_>) -> Option<Catch<'_>> {
    let caught = clause.child("value");
    if !caught.is_none_or(takes_all) {
        return None;
    }
    let error = caught.and_then(|it| it.child("alias"));
    let attempt = clause.parent()?.child("body")?;
    Some(Catch {
        could_be_narrow: true,
        ..Catch::handled_by(clause.child_of_kind("block")?, attempt, error)
    })
}

fn suppress(with: Node<'_>) -> Option<Catch<'_>> {
    let head = with.child_of_kind("with_clause")?;
    (head.text().contains("suppress(") && takes_all(head)).then_some(Catch {
        is_idiom: false,
        ..Catch::idiom(with.child("body")?)
    })
}
