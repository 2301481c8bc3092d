//! Runs each planned test with its rows, hooks and fixtures.

use std::sync::Arc;

use sprag_syntax::suite::Term;
use tracing::debug;

use super::plan::Case;
use super::rows::{self, Row, column_name, common_marks};
use super::{body, hooks, left_out};
use crate::interpret::effects::Effects;
use crate::interpret::effort::{Detail, Effort};
use crate::interpret::framework::fixture;
use crate::interpret::framework::mark::Mark;
use crate::interpret::framework::mock::Mock;
use crate::interpret::given::Given;
use crate::interpret::language::escape;
use crate::interpret::sides::{Details, Reading};
use crate::interpret::trace::{Extent, Trace};
use crate::interpret::{Interpreter, distance, floor};
use crate::model::value::{self, global};
use crate::model::{Budget, Check, ConditionKind, PathCondition, Place, Test};

/// Bounds the work on all the tests of one file. The rest are read as written.
const MAX_STEPS_IN_FILE: u64 = 10_000_000;

/// What the top level of a file sets for each of its tests.
struct Frame {
    conditions: Vec<PathCondition>,
    mocks: Vec<Mock>,
    effects: Arc<[Term]>,
    spent: Vec<Budget>,
}

/// Runs each case in no more detail than is `wanted` for it.
pub fn all(interp: &mut Interpreter, wanted: &Details) -> Reading {
    let top = std::mem::take(&mut interp.trace);
    let mut reading = Reading::default();
    reading.details.top_level = top.effort.affordable();
    let in_focus = |mark: &Mark| {
        PathCondition::new(ConditionKind::Focus, global("in focus"), mark.place.clone())
    };
    let exits = top.exits.into_iter().map(|(_, exit)| exit);
    let frame = Frame {
        conditions: exits.chain(interp.plan.focus().map(in_focus)).collect(),
        mocks: top.mocks,
        effects: top.effects.all.into(),
        spent: top.effort.spent,
    };
    interp.plan.is_running = true;
    let mut steps = 0;
    for case in &std::mem::take(&mut interp.plan.cases) {
        let mut effort = Effort::at(wanted.of(&case.name));
        if steps > MAX_STEPS_IN_FILE {
            (effort.detail, effort.spent) = (Detail::AsWritten, vec![Budget::Steps]);
        }
        let tests = within_budget(interp, case, &frame, effort, &mut steps);
        reading
            .details
            .lower(&case.name, interp.trace.effort.affordable());
        reading.tests.extend(tests);
    }
    if top.checks.iter().any(|check| !check.is_incidental) {
        reading.tests.push(top_level(interp, top.checks, frame));
    }
    reading
}

/// The runs of `case`, in less detail each time that it spends a budget. Adds to the file's `steps`.
fn within_budget(
    interp: &mut Interpreter,
    case: &Case,
    frame: &Frame,
    mut effort: Effort,
    steps: &mut u64,
) -> Vec<Test> {
    loop {
        interp.trace = Trace {
            effort,
            ..Trace::default()
        };
        let mut tests = rows(interp, case, frame);
        *steps += interp.trace.effort.steps;
        if let Some(lesser) = interp.trace.effort.retry() {
            effort = lesser;
            continue;
        }
        let spent = [&frame.spent[..], &interp.trace.effort.spent].concat();
        for budget in &spent {
            debug!(
                "budget: {}: `{}`: {budget}",
                case.place.source.path, case.name
            );
        }
        for test in &mut tests {
            test.spent.clone_from(&spent);
        }
        return tests;
    }
}

