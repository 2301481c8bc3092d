//! Runs each planned test with its rows, hooks and fixtures.

use std::sync::Arc;

use sprag_grammars::testing::{Op, Word};
use sprag_syntax::suite::Term;

use super::fixture::fixture;
use super::mark::{self, Mark};
use super::plan::Case;
use super::rows::{Row, common_marks, rows_of};
use super::trace::{Extent, Trace};
use super::{Machine, assertion, call, flow};
use crate::checks::model::{Guard, Obstacle, Place, Test};
use crate::checks::value::{self, global};

pub fn run_all(m: &mut Machine) -> Vec<Test> {
    let top = std::mem::take(&mut m.trace);
    let cases = std::mem::take(&mut m.plan.cases);
    let focus = cases
        .iter()
        .find_map(|case| mark::find(&case.marks, Word::Focus));
    let mut shared: Vec<_> = top.exits.iter().map(|(_, guard)| guard.clone()).collect();
    shared.extend(focus.map(|mark| Guard {
        obstacle: Obstacle::Focus,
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
                history: case.setting,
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
            guards: Vec::new(),
            checks: top.checks,
            effects: context.to_vec(),
            setting: 0,
            context,
        });
    }
    tests
}

fn run(m: &mut Machine, case: &Case, row: Row, shared: &[Guard]) -> Test {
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
    let mut guards = [&case.guards[..], shared].concat();
    guards.extend(marks.iter().filter_map(Mark::guard));
    guards.extend(never_runs(m, case));
    let skips = trace.land(Extent::Test, 0);
    guards.extend(skips.into_iter().filter(|skip| {
        !skip.is_shut()
            || trace
                .checks
                .iter()
                .all(|check| check.guards.iter().any(Guard::is_shut))
    }));
    Test {
        place: case.place.clone(),
        name: case.name.clone(),
        is_example: case.is_example,
        body: m
            .function(&case.function)
            .map_or(0, |it| it.code.part(1).hash),
        guards,
        checks: trace.checks,
        effects: trace.effects,
        setting: case.setting,
        context: Arc::default(),
    }
}

fn prepare(m: &mut Machine, case: &Case, marks: &[Mark]) {
    let used = marks
        .iter()
        .filter(|mark| mark.word == Word::Uses)
        .flat_map(|mark| &mark.arguments);
    for hook in case.hooks.iter().chain(used) {
        match hook.op {
            Op::Closure => call::invoke(m, hook, &[global("context")], None),
            _ => fixture(m, &hook.label),
        };
        m.trace.jump = None;
    }
}

fn body(m: &mut Machine, case: &Case, marks: &[Mark]) {
    let run = |m: &mut Machine| call::invoke(m, &case.function, &case.arguments, None);
    let code = m
        .function(&case.function)
        .map(|function| function.code.clone())
        .unwrap_or_default();
    let Some(mark) = mark::find(marks, Word::Throws) else {
        let result = run(m);
        if let Some(expected) = m.trace.given.get("return").cloned() {
            assertion::assert(m, &value::binary("==", result, expected), true, &code);
        }
        return;
    };
    let site = code.part(1).parts.last().unwrap_or(&code);
    let outer_guards = m.trace.checks.len();
    flow::swallowed(m, site, run);
    let subject = m.trace.culprit();
    assertion::throws(m, &subject, &mark.arguments, site);
    for check in &mut m.trace.checks[outer_guards..] {
        match check.guards.first_mut() {
            Some(guard) => guard.place = mark.place.clone(),
            None => check.place = mark.place.clone(),
        }
    }
}

/// A runner calls a generator but does not run it. Python's also leaves a coroutine alone,
/// unless a plugin takes it, which a test that awaits nothing has no use for.
fn never_runs(m: &Machine, case: &Case) -> Option<Guard> {
    let function = &m.function(&case.function)?.code;

    let is_idle = function.part(2).exists()
        && m.dialect.habits.test_prefix.is_some()
        && !function
            .walk()
            .any(|part| matches!(part.op, Op::Await | Op::With | Op::For));
    let guard = Guard {
        obstacle: Obstacle::Skip,
        condition: global("a plugin runs it"),
        written: 0,
        place: case.place.clone(),
    };
    (call::is_generator(function) || is_idle).then_some(guard)
}
