//! Tests, groups and hooks that are defined by calls, such as `describe(…)` and `t.Run(…)`.

use sprag_grammars::testing::{ApiRole, Op};
use sprag_syntax::suite::Term;

use super::call::{self, Call};
use super::mark::{self, Mark};
use super::plan::add;
use super::rows::items_or_any;
use super::trace::Extent;
use super::{Interpreter, meaning};
use crate::model::Place;
use crate::model::value::{self, global};

/// Handles a call such as `it(…)`, `describe.each(…)(…)` or `beforeEach(…)`.
pub fn define(m: &mut Interpreter, call: &Call) -> Option<Term> {
    let is_named = value::spine(&call.callee).last()?.op == Op::Symbol
        && call
            .arguments
            .iter()
            .any(|argument| m.function(argument).is_some());
    let place = m.place(call.code);
    let mut marks = is_named.then(|| mark::read(m, &call.callee, &place))?;
    let kind = marks
        .iter()
        .rev()
        .map(|mark| mark.word)
        .find(|word| matches!(word, ApiRole::Test | ApiRole::Group | ApiRole::Hook))?;
    let function = call
        .arguments
        .iter()
        .rfind(|argument| m.function(argument).is_some())?;
    let is_step = matches!(
        meaning::of(m, &call.callee),
        Some((ApiRole::RunsIfAwaited, _))
    );
    let is_condition =
        m.function(call.first()).is_some() && call.arguments.len() > 1 && kind == ApiRole::Test;
    if is_step || is_condition {
        return None;
    }
    if kind == ApiRole::Hook {
        m.plan.hooks.push(function.clone());
        return Some(Term::default());
    }
    let options = call
        .arguments
        .iter()
        .filter(|argument| argument.op == Op::Map);
    marks.extend(options.flat_map(|options| mark::read(m, options, &place)));
    define_rows(m, call, kind, function, marks);
    Some(Term::default())
}

fn define_rows(
    m: &mut Interpreter,
    call: &Call,
    kind: ApiRole,
    function: &Term,
    mut marks: Vec<Mark>,
) {
    let table = marks
        .extract_if(.., |mark| mark.word == ApiRole::Table)
        .last();
    let rows = table.map_or_else(
        || vec![Vec::new()],
        |table| spread_rows(m, table.first(), function),
    );
    let title = if call.first().op == Op::Text {
        call.first().label.to_string()
    } else {
        call.first().to_string()
    };
    let line = *call.code.lines.start();
    for mut arguments in rows {
        arguments.push(global("context"));
        let place = Place {
            lines: line..=line,
            ..m.place(call.code)
        };
        if m.plan.is_running {
            subtest(m, function, &arguments, &marks);
        } else if kind == ApiRole::Group {
            group(m, &title, function, &arguments, &marks);
        } else {
            let case = add(m, &title, function, place);
            (case.arguments, case.marks) = (arguments, marks.clone());
        }
    }
}

/// A row that is a list is spread over the parameters, unless the one parameter takes it apart.
fn spread_rows(m: &Interpreter, table: &Term, function: &Term) -> Vec<Vec<Term>> {
    let first = m
        .function(function)
        .map(|function| function.code.part(0).part(0));
    let takes_whole =
        first.is_some_and(|first| first.walk().take(2).any(|part| part.op == Op::List));
    let spread = |row: Term| {
        if row.op == Op::List && !(takes_whole && row.part(0).op != Op::List) {
            row.parts.clone()
        } else {
            vec![row]
        }
    };
    items_or_any(table).into_iter().map(spread).collect()
}

fn group(m: &mut Interpreter, title: &str, function: &Term, arguments: &[Term], marks: &[Mark]) {
    let (first, exits) = (m.plan.cases.len(), m.trace.exits.len());
    let outer = (
        std::mem::take(&mut m.plan.hooks),
        m.trace.history_before(None),
        m.trace.mocks.len(),
    );
    m.plan.titles.push(title.to_owned());
    call::invoke(m, function, arguments, None);
    m.plan.titles.pop();
    m.trace.jump = None;
    let skips = m.trace.land(Extent::Test, exits);
    for case in &mut m.plan.cases[first..] {
        case.marks.extend(marks.iter().cloned());
        case.conditions.extend(skips.iter().cloned());
        case.hooks.splice(0..0, m.plan.hooks.iter().cloned());
    }
    m.trace.queries.clear();
    (m.plan.hooks, m.trace.history) = (outer.0, outer.1);
}

/// A test inside a test is a part of it, with skips of its own.
fn subtest(m: &mut Interpreter, function: &Term, arguments: &[Term], marks: &[Mark]) {
    let exits = m.trace.exits.len();
    m.trace.exits.extend(
        marks
            .iter()
            .filter_map(Mark::guard)
            .map(|guard| (Extent::Test, guard)),
    );
    call::invoke(m, function, arguments, None);
    m.trace.jump = None;
    m.trace.land(Extent::Test, exits);
}
