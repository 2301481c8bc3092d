//! The Go nodes that need more than a row in the table.

use sprag_grammars::Language;
use sprag_grammars::testing::{Builtin, Op, Operator};

use super::{
    Lowering, Term, build, first_of, import, literal, lower_piece, marked, name, pair, span,
    text_of,
};
use crate::Node;

pub(super) fn special(l: Lowering, node: Node) -> Option<Term> {
    Some(match node.kind() {
        "source_file" => file(l, node),
        "interpreted_string_literal" | "raw_string_literal" => literal::string(l, node),
        "rune_literal" => literal::character(node),
        "expression_list" => one_or_list(l.parts(node, "*")),
        "call_expression" => l.call(node, l.part(node, "function"), l.part(node, "arguments")),
        "short_var_declaration" => declaration(l, node),
        "slice_expression" => slice(l, node),
        "inc_statement" | "dec_statement" => l.step(node),
        "go_statement" => goroutine(l, node),
        "composite_literal" => record(l, node.child("body")?, l.part(node, "type")),
        "literal_value" => record(l, node, Term::default()),
        "keyed_element" => keyed(l, node),
        "struct_type" => zero_struct(node.child_of_kind("field_declaration_list")?),
        "var_spec" | "const_spec" => variables(l, node),
        "function_declaration" | "func_literal" => {
            example(l, node).unwrap_or_else(|| function(l, node, Term::default()))
        }
        "method_declaration" => method(l, node)?,
        "if_statement" => scoped(
            l,
            node,
            l.make(
                node,
                Op::If,
                "",
                l.parts(node, "condition consequence alternative"),
            ),
        ),
        "for_statement" => repetition(l, node)?,
        "expression_switch_statement" | "select_statement" | "type_switch_statement" => {
            scoped(l, node, switch(l, node))
        }
        "import_spec" => imported(node),
        _ => return None,
    })
}

/// `value, ok := table[key]` also asks whether the key is there.
fn declaration(l: Lowering, node: Node) -> Term {
    let (names, mut value) = (l.part(node, "left"), l.part(node, "right"));
    if let (Op::List, Op::Index, [table, key]) = (names.op, value.op, &value.parts[..]) {
        let is_there = build::binary(Operator::In, key.clone(), table.clone());
        value = Term::plain(Op::List, vec![value.clone(), is_there]);
    }
    l.make(node, Op::Let, "", vec![names, value])
}

/// A build constraint marks the whole file.
fn file(l: Lowering, node: Node) -> Term {
    let comments = node.children().take_while(|child| child.is_comment());
    let constraints = comments.filter_map(|comment| constraint(comment.text()));
    let marks = constraints
        .map(|condition| lower_piece(Language::JavaScript, &format!("build({condition})"), 1));
    marked(
        marks.collect(),
        l.make(node, Op::Sequence, "", l.parts(node, "*")),
    )
}

fn constraint(comment: &str) -> Option<String> {
    let legacy = || {
        let choices = comment.strip_prefix("// +build ")?.trim();
        Some(choices.replace(' ', "||").replace(',', "&&"))
    };
    comment
        .strip_prefix("//go:build ")
        .map(str::to_owned)
        .or_else(legacy)
}

/// An example is a test if it states its output, which is what it asserts.
fn example(l: Lowering, node: Node) -> Option<Term> {
    let title = Some(text_of(node, "name")).filter(|title| title.starts_with("Example"))?;
    let comments = node.subtree().filter(|part| part.is_comment());
    let lines: Vec<_> = comments
        .map(|comment| comment.text().trim_start_matches('/').trim())
        .collect();
    let text = lines.join("\n");
    let (_, output) = text.split_once("utput:")?;
    let mut statements = first_of(&l.part(node, "body")).parts.to_vec();
    let is_print = |it: &&Term| {
        it.as_call()
            .is_some_and(|call| call.callee().label.starts_with("Print"))
    };
    let prints = statements
        .iter()
        .map(Term::without_statement)
        .filter(is_print);
    let printed = build::operation(Builtin::Output, prints.cloned().collect());
    let equal = build::member(Term::leaf(Op::Symbol, "assert"), "Equal");
    let stated = Term::leaf(Op::Text, output.trim());
    statements.push(build::call(equal, &[stated, printed]));
    let function = l.function(
        node,
        title,
        Term::default(),
        Term::plain(Op::Block, statements),
    );
    Some(marked(vec![name("Output")], function))
}

