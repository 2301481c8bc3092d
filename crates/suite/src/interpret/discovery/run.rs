//! Runs each planned test with its rows, hooks and fixtures.

use std::sync::Arc;

use sprag_grammars::testing::{ApiRole, Op, Operator};
use sprag_syntax::suite::Term;

use super::plan::Case;
use super::rows::{RESULT, Row, common_marks, rows_of};
use crate::interpret::Interpreter;
use crate::interpret::effects::Effects;
use crate::interpret::framework::mark::{self, Mark};
use crate::interpret::framework::{assertion, fixture, throwing};
use crate::interpret::language::flow;
use crate::interpret::language::function::{invoke, is_generator};
use crate::interpret::trace::{Extent, Trace};
use crate::model::value::{self, global};
use crate::model::{Check, ConditionKind, PathCondition, Place, Test};

pub fn all(interp: &mut Interpreter) -> Vec<Test> {
    let top = std::mem::take(&mut interp.trace);
    let mut shared = Vec::from_iter(top.exits.iter().map(|(_, exit)| exit.clone()));
    if let Some(mark) = interp.plan.focus() {
        let place = mark.place.clone();
        shared.push(PathCondition::new(
            ConditionKind::Focus,
            global("in focus"),
            place,
        ));
    }
    interp.plan.is_running = true;
    let (mut tests, context) = (Vec::new(), Arc::<[Term]>::from(top.effects.all));
    for case in &std::mem::take(&mut interp.plan.cases) {
        for row in rows_of(interp, case) {
            interp.trace = Trace {
                mocks: top.mocks.clone(),
                home: case.home,
                effects: Effects::after(case.setup_hash),
                ..Trace::default()
            };
            tests.push(Test {
                context: context.clone(),
                ..run(interp, case, row, &shared)
            });
        }
    }
    if top.checks.iter().any(|check| !check.is_incidental) {
        tests.push(top_level(interp, top.checks, context));
    }
    tests
}

/// What a file asserts outside any test is a test too.
fn top_level(interp: &Interpreter, checks: Vec<Check>, effects: Arc<[Term]>) -> Test {
    Test {
        place: Place {
            lines: 1..=1,
            ..interp.place(Term::nothing())
        },
        name: "top level".to_owned(),
        is_example: false,
        body: 0,
        conditions: Vec::new(),
        checks,
        effects: effects.to_vec(),
        setup_hash: 0,
        context: effects,
    }
}

fn run(interp: &mut Interpreter, case: &Case, row: Row, shared: &[PathCondition]) -> Test {
    let marks = [common_marks(&case.marks), row.marks].concat();
    interp.trace.effort.loops = u32::from(!row.values.is_empty() || case.arguments.len() > 1);
    interp.trace.given.extend(row.values);
    interp.scopes.journal = Some(Vec::new());
    mark::on_entry(interp, &marks);
    prepare(interp, case, &marks);
    body(interp, case, &marks);
    interp.scopes.roll_back();
    let mut trace = std::mem::take(&mut interp.trace);
    let mut conditions = [&case.conditions[..], shared].concat();
    conditions.extend(marks.iter().filter_map(Mark::path_condition));
    conditions.extend(never_runs(interp, case));
    conditions.extend(skips(&mut trace));
    Test {
        place: case.place.clone(),
        name: case.name.clone(),
        is_example: case.is_example,
        body: interp
            .function_code(&case.function)
            .map_or(0, |it| it.body().hash),
        conditions,
        checks: trace.checks,
        effects: trace.effects.all,
        setup_hash: case.setup_hash,
        context: Arc::default(),
    }
}

/// The skips that the test called for. A certain one that follows a live check ends only the rest.
fn skips(trace: &mut Trace) -> Vec<PathCondition> {
    let mut skips = trace.land(Extent::Test, 0);
    let is_live = |check: &Check| !check.conditions.iter().any(PathCondition::is_never_true);
    if trace.checks.iter().any(is_live) {
        skips.retain(|skip| !skip.is_never_true());
    }
    skips
}

/// Runs the hooks, and the fixtures that the test does not take as parameters.
fn prepare(interp: &mut Interpreter, case: &Case, marks: &[Mark]) {
    let uses = marks.iter().filter(|mark| mark.role == ApiRole::Uses);
    for hook in case
        .hooks
        .iter()
        .chain(uses.flat_map(|mark| &mark.arguments))
    {
        match hook.op {
            Op::Closure => invoke(interp, hook, &[fixture::context()], None),
            _ => fixture::fixture(interp, &hook.label),
        };
        interp.trace.jump = None;
    }
    for check in &mut interp.trace.checks {
        check.is_shared = true;
    }
}

fn body(interp: &mut Interpreter, case: &Case, marks: &[Mark]) {
    let run = |interp: &mut Interpreter| invoke(interp, &case.function, &case.arguments, None);
    let code = interp.function(&case.function).map(|it| it.code.clone());
    let code = code.unwrap_or_default();
    if let Some(mark) = mark::find(marks, ApiRole::Throws) {
        return must_fail(interp, mark, &code, run);
    }
    let result = run(interp);
    if let Some(expected) = interp.trace.given.get(RESULT).cloned() {
        assertion::assert(
            interp,
            &value::binary(Operator::Equal, result, expected),
            true,
            &code,
        );
    }
}

/// Runs a test whose `mark` says that it fails.
fn must_fail(
    interp: &mut Interpreter,
    mark: &Mark,
    function: &Term,
    run: impl FnOnce(&mut Interpreter) -> Term,
) {
    let last_statement = function.as_function().and_then(|it| it.body().parts.last());
    let (site, first_check) = (
        last_statement.unwrap_or(function),
        interp.trace.checks.len(),
    );
    flow::swallowed(interp, site, run);
    let subject = interp.trace.throwing_call();
    throwing::throws(interp, &subject, &mark.arguments, site);
    for check in &mut interp.trace.checks[first_check..] {
        match check.conditions.first_mut() {
            Some(swallowing) => swallowing.place = mark.place.clone(),
            None => check.place = mark.place.clone(),
        }
    }
}

/// A runner calls a generator but does not run it. Python's also leaves a coroutine alone,
/// unless a plugin takes it, which a test that awaits nothing has no use for.
fn never_runs(interp: &Interpreter, case: &Case) -> Option<PathCondition> {
    let function = interp.function_code(&case.function)?;
    let may_wait = |part: &Term| matches!(part.op, Op::Await | Op::With | Op::For);
    let is_idle = function.is_async()
        && interp.vocabulary.traits.needs_async_plugin
        && !function.walk().any(may_wait);
    let runs = global("a plugin runs it");
    (is_generator(function) || is_idle)
        .then(|| PathCondition::new(ConditionKind::Skip, runs, case.place.clone()))
}
