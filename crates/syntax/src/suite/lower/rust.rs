//! The Rust nodes that need more than a row in the table.

use sprag_grammars::testing::{IDLE_ATTRIBUTES, Op, Operator, Wildcard};

use super::{
    Lowering, Term, and, between, build, first_of, import, literal, marked, name, pair,
    rust_tokens, span, text_of,
};
use crate::Node;

pub(super) fn special(l: Lowering, node: Node) -> Option<Term> {
    Some(match node.kind() {
        "source_file" | "declaration_list" => items(l, node, Op::Sequence),
        "block" => items(l, node, Op::Block),
        "parameters" => items(l, node, Op::List),
        "array_expression" => array(l, node),
        "string_literal" | "raw_string_literal" => literal::string(l, node),
        "char_literal" => literal::character(node),
        "expression_statement" => statement(l, node),
        "call_expression" => call(l, node),
        "try_expression" => unwrap(l, node),
        "unary_expression" | "reference_expression" => unary(l, node),
        "type_cast_expression" => cast(l, node),
        "range_expression" => range(l, node),
        "let_chain" => l.parts(node, "*").into_iter().reduce(and)?,
        "scoped_identifier" | "scoped_type_identifier" => path(l, node),
        "struct_expression" => record(node.child("name")?, l.parts(node.child("body")?, "*")),
        "struct_pattern" => record(node.child("type")?, l.parts(node, "*").split_off(1)),
        "shorthand_field_initializer" | "field_pattern" => field(l, node),
        "match_arm" => arm(l, node)?,
        "or_pattern" => alternatives(l, node),
        "function_item" => function(l, node),
        "use_declaration" => Term::plain(Op::Sequence, uses(node.child("argument")?, &[])),
        "macro_invocation" => rust_tokens::invocation(l, node),
        "macro_definition" => rust_tokens::definition(l, node),
        "token_tree" => rust_tokens::loose(l, node),
        "attribute_item" | "inner_attribute_item" => {
            rust_tokens::attribute(l, node.child_of_kind("attribute")?)
        }
        _ => return None,
    })
}

/// Joins each attribute to its item, and finds the examples in documentation.
fn items(l: Lowering, node: Node, op: Op) -> Term {
    let (mut items, mut outer, mut inner, mut docs) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for child in node.children().filter(|child| child.is_named()) {
        match child.kind() {
            "line_comment" | "block_comment" => docs.extend(child.child("doc")),
            "attribute_item" => outer.extend(attribute(l, child)),
            "inner_attribute_item" => inner.extend(attribute(l, child)),
            _ => items.push(marked(std::mem::take(&mut outer), l.term(child))),
        }
    }
    items.retain(Term::exists);
    after_their_modules(&mut items);
    items.splice(0..0, examples(l, &docs));
    marked(inner, l.make(node, op, "", items))
}

fn attribute(l: Lowering, node: Node) -> Option<Term> {
    let name = node.child_of_kind("attribute")?.named_children().next()?;
    (!IDLE_ATTRIBUTES.contains(&name.text())).then(|| l.term(node))
}

/// A `use` may stand above the inline module that it names.
fn after_their_modules(items: &mut [Term]) {
    let modules = items
        .iter()
        .filter_map(Term::as_module)
        .filter(|module| module.body().exists());
    let modules: Vec<_> = modules.map(|module| module.label.clone()).collect();
    items.sort_by_key(|item| {
        let source = first_of(item)
            .as_let()
            .and_then(|it| it.value().as_import());
        source.is_some_and(|source| modules.contains(&source.label))
    });
}

fn examples(l: Lowering, docs: &[Node]) -> Vec<Term> {
    let mut lines = docs
        .iter()
        .flat_map(|doc| (doc.line() + l.lines_before..).zip(doc.text().lines()));
    let fence = |text: &str| {
        ["```", "~~~"]
            .iter()
            .any(|fence| text.trim_start().starts_with(fence))
    };
    let mut examples = Vec::new();
    while let Some((line, opening)) = lines.find(|(_, text)| fence(text)) {
        let flags = opening
            .split(['`', '~', ',', ' '])
            .filter(|flag| !flag.is_empty());
        let code = lines.by_ref().take_while(|(_, text)| !fence(text));
        let code: Vec<_> = code.map(|(_, text)| shown(text.trim())).collect();
        examples.push(Term::written(
            Op::Example,
            &code.join("\n"),
            flags.map(name).collect(),
            line..=line,
        ));
    }
    examples
}

/// A line of an example, without the `#` that hides it from readers.
fn shown(line: &str) -> &str {
    line.strip_prefix("# ")
        .unwrap_or(if line == "#" { "" } else { line })
}

fn array(l: Lowering, node: Node) -> Term {
    match node.child("length") {
        Some(_) => l.make(node, Op::Other, "repeat", l.parts(node, "*")),
        None => items(l, node, Op::List),
    }
}

fn statement(l: Lowering, node: Node) -> Term {
    match node.child_of_kind(";") {
        Some(_) => l.make(node, Op::Statement, "", l.parts(node, "0")),
        None => l.part(node, "0"),
    }
}

