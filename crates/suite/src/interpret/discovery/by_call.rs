//! Tests, groups and hooks that are defined by calls, such as `describe(…)` and `t.Run(…)`.

use sprag_grammars::testing::{ApiRole, Op};
use sprag_syntax::suite::Term;

use super::plan::add;
use super::rows::items_or_any;
use crate::interpret::Interpreter;
use crate::interpret::framework::mark::{self, Mark};
use crate::interpret::framework::{fixture, meaning};
use crate::interpret::language::call::Invocation;
use crate::interpret::language::function::{invoke, parameter_pattern};
use crate::interpret::trace::Extent;
use crate::model::Place;
use crate::model::value;

/// What a call such as `it.skip("title", body)` says.
struct Definition<'c> {
    /// A test, a group or a hook.
    role: ApiRole,
    title: String,
    function: &'c Term,
    marks: Vec<Mark>,
    place: Place,
}

/// Handles a call such as `it(…)`, `describe.each(…)(…)` or `beforeEach(…)`.
pub fn define(interp: &mut Interpreter, call: &Invocation) -> Option<Term> {
    let mut definition = read(interp, call)?;
    if definition.role == ApiRole::Hook {
        interp.plan.hooks.push(definition.function.clone());
        return Some(Term::default());
    }
    let tables = definition
        .marks
        .extract_if(.., |mark| mark.role == ApiRole::Table);
    let rows = match tables.last() {
        Some(table) => spread_rows(interp, table.first(), definition.function),
        None => vec![Vec::new()],
    };
    for mut arguments in rows {
        arguments.push(fixture::context());
        define_row(interp, &definition, arguments);
    }
    Some(Term::default())
}

fn read<'c>(interp: &Interpreter, call: &'c Invocation) -> Option<Definition<'c>> {
    let function = call.arguments.iter().rfind(|it| interp.is_function(it))?;
    value::spine(&call.callee).last()?.as_symbol()?;
    let place = interp.place(call.code);
    let mut marks = mark::read(interp, &call.callee, &place);
    let mut roles = marks.iter().map(|mark| mark.role);
    let role = roles.rfind(|it| matches!(it, ApiRole::Test | ApiRole::Group | ApiRole::Hook))?;
    let is_step = meaning::role(interp, &call.callee) == Some(ApiRole::RunsIfAwaited);
    let is_condition = interp.is_function(call.first()) && call.arguments.len() > 1;
    if is_step || is_condition && role == ApiRole::Test {
        return None;
    }
    let options = call.arguments.iter().filter(|it| it.op == Op::Map);
    marks.extend(options.flat_map(|options| mark::read(interp, options, &place)));
    Some(Definition {
        role,
        title: title(call.first()),
        function,
        marks,
        place: place.first_line(),
    })
}

fn title(value: &Term) -> String {
    match value.op {
        Op::Text => value.label.to_string(),
        _ => value.to_string(),
    }
}

fn define_row(interp: &mut Interpreter, definition: &Definition, arguments: Vec<Term>) {
    if interp.plan.is_running {
        subtest(interp, definition, &arguments);
    } else if definition.role == ApiRole::Group {
        group(interp, definition, &arguments);
    } else {
        let place = definition.place.clone();
        let case = add(interp, &definition.title, definition.function, place);
        (case.arguments, case.marks) = (arguments, definition.marks.clone());
    }
}

/// A row that is a list is spread over the parameters, unless the one parameter takes it apart.
fn spread_rows(interp: &Interpreter, table: &Term, function: &Term) -> Vec<Vec<Term>> {
    let first = interp
        .function_code(function)
        .and_then(|it| it.parameters().first());
    let takes_whole = first.is_some_and(|first| parameter_pattern(first).op == Op::List);
    let spread = |row: Term| {
        let starts_with_list = row.parts.first().is_some_and(|it| it.op == Op::List);
        match row.op == Op::List && (!takes_whole || starts_with_list) {
            true => row.parts.clone(),
            false => vec![row],
        }
    };
    items_or_any(table).into_iter().map(spread).collect()
}

fn group(interp: &mut Interpreter, definition: &Definition, arguments: &[Term]) {
    let (first, exits) = (interp.plan.cases.len(), interp.trace.exits.len());
    let outer_hooks = std::mem::take(&mut interp.plan.hooks);
    let history = interp.trace.effects.history_before(None);
    interp.plan.titles.push(definition.title.clone());
    invoke(interp, definition.function, arguments, None);
    interp.plan.titles.pop();
    interp.trace.jump = None;
    let skips = interp.trace.land(Extent::Test, exits);
    let hooks = std::mem::replace(&mut interp.plan.hooks, outer_hooks);
    interp
        .plan
        .surround(first, &definition.marks, &skips, &hooks);
    interp.trace.effects.rewind(history);
}

/// A test inside a test is a part of it, with skips of its own.
fn subtest(interp: &mut Interpreter, definition: &Definition, arguments: &[Term]) {
    let exits = interp.trace.exits.len();
    let skips = definition.marks.iter().filter_map(Mark::path_condition);
    interp
        .trace
        .exits
        .extend(skips.map(|skip| (Extent::Test, skip)));
    invoke(interp, definition.function, arguments, None);
    interp.trace.jump = None;
    interp.trace.land(Extent::Test, exits);
}
