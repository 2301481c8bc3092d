//! Rust's macros and attributes, whose bodies the grammar may leave as tokens.

use sprag_grammars::Language;
use sprag_grammars::testing::{Op, Operator};

use super::{Lowering, Term, and, build, first_of, name, pair, text_of};
use crate::suite::expansion;
use crate::tree::opens_with_key;
use crate::{Node, Tree};

/// Each level parses its text again, so a reading counts as this many levels of nesting.
const COST_OF_READING: u32 = 8;

/// Reads `code`, found at `place`, as the body of a block.
fn read(mut l: Lowering, place: Node, code: &str) -> Option<Term> {
    if opens_with_key(code.as_bytes()) {
        return None;
    }
    let tree = Tree::of_snippet(Language::Rust, &format!("{{{code}\n}}"));
    let is_broken = |node: Node| node.kind() == "ERROR" || node.span().is_empty();
    let block = tree.root().children().next()?.children().next()?;
    let mut code = block.walk(|node| !node.kind().ends_with("literal"));
    l.lines_before += place.line() - 1;
    l.depth += COST_OF_READING;
    (block.kind() == "block" && !code.any(is_broken)).then(|| l.term(block))
}

fn inside<'t>(tokens: Node<'t>) -> &'t str {
    let text = tokens.text();
    text.get(1..text.len().saturating_sub(1))
        .unwrap_or_default()
}

/// The runs of tokens between separators.
fn split<'t>(tokens: Node<'t>, separators: &[&str]) -> Vec<Vec<Node<'t>>> {
    let mut children: Vec<_> = tokens
        .children()
        .skip(1)
        .filter(|child| !child.is_comment())
        .collect();
    children.pop();
    let runs = children.split(|child| separators.contains(&child.kind()));
    runs.filter(|run| !run.is_empty())
        .map(<[_]>::to_vec)
        .collect()
}

fn text<'t>(run: &[Node<'t>]) -> &'t str {
    let whole = |(first, last): (&Node<'t>, &Node<'t>)| {
        first
            .tree()
            .text()
            .get(first.span().start as usize..last.span().end as usize)
    };
    run.first()
        .zip(run.last())
        .and_then(whole)
        .unwrap_or_default()
}

/// One argument: an expression, a pattern, or else its tokens.
fn argument(l: Lowering, run: &[Node]) -> Term {
    let (first, code) = (run[0], text(run).trim_start_matches('@'));
    if run.len() == 1 && first.kind() != "token_tree" {
        return l.term(first);
    }
    let expression = read(l, first, code).map(|block| first_of(&block).clone());
    let pattern = || {
        if opens_with_key(code.as_bytes()) {
            return None;
        }
        let block = read(l, first, &format!("let {code} = 0;"))?;
        Some(first_of(&block).as_let()?.pattern().clone())
    };
    let term = expression.or_else(pattern);
    term.map(keyword)
        .unwrap_or_else(|| Term::new(Op::Other, "tokens", pieces(l, run)))
}

/// `name = value` names an argument.
fn keyword(argument: Term) -> Term {
    match argument.as_assign() {
        Some(it) if &*it.label == "=" => pair(&it.target().label, it.value().clone()),
        _ => argument,
    }
}

/// Tokens, with the blocks and macro calls among them read as code.
fn pieces(l: Lowering, run: &[Node]) -> Vec<Term> {
    let piece = |(index, &token): (usize, &Node)| {
        let call = &run[index.saturating_sub(2)..=index];
        let is_call =
            matches!(call, [name, bang, _] if name.kind() == "identifier" && bang.kind() == "!");
        let code = is_call.then(|| read(l, call[0], text(call))).flatten();
        code.unwrap_or_else(|| l.term(token))
    };
    let is_layout = |(_, token): &(usize, &Node)| token.is_comment() || token.kind() == ",";
    run.iter()
        .enumerate()
        .filter(|token| !is_layout(token))
        .map(piece)
        .collect()
}

