//! Values that a test is given by the names of its parameters, or through the runner's context.

use sprag_grammars::testing::{ApiRole, Op};
use sprag_syntax::suite::{Term, build};

use super::mark::{self, Mark};
use crate::interpret::Interpreter;
use crate::interpret::language::call::Invocation;
use crate::interpret::language::function::{invoke, parameter_name};
use crate::interpret::language::teardown;
use crate::model::value::{self, global, text};

/// What a runner passes each test, such as Go's `t`.
pub fn context() -> Term {
    global("context")
}

pub fn is_context(value: &Term) -> bool {
    value.is(Op::Symbol, "context")
}

pub fn fixture_mark<'i>(interp: &'i Interpreter, function: &Term) -> Option<&'i Mark> {
    mark::find(&interp.function(function)?.marks, ApiRole::Fixture)
}

/// The option of this name that `function` was made a fixture with.
pub fn option<'i>(interp: &'i Interpreter, function: &Term, name: &str) -> Option<&'i Term> {
    value::named(&fixture_mark(interp, function)?.arguments, name)
}

pub fn is_automatic(interp: &Interpreter, function: &Term) -> bool {
    option(interp, function, "autouse").is_some_and(|flag| value::truth(flag) != Some(false))
}

/// The value that a row or a fixture gives a parameter for which the caller gave none.
pub fn supplied(interp: &mut Interpreter, parameter: &Term) -> Option<Term> {
    let name = parameter_name(parameter);
    let has_default = parameter
        .as_parameter()
        .is_some_and(|it| it.default().exists());
    if !interp.vocabulary.traits.has_fixtures || has_default || name.is_empty() {
        return None;
    }
    Some(fixture(interp, name))
}

/// The nearest fixture of this name that is not running, since one may build on its namesake.
pub fn find_fixture(interp: &Interpreter, name: &str) -> Option<Term> {
    let (scopes, alias) = (&interp.scopes, alias(name));
    let around = scopes.outward(interp.trace.home);
    let mut candidates = around
        .flat_map(|scope| scopes.with_included(scope))
        .filter_map(|scope| scopes.own(scope, name).or(scopes.own(scope, &alias)));
    let is_idle = |it: &Term| {
        interp
            .function(it)
            .is_some_and(|it| !interp.trace.is_running(&it.code))
    };
    candidates
        .find(|function| fixture_mark(interp, function).is_some() && is_idle(function))
        .cloned()
}

/// What a fixture is bound to beside its function's name, where it states another.
fn alias(name: &str) -> String {
    format!("fixture {name}")
}

pub fn bind_alias(interp: &mut Interpreter, function: &Term) {
    if let Some(name) = option(interp, function, "name").map(|name| alias(&name.label)) {
        interp.bind(&name, function.clone());
    }
}

/// Notes the fixtures in `test.extend({ … })`, which gives a `test` again, or the matchers in
/// `expect.extend({ … })`.
pub fn extend(interp: &mut Interpreter, call: &Invocation) -> Option<Term> {
    let (vocabulary, extended) = (interp.vocabulary, call.callee.owner());
    if vocabulary.mark(&call.callee.label) != Some(ApiRole::Extends) {
        return None;
    }
    if vocabulary.mark(&extended.label) != Some(ApiRole::Test)
        && vocabulary.anywhere(&extended.label) != Some(ApiRole::Expect)
    {
        return None;
    }
    for pair in value::keywords(&call.first().parts) {
        interp
            .extensions
            .insert(pair.name().into(), pair.value().clone());
    }
    Some(extended.clone())
}

/// The value of a fixture in the runner's context.
pub fn from_context(interp: &mut Interpreter, name: &str) -> Option<Term> {
    if let Some(value) = interp.trace.given.get(name) {
        return Some(value);
    }
    // A fixture may build on the one that it replaces.
    let (key, source) = interp.extensions.remove_entry(name)?;
    // A function may come first in a list, before its options.
    let mut forms = std::iter::once(&source).chain(source.parts.first());
    let value = match forms.find(|it| interp.is_function(it)) {
        Some(function) => {
            teardown::up_to_its_value(interp, function, |interp| {
                invoke(interp, function, &[context(), global("provide")], None);
                Term::default()
            });
            interp.trace.given.take("provide").unwrap_or_default()
        }
        None => source.clone(),
    };
    interp.extensions.insert(key, source);
    interp.trace.given.set(name, value.clone());
    Some(value)
}

pub fn provide(interp: &mut Interpreter, value: &Term) -> Term {
    interp.trace.given.set("provide", value.clone());
    teardown::hand_over(interp);
    Term::default()
}

/// The name under which a row holds the parameter of the fixture `name`.
pub fn parameter_key(name: &str) -> String {
    format!("{name} request")
}

/// Runs the fixture of this name, once in a test.
pub fn fixture(interp: &mut Interpreter, name: &str) -> Term {
    if let Some(value) = interp.trace.given.get(name) {
        return value;
    }
    let Some(function) = find_fixture(interp, name) else {
        return global(name);
    };
    let request = interp.trace.given.get(&parameter_key(name)).map(|row| {
        let fields = vec![build::pair(text("param"), row)];
        build::pair(text("request"), Term::plain(Op::Map, fields))
    });
    let run = |interp: &mut Interpreter| invoke(interp, &function, request.as_slice(), None);
    let value = teardown::up_to_its_value(interp, &function, run);
    interp.trace.given.set(name, value.clone());
    value
}
