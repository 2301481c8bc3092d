//! The Python nodes that need more than a row in the table.

use sprag_grammars::testing::Op;

use super::{Lowering, Term, and, between, import, literal, marked, name, pair, span, text_of};
use crate::Node;

pub(super) fn special(l: Lowering, node: Node) -> Option<Term> {
    Some(match node.kind() {
        "string" => string(l, node),
        "call" => l.call(node, l.part(node, "function"), l.part(node, "arguments")),
        "keyword_argument" => pair(text_of(node, "name"), l.part(node, "value")),
        "assert_statement" => l.make(node, Op::Call, "", vec![name("assert"), l.part(node, "0")]),
        "slice" => slice(l, node),
        "tuple_pattern" => tuple_pattern(l, node),
        "comparison_operator" => comparison(l, node),
        "function_definition" => function(l, node),
        "decorated_definition" => decorated(l, node),
        "if_statement" => conditional(l, node),
        "for_statement" => repetition(l, node, Op::For, "left right body"),
        "while_statement" => repetition(l, node, Op::While, "condition body"),
        "with_statement" => with(l, node),
        "except_clause" => except(l, node),
        "list_comprehension" | "generator_expression" | "set_comprehension" => {
            comprehension(l, node)
        }
        "dictionary_comprehension" => map_comprehension(l, node),
        "type_alias_statement" => literal_type(l, node).unwrap_or_default(),
        "import_statement" | "import_from_statement" => imports(node),
        _ => return None,
    })
}

/// A string that stands alone is documentation.
fn string(l: Lowering, node: Node) -> Term {
    let statement = node
        .parent()
        .filter(|parent| parent.kind() == "expression_statement");
    match statement {
        Some(_) => Term::default(),
        None => literal::string(l, node),
    }
}

fn literal_type(l: Lowering, node: Node) -> Option<Term> {
    let value = node
        .child("right")
        .filter(|it| it.text().starts_with("Literal["))?;
    l.choices(node, text_of(node, "left"), value)
}

/// Without a comma, the brackets make no tuple.
fn tuple_pattern(l: Lowering, node: Node) -> Term {
    match node.child_of_kind(",") {
        Some(_) => l.make(node, Op::List, "", l.parts(node, "*")),
        None => l.part(node, "0"),
    }
}

fn slice(l: Lowering, node: Node) -> Term {
    let [start, end, step] = between(l, node, &[":"]);
    span(start, end, step)
}

fn comparison(l: Lowering, node: Node) -> Term {
    let operands = l.parts(node, "*");
    let operators = node.children().filter(|child| child.field() == "operators");
    let links = operators.zip(operands.windows(2));
    let links = links.map(|(operator, sides)| {
        Term::new(
            Op::Binary,
            literal::operator(operator.kind()),
            sides.to_vec(),
        )
    });
    links.reduce(and).unwrap_or_default()
}

fn function(l: Lowering, node: Node) -> Term {
    l.function(
        node,
        text_of(node, "name"),
        l.part(node, "parameters"),
        l.part(node, "body"),
    )
}

fn decorated(l: Lowering, node: Node) -> Term {
    let mut parts = l.parts(node, "*");
    let item = parts.pop().unwrap_or_default();
    marked(parts, item)
}

fn conditional(l: Lowering, node: Node) -> Term {
    let alternatives = node
        .children()
        .filter(|child| child.field() == "alternative");
    let clauses: Vec<_> = [node].into_iter().chain(alternatives).collect();
    clauses
        .into_iter()
        .rfold(Term::default(), |otherwise, clause| {
            if clause.kind() == "else_clause" {
                return l.term(clause);
            }
            let parts = vec![
                l.part(clause, "condition"),
                l.part(clause, "consequence"),
                otherwise,
            ];
            l.make(clause, Op::If, "", parts)
        })
}

/// A loop, and then its `else` where no condition of a `break` holds.
fn repetition(l: Lowering, node: Node, op: Op, fields: &str) -> Term {
    let whole = l.placed(node, op, "", l.inline_parts(node, fields));
    let Some((body, clause)) = node.child("body").zip(node.child("alternative")) else {
        return whole;
    };
    let own = body.walk(|it| !matches!(it.kind(), "for_statement" | "while_statement"));
    let breaks = own.filter(|it| it.kind() == "break_statement");
    let guards = breaks.filter_map(|it| it.parent()?.parent()?.child("condition"));
    let otherwise = guards.fold(l.term(clause), |rest, guard| {
        l.make(
            clause,
            Op::If,
            "",
            vec![l.term(guard), Term::default(), rest],
        )
    });
    l.make(node, Op::Sequence, "", vec![whole, otherwise])
}

/// `value as name`, as two parts.
fn aliased(l: Lowering, node: Option<Node>) -> Vec<Term> {
    match node {
        Some(node) if node.kind() == "parenthesized_expression" => {
            aliased(l, node.named_children().next())
        }
        Some(node) if node.kind() == "as_pattern" => l.parts(node, "0 alias"),
        _ => vec![
            node.map(|node| l.term(node)).unwrap_or_default(),
            Term::default(),
        ],
    }
}

fn with(l: Lowering, node: Node) -> Term {
    let clause = node.child_of_kind("with_clause");
    let items: Vec<_> = clause
        .iter()
        .flat_map(|clause| clause.named_children())
        .collect();
    items.into_iter().rfold(l.part(node, "body"), |body, item| {
        let mut parts = aliased(l, item.child("value"));
        parts.push(body);
        l.make(item, Op::With, "", parts)
    })
}

fn except(l: Lowering, node: Node) -> Term {
    let mut parts = aliased(l, node.child("value"));
    parts.push(l.part(node, "$"));
    l.make(node, Op::Catch, "", parts)
}

fn comprehension(l: Lowering, node: Node) -> Term {
    let clauses: Vec<_> = node.named_children().skip(1).collect();
    let nested = clauses
        .into_iter()
        .rfold(l.part(node, "body"), |body, clause| {
            if clause.kind() == "if_clause" {
                return l.make(node, Op::If, "", vec![l.term(clause), body]);
            }
            let is_nested = body.op == Op::For;
            let body = if is_nested {
                Term::plain(Op::Spread, vec![body])
            } else {
                body
            };
            l.make(
                node,
                Op::For,
                "",
                vec![l.part(clause, "left"), l.part(clause, "right"), body],
            )
        });
    Term::plain(Op::Block, vec![nested])
}

fn map_comprehension(l: Lowering, node: Node) -> Term {
    let entries = Term::plain(Op::Spread, vec![comprehension(l, node)]);
    l.make(node, Op::Map, "", vec![entries])
}

fn imports(node: Node) -> Term {
    let from = node.child("module_name").map(Node::text);
    let is_name = |child: &Node| child.field() == "name" || child.kind() == "wildcard_import";
    let bindings = node.children().filter(is_name).map(|child| {
        let path = child.child("name").unwrap_or(child).text();
        let alias = child.child("alias").map(Node::text);
        let package = path.split('.').next().unwrap_or(path);
        match (from, alias) {
            (Some(module), _) if path == "*" => import(path, module, &[]),
            (Some(module), _) => import(alias.unwrap_or(path), module, &[path]),
            (None, Some(alias)) => import(alias, path, &[]),
            (None, None) => import(package, package, &[]),
        }
    });
    Term::plain(Op::Sequence, bindings.collect())
}
