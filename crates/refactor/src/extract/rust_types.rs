//! The types of Rust variables, as far as they are written down, and how a call can pass each.

use sprag_syntax::Node;

use super::signature::Signature;
use crate::bindings::{Bindings, Mention};
use crate::edit::Splices;
use crate::flow::macro_name;
use crate::nodes::{NodeExt, listed, words};
use crate::refusal::{Result, refusal, refuse_if, require};

const DEEPEST: u32 = 6;
const PRIMITIVES: &str =
    "bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize Duration Instant";
/// Only their `into…` methods take them by value, and dropping them frees memory.
const CONTAINERS: &str = "String Vec VecDeque PathBuf HashMap HashSet BTreeMap BTreeSet";
const BORROWING_METHODS: &str = "clone len iter display to_string contains get";
pub const FORMATTING_MACROS: &str = "format print println eprint eprintln write writeln panic anyhow bail debug info warn error trace \
    cformat format_args unreachable";

/// How a call hands over an input.
#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    Value,
    Borrowed,
    BorrowedMutably,
}

pub fn is_copy(written: &str) -> bool {
    let inner = written
        .strip_prefix("Option<")
        .and_then(|it| it.strip_suffix('>'));
    listed(PRIMITIVES, written)
        || written.starts_with('&') && !written.starts_with("&mut ")
        || inner.is_some_and(is_copy)
}

fn is_container(written: &str) -> bool {
    words(written)
        .next()
        .is_some_and(|it| listed(CONTAINERS, it))
}

/// Nobody can tell when a value of this type is dropped.
pub fn is_inert(written: &str) -> bool {
    written.starts_with('&')
        || words(written)
            .all(|it| listed(PRIMITIVES, it) || listed(CONTAINERS, it) || it == "Option")
}

pub fn is_mutable(name: Node) -> bool {
    name.previous_sibling()
        .is_some_and(|it| it.kind() == "mutable_specifier")
}

pub fn type_of(bindings: &Bindings, variable: usize, depth: u32) -> Option<String> {
    let name = bindings.variables[variable].node;
    let holder = name.parent().filter(|_| depth < DEEPEST)?;
    let inferred = || value_type(bindings, holder.child("value")?, depth + 1);
    match holder.kind() {
        "parameter" | "let_declaration" if holder.child("type").is_some() => {
            Some(holder.text_of("type").to_owned()).filter(|it| !words(it).any(|it| it == "_"))
        }
        "let_declaration" => inferred(),
        "for_expression" => item_type(&inferred()?),
        _ => None,
    }
}

fn item_type(list: &str) -> Option<String> {
    let slice = list
        .strip_prefix("&[")
        .and_then(|it| it.strip_suffix(']'))
        .filter(|it| !it.contains(';'));
    let element = slice.or_else(|| list.strip_prefix("&Vec<")?.strip_suffix('>'))?;
    Some(format!("&{element}"))
}

fn value_type(bindings: &Bindings, value: Node, depth: u32) -> Option<String> {
    let of = |part: Option<Node>| value_type(bindings, part?, depth + 1);
    match value.kind() {
        "type_cast_expression" => {
            Some(value.text_of("type").to_owned()).filter(|it| listed(PRIMITIVES, it))
        }
        "identifier" => type_of(bindings, bindings.variable_at(value)?, depth),
        "reference_expression" => of(value.child("value"))
            .filter(|_| !value.has("mutable_specifier"))
            .map(|it| format!("&{it}")),
        "try_expression" => first_argument(&of(value.first())?).map(str::to_owned),
        "call_expression" => called(bindings, value.child("function")?, depth),
        _ => literal(value).map(str::to_owned),
    }
}

/// The `T` of `Result<T, E>` or `Option<T>`.
pub fn first_argument(written: &str) -> Option<&str> {
    let (name, arguments) = written.strip_suffix('>')?.split_once('<')?;
    let mut depth = 0;
    let ends = |c: char| {
        depth += i32::from("<([".contains(c)) - i32::from(">)]".contains(c));
        depth == 0 && c == ','
    };
    let is_known = listed("Result Option", name.rsplit("::").next()?) && !arguments.contains("->");
    arguments.split(ends).next().filter(|_| is_known)
}

