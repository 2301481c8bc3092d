//! The rows of a test: one run for each, from its tables, cases and strategies.

use sprag_grammars::testing::{ApiRole, Builtin, Op};
use sprag_syntax::suite::Term;

use super::plan::Case;
use crate::interpret::framework::mark::{self, Mark};
use crate::interpret::framework::{fixture, meaning};
use crate::interpret::language::expression::eval_all;
use crate::interpret::language::function::parameter_name;
use crate::interpret::language::object::listed_names;
use crate::interpret::{Interpreter, floor};
use crate::model::Place;
use crate::model::value::{self, builtin, global, list};

/// The name under which a row holds what the test must return.
pub const RESULT: &str = "return";

/// The values that one run of a test is given by name, and the marks of that row alone.
#[derive(Clone, Default)]
pub struct Row {
    pub values: Vec<(String, Term)>,
    pub marks: Vec<Mark>,
}

impl Row {
    fn of<'n>(values: impl IntoIterator<Item = (&'n str, Term)>, marks: &[Mark]) -> Self {
        let values = values.into_iter().map(|(name, it)| (name.to_owned(), it));
        Self {
            values: values.collect(),
            marks: marks.to_vec(),
        }
    }

    fn join(&self, other: &Self) -> Self {
        Self {
            values: [&self.values[..], &other.values].concat(),
            marks: [&self.marks[..], &other.marks].concat(),
        }
    }
}

/// The case runs once for each way to take a row from each of its tables.
pub fn tables_of(interp: &mut Interpreter, case: &Case) -> Vec<Vec<Row>> {
    let Some(function) = interp.function(&case.function).cloned() else {
        return Vec::new();
    };
    let parameters = function
        .code
        .as_function()
        .map_or(&[][..], |it| it.parameters());
    let parameters = Vec::from_iter(parameters.iter().filter(|it| &*it.label != "self"));
    let names = Vec::from_iter(parameters.iter().map(|it| parameter_name(it)));
    let mut tables = Vec::from_iter(case.marks.iter().filter_map(|it| table(interp, it, &names)));
    // Examples are run beside what is drawn, not across it.
    match (listed_rows(&case.marks, &parameters), tables.last_mut()) {
        (Some(listed), Some(drawn)) => drawn.extend(listed),
        (listed, _) => tables.extend(listed),
    }
    interp.trace.home = case.home;
    interp.inside(function.position, |interp| {
        tables.extend(parameters.iter().filter_map(|it| column(interp, it)));
    });
    tables
}

/// `None` where several tables multiply to more than a budget of rows.
pub fn product(tables: &[Vec<Row>]) -> Option<Vec<Row>> {
    const MAX_ROWS: usize = 1_000;
    let lengths = tables.iter().map(Vec::len);
    if lengths.clone().fold(1, usize::saturating_mul) > MAX_ROWS.max(lengths.sum()) {
        return None;
    }
    Some(tables.iter().fold(vec![Row::default()], |rows, table| {
        rows.iter()
            .flat_map(|left| table.iter().map(|right| left.join(right)))
            .collect()
    }))
}

/// The sum in place of the product: each row once, with a symbol from each other table. A row of
/// symbols alone comes first.
pub fn each_alone(tables: &[Vec<Row>]) -> Vec<Row> {
    let any = any_row(tables, |_| floor::any_other_item());
    let rows = tables.iter().flatten().map(|row| any.join(row));
    [any.clone()].into_iter().chain(rows).collect()
}

/// One row that stands for all those of `tables`, with the `symbol` for each name.
pub fn any_row(tables: &[Vec<Row>], symbol: impl Fn(&str) -> Term) -> Row {
    let cells = tables
        .iter()
        .filter_map(|rows| rows.first())
        .flat_map(|row| &row.values);
    Row::of(cells.map(|(name, _)| (&**name, symbol(name))), &[])
}

/// What a value is called as written: by the place of the test's parameter that takes it.
pub fn column_name(function: &Term, name: &str) -> String {
    let parameters = function.as_function().map_or(&[][..], |it| it.parameters());
    match parameters.iter().position(|it| parameter_name(it) == name) {
        Some(at) => format!("parameter {}", at + 1),
        None => name.to_owned(),
    }
}

/// The items of `table`, or one that stands for any if they are not known.
pub fn items_or_any(interp: &mut Interpreter, table: &Term) -> Vec<Term> {
    if table.op == Op::List && table.parts.is_empty() {
        return Vec::new();
    }
    floor::known_items(interp, table).unwrap_or_else(|| vec![builtin(Builtin::Each, table)])
}

/// The rows that a mark such as `parametrize` or `given` gives.
fn table(interp: &mut Interpreter, mark: &Mark, parameters: &[&str]) -> Option<Vec<Row>> {
    match mark.role {
        ApiRole::Draws => {
            let strategies = by_name(parameters.iter().copied(), &mark.arguments);
            let values = strategies.map(|(name, it)| (name, builtin(Builtin::Each, &it)));
            Some(vec![Row::of(values, &[])])
        }
        ApiRole::Table => stated_table(interp, mark, parameters),
        _ => None,
    }
}

