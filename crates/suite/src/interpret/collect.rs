//! The tests that a runner finds by their names, in files and classes.

use sprag_grammars::testing::{ApiRole, Op};
use sprag_syntax::suite::Term;

use super::fixture::{fixture_mark, is_automatic};
use super::plan::add_function;
use super::scope::ScopeId;
use super::{Interpreter, mark, module};
use crate::model::value::{self, global};
use crate::model::{ConditionKind, PathCondition, Place};

pub fn is_test_name(m: &Interpreter, name: &str) -> bool {
    let Some(prefix) = m.vocabulary.traits.test_prefix else {
        return false;
    };
    let is_word = |rest: &str| {
        prefix.starts_with(char::is_lowercase) || !rest.starts_with(char::is_lowercase)
    };
    name.strip_prefix(prefix).is_some_and(is_word)
}

pub fn is_test_class(m: &Interpreter, class: &Term) -> bool {
    let is_case = |base: &Term| base.op == Op::Symbol && base.label.contains("Test");
    m.closure(class)
        .filter(|closure| closure.code.op == Op::Class)
        .is_some_and(|closure| {
            let is_plain = m
                .scopes
                .member(closure.position.scope, "__init__")
                .is_none();
            closure.code.label.starts_with("Test") && is_plain || class.walk().any(is_case)
        })
}

/// Plans the tests that a file or a class has by their names, and gives all of its tests what
/// it sets for them.
pub fn gather(m: &mut Interpreter, scope: ScopeId) {
    let is_file = m.modules.values().any(|&file| file == scope);
    let first = if is_file { 0 } else { m.plan.cases.len() };
    let names = visible(m, scope);
    if names
        .iter()
        .any(|(name, value, _)| stops_collection(m, name, value))
    {
        return;
    }
    let mut hooks = std::mem::take(&mut m.plan.hooks);
    hooks.extend(
        names
            .iter()
            .filter_map(|(name, value, _)| hook(m, name, value)),
    );
    let kind = names
        .iter()
        .find_map(|(name, value, _)| idle_main(m, name, value));
    let inherits = !m.plan.titles.is_empty();
    let mut marks = Vec::new();
    for (name, value, _) in names
        .iter()
        .filter(|(.., owner)| inherits || *owner == scope)
    {
        if m.vocabulary.global(name) == Some(ApiRole::Marks) {
            marks.extend(mark::read(m, value, &place_of(m, name)));
        }
        gather_item(m, name, value);
    }
    for case in &mut m.plan.cases[first..] {
        case.marks.extend(marks.iter().cloned());
        case.conditions.extend(kind.clone());
        case.hooks.splice(0..0, hooks.iter().cloned());
    }
}

/// Whether a runner takes the methods of a type for tests.
pub fn runs_methods(m: &Interpreter) -> bool {
    let mut texts = module::package(m.side, &m.here.source.path)
        .filter(|file| file.ends_with("_test.go"))
        .filter_map(|file| m.side.files.text(&file));
    let runner = m.vocabulary.traits.suite_runner;
    runner.is_none_or(|runner| texts.any(|text| text.contains(runner)))
}

/// A main function that does not start the tests, or reports success whatever they do.
fn idle_main(m: &Interpreter, name: &str, value: &Term) -> Option<PathCondition> {
    let main = m
        .function(value)
        .filter(|_| m.vocabulary.global(name) == Some(ApiRole::Main))?;
    let (runner, body) = (main.code.part(0).part(0).part(0), main.code.part(1));
    let succeeds = |call: &Term| {
        let callee = call.part(0);
        call.part(1).is(Op::Number, "0")
            && m.vocabulary
                .function(Some(&callee.part(0).label), &callee.label)
                == Some(ApiRole::Exit)
    };
    (!body.contains(runner) || body.walk().any(succeeds)).then(|| PathCondition {
        kind: ConditionKind::Skip,
        condition: global(&format!("{name} heeds the tests")),
        written: 0,
        place: Place {
            source: main.position.source.clone(),
            lines: main.code.lines.clone(),
        },
    })
}

fn stops_collection(m: &Interpreter, name: &str, value: &Term) -> bool {
    m.vocabulary.global(name) == Some(ApiRole::Collects) && value::truth(value) == Some(false)
}

/// A function that runs around each test, or the name of a fixture that does.
fn hook(m: &Interpreter, name: &str, value: &Term) -> Option<Term> {
    if m.vocabulary.global(name) == Some(ApiRole::Hook) {
        return Some(value.clone());
    }
    is_automatic(m, value).then(|| global(name))
}

/// Each name of `scope` and of those it includes, with the scope that gives it, in source order.
fn visible(m: &Interpreter, scope: ScopeId) -> Vec<(Box<str>, Term, ScopeId)> {
    let entries = |owner: ScopeId| {
        m.scopes
            .entries(owner)
            .into_iter()
            .map(move |(name, value)| (name, value, owner))
    };
    let all = m.scopes.with_included(scope).into_iter().flat_map(entries);
    let mut visible: Vec<_> = all
        .filter(|(name, _, owner)| m.scopes.owner(scope, name) == Some(*owner))
        .collect();
    visible
        .sort_by_key(|(_, value, _)| m.closure(value).map(|closure| *closure.code.lines.start()));
    visible
}

fn place_of(m: &Interpreter, name: &str) -> Place {
    let mut bindings = m.here.source.code.walk().filter(|part| part.op == Op::Let);
    m.place(
        bindings
            .find(|binding| binding.part(0).is(Op::Name, name))
            .unwrap_or(Term::nothing()),
    )
}

fn gather_item(m: &mut Interpreter, name: &str, value: &Term) {
    if is_test_name(m, name)
        && fixture_mark(m, value).is_none()
        && m.vocabulary.global(name).is_none()
    {
        add_function(m, name, value);
    }
    let is_entered = m.plan.titles.iter().any(|title| title == name);
    let Some(class) = m
        .closure(value)
        .filter(|_| {
            !is_entered && !m.vocabulary.traits.has_boolean_conditions && is_test_class(m, value)
        })
        .cloned()
    else {
        return;
    };
    let lineage = value.walk().filter_map(|class| m.closure(class));
    let marks: Vec<_> = lineage.flat_map(|class| class.marks.clone()).collect();
    let (first, outer) = (
        m.plan.cases.len(),
        std::mem::replace(&mut m.here, class.position),
    );
    m.plan.titles.push(name.to_owned());
    gather(m, m.here.scope);
    m.plan.titles.pop();
    m.here = outer;
    m.plan.cases[first..]
        .iter_mut()
        .for_each(|case| case.marks.extend(marks.iter().cloned()));
}