fn rows(interp: &mut Interpreter, case: &Case, frame: &Frame) -> Vec<Test> {
    let tables = rows::tables_of(interp, case);
    let rows = match interp.trace.effort.detail {
        Detail::Full | Detail::WholeRanges | Detail::NearHelpers => rows::product(&tables),
        Detail::RowByRow => Some(rows::each_alone(&tables)),
        Detail::AsWritten => {
            let code = case.code(interp);
            let row = rows::any_row(&tables, |name| floor::any_item(&column_name(&code, name)));
            return vec![run(interp, case, row, &tables, frame)];
        }
    };
    let Some(rows) = rows else {
        interp.trace.effort.spend(Budget::Rows);
        return Vec::new();
    };
    interp.trace.effort.rows = rows.len() as u64;
    let mut tests = Vec::new();
    for row in rows {
        interp.trace.effort.is_in_row = !tests.is_empty();
        tests.push(run(interp, case, row, &[], frame));
    }
    tests
}

/// Makes a check of each row of `tables`, under that row's own marks.
fn rows_as_written(interp: &mut Interpreter, tables: &[Vec<Row>], case: &Case) {
    let code = case.code(interp);
    for row in tables.iter().flatten() {
        let cell = |(name, value): &(String, Term)| (column_name(&code, name), value.clone());
        let (names, values): (Vec<_>, Vec<_>) = row.values.iter().map(cell).unzip();
        let check = floor::row(
            interp,
            &names.join(", "),
            value::list(values),
            Term::nothing(),
        );
        check
            .conditions
            .extend(row.marks.iter().filter_map(Mark::path_condition));
        check.place = case.place.clone();
    }
}

/// What a file asserts outside any test is a test too.
fn top_level(interp: &Interpreter, checks: Vec<Check>, frame: Frame) -> Test {
    Test {
        place: Place {
            lines: 1..=1,
            ..interp.place(Term::nothing())
        },
        name: Test::TOP_LEVEL.to_owned(),
        is_example: false,
        body: 0,
        conditions: Vec::new(),
        checks,
        effects: frame.effects.to_vec(),
        ambient_effects: 0,
        harness_calls: Vec::new(),
        caught: Vec::new(),
        setup_hash: 0,
        context: frame.effects,
        spent: frame.spent,
    }
}

/// Runs `case` once. `unspelled` are the tables that `row` stands for as a whole.
fn run(
    interp: &mut Interpreter,
    case: &Case,
    row: Row,
    unspelled: &[Vec<Row>],
    frame: &Frame,
) -> Test {
    interp.trace = Trace {
        effort: std::mem::take(&mut interp.trace.effort),
        mocks: frame.mocks.clone(),
        home: case.home,
        effects: Effects::after(case.setup_hash),
        ..Trace::default()
    };
    let marks = [common_marks(&case.marks), row.marks].concat();
    interp.trace.effort.loops = u32::from(
        !row.values.is_empty() || !case.arguments.first().is_none_or(fixture::is_context),
    );
    interp.trace.given = Given::of_row(row.values);
    interp.scopes.journal = Some(Vec::new());
    let of_hooks = hooks::prepare(interp, case, &marks);
    let first_closure = interp.closures.len();
    rows_as_written(interp, unspelled, case);
    distance::from(interp, case, |it| body::run(it, case, &marks));
    escape::run_uncalled(interp, of_hooks.into_iter().chain(first_closure..));
    floor::finish(interp, &case.code(interp));
    interp.scopes.roll_back();
    let mut trace = std::mem::take(&mut interp.trace);
    interp.trace.effort = std::mem::take(&mut trace.effort);
    let mut conditions = [&case.conditions[..], &frame.conditions].concat();
    conditions.extend(marks.iter().filter_map(Mark::path_condition));
    conditions.extend(left_out::never_runs(interp, case));
    conditions.extend(left_out::deselected(interp, case, &marks));
    conditions.extend(skips(&mut trace));
    for check in trace.checks.iter_mut().filter(|it| it.is_in_teardown) {
        check.effects_before = trace.effects.all.len();
    }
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
        ambient_effects: trace.effects.ambient,
        harness_calls: trace.effects.harness.calls,
        caught: trace.effects.caught,
        setup_hash: case.setup_hash,
        context: frame.effects.clone(),
        spent: Vec::new(),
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
