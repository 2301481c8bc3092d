//! Loops: spelled out where their items are known, or else run once for any item.

use sprag_grammars::testing::{Builtin, Op};
use sprag_syntax::suite::view::{For, View, While};
use sprag_syntax::suite::{Label, Term, mix};

use super::binding::{destructure, unsettle};
use super::expression::{eval, push_spread};
use super::flow::branch;
use super::{callback, escape, search};
use crate::interpret::effort::Detail;
use crate::interpret::framework::failure;
use crate::interpret::trace::Extent;
use crate::interpret::{Interpreter, floor};
use crate::model::value::{self, boolean, builtin, truth};
use crate::model::{Budget, drawn};

/// Ranges inside one another are spelled out only up to this many passes in all.
const MAX_PASSES: usize = 64;

pub fn iteration(interp: &mut Interpreter, code: For) -> Term {
    let whole = eval(interp, code.items());
    if escape::is_empty_field(interp, code.items(), &whole) {
        return Term::default();
    }
    // A body with no scope of its own, as in Python, sets the variables around it.
    let is_open = code.body().op == Op::Sequence;
    let lets = is_open.then(|| code.body().walk().filter_map(Term::as_let));
    let variables = Vec::from_iter(lets.into_iter().flatten().map(|it| &it.pattern().label));
    each(interp, &whole, &code, code.pattern(), |interp, item| {
        // A function that is defined in the body keeps this item.
        let (scope, value) = interp.nested(|interp| {
            take_in(interp, &variables);
            destructure(interp, code.pattern(), item);
            (interp.here.scope, eval(interp, code.body()))
        });
        if is_open {
            for (name, value) in interp.scopes.entries(scope) {
                interp.bind(&name, value);
            }
        }
        value
    })
}

/// Gives the present scope those of the `variables` that a search may set.
fn take_in(interp: &mut Interpreter, variables: &[&Label]) {
    for name in variables {
        if let Some(value) = interp.lookup(name).filter(search::starts_plain) {
            interp.bind(name, value);
        }
    }
}

/// Runs `body` for each item of `whole` if those are known, or else once for any item. `variable`
/// is the pattern that takes the item.
pub fn each(
    interp: &mut Interpreter,
    whole: &Term,
    code: &Term,
    variable: &Term,
    body: impl FnMut(&mut Interpreter, &Term) -> Term,
) -> Term {
    let Some((items, passes)) = affordable_items(interp, whole, variable) else {
        return any_item(interp, whole, code, body);
    };
    match interp.trace.effort.detail_here() {
        Detail::RowByRow => row_by_row(interp, &items, code, body),
        Detail::AsWritten => as_written(interp, items, code, variable, body),
        _ => spelled_out(interp, &items, passes, body),
    }
}

fn spelled_out(
    interp: &mut Interpreter,
    items: &[Term],
    passes: usize,
    mut body: impl FnMut(&mut Interpreter, &Term) -> Term,
) -> Term {
    interp.trace.effort.spelled.has_loop = true;
    let (exits, mut values) = (interp.trace.exits.len(), Vec::new());
    let outer_repeats = std::mem::replace(&mut interp.trace.effort.repeats, passes - 1);
    interp.trace.effort.loops += 1;
    for item in items {
        if interp.trace.jump.is_some() || interp.trace.effort.is_stopped {
            break;
        }
        let value = body(interp, item);
        if value.exists() {
            push_spread(&mut values, value);
        }
        failure::unless_left(interp, Extent::Iteration, exits);
        interp.trace.land(Extent::Iteration, exits);
    }
    interp.trace.effort.loops -= 1;
    interp.trace.effort.repeats = outer_repeats;
    interp.trace.land(Extent::Loop, exits);
    value::list(values)
}

/// The loops inside have their rows run in a first pass on a symbol. In each row of this loop they
/// take the symbol in turn, unless that row gives them other items.
fn row_by_row(
    interp: &mut Interpreter,
    items: &[Term],
    code: &Term,
    mut body: impl FnMut(&mut Interpreter, &Term) -> Term,
) -> Term {
    let (runs, any) = (boolean(!items.is_empty()), floor::any_other_item());
    let value = once(interp, &runs, &any, code, &mut body);
    let effort = &mut interp.trace.effort;
    let identity = items.iter().map(|it| it.hash).fold(code.hash, mix);
    if !effort.is_in_row {
        effort.known_loops.insert(identity);
    } else if effort.known_loops.contains(&identity) {
        return value;
    }
    let was_in_row = std::mem::replace(&mut effort.is_in_row, true);
    spelled_out(interp, items, 1, body);
    interp.trace.effort.is_in_row = was_in_row;
    value
}

