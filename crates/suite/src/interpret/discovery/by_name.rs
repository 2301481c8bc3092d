//! The tests that a runner finds by their names, in files and classes.

use rustc_hash::FxHashSet;
use sprag_grammars::testing::{ApiRole, Op};
use sprag_syntax::suite::view::Call;
use sprag_syntax::suite::{Label, Term, mix};

use super::layout::is_written_test;
use super::names::{self, CLASSES, FUNCTIONS, is_test_name};
use super::plan::{Hook, add_function};
use crate::interpret::Interpreter;
use crate::interpret::framework::fixture::{fixture_mark, is_automatic};
use crate::interpret::framework::{mark, meaning};
use crate::interpret::language::function::parameter_pattern;
use crate::interpret::scope::ScopeId;
use crate::model::value::{self, global};
use crate::model::{ConditionKind, PathCondition, Place};

/// A name that a scope has, and the scope that gives it.
struct Visible {
    name: Label,
    value: Term,
    scope: ScopeId,
}

pub fn is_test_class(interp: &Interpreter, class: &Term) -> bool {
    let Some(closure) = interp.closure(class).filter(|it| it.code.op == Op::Class) else {
        return false;
    };
    let is_plain = interp
        .scopes
        .member(closure.position.scope, "__init__")
        .is_none();
    let name = &closure.code.label;
    let is_named = name.starts_with("Test") || names::fits(interp, CLASSES, name) == Some(true);
    is_named && is_plain || is_test_case(class)
}

/// It is collected by unittest's rules, whatever pytest is told.
fn is_test_case(class: &Term) -> bool {
    let is_case = |base: &Term| base.op == Op::Symbol && base.label.contains("Test");
    class.walk().any(is_case)
}

/// Plans the tests that a file or a class has by their names, and gives all of its tests what
/// it sets for them.
pub fn gather(interp: &mut Interpreter, scope: ScopeId) {
    gather_in(interp, scope, false);
}

fn gather_in(interp: &mut Interpreter, scope: ScopeId, is_test_case: bool) {
    let is_file = interp.modules.scopes.values().any(|&file| file == scope);
    let first = if is_file { 0 } else { interp.plan.cases.len() };
    let names = visible(interp, scope);
    if names.iter().any(|it| stops_collection(interp, it)) {
        return;
    }
    let mut hooks = std::mem::take(&mut interp.plan.hooks);
    hooks.extend(names.iter().filter_map(|it| hook(interp, it)));
    let idle_main = names.iter().find_map(|it| idle_main(interp, it));
    let inherits = !interp.plan.titles.is_empty();
    let mut marks = Vec::new();
    for Visible { name, value, .. } in names.iter().filter(|it| inherits || it.scope == scope) {
        if interp.vocabulary.global(name) == Some(ApiRole::Marks) {
            marks.extend(mark::read(interp, value, &place_of(interp, name)));
        }
        gather_function(interp, name, value, is_test_case);
        gather_class(interp, name, value);
    }
    interp
        .plan
        .surround(first, &marks, idle_main.as_slice(), &hooks);
}

/// Whether a runner takes the methods of a type for tests.
pub fn runs_methods(interp: &Interpreter) -> bool {
    let Some(runner) = interp.vocabulary.traits.suite_runner else {
        return true;
    };
    interp
        .sources
        .package(interp.side, &interp.here.source.path)
        .runs_suites(runner)
}

/// A main function that may not start the tests, or reports success whatever they do.
fn idle_main(interp: &Interpreter, item: &Visible) -> Option<PathCondition> {
    if interp.vocabulary.global(&item.name) != Some(ApiRole::Main) {
        return None;
    }
    let main = interp.function(&item.value)?;
    let code = main.code.as_function()?;
    let runner = code
        .parameters()
        .first()
        .map_or(Term::nothing(), parameter_pattern);
    let succeeds = |call: Call| {
        call.first_argument().is(Op::Number, "0")
            && meaning::role_as_written(interp, call.callee()) == Some(ApiRole::Exit)
    };
    let mut calls = code.body().walk().filter_map(Term::as_call);
    let mut opening = code.body().walk().take_while(|it| *it != runner);
    if code.body().contains(runner)
        && !calls.any(succeeds)
        && !opening.any(|it| it.op == Op::Return)
    {
        return None;
    }
    let heeds = global(&format!("{} heeds the tests", item.name));
    let place = Place {
        source: main.position.source.clone(),
        lines: code.lines(),
    };
    Some(PathCondition::new(ConditionKind::Skip, heeds, place))
}

