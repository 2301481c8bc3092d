//! Which tests a file defines, and running each with its rows, hooks and fixtures.

use sprag_grammars::testing::{Op, Word};
use sprag_syntax::suite::{Term, lower_text};

use super::call::{self, Call, parameter_name};
use super::expression::eval_all;
use super::mark::{self, Mark};
use super::scope::ScopeId;
use super::trace::{Extent, Trace};
use super::{Machine, assertion, flow, meaning};
use crate::checks::model::{Guard, Obstacle, Place, Test};
use crate::checks::value::{self, builtin, global, list};

/// A larger product of tables keeps its first rows.
const MAX_ROWS: usize = 5_000;

#[derive(Default)]
pub struct Plan {
    cases: Vec<Case>,
    /// The groups that are being defined, outermost first.
    titles: Vec<String>,
    /// The hooks of the innermost of them.
    hooks: Vec<Term>,
    is_running: bool,
}

#[derive(Clone)]
struct Case {
    name: String,
    place: Place,
    function: Term,
    arguments: Vec<Term>,
    marks: Vec<Mark>,
    guards: Vec<Guard>,
    hooks: Vec<Term>,
    home: ScopeId,
    setting: u64,
    is_example: bool,
}

fn add<'m>(m: &'m mut Machine, title: &str, function: &Term, place: Place) -> &'m mut Case {
    let titles = m.plan.titles.iter().map(String::as_str).chain([title]);
    let closure = m.closure(function);
    let case = Case {
        name: titles.collect::<Vec<_>>().join(" > "),
        place,
        function: function.clone(),
        arguments: Vec::new(),
        marks: closure
            .map(|closure| closure.marks.clone())
            .unwrap_or_default(),
        guards: m.trace.active_guards(),
        hooks: Vec::new(),
        home: m.here.scope,
        setting: m.trace.history_before(None),
        is_example: false,
    };
    m.plan.cases.push_mut(case)
}

fn add_function(m: &mut Machine, name: &str, function: &Term) {
    let Some(closure) = m.function(function).cloned() else {
        return;
    };
    let line = *closure.code.lines.start();
    let place = Place {
        source: closure.position.source,
        lines: line..=line,
    };
    let titles = closure
        .position
        .inline_modules
        .iter()
        .map(|module| &**module)
        .chain([name]);
    add(m, &titles.collect::<Vec<_>>().join("::"), function, place).guards = closure.guards;
}

/// Plans a function whose marks make it a test.
pub fn declare(m: &mut Machine, name: &str, function: &Term) {
    let is_test = |mark: &Mark| matches!(mark.word, Word::Test | Word::Row);
    let by_mark = m.dialect.habits.test_prefix.is_none() && !m.plan.is_running;
    if by_mark
        && m.function(function)
            .is_some_and(|function| function.marks.iter().any(is_test))
    {
        // A macro may have been given the name.
        let given = m.lookup(name).filter(|_| name.starts_with('$'));
        add_function(
            m,
            given
                .as_ref()
                .filter(|given| given.op == Op::Symbol)
                .map_or(name, |given| &given.label),
            function,
        );
    }
}

pub fn example(m: &mut Machine, code: &Term) {
    let place = m.place(code);
    let marks: Vec<_> = code
        .parts
        .iter()
        .flat_map(|flag| mark::read(m, flag, &place))
        .collect();
    let is_known = |flag: &Term| {
        ["rust", "edition", "ignore-"]
            .iter()
            .any(|known| flag.label.starts_with(known))
    };
    let is_code = code.parts.is_empty() || !marks.is_empty() || code.parts.iter().any(is_known);
    if !is_code || m.settled.contains(&code.hash) {
        return;
    }
    let entry = if code.label.contains("fn main") {
        "main()"
    } else {
        ""
    };
    let whole = lower_text(
        place.source.language,
        &format!("fn example() {{\n{}\n{entry}}}", code.label),
        *code.lines.start(),
    );
    let position = super::Position {
        scope: 0,
        ..m.here.clone()
    };
    let function = m.inside(position, |m| m.close(whole.part(0), Vec::new()));
    let case = add(m, "documentation example", &function, place);
    (case.marks, case.guards, case.is_example) = (marks, Vec::new(), true);
}

