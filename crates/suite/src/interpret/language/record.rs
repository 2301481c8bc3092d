//! Go's composite literals.

use sprag_grammars::testing::Op;
use sprag_syntax::suite::view::{Pair, Record, View};
use sprag_syntax::suite::{Term, build};

use super::escape;
use super::expression::eval;
use crate::interpret::Interpreter;
use crate::model::value;

/// A literal whose type says what it is: a list, a map, or a struct given by its zero value.
pub fn record(interp: &mut Interpreter, code: Record, inherited_type: &Term) -> Term {
    let of_type = match code.of_type().exists() {
        true => eval(interp, code.of_type()),
        false => inherited_type.clone(),
    };
    // The code that owns a foreign type may call the functions in its fields.
    if of_type.op == Op::Symbol {
        escape::unsettle_captured(interp, &code);
    }
    let items = code.items().iter();
    let items: Vec<_> = items.map(|it| item(interp, it, &of_type)).collect();
    if of_type.op == Op::Map {
        return filled(&of_type, &items);
    }
    let is_list = of_type.op == Op::List || items.iter().any(|item| item.op != Op::Pair);
    let op = if is_list { Op::List } else { Op::Map };
    Term::new(op, &of_type.label, items)
}

/// A literal inside another may leave its type to that of the `whole`.
fn item(interp: &mut Interpreter, code: &Term, whole: &Term) -> Term {
    let (key_type, value_type) = match whole.view() {
        View::Pair(map) => (map.key(), map.value()),
        View::Plain(Op::List) => (
            Term::nothing(),
            whole.parts.last().unwrap_or(Term::nothing()),
        ),
        _ => (Term::nothing(), Term::nothing()),
    };
    let mut typed = |code: &Term, of_type| match code.as_record() {
        Some(inner) => record(interp, inner, of_type),
        None => eval(interp, code),
    };
    match code.as_pair() {
        Some(pair) => build::pair(typed(pair.key(), key_type), typed(pair.value(), value_type)),
        None => typed(code, value_type),
    }
}

fn filled(zero: &Term, items: &[Term]) -> Term {
    let mut unnamed = value::positional(items);
    let fill = |field: Pair| {
        let given = value::named(items, field.name()).or_else(|| unnamed.next());
        build::pair(field.key().clone(), given.unwrap_or(field.value()).clone())
    };
    Term::plain(Op::Map, value::keywords(&zero.parts).map(fill).collect())
}
