//! Tests, groups and hooks that are defined by calls, such as `describe(…)` and `t.Run(…)`.

use sprag_grammars::testing::{ApiRole, Op, PASS_ARGUMENTS};
use sprag_syntax::suite::Term;

use super::plan::{Hook, add};
use super::rows::items_or_any;
use super::{entries, wrapped};
use crate::interpret::framework::foreign::foreign;
use crate::interpret::framework::mark::{self, Mark, links};
use crate::interpret::framework::{fixture, meaning};
use crate::interpret::language::call::Invocation;
use crate::interpret::language::function::{invoke, parameter_pattern};
use crate::interpret::language::name::is_self;
use crate::interpret::language::{callback, helper, teardown};
use crate::interpret::trace::Extent;
use crate::interpret::{Interpreter, floor};
use crate::model::Place;
use crate::model::value;
use crate::model::value::as_text;

/// What a call such as `it.skip("title", body)` says.
struct Definition<'c> {
    /// A test, a group or a hook.
    role: ApiRole,
    title: String,
    function: &'c Term,
    /// What follows the runner's context.
    arguments: &'c [Term],
    /// The rows that the call itself lists.
    entries: Vec<Vec<Term>>,
    marks: Vec<Mark>,
    place: Place,
}

/// Handles a call such as `it(…)`, `describe.each(…)(…)` or `beforeEach(…)`.
pub fn define(interp: &mut Interpreter, call: &Invocation) -> Option<Term> {
    let with_method = with_method_as_body(interp, call);
    let call = with_method.as_ref().unwrap_or(call);
    let Some(mut definition) = read(interp, call) else {
        return by_unknown_macro(interp, call);
    };
    if let Some(hook) = Hook::in_role(definition.role, definition.function)
        && !interp.plan.is_running
    {
        interp.plan.hooks.push(hook);
        return Some(Term::default());
    }
    let tables = definition
        .marks
        .extract_if(.., |mark| mark.role == ApiRole::Table);
    let rows = match tables.last() {
        Some(table) => spread_rows(interp, table.first(), definition.function, call.code),
        None if !definition.entries.is_empty() => definition.entries.clone(),
        None => vec![Vec::new()],
    };
    for mut arguments in rows {
        arguments.push(given_to(interp, call));
        arguments.extend_from_slice(definition.arguments);
        let unknown = callback::unknown_arguments(interp, definition.function);
        arguments.extend(unknown.into_iter().skip(arguments.len()));
        define_row(interp, &definition, arguments);
    }
    Some(Term::default())
}

/// What the runner passes a test. A suite that runs a part of one passes itself, if anything.
fn given_to(interp: &Interpreter, call: &Invocation) -> Term {
    let runner = call.callee.owner();
    let body = call
        .arguments
        .last()
        .and_then(|it| interp.function_code(it));
    let first = body.and_then(|it| it.parameters().first()?.as_parameter());
    match first.is_some_and(|it| !it.default().exists())
        && is_self(runner)
        && interp.vocabulary.traits.suite_runner.is_some()
    {
        true => runner.clone(),
        false => fixture::context(),
    }
}

/// `s.Run("title", s.check)`, with the method in place of its name.
fn with_method_as_body<'c>(
    interp: &mut Interpreter,
    call: &Invocation<'c>,
) -> Option<Invocation<'c>> {
    let [title, body] = &call.arguments[..] else {
        return None;
    };
    if interp.vocabulary.mark(&call.callee.label) != Some(ApiRole::Test) {
        return None;
    }
    Some(Invocation {
        callee: call.callee.clone(),
        arguments: vec![title.clone(), helper::method_value(interp, body)?],
        ..*call
    })
}

/// A macro that makes a test of plain values can only stay as it is written.
fn by_unknown_macro(interp: &mut Interpreter, call: &Invocation) -> Option<Term> {
    if !wrapped::is_test_by_macro(interp, call) || meaning::role(interp, &call.callee).is_some() {
        return None;
    }
    Some(foreign(
        interp,
        &call.callee.label,
        call.arguments.get(1..)?,
        true,
        call.code,
    ))
}