fn as_written(
    interp: &mut Interpreter,
    items: Vec<Term>,
    code: &Term,
    variable: &Term,
    body: impl FnOnce(&mut Interpreter, &Term) -> Term,
) -> Term {
    interp.trace.effort.nesting += 1;
    let name = format!("loop {}", interp.trace.effort.nesting);
    for item in items {
        // A position that nothing takes would tie each row to its place.
        let item = match (&variable.parts[..], &item.parts[..]) {
            ([position, _], [_, value]) if position.is(Op::Name, "_") => value.clone(),
            _ => item,
        };
        let item = callback::release(interp, &item, code);
        floor::row(interp, &name, item, code);
    }
    let value = once(interp, &boolean(true), &floor::any_item(&name), code, body);
    interp.trace.effort.nesting -= 1;
    value
}

/// The items to spell out, and how often the body then runs because of ranges.
fn affordable_items(
    interp: &mut Interpreter,
    whole: &Term,
    variable: &Term,
) -> Option<(Vec<Term>, usize)> {
    let is_range = whole.is_builtin(Builtin::Range);
    if is_range && variable.is(Op::Name, "_") {
        return None;
    }
    let items = floor::known_items(interp, whole)?;
    let passes = (interp.trace.effort.repeats + 1) * if is_range { items.len() } else { 1 };
    if passes > MAX_PASSES {
        interp.trace.effort.spend(Budget::Range);
        return None;
    }
    Some((items, passes))
}

fn any_item(
    interp: &mut Interpreter,
    whole: &Term,
    code: &Term,
    body: impl FnOnce(&mut Interpreter, &Term) -> Term,
) -> Term {
    let (source, item) = drawn::any_item(whole);
    let runs = match value::bounds(whole) {
        Some((start, end)) => boolean(start < end),
        None => builtin(Builtin::HasItems, source),
    };
    once(interp, &runs, &item, code, body)
}

/// One pass with an item that stands for all.
fn once(
    interp: &mut Interpreter,
    runs: &Term,
    item: &Term,
    code: &Term,
    body: impl FnOnce(&mut Interpreter, &Term) -> Term,
) -> Term {
    let mut value = Term::default();
    repeat(interp, runs, code, |interp| {
        value = body(interp, item);
        Term::default()
    });
    builtin(Builtin::All, &value)
}

pub fn repetition(interp: &mut Interpreter, code: While) -> Term {
    let test = code.condition();
    let is_entered = !test.exists() || interp.nested(|interp| starts_true(interp, test));
    unsettle_assigned(interp, &code);
    let test = eval(interp, test);
    let runs = if is_entered { boolean(true) } else { test };
    repeat(interp, &runs, &code, |interp| eval(interp, code.body()))
}

fn starts_true(interp: &mut Interpreter, test: &Term) -> bool {
    let has_effects = test.walk().any(|part| part.op == Op::Call);
    !has_effects && truth(&eval(interp, test)) == Some(true)
}

fn unsettle_assigned(interp: &mut Interpreter, code: &Term) {
    for part in code.walk() {
        match part.view() {
            View::Assign(assignment) => unsettle(interp, assignment.target()),
            View::Let(declaration) => unsettle(interp, declaration.pattern()),
            _ => {}
        }
    }
}

/// One pass that stands for any number.
fn repeat(
    interp: &mut Interpreter,
    runs: &Term,
    code: &Term,
    body: impl FnOnce(&mut Interpreter) -> Term,
) -> Term {
    unsettle_assigned(interp, code);
    let pass = |interp: &mut Interpreter| {
        let exits = interp.trace.exits.len();
        let value = body(interp);
        failure::unless_left(interp, Extent::Loop, exits);
        interp.trace.land(Extent::Loop, exits);
        value
    };
    branch(interp, runs, code, pass, |_| Term::default())
}