fn one_or_list(mut terms: Vec<Term>) -> Term {
    match terms.len() {
        1 => terms.remove(0),
        _ => Term::plain(Op::List, terms),
    }
}

fn slice(l: Lowering, node: Node) -> Term {
    let (whole, mut end) = (l.part(node, "operand"), l.part(node, "end"));
    if end == build::call(name("len"), std::slice::from_ref(&whole)) {
        end = Term::default();
    }
    let range = span(l.part(node, "start"), end, Term::default());
    l.make(node, Op::Index, "", vec![whole, range])
}

fn goroutine(l: Lowering, node: Node) -> Term {
    let task = Term::plain(Op::Function, vec![Term::default(), l.part(node, "0")]);
    l.call(node, name("go"), task)
}

fn record(l: Lowering, body: Node, of_type: Term) -> Term {
    let parts = [of_type].into_iter().chain(l.parts(body, "*"));
    l.make(body, Op::Record, "", parts.collect())
}

fn keyed(l: Lowering, node: Node) -> Term {
    let (key, value) = (l.part(node, "key"), l.part(node, "value"));
    match key.op {
        Op::Name => pair(&key.label, value),
        _ => build::pair(key, value),
    }
}

fn names<'t>(node: Node<'t>) -> impl Iterator<Item = &'t str> {
    let names = node
        .named_children()
        .filter(|child| child.field() == "name");
    names.map(Node::text)
}

/// A struct type stands for its zero value, which has the fields in order.
fn zero_struct(fields: Node) -> Term {
    let zero = |of_type: &str| match of_type.trim_end_matches(char::is_numeric) {
        "bool" => Term::leaf(Op::Constant, "false"),
        "string" => Term::leaf(Op::Text, ""),
        "int" | "uint" | "float" => Term::leaf(Op::Number, "0"),
        _ => Term::leaf(Op::Constant, "null"),
    };
    let pairs = fields
        .named_children()
        .flat_map(|field| names(field).map(move |key| pair(key, zero(text_of(field, "type")))));
    Term::plain(Op::Map, pairs.collect())
}

fn variables(l: Lowering, node: Node) -> Term {
    let pattern = one_or_list(names(node).map(name).collect());
    l.make(node, Op::Let, "", vec![pattern, l.part(node, "value")])
}

fn function(l: Lowering, node: Node, receiver: Term) -> Term {
    let list = node.child("parameters");
    let mut declarations = list
        .iter()
        .flat_map(|list| list.named_children())
        .peekable();
    let supplied = declarations.next_if(|it| is_spec_context(node, *it));
    let binding = supplied.map_or(receiver, background_context);
    let parameters = declarations
        .flat_map(|declaration| names(declaration).map(move |local| parameter(local, declaration)));
    let body = Term::plain(Op::Sequence, vec![binding, l.part(node, "body")]);
    l.function(
        node,
        text_of(node, "name"),
        Term::plain(Op::List, parameters.collect()),
        body,
    )
}

/// Ginkgo supplies it to the body of a spec or a hook, before the values of any row.
fn is_spec_context(function: Node, declaration: Node) -> bool {
    text_of(declaration, "type").rsplit('.').next() == Some("SpecContext")
        && function
            .parent()
            .is_some_and(|it| it.kind() == "argument_list")
}

fn background_context(declaration: Node) -> Term {
    let maker = build::member(Term::leaf(Op::Symbol, "context"), "Background");
    let local = name(text_of(declaration, "name"));
    Term::plain(Op::Let, vec![local, build::call(maker, &[])])
}

