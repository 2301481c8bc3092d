//! Python: an assignment anywhere in a function makes the name local to all of it.

use rustc_hash::FxHashSet;
use sprag_syntax::Node;

use super::mention::{Access, Kind, Mention};
use crate::nodes::{NodeExt, words};

pub const COMPREHENSIONS: &[&str] = &[
    "list_comprehension",
    "set_comprehension",
    "dictionary_comprehension",
    "generator_expression",
];
const BODIES: &[&str] = &["function_definition", "lambda", "class_definition"];
const TARGET_LISTS: &[&str] = &[
    "pattern_list",
    "tuple_pattern",
    "list_pattern",
    "list_splat_pattern",
    "dictionary_splat_pattern",
    "tuple",
    "list",
    "list_splat",
    "expression_list",
    "parenthesized_expression",
];
pub const IMPORTS: &[&str] = &[
    "import_statement",
    "import_from_statement",
    "future_import_statement",
];
pub const REDIRECTS: &[&str] = &["global_statement", "nonlocal_statement"];

pub(super) fn mentions(code: Node<'_>) -> Vec<Mention<'_>> {
    let mut redirected = FxHashSet::default();
    let mut mentions = Vec::new();
    for node in code.subtree() {
        match node.kind() {
            "identifier" if REDIRECTS.contains(&node.parent_kind()) => {
                redirected.extend([(owner(node).index(), node.text())])
            }
            "identifier" => mentions.extend(mention(node)),
            _ => mentions.extend(in_quoted_type(node)),
        }
    }
    for mention in &mut mentions {
        let name = mention.name;
        mention
            .declares
            .take_if(|it| redirected.contains(&(it.scope.index(), name)));
    }
    mentions
}

fn in_quoted_type(node: Node<'_>) -> impl Iterator<Item = Mention<'_>> {
    let is_type = node.kind() == "string_content" && is_quoted_type(node);
    words(if is_type { node.text() } else { "" }).map(move |name| Mention::within(node, name))
}

/// Whether code at `node` sees the names of `scope`, which is around it.
pub(super) fn sees(scope: Node, node: Node) -> bool {
    match scope.kind() {
        "function_definition" | "lambda" => runs_in(scope, node),
        "class_definition" => owner(node) == scope,
        _ => {
            let source = scope
                .child_of_kind("for_in_clause")
                .and_then(|it| it.child("right"));
            !source.is_some_and(|it| it.holds(node))
        }
    }
}

fn runs_in(scope: Node, node: Node) -> bool {
    scope.child("body").is_some_and(|body| body.holds(node))
}

/// The function, class or module whose code `node` is.
fn owner(node: Node<'_>) -> Node<'_> {
    let mut bodies = node.ancestors().filter(|up| up.is_any(BODIES));
    let found = bodies.find(|&up| runs_in(up, node));
    found.unwrap_or(node.tree().root())
}

fn is_quoted_type(content: Node) -> bool {
    let holder = content.parent().and_then(Node::parent);
    let call = holder
        .filter(|it| it.first() == content.parent())
        .and_then(Node::parent);
    let is_value =
        |up: Node| up.is_any(&["generic_type", "subscript"]) && up.text().starts_with("Literal");
    let in_type = content
        .enclosing(&["type", "call"])
        .is_some_and(|it| it.kind() == "type");
    in_type && !content.ancestors().any(is_value)
        || call.is_some_and(|it| it.text_of("function").ends_with("cast"))
}

fn mention(name: Node<'_>) -> Option<Mention<'_>> {
    let local = Mention::declaring(name, owner(name), 0, Kind::Value);
    match name.place() {
        ("attribute", "attribute") | ("keyword_argument", "name") | ("keyword_pattern", _) => None,
        ("function_definition" | "class_definition" | "named_expression", "name") => Some(local),
        ("aliased_import" | "as_pattern", _) if name.next_named().is_none() => Some(local),
        ("splat_pattern", _) => Some(local),
        ("dotted_name", _) => in_dotted_name(name, local),
        _ => Some(as_target(name, local)),
    }
}

fn in_dotted_name<'t>(name: Node<'t>, local: Mention<'t>) -> Option<Mention<'t>> {
    let dotted = name.parent().filter(|it| it.first() == Some(name))?;
    match dotted.place() {
        (_, "module_name") | ("aliased_import" | "relative_import", _) => None,
        (_, "name") => Some(local),
        ("class_pattern", _) => Some(Mention::new(name, Access::Read)),
        _ if name.next_named().is_none() => Some(local),
        _ => Some(Mention::new(name, Access::Read)),
    }
}

fn as_target<'t>(name: Node<'t>, local: Mention<'t>) -> Mention<'t> {
    let whole = name
        .outward()
        .find(|it| !TARGET_LISTS.contains(&it.parent_kind()));
    let whole = whole.unwrap_or(name);
    let with = |access| Mention { access, ..local };
    let within = |kinds| {
        let scope = name.enclosing(kinds).unwrap_or(name);
        Mention::declaring(name, scope, 0, Kind::Value)
    };
    match whole.place() {
        ("assignment", "left") => local.valued(whole.parent().is_some_and(|it| it.has("="))),
        ("for_statement", "left") | ("as_pattern_target", _) => local,
        ("augmented_assignment", "left") => with(Access::Update),
        ("delete_statement", _) => with(Access::Delete),
        ("for_in_clause", "left") => within(COMPREHENSIONS),
        ("parameters" | "lambda_parameters" | "typed_parameter", "")
        | ("default_parameter" | "typed_default_parameter", "name") => within(BODIES),
        _ => as_alias(name, local),
    }
}

/// The name that a `type` statement declares, or else a plain read.
fn as_alias<'t>(name: Node<'t>, local: Mention<'t>) -> Mention<'t> {
    let mut heads = name
        .outward()
        .take_while(|it| it.span().start == name.span().start);
    match heads.any(|it| it.place() == ("type_alias_statement", "left")) {
        true => local,
        false => Mention::new(name, Access::Read),
    }
}
