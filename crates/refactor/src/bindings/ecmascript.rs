//! JavaScript and TypeScript: `let` and `const` belong to a block, `var` to a function.

use sprag_syntax::Node;

use super::mention::{Access, Kind, Mention};
use crate::nodes::NodeExt;

pub const FUNCTIONS: &[&str] = &[
    "function_declaration",
    "function_expression",
    "generator_function",
    "generator_function_declaration",
    "arrow_function",
    "method_definition",
    "class_static_block",
];
pub const CLASSES: &[&str] = &["class", "class_declaration", "abstract_class_declaration"];
const BLOCKS: &[&str] = &["statement_block", "switch_body", "for_statement", "program"];
const NAMES: &[&str] = &[
    "identifier",
    "type_identifier",
    "shorthand_property_identifier",
    "shorthand_property_identifier_pattern",
];

pub(super) fn mentions(code: Node<'_>) -> Vec<Mention<'_>> {
    let names = code.subtree().filter(|node| node.is_any(NAMES));
    names
        .filter(|&name| !is_foreign(name))
        .filter_map(mention)
        .collect()
}

/// A name of another module, of a namespace's member, or of an HTML tag.
fn is_foreign(name: Node) -> bool {
    let statement = || name.enclosing(&["export_statement"]);
    match name.place() {
        ("import_specifier", "name") => name.next_named().is_some(),
        ("export_specifier", "name") => statement().is_some_and(|it| it.has("from")),
        ("export_specifier" | "namespace_export", _) | ("nested_type_identifier", "name") => true,
        ("jsx_opening_element" | "jsx_closing_element" | "jsx_self_closing_element", _) => {
            name.text().starts_with(char::is_lowercase)
        }
        _ => false,
    }
}

fn in_block(name: Node<'_>, kind: Kind) -> Option<Mention<'_>> {
    Some(Mention::declaring(name, name.enclosing(BLOCKS)?, 0, kind))
}

fn mention(name: Node<'_>) -> Option<Mention<'_>> {
    let in_ancestor = |levels, kind| {
        Some(Mention::declaring(
            name,
            name.ancestors().nth(levels)?,
            0,
            kind,
        ))
    };
    match name.place() {
        (
            "function_declaration" | "generator_function_declaration" | "function_signature",
            "name",
        ) => in_block(name, Kind::Hoisted),
        ("class_declaration" | "abstract_class_declaration" | "enum_declaration", "name")
        | ("interface_declaration" | "type_alias_declaration" | "internal_module", "name") => {
            in_block(name, Kind::Item)
        }
        (
            "import_specifier" | "import_clause" | "namespace_import" | "import_require_clause",
            _,
        ) => in_block(name, Kind::Hoisted),
        ("function_expression" | "generator_function" | "class", "name") => {
            in_ancestor(0, Kind::Item)
        }
        ("type_parameter" | "mapped_type_clause", "name") => in_ancestor(
            2 - usize::from(name.parent_kind() == "mapped_type_clause"),
            Kind::Item,
        ),
        _ => as_target(name),
    }
}

fn is_part_of_target(node: &Node) -> bool {
    matches!(
        node.place(),
        ("object_pattern" | "array_pattern" | "rest_pattern", _)
            | ("parenthesized_expression" | "non_null_expression", _)
            | ("pair_pattern", "value")
            | ("assignment_pattern" | "object_assignment_pattern", "left")
            | ("required_parameter" | "optional_parameter", "pattern")
    ) || node.parent_kind() == "as_expression" && node.next_named().is_some()
}

fn as_target(name: Node<'_>) -> Option<Mention<'_>> {
    let whole = name.outward().find(|it| !is_part_of_target(it))?;
    let holder = whole.parent()?;
    let within = |scope| Mention::declaring(name, scope, 0, Kind::Value);
    Some(match whole.place() {
        ("variable_declarator", "name") => {
            declared(name, holder.parent()?)?.valued(holder.has("="))
        }
        ("formal_parameters", _) => within(holder.parent()?),
        ("arrow_function" | "catch_clause", "parameter") => within(holder),
        ("for_in_statement", "left") => declared(name, holder)?,
        ("assignment_expression", "left") => Mention::new(name, Access::Write),
        ("augmented_assignment_expression", "left") | ("update_expression", _) => {
            Mention::new(name, Access::Update)
        }
        _ => Mention::new(name, Access::Read),
    })
}

/// `statement` is a declaration, or a `for … of` that may have a keyword.
fn declared<'t>(name: Node<'t>, statement: Node<'t>) -> Option<Mention<'t>> {
    let scope = match (statement.has("var"), statement.kind()) {
        (true, _) => name.enclosing(FUNCTIONS).unwrap_or(name.tree().root()),
        (_, "for_in_statement") if statement.child("kind").is_none() => {
            return Some(Mention::new(name, Access::Write));
        }
        (_, "for_in_statement") => statement,
        _ => name.enclosing(BLOCKS)?,
    };
    Some(Mention::declaring(name, scope, 0, Kind::Value))
}
