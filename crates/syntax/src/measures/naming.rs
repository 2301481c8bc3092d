//! Names for functions that no change of layout or position alters.

use sprag_grammars::roles::Role;

use super::outline::Unit;
use crate::{Node, secrets};

/// The name of a file's code outside any function.
pub const TOP_LEVEL: &str = "<top level>";
const NAME_FIELDS: [&str; 4] = ["name", "key", "left", "property"];
const MAX_SCOPE_DEPTH: usize = 64;
const MAX_PART_CHARS: usize = 60;
const MAX_NAME_BYTES: usize = 400;

pub(super) fn qualified(node: Node, outer: &Unit) -> String {
    let own = match node.is(Role::Initializer) {
        true => None,
        false => own_name(node).or_else(|| is_anonymous(node).then(|| callback_name(node))),
    };
    within(outer, node, own)
}

/// A hash of a name, for facts that are only compared.
pub(super) fn hash(name: &str) -> u32 {
    xxhash_rust::xxh3::xxh3_64(name.as_bytes()) as u32
}

/// Puts the names of `outer`, and of the scopes between it and `node`, before `own`.
pub(super) fn within(outer: &Unit, node: Node, own: Option<String>) -> String {
    let between = node.ancestors().take(MAX_SCOPE_DEPTH);
    let between = between.take_while(|up| up.index() > outer.node.index());
    let scopes = between.filter(|up| up.is(Role::Scope));
    let mut parts: Vec<_> = own
        .into_iter()
        .chain(scopes.filter_map(scope_name))
        .collect();
    parts.extend((outer.node.index() > 0).then(|| outer.function.name.clone()));
    parts.reverse();
    let mut name = parts.join(node.tree().language().roles().separator);
    name.truncate(name.floor_char_boundary(MAX_NAME_BYTES));
    name
}

/// Whether a function neither has a name nor is directly given one.
pub(super) fn is_anonymous(function: Node) -> bool {
    function.child("name").is_none() && !holder(function).is_some_and(|up| up.is(Role::Scope))
}

/// Where a function starts, after its decorators.
pub(super) fn start(function: Node<'_>) -> Node<'_> {
    let mut parts = function.children();
    let first = parts.find(|part| !part.is_comment() && part.kind() != "decorator");
    first.unwrap_or(function)
}

fn holder(node: Node<'_>) -> Option<Node<'_>> {
    node.ancestors().find(|up| !up.is(Role::Parentheses))
}

fn own_name(function: Node) -> Option<String> {
    let name = spelling(function.child("name")?);
    Some(match function.child("receiver").and_then(type_name) {
        Some(receiver) => format!("{}.{name}", receiver.text()),
        None => name,
    })
}

/// The name of a type, without its path, its arguments or any pointer to it.
pub(super) fn type_name(written: Node<'_>) -> Option<Node<'_>> {
    let mut parts = written.walk(|part| part.kind() != "type_arguments");
    parts.find(|part| part.kind() == "type_identifier")
}

pub(super) fn scope_name(scope: Node) -> Option<String> {
    if let Some(name) = NAME_FIELDS.iter().find_map(|field| scope.child(field)) {
        let destructures = name.kind().ends_with("pattern");
        return (!destructures).then(|| spelling(name));
    }
    match (scope.child("type"), scope.child("trait")) {
        (Some(own), Some(of)) => Some(format!("<{} as {}>", spelling(own), spelling(of))),
        (Some(own), None) => Some(spelling(type_name(own).unwrap_or(own))),
        _ => scope
            .named_children()
            .next()
            .filter(|it| it.is_leaf())
            .map(spelling),
    }
}

/// `map(…)` for a callback of `rows.map`, and `get(/users)` where a string comes first.
fn callback_name(function: Node) -> String {
    let arguments = holder(function).filter(|up| up.is(Role::Arguments));
    let callee = arguments.and_then(|list| list.parent()?.named_children().next());
    let word = callee.and_then(|callee| callee.subtree().next_back());
    let Some(word) = word.filter(|word| word.is_named()) else {
        return "<anonymous>".to_owned();
    };
    let first = arguments.and_then(|list| list.named_children().next());
    // Names are cached and reported.
    let is_title =
        |first: &Node| first.is(Role::Word) && secrets::hidden(first.text()) == first.text();
    let title = first.filter(is_title).map(spelling);
    format!("{}({})", spelling(word), title.as_deref().unwrap_or("…"))
}

/// The text of a node, less all that a formatter may change.
pub(super) fn spelling(node: Node) -> String {
    let leaves = node.walk(|part| !part.is_comment());
    let leaves = leaves.filter(|part| part.is_leaf() && !part.is_comment());
    let letters = leaves.flat_map(|leaf| leaf.text().chars());
    let kept = letters.filter(|c| !c.is_control() && !matches!(c, '"' | '\'' | '`'));
    let text: String = kept.take(MAX_PART_CHARS).collect();
    text.replace(",>", ">").replace(",)", ")")
}