fn parameter(local: &str, declaration: Node) -> Term {
    if declaration.kind() == "variadic_parameter_declaration" {
        return Term::plain(Op::Spread, vec![name(local)]);
    }
    let is_context = text_of(declaration, "type").contains("testing.");
    let default = is_context.then(|| Term::leaf(Op::Symbol, "context"));
    Term::plain(
        Op::Parameter,
        vec![name(local), default.unwrap_or_default()],
    )
}

fn method(l: Lowering, node: Node) -> Option<Term> {
    let receiver = node.child("receiver")?.named_children().next()?;
    let binding = Term::plain(Op::Let, vec![name(text_of(receiver, "name")), name("self")]);
    let body = Term::plain(Op::Sequence, vec![function(l, node, binding)]);
    let owner = text_of(receiver, "type").trim_start_matches('*');
    Some(l.make(
        node,
        Op::Class,
        owner,
        vec![Term::default(), body, name(owner)],
    ))
}

fn scoped(l: Lowering, head: Node, statement: Term) -> Term {
    Term::plain(Op::Block, vec![l.part(head, "initializer"), statement])
}

fn repetition(l: Lowering, node: Node) -> Option<Term> {
    let (head, body) = (node.named_children().next()?, l.part(node, "body"));
    if head.kind() == "range_clause" {
        let pattern = Term::plain(
            Op::List,
            head.child("left")
                .map_or_else(Vec::new, |left| l.parts(left, "*")),
        );
        let whole = l.part(head, "right");
        let [pattern, items] = ranged(pattern, whole);
        return Some(l.make(node, Op::For, "", vec![pattern, items, body]));
    }
    let condition = match head.kind() {
        "for_clause" => l.part(head, "condition"),
        "block" => Term::default(),
        _ => l.term(head),
    };
    let head = [
        l.part(head, "initializer"),
        condition,
        l.part(head, "update"),
    ];
    Some(l.counting(node, head, body))
}

/// A number or an iterator gives its items alone, and anything else gives their places too.
fn ranged(variables: Term, whole: Term) -> [Term; 2] {
    let item = first_of(&variables).clone();
    match whole.as_call() {
        Some(call) if call.callee().label.ends_with("Seq") => [item, whole],
        _ if whole.op == Op::Number => [item, span(Term::default(), whole, Term::default())],
        _ => [variables, build::call(name("range"), &[whole])],
    }
}

fn switch(l: Lowering, node: Node) -> Term {
    let has_subject = node.child("value").is_some();
    let cases = node
        .named_children()
        .filter(|child| child.kind().ends_with("_case") && !is_idle_timer(*child, node));
    let arms = cases.map(|case| {
        let head = if case.kind() == "default_case" {
            Term::default()
        } else {
            l.part(case, "0")
        };
        let mut parts = vec![Term::default(); 2];
        parts[usize::from(!has_subject)] = head;
        parts.extend(
            case.child_of_kind("statement_list")
                .map(|body| l.term(body)),
        );
        l.make(case, Op::Arm, "", parts)
    });
    l.make(
        node,
        Op::Match,
        "",
        vec![subject(l, node), Term::plain(Op::Sequence, arms.collect())],
    )
}

/// A `select` with a default does not wait, so that a timer which it starts never fires.
fn is_idle_timer(case: Node, select: Node) -> bool {
    let head = text_of(case, "communication");
    head.starts_with("<-time.After(") && select.child_of_kind("default_case").is_some()
}

/// A type switch is about the type of its value, to which it may give a name.
fn subject(l: Lowering, switch: Node) -> Term {
    let value = l.part(switch, "value");
    if switch.kind() != "type_switch_statement" {
        return value;
    }
    let named = Term::plain(Op::Let, vec![l.part(switch, "alias"), value]);
    build::operation(Builtin::Type, vec![named])
}

fn imported(node: Node) -> Term {
    let module = text_of(node, "path").trim_matches('"');
    let package = module.rsplit('/').next().unwrap_or(module);
    match node.child("name").map_or(package, Node::text) {
        "." => import("*", module, &[]),
        local => import(local, module, &[]),
    }
}
