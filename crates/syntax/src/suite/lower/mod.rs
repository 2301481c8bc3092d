//! From a syntax tree to a [`Term`]. The vocabulary's table covers most kinds of node, and one
//! module for each language covers the rest.

mod embedded;
mod go;
mod items;
mod javascript;
mod literal;
mod python;
mod rust;
mod rust_tokens;

use smallvec::smallvec;
use sprag_grammars::Language;
use sprag_grammars::testing::{Builtin, OPEN_END, Op, Operator, Shape, TestVocabulary};

pub use self::items::lower_items;
use super::term::Parts;
use super::{Term, build};
use crate::{Node, Tree};

const MAX_DEPTH: u32 = 120;

/// The code of a file, free of comments, types and layout.
pub fn lower(tree: &Tree) -> Term {
    let lower = || Lowering::new(tree.language(), 0).term(tree.root());
    tree.lowered.get_or_init(lower).clone()
}

/// The same with the text of each Rust function in place of its body, which is far cheaper and
/// still shows what changed.
pub fn lower_outline(tree: &Tree) -> Term {
    let mut lowering = Lowering::new(tree.language(), 0);
    lowering.is_outline = true;
    tree.outline
        .get_or_init(|| lowering.term(tree.root()))
        .clone()
}

/// The same for a piece of code that starts on `line` of some file.
pub fn lower_text(language: Language, code: &str, line: u32) -> Term {
    let tree = Tree::of_snippet(language, code);
    Lowering::new(language, line.saturating_sub(1)).term(tree.root())
}

/// The one expression or item that `code` holds.
pub fn lower_piece(language: Language, code: &str, line: u32) -> Term {
    first_of(&lower_text(language, code, line))
        .without_statement()
        .clone()
}

/// The first statement of a block, or the first item of a list.
fn first_of(whole: &Term) -> &Term {
    whole.parts.first().unwrap_or(Term::nothing())
}

/// Reads the kinds of node that a table cannot describe.
type Reader = fn(Lowering, Node) -> Option<Term>;

#[derive(Clone, Copy)]
struct Lowering {
    vocabulary: &'static TestVocabulary,
    special: Reader,
    lines_before: u32,
    depth: u32,
    is_outline: bool,
}

impl Lowering {
    fn new(language: Language, lines_before: u32) -> Self {
        let special = match language {
            Language::Go => go::special,
            Language::JavaScript
            | Language::Svelte
            | Language::Tsx
            | Language::TypeScript
            | Language::Vue => javascript::special,
            Language::Python => python::special,
            Language::Rust => rust::special,
        };
        Self {
            vocabulary: TestVocabulary::of(language),
            special,
            lines_before,
            depth: 0,
            is_outline: false,
        }
    }