fn read<'c>(interp: &Interpreter, call: &'c Invocation) -> Option<Definition<'c>> {
    if !call
        .arguments
        .iter()
        .any(|it| matches!(it.op, Op::Closure | Op::Map))
    {
        return None;
    }
    let (function, arguments) = implementation(interp, call)?;
    value::spine(&call.callee).last()?.as_symbol()?;
    let place = interp.place(call.code);
    let mut marks = mark::read(interp, &call.callee, &place);
    let role = match meaning::role(interp, &call.callee) {
        Some(role @ (ApiRole::Test | ApiRole::Group)) => role,
        None | Some(ApiRole::Skip | ApiRole::SkipIf) => {
            role_of(interp, call, function, &mut marks)?
        }
        // Such as `mock.method` or `expect`, from a module that is named `test`.
        Some(_) => return None,
    };
    let (entries, focuses) = entries::among(interp, &call.arguments, &place);
    marks.extend(focuses);
    // Ginkgo's are names, such as `Pending`.
    let is_option = |it: &&Term| it.op == Op::Map || value::is_type(it) && *it != call.first();
    let options = call.arguments.iter().filter(is_option);
    marks.extend(
        options
            .take_while(|it| !arguments.contains(it))
            .flat_map(|it| mark::read(interp, it, &place)),
    );
    Some(Definition {
        role,
        title: title(interp, call.first()),
        function,
        arguments,
        entries,
        marks,
        place: place.first_line(),
    })
}

/// The function that `call` is given to run, and what the runner is to pass it.
fn implementation<'c>(
    interp: &Interpreter,
    call: &'c Invocation,
) -> Option<(&'c Term, &'c [Term])> {
    let is_function = |it: &Term| interp.is_function(it);
    if links(&call.callee)
        .iter()
        .any(|it| PASS_ARGUMENTS.contains(&it.name))
    {
        // A macro is a function, or an object that holds one.
        let mut macros = call
            .arguments
            .iter()
            .map(|it| value::entry(it, "exec").unwrap_or(it))
            .enumerate();
        let (at, function) = macros.find(|(_, it)| is_function(it))?;
        return Some((function, &call.arguments[at + 1..]));
    }
    let Some(last) = call.arguments.iter().rposition(is_function) else {
        // As in `Deno.test({ name, fn })`.
        let function = value::entry(call.first(), "fn").filter(|it| is_function(it))?;
        return Some((function, &[]));
    };

    // In Playwright's `test.skip(condition, reason)`, the function is the condition.

    let is_condition = last == 0 && call.arguments.get(1).is_some_and(|it| it.op == Op::Text);
    (!is_condition).then(|| (&call.arguments[last], &[][..]))
}

/// By the last link that names a test, a group or a hook, or else as an unknown wrapper's.
fn role_of(
    interp: &Interpreter,
    call: &Invocation,
    function: &Term,
    marks: &mut Vec<Mark>,
) -> Option<ApiRole> {
    let mut roles = marks.iter().map(|mark| mark.role);
    let known = roles.rfind(|it| {
        matches!(
            it,
            ApiRole::Test | ApiRole::Group | ApiRole::Hook | ApiRole::Teardown
        )
    });
    // Mocha's `context` has the name of a runner's context, whose methods define no group.
    let is_method_of_context = interp.plan.is_running
        && known == Some(ApiRole::Group)
        && links(&call.callee)[0].name == "context";
    if known.is_some() {
        return known.filter(|_| !is_method_of_context);
    }
    let (role, wrapper) = wrapped::role_of(interp, call, function)?;
    marks.push(wrapped::mark(interp, wrapper, call.code));
    Some(role)
}

fn title(interp: &Interpreter, first: &Term) -> String {
    let stated = value::entry(first, "name").unwrap_or(first);
    match interp.closure(stated) {
        Some(named) => named.code.label.to_string(),
        None => as_text(stated, placeholder),
    }
}

/// How a title shows a piece that is not known.
fn placeholder(piece: &Term) -> String {
    match piece.walk().any(|it| it.op == Op::Builtin) {
        true => "…".to_owned(),
        false => piece.to_string(),
    }
}

fn define_row(interp: &mut Interpreter, definition: &Definition, arguments: Vec<Term>) {
    if definition.role == ApiRole::Teardown {
        teardown::after_the_test(interp, |it| subtest(it, definition, &arguments));
    } else if interp.plan.is_running {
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
fn spread_rows(
    interp: &mut Interpreter,
    table: &Term,
    function: &Term,
    code: &Term,
) -> Vec<Vec<Term>> {
    let rows = items_or_any(interp, table);
    if interp.trace.effort.is_as_written() {
        for row in rows {
            floor::row(interp, "each", row, code);
        }
        return vec![callback::unknown_arguments(interp, function)];
    }
    let first = interp
        .function_code(function)
        .and_then(|it| it.parameters().first());
    let takes_whole = first.is_some_and(|first| parameter_pattern(first).op == Op::List);
    let spread = |row: Term| {
        let starts_with_list = row.parts.first().is_some_and(|it| it.op == Op::List);
        match row.op == Op::List && (!takes_whole || starts_with_list) {
            true => row.parts.to_vec(),
            false => vec![row],
        }
    };
    rows.into_iter().map(spread).collect()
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
