//! The rows of a test: one run for each, from its tables, cases and strategies.

use sprag_grammars::testing::{ApiRole, Builtin, Op};
use sprag_syntax::suite::Term;

use super::call::parameter_name;
use super::expression::eval_all;
use super::fixture::{find_fixture, fixture_mark};
use super::mark::{self, Mark};
use super::plan::Case;
use super::{Interpreter, meaning};
use crate::model::Place;
use crate::model::value::{self, builtin, list};

/// A larger product of tables keeps its first rows.
const MAX_ROWS: usize = 5_000;

/// The values that one run of a test is given by name, and the marks of that row alone.
#[derive(Clone, Default)]
pub struct Row {
    pub values: Vec<(String, Term)>,
    pub marks: Vec<Mark>,
}

pub fn items_or_any(table: &Term) -> Vec<Term> {
    let is_empty = table.op == Op::List && table.parts.is_empty();
    value::items(table).unwrap_or_else(|| {
        if is_empty {
            Vec::new()
        } else {
            vec![builtin(Builtin::Each, table)]
        }
    })
}

fn row(m: &Interpreter, names: &[String], cells: &Term, place: &Place) -> Row {
    let is_wrapped =
        matches!(meaning::of(m, cells.part(0)), Some((ApiRole::Row, _))) && cells.op == Op::Call;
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
fn table(m: &Interpreter, mark: &Mark, parameters: &[String]) -> Option<Vec<Row>> {
    let mut operands = value::positional(&mark.arguments);
    if mark.word == ApiRole::Draws {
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
            .map(|(name, strategy)| (name, builtin(Builtin::Each, strategy)));
        return Some(vec![Row {
            values: values.collect(),
            marks: Vec::new(),
        }]);
    }
    let first = (mark.word == ApiRole::Table).then(|| {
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

/// The marks written just above a row are its own. `marks` run from the bottom up.
fn marks_of_row(marks: &[Mark], row: usize) -> &[Mark] {
    let above = &marks[row + 1..];
    let end = above
        .iter()
        .position(|mark| matches!(mark.word, ApiRole::Row | ApiRole::Test));
    &above[..end.unwrap_or(0)]
}

/// The marks that are no single row's.
pub fn common_marks(marks: &[Mark]) -> Vec<Mark> {
    let (mut common, mut at) = (Vec::new(), 0);
    while let Some(mark) = marks.get(at) {
        common.push(mark.clone());
        at += 1 + if mark.word == ApiRole::Row {
            marks_of_row(marks, at).len()
        } else {
            0
        };
    }
    common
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
        .enumerate()
        .filter(|(_, mark)| mark.word == ApiRole::Row)
        .map(|(at, mark)| {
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
                marks: marks_of_row(marks, at).to_vec(),
            }
        });
    Some(rows.collect()).filter(|rows: &Vec<_>| !rows.is_empty())
}

/// The values that a parameter's own mark, or its fixture's, gives it.
fn column(m: &mut Interpreter, parameter: &Term) -> Option<Vec<Row>> {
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
    match m.vocabulary.mark(&written.part(0).label)? {
        ApiRole::Values => Some(values.into_iter().map(|value| cell(name, value)).collect()),
        ApiRole::Draws => Some(vec![cell(name, builtin(Builtin::Each, values.first()?))]),
        _ => None,
    }
}

pub fn rows_of(m: &mut Interpreter, case: &Case) -> Vec<Row> {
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
