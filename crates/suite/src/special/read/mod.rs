//! Reads the [`Answers`] of a function from its code.

mod paths;
mod tables;
mod turns;

use rustc_hash::FxHashMap;
use sprag_grammars::signs::{HASHERS, OPEN_NAMES};
use sprag_grammars::testing::{Op, Operator};
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::{Function, View};

use super::answers::{Answer, Answers, Ground, Outcome};
use super::condition::Pin;
use super::literal::{Literal, Names};

/// For each file, the functions among its items. Those may name the constants of any file.
pub fn functions<'t>(files: impl Iterator<Item = &'t [Term]> + Clone) -> Vec<Vec<Answers>> {
    let items = files.clone().flatten().map(Term::without_statement);
    let mut shared = Names::default();
    shared
        .constants
        .extend(items.clone().filter_map(constant_function));
    shared.constants.extend(constants(items));
    let function = |part| {
        let (name, value) = named_value(part);
        let function = value.as_function().filter(|_| !name.is_empty())?;
        Some(of_function(name, function, &shared))
    };
    let parts = files.map(|it| it.iter().flat_map(Term::walk));
    parts.map(|it| it.filter_map(function).collect()).collect()
}

fn named_value(code: &Term) -> (&str, &Term) {
    match code.view() {
        View::Let(it) => (&it.pattern().label, it.value()),
        View::Assign(it) => (&it.target().label, it.value()),
        View::Pair(it) => (it.name(), it.value()),
        _ => (&code.label, code),
    }
}

/// The name and the result of a function that takes nothing, and only returns data.
fn constant_function(item: &Term) -> Option<(&str, &Term)> {
    let function = item
        .as_function()
        .filter(|it| it.parameter_list().parts.is_empty())?;
    let [only] = &function.body().parts[..] else {
        return None;
    };
    let result = only.without_statement();
    let result = result.as_return().map_or(result, |it| it.value());
    (result.exists() && result.is_data).then_some((&*item.label, result))
}

/// The names that `code` gives a value just once, and does not then build on.
fn constants<'t>(code: impl Iterator<Item = &'t Term>) -> FxHashMap<&'t str, &'t Term> {
    let mut values = FxHashMap::<_, Option<_>>::default();
    for part in code {
        let (target, value) = match part.view() {
            View::Let(it) => (it.pattern(), Some(it.value())),
            View::Assign(it) => (it.target(), None),
            // As in `items.add(item)`.
            View::Statement(it) => (receiver(it.expression()), None),
            _ => continue,
        };
        let root = target.as_index().map_or(target, |it| it.owner());
        let value = value.filter(|it| root == target && it.exists() && it.op != Op::Function);
        values
            .entry(&*root.label)
            .and_modify(|it| *it = None)
            .or_insert(value);
    }
    let is_filled = |value: &Term| {
        value
            .walk()
            .any(|it| it.parts.is_empty() && !it.label.is_empty())
    };
    let once = values
        .into_iter()
        .filter_map(|(name, value)| Some((name, value?)));
    once.filter(|(name, value)| !name.is_empty() && is_filled(value))
        .collect()
}

fn receiver(code: &Term) -> &Term {
    code.as_call()
        .map_or(Term::nothing(), |it| it.callee().owner())
}

fn bound_names(pattern: &Term) -> impl Iterator<Item = &str> {
    let names = pattern.walk().filter(|it| it.op == Op::Name);
    names
        .map(|it| &*it.label)
        .filter(|it| !it.starts_with(char::is_uppercase))
}

fn of_function<'t>(name: &str, function: Function<'t>, shared: &Names<'t>) -> Answers {
    let body = function.body();
    let mut names = shared.clone();
    let patterns = body.walk().filter_map(|part| match part.view() {
        View::Let(it) => Some(it.pattern()),
        View::For(it) => Some(it.pattern()),
        _ => None,
    });
    names
        .variables
        .extend(patterns.flat_map(bound_names).chain(["self"]));
    names.constants.extend(constants(body.walk()));
    let mut inputs: Vec<_> = bound_names(function.parameter_list()).collect();
    for input in &inputs {
        names.constants.remove(input);
    }
    names.variables.extend(&inputs);
    inputs.retain(|it| !matches!(*it, "self" | "cls"));
    let rows = tables::rows(body, &inputs, &names);
    let turns = turns::answers(body, &inputs, &names);
    let is_open = |input: &&str| OPEN_NAMES.split(' ').any(|it| it == *input);
    Answers {
        name: name.into(),
        line: *function.lines().start(),
        takes_input: !inputs.is_empty(),
        takes_anything: !inputs.is_empty() && inputs.iter().all(is_open),
        hashes: body.walk().any(is_a_hasher),
        returns_work: returns_work(body, &names),
        all: [turns, rows, paths::answers(body, &names)].concat(),
    }
}

fn is_a_hasher(code: &Term) -> bool {
    let callee = code.as_call().map(|it| it.callee());
    let names = callee.into_iter().flat_map(|it| [it, it.owner()]);
    let mut names = names.map(|it| it.label.to_lowercase());
    names.any(|name| HASHERS.iter().any(|it| name.contains(it)))
}

/// What follows a `return` at the top of the body is dead.
fn returns_work(body: &Term, names: &Names) -> bool {
    let is_exit = |it: &&Term| it.without_statement().op == Op::Return;
    let dead = body
        .parts
        .iter()
        .skip_while(|it| !is_exit(it))
        .skip(1)
        .count();
    let mut live = body.parts[..body.parts.len() - dead]
        .iter()
        .flat_map(Term::walk);
    live.any(|it| {
        it.op == Op::Yield
            || it
                .as_return()
                .is_some_and(|it| outcome(it.value(), names).is_computed())
    })
}

/// What `code` does for the inputs that `pins` describe.
fn answer(pins: Vec<Pin>, outcome: Outcome, code: &Term) -> Answer {
    let lines = code.walk().map(|it| it.lines()).find(|it| *it.start() > 0);
    Answer {
        pins,
        outcome,
        lines: lines.unwrap_or(0..=0),
        table: None,
        ground: Ground::Input,
    }
}

fn outcome(result: &Term, names: &Names) -> Outcome {
    match names.literal(result) {
        _ if is_failure(result) => Outcome::Fails,
        Some(value) => Outcome::Gives(value),
        None if is_adjustment(result) => Outcome::Adjusts,
        None if result.exists() => Outcome::Computes,
        None => Outcome::Gives(Literal::one("null")),
    }
}

fn is_adjustment(code: &Term) -> bool {
    let sides = code
        .sides_of(Operator::Plus)
        .or(code.sides_of(Operator::Minus));
    sides.is_some_and(|(_, step)| step.op == Op::Number)
}

/// Rust's `Err(…)` and `panic!(…)`, or Go's `0, errors.New(…)`.
fn is_failure(code: &Term) -> bool {
    let last = code.parts.last().filter(|_| code.op == Op::List);
    let callee = last.unwrap_or(code).as_call().map(|it| it.callee());
    callee.is_some_and(|it| {
        matches!(
            &*it.label,
            "Err" | "Errorf" | "panic!" | "todo!" | "unimplemented!"
        ) || &*it.owner().label == "errors"
    })
}