    fn term(mut self, node: Node) -> Term {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Term::leaf(Op::Other, node.text());
        }
        match self.vocabulary.shape(node.kind()) {
            Some(shape) => self.shaped(node, shape),
            None => (self.special)(self, node).unwrap_or_else(|| self.other(node)),
        }
    }

    fn shaped(self, node: Node, shape: Shape) -> Term {
        let (op, label, parts) = match shape {
            Shape::Plain(op, parts) => (op, "", parts),
            Shape::Named(op, label, parts) => (op, text_of(node, label), parts),
            Shape::Fixed(op, label, parts) => (op, label, parts),
            Shape::Inner(part) => return self.part(node, part),
            Shape::Ignored => return Term::default(),
        };
        self.placed(
            node,
            op,
            &literal::label(op, label),
            self.inline_parts(node, parts),
        )
    }

    fn other(self, node: Node) -> Term {
        if node.is_leaf() {
            let words: Vec<_> = node.text().split_whitespace().collect();
            let op = if words.is_empty() {
                Op::Nothing
            } else {
                Op::Text
            };
            return Term::leaf(op, &words.join(" "));
        }
        self.placed(node, Op::Other, node.kind(), self.inline_parts(node, "*"))
    }

    fn make(self, node: Node, op: Op, label: &str, parts: Vec<Term>) -> Term {
        self.placed(node, op, label, parts.into())
    }

    fn placed(self, node: Node, op: Op, label: &str, parts: Parts) -> Term {
        let first = node.line();
        let last = if node.text().contains('\n') {
            node.end_line()
        } else {
            first
        };
        let lines = first + self.lines_before..=last + self.lines_before;
        Term::written(op, label, parts, lines)
    }

    fn part(self, node: Node, name: &str) -> Term {
        find(node, name).map_or_else(Term::default, |part| self.term(part))
    }

    fn parts(self, node: Node, names: &str) -> Vec<Term> {
        self.inline_parts(node, names).into_vec()
    }

    fn inline_parts(self, node: Node, names: &str) -> Parts {
        let mut parts = Parts::new();
        for name in names.split_ascii_whitespace() {
            let Some(field) = name.strip_suffix('*') else {
                parts.push(self.part(node, name));
                continue;
            };
            // A bare `_` holds a place in a pattern, though it is no named node.
            let is_part =
                |child: &Node| (child.is_named() || child.kind() == "_") && !child.is_comment();
            let is_wanted = |child: &Node| field.is_empty() || child.field() == field;
            let children = node.children().filter(is_part).filter(is_wanted);
            parts.extend(children.map(|child| self.term(child)).filter(Term::exists));
        }
        parts
    }

    /// A call, whose arguments are a list or else the one argument. One that is given only types
    /// is labelled with them, since nothing else tells it from another.
    fn call(self, node: Node, callee: Term, arguments: Term) -> Term {
        let mut parts: Parts = smallvec![callee];
        match arguments.op {
            Op::List | Op::Nothing => parts.extend(arguments.parts.iter().cloned()),
            _ => parts.push(arguments),
        }
        let holders = [Some(node), node.child("function")].into_iter().flatten();
        let types = holders
            .filter(|_| parts.len() == 1)
            .find_map(|holder| holder.child("type_arguments"));
        let label = types.map(spelled).unwrap_or_default();
        self.placed(node, Op::Call, &label, parts)
    }

    /// `i++` as `i += 1`, and `i--` likewise.
    fn step(self, node: Node) -> Term {
        let operator = if node.child_of_kind("++").is_some() {
            "+="
        } else {
            "-="
        };
        let parts = vec![self.part(node, "0"), Term::leaf(Op::Number, "1")];
        self.make(node, Op::Assign, operator, parts)
    }

    /// A loop with a start, a condition and a step. One that only counts up goes over a range.
    fn counting(self, node: Node, [start, condition, step]: [Term; 3], body: Term) -> Term {
        if let Some((counter, range)) = counted(&start, &condition, &step) {
            return self.make(node, Op::For, "", vec![counter, range, body]);
        }
        let body = Term::plain(Op::Sequence, vec![body, step]);
        let repeat = self.make(node, Op::While, "", vec![condition, body]);
        Term::plain(Op::Block, vec![start, repeat])
    }

    /// A type that lists the texts which a value may be, as a constant that does. Other types are
    /// no code.
    fn choices(self, node: Node, alias: &str, of_type: Node) -> Option<Term> {
        let texts = of_type.subtree().filter(|it| it.kind() == "string");
        let texts = Vec::from_iter(texts.map(|it| literal::string(self, it)));
        texts.first()?;
        let parts = vec![name(alias), Term::plain(Op::List, texts)];
        Some(self.make(node, Op::Let, "", parts))
    }

    fn function(self, node: Node, name: &str, parameters: Term, body: Term) -> Term {
        let is_async = |child: Node| child.text().split(' ').next() == Some("async");
        let mut head = node.children().take_while(|child| child.field().is_empty());
        let is_async = head.any(is_async).then(|| Term::leaf(Op::Constant, "true"));
        let parts = vec![parameters, body, is_async.unwrap_or_default()];
        self.make(node, Op::Function, name, parts)
    }
}

