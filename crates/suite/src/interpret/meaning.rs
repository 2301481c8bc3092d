//! Looks names up in the vocabulary, and fills in the meanings that it gives.

use std::sync::{LazyLock, Mutex};

use rustc_hash::FxHashMap;
use sprag_grammars::testing::{ApiRole, Op};
use sprag_syntax::Language;
use sprag_syntax::suite::{Term, lower_text};

use super::Interpreter;
use crate::model::value::{self, global};

/// The word for `callee`, and its receiver if that is the first operand.
pub fn of(m: &Interpreter, callee: &Term) -> Option<(ApiRole, Option<Term>)> {
    if !matches!(callee.op, Op::Symbol | Op::Member) {
        return None;
    }
    let owner = callee.parts.first();
    let owner_name = owner.map(|owner| {
        if !matches!(owner.op, Op::Symbol | Op::Member) {
            ""
        } else {
            &*owner.label
        }
    });
    let origin = owner
        .map(|owner| owner.part(0))
        .filter(|origin| origin.op == Op::Symbol);
    let of_package = origin.zip(owner_name).and_then(|(origin, owner)| {
        m.vocabulary
            .member(&format!("{}.{owner}", origin.label), &callee.label)
    });
    let function = of_package
        .or_else(|| m.vocabulary.function(owner_name, &callee.label))
        .map(|word| (word, None));
    function.or_else(|| Some((m.vocabulary.method(&callee.label)?, Some(owner?.clone()))))
}

/// What `symbol` stands for, if the vocabulary knows it as a value.
pub fn constant(m: &Interpreter, symbol: Term) -> Term {
    match of(m, &symbol) {
        Some((ApiRole::Is(meaning), _)) => value(meaning, &[]),
        _ => symbol,
    }
}

pub fn value(meaning: &'static str, arguments: &[Term]) -> Term {
    let function = parsed(meaning);
    let mut unnamed = value::positional(arguments);
    let mut operands: Vec<_> = function
        .part(0)
        .parts
        .iter()
        .map(|parameter| {
            let name = parameter.parts.first().unwrap_or(parameter);
            let given = unnamed
                .next()
                .or_else(|| value::named(arguments, &name.label));
            (&*name.label, given.unwrap_or(parameter.part(1)).clone())
        })
        .collect();
    operands.push((
        "rest",
        value::list(arguments.iter().skip(1).cloned().collect()),
    ));
    operands.push(("given", value::list(arguments.to_vec())));
    operands.push(("_", value::anything()));
    operands.push(("undefined", Term::leaf(Op::Constant, "undefined")));
    fill(function.part(1), &operands)
}

fn parsed(meaning: &'static str) -> Term {
    static PARSED: LazyLock<Mutex<FxHashMap<&str, Term>>> = LazyLock::new(Mutex::default);
    let parse = || {
        let head = if meaning.starts_with("lambda") {
            ""
        } else {
            "lambda a, b, c: "
        };
        lower_text(Language::Python, &[head, meaning].concat(), 1)
            .part(0)
            .part(0)
            .clone()
    };
    let mut parsed = PARSED
        .lock()
        .unwrap_or_else(|poisoned| poisoned.into_inner());
    parsed.entry(meaning).or_insert_with(parse).clone()
}

fn fill(code: &Term, operands: &[(&str, Term)]) -> Term {
    let part = |index| fill(code.part(index), operands);
    let parts = |from| (from..code.parts.len()).map(part).collect();
    let operand = || {
        operands
            .iter()
            .find(|(name, _)| **name == *code.label)
            .map(|(_, value)| value.clone())
    };
    match (code.op, code.part(0).op) {
        (Op::Name, _) => operand().unwrap_or_else(|| global(&code.label)),
        (Op::Call, Op::Name) => value::apply_named(&code.part(0).label, parts(1)),
        (Op::Index, _) => value::index(&part(0), &part(1)),
        (Op::Unary, _) => value::unary_written(&code.label, part(0)),
        (Op::Binary, _) => value::binary_written(&code.label, part(0), part(1)),
        (Op::If, _) => part(1 + usize::from(value::truth(&part(0)) == Some(false))),
        _ => Term::new(code.op, &code.label, parts(0)),
    }
}