pub(super) fn loose(l: Lowering, tokens: Node) -> Term {
    let is_block = tokens.text().starts_with('{');
    let block = is_block
        .then(|| read(l, tokens, &with_strategies(tokens)))
        .flatten();
    block.unwrap_or_else(|| {
        let run: Vec<_> = tokens.children().collect();
        l.make(tokens, Op::Other, "tokens", pieces(l, &run))
    })
}

/// The inside of `tokens`, with proptest's `fn f(x in strategy)` respelled as an attribute.
fn with_strategies(tokens: Node) -> String {
    let mut code = inside(tokens).to_owned();
    let children: Vec<_> = tokens.children().collect();
    let heads = children.windows(3).filter(|head| head[0].kind() == "fn");
    for run in heads.flat_map(|head| split(head[2], &[","])).rev() {
        if let Some(at) = run.iter().position(|token| token.text() == "in") {
            let start = (run[0].span().start - tokens.span().start - 1) as usize;
            let respelled = format!(
                "#[strategy({})] {}: T",
                text(&run[at + 1..]),
                text(&run[..at])
            );
            code.replace_range(start..start + text(&run).len(), &respelled);
        }
    }
    code
}

fn arguments(l: Lowering, body: Node) -> Vec<Term> {
    if body.kind() == "array_expression" && body.child("length").is_none() {
        return l.term(body).parts.iter().cloned().map(keyword).collect();
    }
    if body.kind() != "token_tree" || body.text().starts_with('{') {
        return vec![l.term(body)];
    }
    split(body, &[",", "=>"])
        .iter()
        .map(|run| argument(l, run))
        .collect()
}

pub(super) fn invocation(l: Lowering, node: Node) -> Term {
    let path = text_of(node, "macro");
    let label = path.rsplit("::").next().unwrap_or(path);
    let body = node.named_children().nth(1);
    let pattern_test = body
        .filter(|_| label.ends_with("matches"))
        .and_then(|body| fitting(l, body));
    let mut parts = pattern_test
        .or_else(|| body.map(|body| arguments(l, body)))
        .unwrap_or_default();
    match label {
        "vec" => l.make(node, Op::List, "", parts),
        "cfg" => parts.first().map(configuration).unwrap_or_default(),
        "format" => template(&parts),
        _ => {
            let wraps_code = matches!(&parts[..], [only] if only.op == Op::Block);
            parts.insert(0, callee(l, label, body.filter(|_| !wraps_code)));
            l.make(node, Op::Call, "", parts)
        }
    }
}

/// A macro that the suite may define keeps its tokens, to be expanded.
fn callee(l: Lowering, label: &str, body: Option<Node>) -> Term {
    let label = format!("{label}!");
    let is_known = l.vocabulary.function(None, &label).is_some();
    let tokens = if is_known { None } else { body };
    Term::new(
        Op::Name,
        &label,
        Vec::from_iter(tokens.map(expansion::tokens)),
    )
}

/// The one condition in `matches!(value, pattern if guard)`.
fn fitting(l: Lowering, body: Node) -> Option<Vec<Term>> {
    let runs = split(body, &[","]);
    let (value, arm) = (runs.first()?, runs.get(1)?);
    let code = format!("match 0 {{ {} => 0 }}", text(arm));
    let block = read(l, arm[0], &code)?;
    let arm = first_of(&block).as_match()?.arms().next()?;
    let fits = build::binary(Operator::Fits, argument(l, value), arm.pattern().clone());
    Some(vec![match arm.condition().exists() {
        true => and(fits, arm.condition().clone()),
        false => fits,
    }])
}