pub fn is_test_name(m: &Machine, name: &str) -> bool {
    let Some(prefix) = m.dialect.habits.test_prefix else {
        return false;
    };
    let is_word = |rest: &str| {
        prefix.starts_with(char::is_lowercase) || !rest.starts_with(char::is_lowercase)
    };
    name.strip_prefix(prefix).is_some_and(is_word)
}

pub fn is_test_class(m: &Machine, class: &Term) -> bool {
    let is_case = |base: &Term| base.op == Op::Symbol && base.label.contains("Test");
    m.closure(class)
        .filter(|closure| closure.code.op == Op::Class)
        .is_some_and(|closure| {
            let is_plain = m
                .scopes
                .member(closure.position.scope, "__init__")
                .is_none();
            closure.code.label.starts_with("Test") && is_plain || class.walk().any(is_case)
        })
}

/// Plans the tests that a file or a class has by their names, and gives all of its tests what
/// it sets for them.
pub fn gather(m: &mut Machine, scope: ScopeId) {
    let first = if m.modules.values().any(|&file| file == scope) {
        0
    } else {
        m.plan.cases.len()
    };
    let is_file = m.plan.titles.is_empty();
    let (mut marks, mut hooks) = (Vec::new(), std::mem::take(&mut m.plan.hooks));
    for (name, value, owner) in visible(m, scope) {
        let is_own = owner == scope || !is_file;
        match m.dialect.word("", &name) {
            Some(Word::Marks) if is_own => marks.extend(mark::read(m, &value, &place_of(m, &name))),
            Some(Word::Collects) if value::truth(&value) == Some(false) => return,
            Some(Word::Hook) => hooks.push(value),
            _ if is_automatic(m, &value) => hooks.push(global(&name)),
            _ if is_own => gather_item(m, &name, &value),
            _ => {}
        }
    }
    for case in &mut m.plan.cases[first..] {
        case.marks.extend(marks.iter().cloned());
        case.hooks.splice(0..0, hooks.iter().cloned());
    }
}

/// Each name of `scope` and of those it includes, with the scope that gives it, in source order.
fn visible(m: &Machine, scope: ScopeId) -> Vec<(Box<str>, Term, ScopeId)> {
    let entries = |owner: ScopeId| {
        m.scopes
            .entries(owner)
            .into_iter()
            .map(move |(name, value)| (name, value, owner))
    };
    let all = m.scopes.with_included(scope).into_iter().flat_map(entries);
    let mut visible: Vec<_> = all
        .filter(|(name, _, owner)| m.scopes.owner(scope, name) == Some(*owner))
        .collect();
    visible
        .sort_by_key(|(_, value, _)| m.closure(value).map(|closure| *closure.code.lines.start()));
    visible
}

fn place_of(m: &Machine, name: &str) -> Place {
    let mut bindings = m.here.source.code.walk().filter(|part| part.op == Op::Let);
    m.place(
        bindings
            .find(|binding| binding.part(0).is(Op::Name, name))
            .unwrap_or(Term::nothing()),
    )
}

fn fixture_mark<'m>(m: &'m Machine, function: &Term) -> Option<&'m Mark> {
    mark::find(&m.function(function)?.marks, Word::Fixture)
}

fn is_automatic(m: &Machine, function: &Term) -> bool {
    let flag = fixture_mark(m, function).and_then(|mark| value::named(&mark.arguments, "autouse"));
    flag.is_some_and(|flag| value::truth(flag) != Some(false))
}