fn stops_collection(interp: &Interpreter, item: &Visible) -> bool {
    interp.vocabulary.global(&item.name) == Some(ApiRole::Collects)
        && value::truth(&item.value) == Some(false)
}

/// A function that runs around each test, or the name of a fixture that does.
fn hook(interp: &Interpreter, item: &Visible) -> Option<Hook> {
    let role = interp.vocabulary.global(&item.name);
    let automatic = || is_automatic(interp, &item.value).then(|| Hook::before(global(&item.name)));
    role.and_then(|it| Hook::in_role(it, &item.value))
        .or_else(automatic)
}

/// Each name of `viewer` and of the scopes that it includes, in source order.
fn visible(interp: &Interpreter, viewer: ScopeId) -> Vec<Visible> {
    let mut visible = Vec::new();
    for scope in interp.scopes.with_included(viewer) {
        let entries = interp.scopes.entries(scope).into_iter();
        visible.extend(entries.map(|(name, value)| Visible { name, value, scope }));
    }
    visible.retain(|it| interp.scopes.owner(viewer, &it.name) == Some(it.scope));
    visible.sort_by_key(|it| interp.closure(&it.value).map(|it| *it.code.lines().start()));
    visible
}

/// Where the present file first binds `name`.
fn place_of(interp: &Interpreter, name: &str) -> Place {
    let mut bindings = interp.here.source.code.walk().filter_map(Term::as_let);
    let binding = bindings.find(|binding| binding.pattern().is(Op::Name, name));
    interp.place(binding.map_or(Term::nothing(), |it| it.term()))
}

fn gather_function(interp: &mut Interpreter, name: &str, function: &Term, is_in_test_case: bool) {
    let first = interp.plan.cases.len();
    if interp.is_function(function)
        && is_test_name(interp, name)
        && fixture_mark(interp, function).is_none()
        && interp.vocabulary.global(name).is_none()
    {
        add_function(interp, name, function);
    }
    if !is_in_test_case {
        names::leave_out_unless_named(interp, first, FUNCTIONS, name);
    }
}

fn gather_class(interp: &mut Interpreter, name: &str, class: &Term) {
    let is_entered = interp.plan.titles.iter().any(|title| title == name);
    if is_entered || !interp.vocabulary.traits.has_test_classes || !is_test_class(interp, class) {
        return;
    }
    let Some(position) = interp.closure(class).map(|it| it.position.clone()) else {
        return;
    };
    let lineage = class.walk().filter_map(|class| interp.closure(class));
    let marks: Vec<_> = lineage.flat_map(|class| class.marks.clone()).collect();
    let first = interp.plan.cases.len();
    let outer = std::mem::replace(&mut interp.here, position);
    interp.plan.titles.push(name.to_owned());
    gather_in(interp, interp.here.scope, is_test_case(class));
    interp.plan.titles.pop();
    interp.here = outer;
    if !is_test_case(class) {
        names::leave_out_unless_named(interp, first, CLASSES, name);
    }
    interp.plan.surround(first, &marks, &[], &[]);
    let members_hash = members_hash(interp, class);
    for case in &mut interp.plan.cases[first..] {
        case.members_hash = mix(case.members_hash, members_hash);
    }
}

/// Of the members that are no tests, or that other members name.
fn members_hash(interp: &Interpreter, class: &Term) -> u64 {
    let code = interp.closure(class).and_then(|it| it.code.as_class());
    let body = code.map_or(Term::nothing(), |it| it.body());
    let used = body
        .walk()
        .filter(|it| it.op == Op::Member && it.owner().op == Op::Name);
    let used = FxHashSet::from_iter(used.map(|it| &*it.label));
    let is_shared = |it: &&Term| {
        !is_written_test(interp.vocabulary, it) || used.contains(&*it.unmarked().label)
    };
    body.parts
        .iter()
        .filter(is_shared)
        .map(|it| it.hash)
        .fold(0, mix)
}