/// Puts the arguments of `format!` in their places.
fn template(arguments: &[Term]) -> Term {
    let mut values = arguments.iter().skip(1).cloned();
    let format = arguments.first().map_or("", |format| &format.label);
    let mut pieces = Vec::new();
    for piece in format.split_inclusive('}') {
        let hole = piece
            .strip_suffix('}')
            .and_then(|piece| piece.split_once('{'));
        let (before, hole) = hole.map_or((piece, None), |(before, hole)| (before, Some(hole)));
        pieces.push(Term::leaf(Op::Text, before));
        pieces.extend(hole.and_then(|hole| match hole.split(':').next()? {
            "" => values.next(),
            captured => Some(name(captured)),
        }));
    }
    pieces.extend(values);
    let holes = format
        .split('{')
        .skip(1)
        .filter_map(|it| it.split_once('}'));
    let formats = holes.filter_map(|(hole, _)| Some(hole.split_once(':')?.1));
    Term::new(Op::Template, &String::from_iter(formats), pieces)
}

/// A macro of one plain rule is a function. Any other takes its arguments as they come.
pub(super) fn definition(l: Lowering, node: Node) -> Term {
    let label = format!("{}!", text_of(node, "name"));
    let rules: Vec<_> = node.named_children().skip(1).collect();
    let bodies: Vec<_> = rules.iter().map(|rule| l.part(*rule, "right")).collect();
    let is_plain = !node
        .subtree()
        .any(|part| part.kind().starts_with("token_repetition"));
    if let ([rule], [body], true) = (&rules[..], &bodies[..], is_plain) {
        let bindings = rule
            .subtree()
            .filter(|part| part.kind() == "token_binding_pattern");
        let parameters = bindings.map(|binding| l.part(binding, "name")).collect();
        return l.make(
            node,
            Op::Function,
            &label,
            vec![Term::plain(Op::List, parameters), body.clone()],
        );
    }
    let macro_rules = l.make(node, Op::Other, "rules", bodies);
    l.make(
        node,
        Op::Function,
        &label,
        vec![
            Term::default(),
            macro_rules,
            Term::default(),
            expansion::rules(&rules),
        ],
    )
}

pub(super) fn attribute(l: Lowering, node: Node) -> Term {
    let path = l.part(node, "0");
    let Some(tokens) = node.child("arguments") else {
        let value = node.child("value");
        return l.call(
            node,
            path,
            value.map(|value| l.term(value)).unwrap_or_default(),
        );
    };
    // What follows a semicolon names a case.
    let values = split(tokens, &[";"]).into_iter().next().unwrap_or_default();
    let runs = values.split(|token| matches!(token.kind(), "," | "=>"));
    let mut values: Vec<_> = runs
        .filter(|run| !run.is_empty())
        .map(|run| argument(l, run))
        .collect();
    if let ("cfg" | "cfg_attr", [condition, ..]) = (&*path.label, &mut values[..]) {
        *condition = configuration(condition);
    }
    l.call(node, path, Term::plain(Op::List, values))
}

/// A `cfg` predicate as an ordinary condition, in a test build.
fn configuration(predicate: &Term) -> Term {
    let operands = predicate.parts.iter().skip(1).map(configuration);
    let join = |operator| move |left, right| build::binary(operator, left, right);
    let constant = |label| Term::leaf(Op::Constant, label);
    match (predicate.op, &*first_of(predicate).label) {
        (Op::Call, "all") => operands
            .reduce(join(Operator::And))
            .unwrap_or(constant("true")),
        (Op::Call, "any") => operands
            .reduce(join(Operator::Or))
            .unwrap_or(constant("false")),
        (Op::Call, "not") => Term::new(Op::Unary, Operator::Not.name(), operands.collect()),
        (Op::Constant, _) => predicate.clone(),
        _ => option(predicate),
    }
}

fn option(option: &Term) -> Term {
    let words: Vec<_> = option
        .walk()
        .map(|word| &*word.label)
        .filter(|word| !matches!(*word, "" | "="))
        .collect();
    match words[..] {
        ["test"] => Term::leaf(Op::Constant, "test"),
        _ => Term::leaf(Op::Symbol, &words.join("=")),
    }
}
