//! Fills in the meanings that the vocabulary gives, which are Python expressions over operands.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use sprag_grammars::testing::Op;
use sprag_syntax::Language;
use sprag_syntax::suite::view::{Function, View};
use sprag_syntax::suite::{Term, build, lower_piece};

use super::value::{self, global};

/// `meaning` with these arguments for its operands.
pub fn value(meaning: &'static str, arguments: &[Term]) -> Term {
    let lambda = parsed(meaning);
    let Some(lambda) = lambda.as_function() else {
        return Term::default();
    };
    let mut unnamed = value::positional(arguments);
    let mut operands = Vec::new();
    for parameter in lambda.parameters() {
        let (name, default) = match parameter.as_parameter() {
            Some(parameter) => (&*parameter.pattern().label, parameter.default()),
            None => (&*parameter.label, Term::nothing()),
        };
        let given = unnamed.next().or_else(|| value::named(arguments, name));
        operands.push((name, given.unwrap_or(default).clone()));
    }
    filled(lambda, |name| match name {
        "rest" => Some(value::list(arguments.iter().skip(1).cloned().collect())),
        "given" => Some(value::list(arguments.to_vec())),
        _ => Some(operands.iter().find(|it| it.0 == name)?.1.clone()),
    })
}

/// A [`parsed`] meaning with the value that `operand` gives for each name.
pub fn filled(meaning: Function, operand: impl Fn(&str) -> Option<Term>) -> Term {
    let of_name = |name: &str| match name {
        "_" => value::anything(),
        "undefined" => Term::leaf(Op::Constant, name),
        _ => operand(name).unwrap_or_else(|| global(name)),
    };
    fill(meaning.body(), &of_name)
}

/// As a function of its operands.
pub fn parsed(meaning: &'static str) -> Term {
    thread_local! {
        static PARSED: RefCell<FxHashMap<&'static str, Term>> = RefCell::default();
    }
    let parse = || {
        let head = match meaning.starts_with("lambda") {
            true => "",
            false => "lambda a, b, c: ",
        };
        lower_piece(Language::Python, &[head, meaning].concat(), 1)
    };
    PARSED.with_borrow_mut(|parsed| parsed.entry(meaning).or_insert_with(parse).clone())
}

fn fill(code: &Term, operand: &dyn Fn(&str) -> Term) -> Term {
    let one = |part: &Term| fill(part, operand);
    let all = |parts: &[Term]| parts.iter().map(one).collect();
    let choose = |test: &Term, then, otherwise| match value::truth(&one(test)) {
        Some(false) => one(otherwise),
        _ => one(then),
    };
    match code.view() {
        View::Plain(Op::Name) => operand(&code.label),
        View::Call(it) => called(it.callee(), all(it.arguments()), one),
        View::Member(it) => member(&one(it.owner()), it.name()),
        View::Index(it) => value::index(&one(it.owner()), &one(it.key())),
        View::Unary(it) => value::unary_written(&it.label, one(it.operand())),
        View::Binary(it) => value::binary_written(&it.label, one(it.left()), one(it.right())),
        View::If(it) => choose(it.condition(), it.then(), it.otherwise()),
        _ => Term::new(code.op, &code.label, all(&code.parts)),
    }
}

/// As in a test, a member of what is imported is a symbol too.
fn member(owner: &Term, name: &str) -> Term {
    match value::is_imported(owner) {
        true => Term::new(Op::Symbol, name, vec![owner.clone()]),
        false => value::member(owner, name),
    }
}

/// In a meaning, a plain name is an operation, and anything else a method of an operand.
fn called(callee: &Term, arguments: Vec<Term>, fill: impl Fn(&Term) -> Term) -> Term {
    match callee.op {
        Op::Name => value::apply_named(&callee.label, arguments),
        _ => build::call(fill(callee), &arguments),
    }
}