fn called(bindings: &Bindings, callee: Node, depth: u32) -> Option<String> {
    let object = || value_type(bindings, callee.child("value")?, depth + 1);
    let is_standard = || object().is_some_and(|it| has_length(&it));
    let found = match callee.text_of("field") {
        "to_string" => "String",
        "is_empty" | "is_some" | "is_none" | "is_ok" | "is_err" | "starts_with" | "ends_with"
        | "contains" => "bool",
        "len" if is_standard() => "usize",
        _ if listed(
            "String::new String::from String::with_capacity",
            callee.text(),
        ) =>
        {
            "String"
        }
        _ => return declared_result(callee).filter(|_| bindings.variable_at(callee).is_none()),
    };
    Some(found.to_owned())
}

/// Of a function that stands beside the one that calls it.
fn declared_result(callee: Node) -> Option<String> {
    let module = callee.ancestors().find(|it| {
        it.kind() == "source_file" || it.parent_kind() == "mod_item" && it.field() == "body"
    })?;
    let function = module
        .children()
        .find(|it| it.kind() == "function_item" && it.text_of("name") == callee.text())?;
    let is_simple =
        function.child("type_parameters").is_none() && !function.has("function_modifiers");
    function
        .child("return_type")
        .map(|it| it.text().to_owned())
        .filter(|it| is_simple && !it.contains("impl "))
}

/// Also rewrites the uses of what becomes a reference.
pub fn passing(
    signature: &Signature,
    variable: usize,
    written: &str,
    changes: &mut Splices,
) -> Result<Passing> {
    let (selection, declared) = (signature.selection, signature.variable(variable));
    let (name, is_mutable) = (declared.name, is_mutable(declared.node));
    let mentions = selection.host.bindings.mentions_of(variable);
    let inside = Vec::from_iter(
        mentions
            .clone()
            .map(|it| it.node)
            .filter(|&it| selection.holds(it)),
    );
    if is_copy(written) || written.starts_with("&mut ") {
        let lent = inside
            .iter()
            .find(|&&it| is_mutable && may_change_in_place(it));
        refuse_if!(it = lent, "line {} may change `{name}` in place", it.line());
        return Ok(Passing::Value);
    }
    require!(
        !signature.is_changed(variable, true),
        "the lines replace `{name}`, which owns its value"
    );
    let is_taken_apart = |it: Node| {
        it.field() == "value" && it.index() < selection.first.index() && !is_borrowed(it, written)
    };
    refuse_if!(
        it = mentions.into_iter().find(|it| is_taken_apart(it.node)),
        "line {} may move a part of `{name}`",
        it.node.line()
    );
    for &node in &inside {
        let refused = || {
            refusal!(
                "line {} may move `{name}`, so a reference to it will not do",
                node.line()
            )
        };
        as_reference(node, written, is_mutable, changes).ok_or_else(refused)?;
    }
    Ok(if is_mutable {
        Passing::BorrowedMutably
    } else {
        Passing::Borrowed
    })
}

fn may_change_in_place(name: Node) -> bool {
    let is_matched = name.parent().is_some_and(|it| {
        it.is_any(&["match_expression", "let_condition", "let_declaration"])
            && it.text().contains("ref mut")
    });
    let lent = name
        .parent()
        .is_some_and(|it| it.kind() == "reference_expression" && it.has("mutable_specifier"));
    let is_formatted = name
        .enclosing(&["macro_invocation"])
        .is_some_and(|it| listed(FORMATTING_MACROS, macro_name(it)));
    lent || is_matched
        || name.parent_kind() == "field_expression"
        || name.parent_kind() == "token_tree" && !is_formatted
}

fn borrows(method: &str, written: Option<&str>) -> bool {
    let takes_self = method.starts_with("into")
        || method == "leak"
        || method.ends_with("_and")
        || method.ends_with("_or");
    !takes_self
        && (written.is_some_and(is_container)
            || listed(BORROWING_METHODS, method)
            || method.starts_with("as_")
            || method.starts_with("is_"))
}

/// Whether this use of a variable, or of a field of it, only borrows.
fn is_borrowed(name: Node, written: &str) -> bool {
    let is_object = |it: &Node| {
        it.place() == ("field_expression", "value")
            || it.parent_kind() == "index_expression" && it.next_named().is_some()
    };
    let whole = name.outward().find(|it| !is_object(it)).unwrap_or(name);
    let own = (whole.child("value") == Some(name)).then_some(written);
    let is_indexed =
        name.parent_kind() == "index_expression" && whole != name && is_container(written);
    is_indexed
        || whole.parent_kind() == "reference_expression"
        || whole.field() == "function" && borrows(whole.text_of("field"), own)
}