/// `arguments` by their own names, or else by these.
fn by_name<'t>(
    names: impl Iterator<Item = &'t str>,
    arguments: &'t [Term],
) -> impl Iterator<Item = (&'t str, Term)> {
    let named = value::keywords(arguments).map(|pair| (pair.name(), pair.value()));
    let all = names.zip(value::positional(arguments)).chain(named);
    all.map(|(name, value)| (name, value.clone()))
}

/// `parametrize(names, rows)`, or `expand(rows)` for the test's own parameters.
fn stated_table(interp: &mut Interpreter, mark: &Mark, parameters: &[&str]) -> Option<Vec<Row>> {
    let mut unnamed = value::positional(&mark.arguments);
    let mut operand = |name| unnamed.next().or(value::named(&mark.arguments, name));
    let first = operand("argnames")?;
    let (names, rows) = match operand("argvalues") {
        Some(rows) => (listed_names(first).collect(), rows),
        None => (parameters.to_vec(), first),
    };
    // One name takes a row whole, unless it stands in a tuple as the rows then do.
    let is_whole = names.len() == 1 && (first.op != Op::List || first == rows);
    let (rows, guard) = unless_emptied(rows, &mark.place);
    let rows = items_or_any(interp, rows);
    let row = |cells| {
        let mut row = row(interp, &names, is_whole, cells, &mark.place);
        row.marks.extend(guard.clone());
        row
    };
    Some(rows.iter().map(row).collect())
}

/// A table that may give way to an empty one has its rows, each with the mark that it may not run.
fn unless_emptied<'t>(table: &'t Term, place: &Place) -> (&'t Term, Option<Mark>) {
    let empty = list(Vec::new());
    let full = match table.as_if().map(|it| (it.then(), it.otherwise())) {
        Some((other, full) | (full, other)) if *other == empty => full,
        _ => return (table, None),
    };
    let mark = Mark::new(ApiRole::SkipUnless, &[global("its table has rows")], place);
    (full, Some(mark))
}

fn row(interp: &Interpreter, names: &[&str], is_whole: bool, cells: &Term, place: &Place) -> Row {
    let wrapper = cells.as_call();
    let wrapper = wrapper.filter(|it| meaning::role(interp, it.callee()) == Some(ApiRole::Row));
    let stated = wrapper.and_then(|it| value::named(it.arguments(), "marks"));
    let marks = stated.map(|marks| mark::read(interp, marks, place));
    let cells = match (wrapper, is_whole) {
        (Some(wrapper), _) => list(value::positional(wrapper.arguments()).cloned().collect()),
        (None, true) => list(vec![cells.clone()]),
        (None, false) => cells.clone(),
    };
    let values = (0..).map(|at: usize| value::member(&cells, &at.to_string()));
    Row::of(
        names.iter().copied().zip(values),
        &marks.unwrap_or_default(),
    )
}

/// The marks written just above a row are its own. `marks` run from the bottom up.
fn marks_of_row(marks: &[Mark], row: usize) -> &[Mark] {
    let above = &marks[row + 1..];
    let ends_row = |mark: &Mark| matches!(mark.role, ApiRole::Row | ApiRole::Test);
    &above[..above.iter().position(ends_row).unwrap_or(0)]
}

/// The marks that are no single row's.
pub fn common_marks(marks: &[Mark]) -> Vec<Mark> {
    let (mut common, mut at) = (Vec::new(), 0);
    while let Some(mark) = marks.get(at) {
        common.push(mark.clone());
        if mark.role == ApiRole::Row {
            at += marks_of_row(marks, at).len();
        }
        at += 1;
    }
    common
}

/// The rows that marks such as `#[case(…)]` give, one each. A value too many is the result.
fn listed_rows(marks: &[Mark], parameters: &[&Term]) -> Option<Vec<Row>> {
    let is_case = |parameter: &Term| {
        let mut parts = parameter.marks().iter().flat_map(Term::walk);
        parts.any(|part| part.is(Op::Name, "case"))
    };
    let has_cases = parameters.iter().any(|it| is_case(it));
    let given = parameters.iter().filter(|it| !has_cases || is_case(it));
    let names = given.map(|it| parameter_name(it)).chain([RESULT]);
    let places = (0..marks.len()).filter(|&at| marks[at].role == ApiRole::Row);
    let rows = places.map(|at| {
        Row::of(
            by_name(names.clone(), &marks[at].arguments),
            marks_of_row(marks, at),
        )
    });
    let rows: Vec<_> = rows.collect();
    (!rows.is_empty()).then_some(rows)
}

/// The values that a parameter's own mark, or its fixture's, gives it.
fn column(interp: &mut Interpreter, parameter: &Term) -> Option<Vec<Row>> {
    let name = parameter_name(parameter);
    let rows = |name: &str, values: Vec<Term>| {
        Vec::from_iter(values.into_iter().map(|it| Row::of([(name, it)], &[])))
    };
    let Some(written) = parameter.marks().first() else {
        let values =
            fixture::option(interp, &fixture::find_fixture(interp, name)?, "params")?.clone();
        return Some(rows(
            &fixture::parameter_key(name),
            items_or_any(interp, &values),
        ));
    };
    let written = written.as_call()?;
    let values = eval_all(interp, written.arguments());
    match interp.vocabulary.mark(&written.callee().label)? {
        ApiRole::Values => Some(rows(name, values)),
        ApiRole::Draws => Some(rows(name, vec![builtin(Builtin::Each, values.first()?)])),
        _ => None,
    }
}
