//! Runs each planned test with its rows, hooks and fixtures.

use std::sync::Arc;

use sprag_grammars::testing::{ApiRole, Op, Operator};
use sprag_syntax::suite::Term;

use super::fixture::fixture;
use super::mark::{self, Mark};
use super::plan::Case;
use super::rows::{Row, common_marks, rows_of};
use super::trace::{Extent, Trace};
use super::{Interpreter, assertion, call, flow};
use crate::model::value::{self, global};
use crate::model::{ConditionKind, PathCondition, Place, Test};

pub fn run_all(m: &mut Interpreter) -> Vec<Test> {
    let top = std::mem::take(&mut m.trace);
    let cases = std::mem::take(&mut m.plan.cases);
    let focus = cases
        .iter()
        .find_map(|case| mark::find(&case.marks, ApiRole::Focus));
    let mut shared: Vec<_> = top.exits.iter().map(|(_, guard)| guard.clone()).collect();
    shared.extend(focus.map(|mark| PathCondition {
        kind: ConditionKind::Focus,
        condition: global("in focus"),
        written: 0,
        place: mark.place.clone(),
    }));
    m.plan.is_running = true;
    let (mut tests, context) = (Vec::new(), Arc::<[Term]>::from(top.effects));
    for case in &cases {
        for row in rows_of(m, case) {
            m.trace = Trace {
                mocks: top.mocks.clone(),
                home: case.home,
                history: case.setup_hash,
                ..Trace::default()
            };
            tests.push(Test {
                context: context.clone(),
                ..run(m, case, row, &shared)
            });
        }
    }
    if top.checks.iter().any(|check| !check.is_incidental) {
        let place = Place {
            lines: 1..=1,
            ..m.place(Term::nothing())
        };
        tests.push(Test {
            place,
            name: "top level".to_owned(),
            is_example: false,
            body: 0,
            conditions: Vec::new(),
            checks: top.checks,
            effects: context.to_vec(),
            setup_hash: 0,
            context,
        });
    }
    tests
}

fn run(m: &mut Interpreter, case: &Case, row: Row, shared: &[PathCondition]) -> Test {
    let marks = [common_marks(&case.marks), row.marks].concat();
    m.trace.effort.loops = u32::from(!row.values.is_empty() || case.arguments.len() > 1);
    m.trace.given.extend(row.values);
    m.scopes.journal = Some(Vec::new());
    mark::on_entry(m, &marks);
    prepare(m, case, &marks);
    m.trace
        .checks
        .iter_mut()
        .for_each(|check| check.is_shared = true);
    body(m, case, &marks);
    m.scopes.roll_back();
    let mut trace = std::mem::take(&mut m.trace);
    let mut conditions = [&case.conditions[..], shared].concat();
    conditions.extend(marks.iter().filter_map(Mark::guard));
    conditions.extend(never_runs(m, case));
    let skips = trace.land(Extent::Test, 0);
    conditions.extend(skips.into_iter().filter(|skip| {
        !skip.is_never_true()
            || trace
                .checks
                .iter()
                .all(|check| check.conditions.iter().any(PathCondition::is_never_true))
    }));
    Test {
        place: case.place.clone(),
        name: case.name.clone(),
        is_example: case.is_example,
        body: m
            .function(&case.function)
            .map_or(0, |it| it.code.part(1).hash),
        conditions,
        checks: trace.checks,
        effects: trace.effects,
        setup_hash: case.setup_hash,
        context: Arc::default(),
    }
}

fn prepare(m: &mut Interpreter, case: &Case, marks: &[Mark]) {
    let used = marks
        .iter()
        .filter(|mark| mark.word == ApiRole::Uses)
        .flat_map(|mark| &mark.arguments);
    for hook in case.hooks.iter().chain(used) {
        match hook.op {
            Op::Closure => call::invoke(m, hook, &[global("context")], None),
            _ => fixture(m, &hook.label),
        };
        m.trace.jump = None;
    }
}

fn body(m: &mut Interpreter, case: &Case, marks: &[Mark]) {
    let run = |m: &mut Interpreter| call::invoke(m, &case.function, &case.arguments, None);
    let code = m
        .function(&case.function)
        .map(|function| function.code.clone())
        .unwrap_or_default();
    let Some(mark) = mark::find(marks, ApiRole::Throws) else {
        let result = run(m);
        if let Some(expected) = m.trace.given.get("return").cloned() {
            assertion::assert(
                m,
                &value::binary(Operator::Equal, result, expected),
                true,
                &code,
            );
        }
        return;
    };
    let site = code.part(1).parts.last().unwrap_or(&code);
    let outer_guards = m.trace.checks.len();
    flow::swallowed(m, site, run);
    let subject = m.trace.throwing_call();
    assertion::throws(m, &subject, &mark.arguments, site);
    for check in &mut m.trace.checks[outer_guards..] {
        match check.conditions.first_mut() {
            Some(guard) => guard.place = mark.place.clone(),
            None => check.place = mark.place.clone(),
        }
    }
}

/// A runner calls a generator but does not run it. Python's also leaves a coroutine alone,
/// unless a plugin takes it, which a test that awaits nothing has no use for.
fn never_runs(m: &Interpreter, case: &Case) -> Option<PathCondition> {
    let function = &m.function(&case.function)?.code;

    let is_idle = function.part(2).exists()
        && m.vocabulary.traits.test_prefix.is_some()
        && !function
            .walk()
            .any(|part| matches!(part.op, Op::Await | Op::With | Op::For));
    let guard = PathCondition {
        kind: ConditionKind::Skip,
        condition: global("a plugin runs it"),
        written: 0,
        place: case.place.clone(),
    };
    (call::is_generator(function) || is_idle).then_some(guard)
}
