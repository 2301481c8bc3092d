//! `Err(_) => {}`, `let _ =`, `.ok()` and `.unwrap_or…`.

use super::Catch;
use crate::Node;

pub(super) fn catch_at(node: Node<'_>) -> Option<Catch<'_>> {
    match node.kind() {
        "match_arm" => arm(node),
        "let_declaration" => {
            let is_dropped = node.child("pattern")?.text() == "_";
            is_dropped.then_some(Catch::idiom(node.child("value")?))
        }
        "let_condition" => {
            let is_alone = node.parent()?.child("alternative").is_none();
            let takes_success = node.child("pattern")?.text().starts_with("Ok(");
            (is_alone && takes_success).then_some(Catch::idiom(node.child("value")?))
        }
        _ => {
            let drops = matches!(node.text(), "ok" | "unwrap_or" | "unwrap_or_default");
            drops.then_some(Catch::idiom(node.parent()?.child("value")?))
        }
    }
}

fn arm(arm: Node<'_>) -> Option<Catch<'_>> {
    let pattern = arm.child("pattern")?.text();
    let name = pattern.strip_prefix("Err(_")?.strip_suffix(')')?;
    if !name.chars().all(char::is_alphanumeric) {
        return None;
    }
    // After an arm for some errors, one for the others is a choice.
    let mut earlier = arm.parent()?.named_children().take_while(|it| *it != arm);
    if earlier.any(|it| it.text().starts_with("Err(")) {
        return None;
    }
    let (attempt, handler) = (arm.ancestors().nth(1)?.child("value")?, arm.child("value")?);
    let is_empty = handler.named_children().next().is_none() && !handler.is_leaf();
    Some(Catch {
        could_be_narrow: true,
        is_idiom: !is_empty || handler.text().starts_with(char::is_alphabetic),
        ..Catch::handled_by(handler, attempt, None)
    })
}