/// The counter of `i = a; i < b; i++`, and its range.
fn counted(start: &Term, condition: &Term, step: &Term) -> Option<(Term, Term)> {
    let first = if start.op == Op::Sequence {
        first_of(start)
    } else {
        start
    };
    let (first, step) = (first.as_let()?, step.as_assign()?);
    let (counter, end) = condition.sides_of(Operator::Less)?;
    let range = build::operation(Builtin::Range, vec![first.value().clone(), end.clone()]);
    let counts = &*step.label == "+="
        && step.value().number() == Some(1.0)
        && [first.pattern(), step.target()] == [counter; 2];
    counts.then(|| (first.pattern().clone(), range))
}

/// The letters and brackets of a type, with those that an alias in the same block stands for.
fn spelled(stated: Node) -> String {
    let block = stated.ancestors().find(|it| it.kind() == "statement_block");
    let statements = block.into_iter().flat_map(Node::children);
    let aliases = Vec::from_iter(statements.filter(|it| it.kind() == "type_alias_declaration"));
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    let pieces = stated.text().split_inclusive(|c| !is_letter(c));
    let meanings = pieces.flat_map(|piece| {
        let (word, mark) = piece.split_at(piece.trim_end_matches(|c| !is_letter(c)).len());
        let alias = aliases.iter().find(|it| text_of(**it, "name") == word);
        [alias.map_or(word, |it| text_of(*it, "value")), mark]
    });
    meanings
        .flat_map(|text| text.matches(|c: char| c.is_alphanumeric() || c == '['))
        .collect()
}

fn find<'t>(node: Node<'t>, name: &str) -> Option<Node<'t>> {
    match name {
        "." => Some(node),
        "$" => node.named_children().last(),
        _ => match name.parse() {
            Ok(position) => node.named_children().nth(position),
            Err(_) => node.child(name),
        },
    }
}

fn text_of<'t>(node: Node<'t>, name: &str) -> &'t str {
    find(node, name).map_or("", Node::text)
}

fn name(text: &str) -> Term {
    Term::leaf(Op::Name, text)
}

fn pair(key: &str, value: Term) -> Term {
    build::pair(Term::leaf(Op::Text, key), value)
}

/// Binds `local` to `path` inside `module`. The name `*` takes all that is there.
fn import(local: &str, module: &str, path: &[&str]) -> Term {
    let path = path.iter().map(|step| Term::leaf(Op::Text, step));
    let import = Term::new(Op::Import, module, path.collect());
    Term::plain(Op::Let, vec![name(local), import])
}

fn marked(marks: Vec<Term>, item: Term) -> Term {
    if marks.is_empty() {
        return item;
    }
    Term::plain(Op::Marked, vec![Term::plain(Op::List, marks), item])
}

/// From `start` up to `end`, either of which may be left out, and what else there is to it.
fn span(start: Term, end: Term, step: Term) -> Term {
    let or = |stated: Term, number: f64| match stated.exists() {
        true => stated,
        false => Term::leaf(Op::Number, &number.to_string()),
    };
    build::operation(
        Builtin::Range,
        vec![or(start, 0.0), or(end, OPEN_END), step]
            .into_iter()
            .filter(Term::exists)
            .collect(),
    )
}

/// The parts of a slice or a range, each on its side of the `separators`.
fn between(l: Lowering, node: Node, separators: &[&str]) -> [Term; 3] {
    let (mut parts, mut at) = (<[Term; 3]>::default(), 0);
    for child in node.children().filter(|child| !child.is_comment()) {
        at = (at + usize::from(separators.contains(&child.kind()))).min(2);
        if child.is_named() {
            parts[at] = l.term(child);
        }
    }
    parts
}

fn and(left: Term, right: Term) -> Term {
    build::binary(Operator::And, left, right)
}