fn gather_item(m: &mut Machine, name: &str, value: &Term) {
    if is_test_name(m, name) && fixture_mark(m, value).is_none() {
        add_function(m, name, value);
    }
    let Some(class) = m
        .closure(value)
        .filter(|_| is_test_class(m, value))
        .cloned()
    else {
        return;
    };
    let lineage = value.walk().filter_map(|class| m.closure(class));
    let marks: Vec<_> = lineage.flat_map(|class| class.marks.clone()).collect();
    let (first, outer) = (
        m.plan.cases.len(),
        std::mem::replace(&mut m.here, class.position),
    );
    m.plan.titles.push(name.to_owned());
    gather(m, m.here.scope);
    m.plan.titles.pop();
    m.here = outer;
    m.plan.cases[first..]
        .iter_mut()
        .for_each(|case| case.marks.extend(marks.iter().cloned()));
}

/// Handles a call such as `it(…)`, `describe.each(…)(…)` or `beforeEach(…)`.
pub fn define(m: &mut Machine, call: &Call) -> Option<Term> {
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
        .find(|word| matches!(word, Word::Test | Word::Group | Word::Hook))?;
    let function = call
        .arguments
        .iter()
        .rfind(|argument| m.function(argument).is_some())?;
    let is_step = matches!(meaning::of(m, &call.callee), Some((Word::RunsIfAwaited, _)));
    let is_condition =
        m.function(call.first()).is_some() && call.arguments.len() > 1 && kind == Word::Test;
    if is_step || is_condition {
        return None;
    }
    if kind == Word::Hook {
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

fn define_rows(m: &mut Machine, call: &Call, kind: Word, function: &Term, mut marks: Vec<Mark>) {
    let table = marks.extract_if(.., |mark| mark.word == Word::Table).last();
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
        } else if kind == Word::Group {
            group(m, &title, function, &arguments, &marks);
        } else {
            let case = add(m, &title, function, place);
            (case.arguments, case.marks) = (arguments, marks.clone());
        }
    }
}

/// A row that is a list is spread over the parameters, unless the one parameter takes it apart.
fn spread_rows(m: &Machine, table: &Term, function: &Term) -> Vec<Vec<Term>> {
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

fn items_or_any(table: &Term) -> Vec<Term> {
    let is_empty = table.op == Op::List && table.parts.is_empty();
    value::items(table).unwrap_or_else(|| {
        if is_empty {
            Vec::new()
        } else {
            vec![builtin("each", table)]
        }
    })
}

fn group(m: &mut Machine, title: &str, function: &Term, arguments: &[Term], marks: &[Mark]) {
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
        case.guards.extend(skips.iter().cloned());
        case.hooks.splice(0..0, m.plan.hooks.iter().cloned());
    }
    m.trace.queries.clear();
    (m.plan.hooks, m.trace.history) = (outer.0, outer.1);
}

