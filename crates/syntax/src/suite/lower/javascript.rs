//! The JavaScript and TypeScript nodes that need more than a row in the table.

use sprag_grammars::testing::{Builtin, Op, Operator};

use super::{
    Lowering, Term, build, embedded, first_of, import, literal, name, pair, spelled, text_of,
};
use crate::Node;

pub(super) fn special(l: Lowering, node: Node) -> Option<Term> {
    Some(match node.kind() {
        "string" | "template_string" => literal::string(l, node),
        "binary_expression" => binary(l, node),
        "update_expression" => l.step(node),
        "pair" => entry(l, node),
        "call_expression" => call(l, node),
        "new_expression" => l.call(node, l.part(node, "constructor"), l.part(node, "arguments")),
        "shorthand_property_identifier" | "shorthand_property_identifier_pattern" => {
            pair(node.text(), name(node.text()))
        }
        "object_assignment_pattern" => with_default(l, node),
        "function_declaration" | "generator_function_declaration" => {
            function(l, node, text_of(node, "name"))
        }
        "arrow_function" | "function_expression" | "generator_function" => function(l, node, ""),
        "method_definition" => method(l, node),
        "type_alias_declaration" => literal_type(l, node).unwrap_or_else(|| type_check(l, node)),
        "for_statement" => counting_loop(l, node),
        "import_statement" => imports(node),
        "export_statement" => exports(l, node),
        _ => return None,
    })
}

fn literal_type(l: Lowering, node: Node) -> Option<Term> {
    let is_plain = |it: &Node| it.kind() == "union_type" && !it.text().contains(['{', '<', '(']);
    l.choices(
        node,
        text_of(node, "name"),
        node.child("value").filter(is_plain)?,
    )
}

/// `==` converts its sides, which matters unless one of them is `null` or a `typeof`.
fn binary(l: Lowering, node: Node) -> Term {
    let (operator, sides) = (text_of(node, "operator"), l.parts(node, "left right"));
    let is_plain =
        |side: &Term| side.is(Op::Constant, "null") || side.operator() == Some(Operator::TypeOf);
    if operator == "==" && !sides.iter().any(is_plain) {
        return l.make(node, Op::Builtin, Builtin::Coerced.name(), sides);
    }
    l.make(
        node,
        Op::Binary,
        literal::operator(operator),
        leaning_left(operator, sides),
    )
}

/// The sides of `(a && b) && c` for those of `a && (b && c)`.
fn leaning_left(operator: &str, sides: Vec<Term>) -> Vec<Term> {
    let label = literal::operator(operator);
    let [left, right] = &sides[..] else {
        return sides;
    };
    match right.as_binary() {
        Some(inner) if matches!(operator, "&&" | "||" | "??") && *inner.label == *label => {
            let start = leaning_left(operator, vec![left.clone(), inner.left().clone()]);
            vec![Term::new(Op::Binary, label, start), inner.right().clone()]
        }
        _ => sides,
    }
}

fn entry(l: Lowering, node: Node) -> Term {
    l.make(
        node,
        Op::Pair,
        "",
        vec![key(l, node, "key"), l.part(node, "value")],
    )
}

/// A key is a text, with or without its quotes.
fn key(l: Lowering, node: Node, field: &str) -> Term {
    let key = l.part(node, field);
    match key.op {
        Op::Number => Term::leaf(Op::Text, &key.label),
        _ => key,
    }
}

fn call(l: Lowering, node: Node) -> Term {
    let (callee, arguments) = (l.part(node, "function"), l.part(node, "arguments"));
    let module = first_of(&arguments);
    if matches!(text_of(node, "function"), "require" | "import") && module.op == Op::Text {
        return Term::leaf(Op::Import, &module.label);
    }
    // The grammar reads `await f<T>()` as `(await f)<T>()`.
    if node
        .child("function")
        .is_some_and(|callee| callee.kind() == "await_expression")
    {
        return Term::new(
            Op::Await,
            "await",
            vec![l.call(node, first_of(&callee).clone(), arguments)],
        );
    }
    match node.child("arguments").map(Node::kind) {
        Some("template_string") => tagged(l, node, callee, arguments),
        _ => l.call(node, callee, arguments),
    }
}