fn as_reference(name: Node, written: &str, is_mutable: bool, changes: &mut Splices) -> Option<()> {
    let holder = name.parent()?;
    match holder.kind() {
        "reference_expression" if is_mutable => changes.insert(name.bytes().start, "*"),
        "reference_expression" => changes.replace(holder.bytes().start..name.bytes().start, ""),
        "string_literal" | "raw_string_literal" => {}
        "token_tree" => return is_only_formatted(name, written).then_some(()),
        _ => return is_borrowed(name, written).then_some(()),
    }
    Some(())
}

fn is_only_formatted(name: Node, written: &str) -> bool {
    let is_argument = name
        .ancestors()
        .nth(1)
        .is_some_and(|it| listed(FORMATTING_MACROS, macro_name(it)));
    let after = Vec::from_iter(name.later_siblings().take(3).map(Node::text));
    let is_first = name.previous_sibling().is_some_and(|it| it.kind() == "(");
    match after[..] {
        [".", method, arguments] => arguments.starts_with('(') && borrows(method, Some(written)),
        [next, ..] => {
            is_argument
                && matches!(next, "," | ")")
                && name
                    .previous_sibling()
                    .is_some_and(|it| it.kind() == "," || is_first && is_container(written))
        }
        [] => false,
    }
}

/// A call borrows all of a variable, where the lines may have borrowed only a part of it.
pub fn check_exclusive(signature: &Signature, variable: usize) -> Result<()> {
    let (selection, bindings) = (signature.selection, &signature.selection.host.bindings);
    let name = signature.variable(variable).name;
    let earlier = bindings
        .mentions_of(variable)
        .filter(|it| it.declares.is_none() && it.node.index() < selection.first.index());
    for mention in earlier {
        let source = mention.node.outward().find(|it| {
            it.field() == "value"
                && matches!(
                    it.parent_kind(),
                    "let_declaration" | "let_condition" | "for_expression" | "match_expression"
                )
        });
        let Some(holder) = source.and_then(Node::parent) else {
            continue;
        };
        let is_owned = |at: usize| {
            type_of(bindings, at, 0).is_some_and(|it| is_inert(&it) && !it.contains('&'))
        };
        let lasts =
            |at: usize| bindings.variables[at].scope.holds(selection.first) && !is_owned(at);
        let declared = bindings
            .among(holder.indices())
            .iter()
            .filter(|it| it.declares.is_some());
        let is_held =
            holder.holds(selection.first) || declared.filter_map(|it| it.variable).any(lasts);
        require!(
            !is_held,
            "line {} may still borrow from `{name}`",
            holder.line()
        );
    }
    Ok(())
}

/// Whether the code inside the lines, or that outside, may need the variable to be `mut`.
pub fn is_mutated(signature: &Signature, variable: usize, inside: bool) -> bool {
    let selection = signature.selection;
    let mutates = |it: &Mention| {
        let is_part =
            |it: &Node| matches!(it.parent_kind(), "field_expression" | "index_expression");
        let whole = it.node.outward().find(|it| !is_part(it)).unwrap_or(it.node);
        let is_called = whole.field() == "function"
            && !borrows(whole.text_of("field"), None)
            && !whole.text_of("field").starts_with("into");
        let is_set = matches!(
            whole.place(),
            ("assignment_expression" | "compound_assignment_expr", "left")
        );
        let is_written_to = it
            .node
            .enclosing(&["macro_invocation"])
            .is_some_and(|it| listed("write writeln", macro_name(it)));
        is_called || is_set || is_written_to || is_mutable(whole)
    };
    let mentions = selection.host.bindings.mentions_of(variable);
    mentions
        .filter(|it| it.declares.is_none() && selection.holds(it.node) == inside)
        .any(mutates)
}

fn literal(value: Node) -> Option<&'static str> {
    let is_suffix = |it: &&str| it.starts_with(['i', 'u']) && value.text().ends_with(it);
    match value.kind() {
        "boolean_literal" => Some("bool"),
        "string_literal" => value.text().starts_with('"').then_some("&str"),
        "integer_literal" => PRIMITIVES.split(' ').find(is_suffix),
        "macro_invocation" => (macro_name(value) == "format").then_some("String"),
        "binary_expression" => {
            listed("== != < > <= >= && ||", value.text_of("operator")).then_some("bool")
        }
        _ => None,
    }
}

fn has_length(written: &str) -> bool {
    is_container(written) || written == "&str" || written.starts_with("&[")
}
