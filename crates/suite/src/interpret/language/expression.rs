//! The value of each kind of term.

use sprag_grammars::testing::{Op, Operator};
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::{Binary, Index, Unary, View};

use super::binding::{self, destructure, unsettle};
use super::function::{give, give_midway};
use super::{call, define, errors, flow, loops, matching, module, name, record, tasks};
use crate::interpret::framework::decorator;
use crate::interpret::trace::Extent;
use crate::interpret::{Interpreter, floor};
use crate::model::value;

pub fn eval(interp: &mut Interpreter, code: &Term) -> Term {
    if !interp.trace.effort.step() || code.is_data {
        return code.clone();
    }
    interp.trace.effort.depth += 1;
    let value = by_kind(interp, code);
    interp.trace.effort.depth -= 1;
    floor::bounded(value)
}

fn by_kind(interp: &mut Interpreter, code: &Term) -> Term {
    match code.view() {
        View::Plain(Op::Name) => name::variable(interp, code),
        View::Plain(Op::Namespace) => module::namespace(interp, &code.label),
        View::Import(code) => module::import(interp, code),
        View::Member(code) => name::member(interp, code),
        View::Index(code) => value::index(&eval(interp, code.owner()), &key(interp, code)),
        View::Plain(Op::Template) => value::template(eval_all(interp, &pieces(code))),
        View::Operation(code) => value::apply_named(&code.label, eval_all(interp, code.operands())),
        View::Record(code) => record::record(interp, code, Term::nothing()),
        View::Plain(Op::Map) => map(interp, code),
        View::Plain(Op::List) => list(interp, code),
        View::Unary(code) => unary(interp, code),
        View::Binary(code) => binary(interp, code),
        View::Await(code) => tasks::awaited(interp, code),
        View::Call(code) => call::call(interp, code),
        View::Function(code) => define::function(interp, code),
        View::Class(code) => define::class(interp, code),
        View::Module(code) => define::inline_module(interp, code),
        View::Marked(code) => decorator::marked(interp, code),
        View::Plain(Op::Other) => other(interp, code),
        View::Example(_) => Term::default(),
        View::Plain(Op::Block) => interp.nested(|interp| flow::sequence(interp, &code.parts)),
        View::Plain(Op::Sequence) => flow::statements(interp, code),
        View::Statement(code) => discard(interp, code.expression()),
        View::Let(code) => binding::declaration(interp, code),
        View::Assign(code) => binding::assignment(interp, code),
        View::If(code) => flow::conditional(interp, code),
        View::Match(code) => matching::matching(interp, code),
        View::For(code) => loops::iteration(interp, code),
        View::While(code) => loops::repetition(interp, code),
        View::Try(code) => errors::attempt(interp, code),
        View::With(code) => errors::enter(interp, code),
        View::Throw(code) => errors::throw(interp, code),
        View::Return(code) => give(interp, code.value(), Some(Extent::Function)),
        View::Yield(code) => {
            errors::suspend(interp, code).unwrap_or_else(|| give_midway(interp, code.value()))
        }
        View::Plain(Op::Break) => jump(interp, broken_by(code)),
        View::Plain(Op::Continue) => jump(interp, Extent::Iteration),
        _ => Term::new(code.op, &code.label, eval_all(interp, &code.parts)),
    }
}

/// With known lists and maps spread out.
pub fn eval_all(interp: &mut Interpreter, codes: &[Term]) -> Vec<Term> {
    let mut values = Vec::with_capacity(codes.len());
    for code in codes {
        push_spread(&mut values, eval(interp, code));
    }
    values
}

pub fn push_spread(values: &mut Vec<Term>, value: Term) {
    match value.as_spread().map(|it| it.operand()) {
        Some(whole) if matches!(whole.op, Op::List | Op::Map) => {
            values.extend_from_slice(&whole.parts);
        }
        _ => values.push(value),
    }
}

fn other(interp: &mut Interpreter, code: &Term) -> Term {
    if code.parts.is_empty() {
        floor::unread(interp, code);
    }
    Term::new(code.op, &code.label, eval_all(interp, &code.parts))
}

/// Strings that stand side by side are one.
fn pieces(template: &Term) -> Vec<Term> {
    match template.op {
        Op::Template => template.parts.iter().flat_map(pieces).collect(),
        _ => vec![template.clone()],
    }
}

/// `a[i, j]` is `a[(i, j)]`.
fn key(interp: &mut Interpreter, code: Index) -> Term {
    match code.keys() {
        [_, _, ..] => value::list(eval_all(interp, code.keys())),
        _ => eval(interp, code.key()),
    }
}

/// `[...a]` is only a copy.
fn list(interp: &mut Interpreter, code: &Term) -> Term {
    let items = eval_all(interp, &code.parts);
    match items.first().and_then(Term::as_spread) {
        Some(whole) if items.len() == 1 => whole.operand().clone(),
        _ => Term::new(Op::List, &code.label, items),
    }
}

fn map(interp: &mut Interpreter, code: &Term) -> Term {
    let mut name = code.label.clone();
    // Inside an `impl`, `Self { … }` has the type's name.
    if &*name == "Self"
        && let Some(class) = interp.lookup("Self").and_then(|it| interp.closure(&it))
    {
        name = class.code.label.clone();
    }
    value::map(&name, eval_all(interp, &code.parts))
}

fn unary(interp: &mut Interpreter, code: Unary) -> Term {
    if code.operator() == Some(Operator::Void) {
        return discard(interp, code.operand());
    }
    let operand = eval(interp, code.operand());
    if code.operator() == Some(Operator::Reference) {
        unsettle(interp, code.operand());
    }
    value::unary_written(&code.label, operand)
}

fn binary(interp: &mut Interpreter, code: Binary) -> Term {
    let left = eval(interp, code.left());
    let right = match code.operator() {
        Some(Operator::Fits) => destructure(interp, code.right(), &left),
        Some(Operator::And) => flow::right_side(interp, &left, code),
        Some(Operator::Or | Operator::OrIfAbsent) => {
            flow::right_side(interp, &value::not(&left), code)
        }
        _ => eval(interp, code.right()),
    };
    value::binary_written(&code.label, left, right)
}

/// Runs an expression whose value nothing looks at.
fn discard(interp: &mut Interpreter, expression: &Term) -> Term {
    interp.trace.dropped = expression.clone();
    eval(interp, expression);
    Term::default()
}

/// A `break` with a label passes any `switch` on its way.
fn broken_by(code: &Term) -> Extent {
    if code.label.is_empty() {
        Extent::Break
    } else {
        Extent::Loop
    }
}

fn jump(interp: &mut Interpreter, extent: Extent) -> Term {
    interp.trace.jump = Some(extent);
    Term::default()
}