fn unwrap(l: Lowering, node: Node) -> Term {
    l.call(
        node,
        build::member(l.part(node, "0"), "unwrap"),
        Term::default(),
    )
}

fn unary(l: Lowering, node: Node) -> Term {
    let operand = l.part(node, "$");
    if node.child_of_kind("mutable_specifier").is_some() {
        return build::unary(Operator::Reference, operand);
    }
    match node.children().next().map_or("", Node::kind) {
        "&" | "*" => operand,
        operator => l.make(node, Op::Unary, literal::operator(operator), vec![operand]),
    }
}

/// A cast of anything but a literal may lose a part of the value.
fn cast(l: Lowering, node: Node) -> Term {
    let parts = l.parts(node, "value type");
    match &parts[..] {
        [value, _] if value.op == Op::Number => value.clone(),
        _ => l.make(node, Op::Other, "cast", parts),
    }
}

fn call(l: Lowering, node: Node) -> Term {
    let arguments = l.part(node, "arguments");
    let within = node
        .child("function")
        .and_then(|it| within(l, it, first_of(&arguments)));
    within.unwrap_or_else(|| l.call(node, l.part(node, "function"), arguments))
}

/// `(a..b).contains(&value)` is two comparisons.
fn within(l: Lowering, method: Node, value: &Term) -> Option<Term> {
    let receiver = method
        .child("value")
        .filter(|_| text_of(method, "field") == "contains")?;
    let range = receiver.child_of_kind("range_expression")?;
    let [start, end, _] = between(l, range, &["..", "..="]);
    let below = range
        .child_of_kind("..=")
        .map_or(Operator::Less, |_| Operator::AtMost);
    let limits = [(Operator::AtLeast, start), (below, end)]
        .into_iter()
        .filter(|(_, limit)| limit.exists());
    limits
        .map(|(sign, limit)| build::binary(sign, value.clone(), limit))
        .reduce(and)
}

fn range(l: Lowering, node: Node) -> Term {
    let [start, mut end, step] = between(l, node, &["..", "..="]);
    if node.child_of_kind("..=").is_some() {
        end = build::binary(Operator::Plus, end, Term::leaf(Op::Number, "1"));
    }
    span(start, end, step)
}

fn path(l: Lowering, node: Node) -> Term {
    let owner = l.part(node, "path");
    let owner = match owner.op {
        Op::Name => Term::leaf(Op::Namespace, &owner.label),
        _ => owner,
    };
    l.make(node, Op::Member, text_of(node, "name"), vec![owner])
}

/// The fields that are named override those of `..base`.
fn record(type_name: Node, mut fields: Vec<Term>) -> Term {
    fields.sort_by_key(|field| field.op != Op::Spread);
    let label = type_name.text().rsplit("::").next().unwrap_or_default();
    Term::new(Op::Map, label, fields)
}

fn field(l: Lowering, node: Node) -> Term {
    let key = node.child("name").unwrap_or(node).text();
    pair(
        key,
        node.child("pattern")
            .map_or_else(|| name(key), |pattern| l.term(pattern)),
    )
}

/// A leading `|` adds none.
fn alternatives(l: Lowering, node: Node) -> Term {
    match &l.parts(node, "*")[..] {
        [only] => only.clone(),
        several => l.make(node, Op::Any, Wildcard::OneOf.name(), several.to_vec()),
    }
}

fn arm(l: Lowering, node: Node) -> Option<Term> {
    let head = node.child("pattern")?;
    let pattern = l.term(head.children().next()?);
    let parts = vec![pattern, l.part(head, "condition"), l.part(node, "value")];
    Some(l.make(node, Op::Arm, "", parts))
}

fn function(l: Lowering, node: Node) -> Term {
    if l.is_outline {
        let text = Term::leaf(Op::Other, node.text());
        return l.function(node, text_of(node, "name"), Term::default(), text);
    }
    l.function(
        node,
        text_of(node, "name"),
        l.part(node, "parameters"),
        l.part(node, "body"),
    )
}

fn uses(node: Node, prefix: &[&str]) -> Vec<Term> {
    let written = match node.kind() {
        "use_list" => "",
        "scoped_use_list" | "use_as_clause" => text_of(node, "path"),
        _ => node.text(),
    };
    let steps = written
        .split("::")
        .map(str::trim)
        .filter(|step| !step.is_empty());
    let mut path: Vec<_> = prefix.iter().copied().chain(steps).collect();
    if let Some(list) = node
        .child("list")
        .or((node.kind() == "use_list").then_some(node))
    {
        return list
            .named_children()
            .flat_map(|item| uses(item, &path))
            .collect();
    }
    path.pop_if(|last| *last == "self");
    let last = path.last().copied().unwrap_or_default();
    path.pop_if(|last| *last == "*");
    let local = node.child("alias").map_or(last, Node::text);
    let binding = path
        .split_first()
        .map(|(module, inside)| import(local, module, inside));
    binding.into_iter().collect()
}