fn tagged(l: Lowering, node: Node, tag: Term, template: Term) -> Term {
    if text_of(node, "function") == literal::RAW_TAG {
        return template;
    }
    if tag.is(Op::Member, "each") && template.op == Op::Template {
        return l.make(node, Op::Call, "", vec![tag, tagged_table(&template)]);
    }
    let unformatted = embedded::unformatted(&tag, &template);
    l.call(node, tag, unformatted.unwrap_or(template))
}

/// The rows of ``each`a | b  ${1} | ${2}` ``, as maps.
fn tagged_table(template: &Term) -> Term {
    let columns: Vec<_> = first_of(template).label.split('|').map(str::trim).collect();
    let cells: Vec<_> = template.parts.iter().skip(1).step_by(2).collect();
    let rows = cells.chunks(columns.len()).map(|row| {
        let cells = columns.iter().zip(row);
        let pairs = cells.map(|(column, &cell)| pair(column, cell.clone()));
        Term::plain(Op::Map, pairs.collect())
    });
    Term::plain(Op::List, rows.collect())
}

fn with_default(l: Lowering, node: Node) -> Term {
    let key = text_of(node, "left");
    pair(
        key,
        Term::plain(Op::Parameter, vec![name(key), l.part(node, "right")]),
    )
}

fn function(l: Lowering, node: Node, name: &str) -> Term {
    let parameters = match node.child("parameter") {
        Some(only) => Term::plain(Op::List, vec![l.term(only)]),
        None => l.part(node, "parameters"),
    };
    l.function(node, name, parameters, l.part(node, "body"))
}

fn method(l: Lowering, node: Node) -> Term {
    if node.parent().is_some_and(|owner| owner.kind() == "object") {
        return build::pair(key(l, node, "name"), function(l, node, ""));
    }
    function(l, node, text_of(node, "name"))
}

/// `type Check = Expect<…>` in a function is all that some tests do. Other types do not count.
fn type_check(l: Lowering, node: Node) -> Term {
    let is_local = node
        .parent()
        .is_some_and(|owner| owner.kind() == "statement_block");
    let stated = node
        .child("value")
        .filter(|stated| is_local && stated.text().starts_with("Expect<"));
    stated.map_or_else(Term::default, |stated| {
        l.make(node, Op::Call, &spelled(stated), vec![name("Expect")])
    })
}

fn counting_loop(l: Lowering, node: Node) -> Term {
    let head = ["initializer", "condition", "increment"].map(|part| l.part(node, part));
    l.counting(node, head, l.part(node, "body"))
}

fn module_of<'t>(node: Node<'t>) -> &'t str {
    text_of(node, "source").trim_matches(['"', '\''])
}

/// `a` or `a as b`, from the module if there is one.
fn specifier(node: Node, module: &str) -> Term {
    let original = text_of(node, "name");
    let local = node.child("alias").map_or(original, Node::text);
    match module {
        "" => Term::plain(Op::Let, vec![name(local), name(original)]),
        _ => import(local, module, &[original]),
    }
}

fn imports(node: Node) -> Term {
    let module = module_of(node);
    let parts = node.walk(|part| part.kind() != "import_specifier");
    let bindings = parts.filter_map(|part| match part.kind() {
        "import_specifier" => Some(specifier(part, module)),
        "identifier" => Some(whole_or_default(part, module)),
        _ => None,
    });
    Term::plain(Op::Sequence, bindings.collect())
}

fn whole_or_default(local: Node, module: &str) -> Term {
    let is_whole = local
        .parent()
        .is_some_and(|it| it.kind() != "import_clause");
    import(
        local.text(),
        module,
        if is_whole { &[] } else { &["default"] },
    )
}

fn exports(l: Lowering, node: Node) -> Term {
    let declaration = l.part(node, "declaration");
    if node.child_of_kind("default").is_some() {
        let value = node
            .child("value")
            .map_or_else(|| name(&declaration.label), |value| l.term(value));
        let default = Term::plain(Op::Let, vec![name("default"), value]);
        return Term::plain(Op::Sequence, vec![declaration, default]);
    }
    if node.child_of_kind("*").is_some() {
        return import("*", module_of(node), &[]);
    }
    let Some(clause) = node.child_of_kind("export_clause") else {
        return declaration;
    };
    let bindings = clause
        .named_children()
        .map(|part| specifier(part, module_of(node)));
    Term::plain(Op::Sequence, bindings.collect())
}
