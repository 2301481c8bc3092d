//! Rust: each `let` makes a new variable, and a macro's tokens and format strings read names.

use sprag_syntax::Node;

use super::mention::{Access, Kind, Mention};
use crate::nodes::{NodeExt, words};

pub const FUNCTIONS: &[&str] = &["function_item", "closure_expression", "async_block"];
const ITEM_SCOPES: &[&str] = &["block", "declaration_list", "source_file"];

pub(super) fn mentions(code: Node<'_>) -> Vec<Mention<'_>> {
    let mut mentions = Vec::new();
    for node in code.subtree() {
        match node.kind() {
            "identifier" | "type_identifier" | "shorthand_field_identifier" | "self" => {
                mentions.extend(mention(node));
            }
            "string_content" if node.enclosing(&["macro_invocation"]).is_some() => {
                mentions.extend(placeholders(node.text()).map(|name| Mention::within(node, name)));
            }
            _ => {}
        }
    }
    mentions
}

/// The names in `{name}` and `{:width$}`.
fn placeholders(format: &str) -> impl Iterator<Item = &str> {
    let opened = format.split("{{").flat_map(|part| part.split('{').skip(1));
    opened
        .filter_map(|it| it.split_once('}'))
        .flat_map(|(inside, _)| {
            let (name, style) = inside.split_once(':').unwrap_or((inside, ""));
            let widths = words(style).filter_map(|word| word.strip_suffix('$'));
            let widths = widths.map(|it| it.trim_start_matches(|c: char| c.is_ascii_digit()));
            [name].into_iter().chain(widths).filter(|it| !it.is_empty())
        })
}

fn mention(name: Node<'_>) -> Option<Mention<'_>> {
    let within = |scope, kind| Some(Mention::declaring(name, scope, 0, kind));
    match name.place() {
        ("scoped_identifier" | "scoped_type_identifier", "name")
        | ("label" | "lifetime" | "enum_variant", _) => None,
        ("self_parameter", _) => within(
            name.enclosing(&["function_item", "function_signature_item"])?,
            Kind::Value,
        ),
        ("type_parameter" | "const_parameter", "name") => {
            within(name.ancestors().nth(2)?, Kind::Item)
        }
        (holder, "name") if holder.ends_with("_item") || holder == "macro_definition" => {
            let scope = name.enclosing(ITEM_SCOPES)?;
            within(scope, Kind::Item)
                .filter(|_| !matches!(scope.parent_kind(), "impl_item" | "trait_item"))
        }
        ("token_tree", _) => in_macro(name),
        _ => as_target(name),
    }
}

fn in_macro(name: Node<'_>) -> Option<Mention<'_>> {
    let is_member = name
        .previous_sibling()
        .is_some_and(|it| it.is_any(&[".", "::"]));
    (!is_member).then(|| Mention::new(name, Access::Read))
}

fn is_part_of_pattern(node: &Node) -> bool {
    let (holder, field) = node.place();
    holder.ends_with("_pattern")
        && holder != "range_pattern"
        && !matches!(field, "type" | "condition")
}

fn as_target(name: Node<'_>) -> Option<Mention<'_>> {
    let whole = name.outward().find(|it| !is_part_of_pattern(it))?;
    let is_variant = name.text().starts_with(char::is_uppercase);
    let declared = (!is_variant).then(|| pattern(name, whole)).flatten();
    let assigned = whole
        .outward()
        .find(|it| it.parent_kind() != "tuple_expression")?;
    let access = match assigned.place() {
        ("assignment_expression", "left") => Access::Write,
        ("compound_assignment_expr", "left") => Access::Update,
        _ => Access::Read,
    };
    Some(declared.unwrap_or(Mention::new(name, access)))
}

fn pattern<'t>(name: Node<'t>, whole: Node<'t>) -> Option<Mention<'t>> {
    let holder = whole.parent()?;
    let within = |scope, from| Mention::declaring(name, scope, from, Kind::Value);
    let after = |field| holder.child(field).map_or(0, |it| it.span().end);
    Some(match whole.place() {
        ("let_declaration", "pattern") => {
            within(holder.parent()?, holder.span().end).valued(holder.has("="))
        }
        ("parameter", "pattern") => within(holder.ancestors().nth(1)?, 0),
        ("closure_parameters", _) => within(holder.parent()?, 0),
        ("for_expression", "pattern") => within(holder, after("value")),
        ("match_arm", "pattern") => within(holder, 0),
        ("let_condition", "pattern") => within(guarded_by(holder)?, holder.span().end),
        _ => return None,
    })
}

/// The code that runs if a `let` in a condition matches.
fn guarded_by(condition: Node<'_>) -> Option<Node<'_>> {
    condition.enclosing(&["if_expression", "while_expression", "match_arm"])
}

/// What `if let` binds is not there in its `else`.
pub(super) fn sees(scope: Node, node: Node) -> bool {
    !scope.child("alternative").is_some_and(|it| it.holds(node))
}
