//! Go: a local name is visible from the end of its declaration to the end of its block.

use sprag_syntax::Node;

use super::mention::{Access, Kind, Mention};
use crate::nodes::NodeExt;

pub const FUNCTIONS: &[&str] = &["function_declaration", "method_declaration", "func_literal"];
const SCOPES: &[&str] = &[
    "block",
    "if_statement",
    "for_statement",
    "expression_switch_statement",
    "type_switch_statement",
    "expression_case",
    "type_case",
    "default_case",
    "communication_case",
    "source_file",
];

pub(super) fn mentions(code: Node<'_>) -> Vec<Mention<'_>> {
    let is_name = |node: &Node| {
        node.is_any(&["identifier", "type_identifier", "package_identifier"]) && node.text() != "_"
    };
    code.subtree().filter(is_name).filter_map(mention).collect()
}

fn mention(name: Node<'_>) -> Option<Mention<'_>> {
    let holder = name.parent()?;
    match name.place() {
        ("qualified_type", "name") | ("package_clause" | "import_spec", _) => None,
        ("parameter_declaration" | "variadic_parameter_declaration", "name") => {
            parameter(name, Kind::Value)
        }
        ("type_parameter_declaration", "name") => parameter(name, Kind::Item),
        ("var_spec", "name") => declared(name, holder.span().end, Kind::Value),
        ("const_spec" | "type_spec" | "type_alias" | "function_declaration", "name") => {
            declared(name, holder.span().start, Kind::Item)
        }
        ("inc_statement" | "dec_statement", _) => Some(Mention::new(name, Access::Update)),
        _ => in_expression(name, holder),
    }
}

/// In `T{key: 1}` the key is a field, unless `T` is a map.
pub fn is_field_key(name: Node) -> bool {
    let is_key = name
        .parent()
        .is_some_and(|it| it.place() == ("keyed_element", "key"));
    let literal = name.enclosing(&["composite_literal"]).filter(|_| is_key);
    let is_direct = literal == name.ancestors().nth(3);
    literal.is_some_and(|it| !is_direct || !it.text_of("type").starts_with("map["))
}

fn parameter(name: Node<'_>, kind: Kind) -> Option<Mention<'_>> {
    let function = name.ancestors().nth(2)?;
    let body = function.child("body").filter(|_| kind == Kind::Value);
    Some(Mention::declaring(name, body.unwrap_or(function), 0, kind))
}

fn declared(name: Node<'_>, from: u32, kind: Kind) -> Option<Mention<'_>> {
    let scope = name.enclosing(SCOPES)?;
    let from = if scope.parent().is_some() { from } else { 0 };
    Some(Mention::declaring(name, scope, from, kind))
}

fn target<'t>(name: Node<'t>, statement: Node<'t>) -> Option<Mention<'t>> {
    if statement.has(":=") {
        let value = statement.child("value").unwrap_or(statement);
        return declared(name, value.span().end, Kind::Value);
    }
    let access = if statement.has("=") {
        Access::Write
    } else {
        Access::Update
    };
    Some(Mention::new(name, access))
}

fn in_expression<'t>(name: Node<'t>, holder: Node<'t>) -> Option<Mention<'t>> {
    if holder.kind() == "expression_list" && matches!(holder.field(), "left" | "alias") {
        return target(name, holder.parent()?);
    }
    (!is_field_key(name)).then(|| Mention::new(name, Access::Read))
}
