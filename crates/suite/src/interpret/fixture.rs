//! Values that a test is given by the names of its parameters.

use sprag_grammars::testing::{ApiRole, Op};
use sprag_syntax::suite::Term;

use super::Interpreter;
use super::call::{self, Call, parameter_name};
use super::mark::{self, Mark};
use crate::model::value::{self, global};

pub fn fixture_mark<'m>(m: &'m Interpreter, function: &Term) -> Option<&'m Mark> {
    mark::find(&m.function(function)?.marks, ApiRole::Fixture)
}

pub fn is_automatic(m: &Interpreter, function: &Term) -> bool {
    let flag = fixture_mark(m, function).and_then(|mark| value::named(&mark.arguments, "autouse"));
    flag.is_some_and(|flag| value::truth(flag) != Some(false))
}

/// The value that a row or a fixture gives a parameter for which the caller gave none.
pub fn supplied(m: &mut Interpreter, parameter: &Term) -> Option<Term> {
    let name = parameter_name(parameter);
    let has_default = parameter.op == Op::Parameter && parameter.part(1).exists();
    (m.vocabulary.traits.has_fixtures && !has_default && !name.is_empty()).then(|| fixture(m, name))
}

pub fn find_fixture(m: &Interpreter, name: &str) -> Option<Term> {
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
    let scopes: Vec<_> = scopes.collect();
    let mut candidates = scopes.iter().filter_map(|&scope| {
        m.scopes
            .own(scope, name)
            .or(m.scopes.own(scope, &alias(name)))
    });
    candidates
        .find(|function| fixture_mark(m, function).is_some() && !is_running(function))
        .cloned()
}

/// What a fixture is bound to beside its function's name, where it states another.
fn alias(name: &str) -> String {
    format!("fixture {name}")
}

pub fn bind_alias(m: &mut Interpreter, function: &Term) {
    let stated = fixture_mark(m, function).and_then(|mark| value::named(&mark.arguments, "name"));
    if let Some(name) = stated.map(|name| alias(&name.label)) {
        m.bind(&name, function.clone());
    }
}

/// Notes the fixtures in `test.extend({ … })`, which gives a `test` again, or the matchers in
/// `expect.extend({ … })`.
pub fn extend(m: &mut Interpreter, call: &Call) -> Option<Term> {
    let is_test = |link: &Term| {
        m.vocabulary.mark(&link.label) == Some(ApiRole::Test)
            || m.vocabulary.anywhere(&link.label) == Some(ApiRole::Expect)
    };
    let extends = m.vocabulary.mark(&call.callee.label) == Some(ApiRole::Extends)
        && is_test(call.callee.part(0));
    for pair in &extends.then(|| call.first())?.parts {
        m.provided
            .insert(pair.part(0).label.clone(), pair.part(1).clone());
    }
    Some(call.callee.part(0).clone())
}

/// The value of a fixture in the runner's context.
pub fn from_context(m: &mut Interpreter, name: &str) -> Option<Term> {
    if let Some(value) = m.trace.given.get(name) {
        return Some(value.clone());
    }
    // A fixture may build on the one that it replaces.
    let (key, source) = m.provided.remove_entry(name)?;
    let function = Some(&source)
        .into_iter()
        .chain(source.parts.first())
        .find(|it| m.function(it).is_some())
        .cloned();
    let value = function.map_or_else(
        || source.clone(),
        |function| {
            call::invoke(m, &function, &[global("context"), global("provide")], None);
            m.trace.given.remove("provide").unwrap_or_default()
        },
    );
    m.provided.insert(key, source);
    m.trace.given.insert(name.to_owned(), value.clone());
    Some(value)
}

pub fn provide(m: &mut Interpreter, value: &Term) -> Term {
    m.trace.given.insert("provide".to_owned(), value.clone());
    Term::default()
}

pub fn fixture(m: &mut Interpreter, name: &str) -> Term {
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
