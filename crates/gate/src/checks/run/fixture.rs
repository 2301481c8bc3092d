//! Values that a test is given by the names of its parameters.

use sprag_grammars::testing::{Op, Word};
use sprag_syntax::suite::Term;

use super::Machine;
use super::call::{self, parameter_name};
use super::mark::{self, Mark};
use crate::checks::value::{self, global};

pub fn fixture_mark<'m>(m: &'m Machine, function: &Term) -> Option<&'m Mark> {
    mark::find(&m.function(function)?.marks, Word::Fixture)
}

pub fn is_automatic(m: &Machine, function: &Term) -> bool {
    let flag = fixture_mark(m, function).and_then(|mark| value::named(&mark.arguments, "autouse"));
    flag.is_some_and(|flag| value::truth(flag) != Some(false))
}

/// The value that a row or a fixture gives a parameter for which the caller gave none.
pub fn supplied(m: &mut Machine, parameter: &Term) -> Option<Term> {
    let name = parameter_name(parameter);
    let has_default = parameter.op == Op::Parameter && parameter.part(1).exists();
    (m.dialect.habits.has_fixtures && !has_default && !name.is_empty()).then(|| fixture(m, name))
}

pub fn find_fixture(m: &Machine, name: &str) -> Option<Term> {
    let scopes = m
        .scopes
        .outward(m.trace.home)
        .flat_map(|scope| m.scopes.with_included(scope));
    let is_running = |function: &Term| {
        m.function(function).is_some_and(|function| {
            m.trace
                .stack
                .iter()
                .any(|code| code.is_identical(&function.code))
        })
    };
    let mut candidates = scopes.filter_map(|scope| m.scopes.own(scope, name));
    candidates
        .find(|function| fixture_mark(m, function).is_some() && !is_running(function))
        .cloned()
}

pub fn fixture(m: &mut Machine, name: &str) -> Term {
    if let Some(value) = m.trace.given.get(name) {
        return value.clone();
    }
    let Some(function) = find_fixture(m, name) else {
        return global(name);
    };
    let request = m.trace.given.get(&format!("{name} request")).cloned();
    let arguments: Vec<_> = request
        .into_iter()
        .map(|row| pair("request", Term::plain(Op::Map, vec![pair("param", row)])))
        .collect();
    let value = call::invoke(m, &function, &arguments, None);
    m.trace.given.insert(name.to_owned(), value.clone());
    value
}

fn pair(key: &str, value: Term) -> Term {
    Term::plain(Op::Pair, vec![value::text(key), value])
}