/// A test inside a test is a part of it, with skips of its own.
fn subtest(m: &mut Machine, function: &Term, arguments: &[Term], marks: &[Mark]) {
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

/// The value that a row or a fixture gives a parameter for which the caller gave none.
pub fn supplied(m: &mut Machine, parameter: &Term) -> Option<Term> {
    let name = parameter_name(parameter);
    let has_default = parameter.op == Op::Parameter && parameter.part(1).exists();
    (m.dialect.habits.has_fixtures && !has_default && !name.is_empty()).then(|| fixture(m, name))
}

fn find_fixture(m: &Machine, name: &str) -> Option<Term> {
    let scopes = m
        .scopes
        .outward(m.trace.home)
        .flat_map(|scope| m.scopes.with_included(scope));
    let is_running = |function: &Term| {
        m.function(function).is_some_and(|function| {
            m.trace
                .stack
                .iter()
                .any(|code| code.is_identical(&function.code))
        })
    };
    let mut candidates = scopes.filter_map(|scope| m.scopes.own(scope, name));
    candidates
        .find(|function| fixture_mark(m, function).is_some() && !is_running(function))
        .cloned()
}

fn fixture(m: &mut Machine, name: &str) -> Term {
    if let Some(value) = m.trace.given.get(name) {
        return value.clone();
    }
    let Some(function) = find_fixture(m, name) else {
        return global(name);
    };
    let request = m.trace.given.get(&format!("{name} request")).cloned();
    let arguments: Vec<_> = request
        .into_iter()
        .map(|row| pair("request", Term::plain(Op::Map, vec![pair("param", row)])))
        .collect();
    let value = call::invoke(m, &function, &arguments, None);
    m.trace.given.insert(name.to_owned(), value.clone());
    value
}

fn pair(key: &str, value: Term) -> Term {
    Term::plain(Op::Pair, vec![value::text(key), value])
}

/// The values that one run of a test is given by name, and the marks of that row alone.
#[derive(Clone, Default)]
struct Row {
    values: Vec<(String, Term)>,
    marks: Vec<Mark>,
}

fn row(m: &Machine, names: &[String], cells: &Term, place: &Place) -> Row {
    let is_wrapped =
        matches!(meaning::of(m, cells.part(0)), Some((Word::Row, _))) && cells.op == Op::Call;
    let options = if is_wrapped { &cells.parts[1..] } else { &[] };
    let cells = match (is_wrapped, names.len()) {
        (true, _) => list(value::positional(options).cloned().collect()),
        (_, 1) => list(vec![cells.clone()]),
        _ => cells.clone(),
    };
    Row {
        values: (0..)
            .zip(names)
            .map(|(at, name)| (name.clone(), value::member(&cells, &at.to_string())))
            .collect(),
        marks: value::named(options, "marks")
            .map(|marks| mark::read(m, marks, place))
            .unwrap_or_default(),
    }
}

/// The rows that a mark such as `parametrize` or `given` gives.
fn table(m: &Machine, mark: &Mark, parameters: &[String]) -> Option<Vec<Row>> {
    let mut operands = value::positional(&mark.arguments);
    if mark.word == Word::Draws {
        let named = mark
            .arguments
            .iter()
            .filter(|argument| argument.op == Op::Pair)
            .map(|pair| (pair.part(0).label.to_string(), pair.part(1)));
        let values = parameters
            .iter()
            .cloned()
            .zip(operands)
            .chain(named)
            .map(|(name, strategy)| (name, builtin("each", strategy)));
        return Some(vec![Row {
            values: values.collect(),
            marks: Vec::new(),
        }]);
    }
    let first = (mark.word == Word::Table).then(|| {
        operands
            .next()
            .or(value::named(&mark.arguments, "argnames"))
    })??;
    let (names, rows) = match operands
        .next()
        .or(value::named(&mark.arguments, "argvalues"))
    {
        Some(rows) => (
            first
                .walk()
                .flat_map(|names| names.label.split([',', ' ']))
                .filter(|name| !name.is_empty())
                .map(str::to_owned)
                .collect(),
            rows,
        ),
        None => (parameters.to_vec(), first),
    };
    Some(
        items_or_any(rows)
            .iter()
            .map(|cells| row(m, &names, cells, &mark.place))
            .collect(),
    )
}

/// The rows that marks such as `#[case(…)]` give, one each. A value too many is the result.
fn listed_rows(marks: &[Mark], parameters: &[Term]) -> Option<Vec<Row>> {
    let is_case = |parameter: &&Term| {
        parameter.op == Op::Marked
            && parameter
                .part(0)
                .walk()
                .any(|part| part.is(Op::Name, "case"))
    };
    let has_cases = parameters.iter().any(|parameter| is_case(&parameter));
    let names = parameters
        .iter()
        .filter(|parameter| !has_cases || is_case(parameter))
        .map(parameter_name);
    let rows = marks
        .iter()
        .filter(|mark| mark.word == Word::Row)
        .map(|mark| {
            let named = mark
                .arguments
                .iter()
                .filter(|argument| argument.op == Op::Pair)
                .map(|pair| (&*pair.part(0).label, pair.part(1)));
            let values = names
                .clone()
                .chain(["return"])
                .zip(value::positional(&mark.arguments))
                .chain(named);
            Row {
                values: values
                    .map(|(name, value)| (name.to_owned(), value.clone()))
                    .collect(),
                marks: Vec::new(),
            }
        });
    Some(rows.collect()).filter(|rows: &Vec<_>| !rows.is_empty())
}

/// The values that a parameter's own mark, or its fixture's, gives it.
fn column(m: &mut Machine, parameter: &Term) -> Option<Vec<Row>> {
    let name = parameter_name(parameter);
    let cell = |name: &str, value: Term| Row {
        values: vec![(name.to_owned(), value)],
        marks: Vec::new(),
    };
    if parameter.op != Op::Marked {
        let values = value::named(
            &fixture_mark(m, &find_fixture(m, name)?)?.arguments,
            "params",
        )?;
        return Some(
            items_or_any(values)
                .into_iter()
                .map(|value| cell(&format!("{name} request"), value))
                .collect(),
        );
    }
    let written = parameter.part(0).part(0);
    let values = eval_all(m, written.parts.get(1..)?);
    match m.dialect.word("@", &written.part(0).label)? {
        Word::Values => Some(values.into_iter().map(|value| cell(name, value)).collect()),
        Word::Draws => Some(vec![cell(name, builtin("each", values.first()?))]),
        _ => None,
    }
}

fn rows_of(m: &mut Machine, case: &Case) -> Vec<Row> {
    let Some(function) = m.function(&case.function).cloned() else {
        return Vec::new();
    };
    let parameters: Vec<_> = function
        .code
        .part(0)
        .parts
        .iter()
        .filter(|parameter| &*parameter.label != "self")
        .cloned()
        .collect();
    let names: Vec<_> = parameters
        .iter()
        .map(|parameter| parameter_name(parameter).to_owned())
        .collect();
    let mut tables: Vec<_> = case
        .marks
        .iter()
        .filter_map(|mark| table(m, mark, &names))
        .collect();
    // Examples are run beside what is drawn, not across it.
    match (listed_rows(&case.marks, &parameters), tables.last_mut()) {
        (Some(listed), Some(drawn)) => drawn.extend(listed),
        (listed, _) => tables.extend(listed),
    }
    m.trace.home = case.home;
    tables.extend(m.inside(function.position, |m| {
        parameters
            .iter()
            .filter_map(|parameter| column(m, parameter))
            .collect::<Vec<_>>()
    }));
    tables.iter().fold(vec![Row::default()], |rows, table| {
        let join = |left: &Row, right: &Row| Row {
            values: [&left.values[..], &right.values].concat(),
            marks: [&left.marks[..], &right.marks].concat(),
        };
        let product = rows
            .iter()
            .flat_map(|left| table.iter().map(move |right| join(left, right)));
        product.take(MAX_ROWS).collect()
    })
}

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
    let mut tests = Vec::new();
    for case in &cases {
        for row in rows_of(m, case) {
            m.trace = Trace {
                mocks: top.mocks.clone(),
                home: case.home,
                history: case.setting,
                ..Trace::default()
            };
            tests.push(run(m, case, row, &shared));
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
            guards: Vec::new(),
            checks: top.checks,
            effects: Vec::new(),
            setting: 0,
        });
    }
    tests
}

fn run(m: &mut Machine, case: &Case, row: Row, shared: &[Guard]) -> Test {
    let marks = [&case.marks[..], &row.marks].concat();
    m.trace.loops = u32::from(!row.values.is_empty() || case.arguments.len() > 1);
    m.trace.given.extend(row.values);
    m.scopes.journal = Some(Vec::new());
    mark::on_entry(m, &marks);
    prepare(m, case, &marks);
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
        guards,
        checks: trace.checks,
        effects: trace.effects,
        setting: case.setting,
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
    let subject = m.trace.effects.last().cloned().unwrap_or_default();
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
    let mut statements = function.part(1).parts.iter();
    let yields = statements.any(|statement| statement.part(0).op == Op::Yield);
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
    (yields || is_idle).then_some(guard)
}
