//! The tables that a function holds or names.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;
use sprag_grammars::testing::{Op, Operator};
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::View;

use super::answer;
use crate::model::value::spine;
use crate::special::answers::{Answer, Outcome};
use crate::special::condition::Pin;
use crate::special::literal::{Literal, Names};

/// A longer table is data, whatever tests ask of it.
const LONGEST_TABLE: usize = 200;
/// How far into a constant its table may start, as in `new Map([…])`.
const MOST_WRAPPERS: usize = 8;

pub fn rows<'t>(body: &'t Term, inputs: &[&str], names: &Names<'t>) -> Vec<Answer> {
    let (mut seen, mut all) = (FxHashSet::default(), Vec::new());
    let looked_up = LazyCell::new(|| looked_up(body, inputs, names));
    for mention in body.walk().filter(|it| it.op != Op::Let) {
        let found = match names.resolved(mention) {
            value if value == mention => rows_of(value, names).map(|rows| (value, rows)),
            value => {
                (value.walk().take(MOST_WRAPPERS)).find_map(|it| Some((it, rows_of(it, names)?)))
            }
        };
        if let Some((table, rows)) = found.filter(|it| !seen.contains(&it.0.hash)) {
            seen.insert(table.hash);
            let table = Some((table.hash, looked_up.contains(&table.hash)));
            all.extend(rows.into_iter().map(|row| Answer { table, ..row }));
        }
    }
    all
}

fn rows_of(table: &Term, names: &Names) -> Option<Vec<Answer>> {
    let rows = match table.view() {
        View::Record(record) => record.items(),
        View::Plain(Op::List | Op::Map) => &table.parts,
        _ => return None,
    };
    let cell = |code: &Term| names.literal(code).map(Literal::unprinted);
    let row = |row: &Term| {
        let cells = row.as_record().map_or(&row.parts[..], |it| it.items());
        let is_row = matches!(row.op, Op::Pair | Op::List | Op::Map | Op::Record);
        let (value, keys) = cells.split_last().filter(|it| is_row && !it.1.is_empty())?;
        let pins = keys.iter().map(|key| cell(key).map(Pin::equal));
        let pins = pins.collect::<Option<_>>()?;
        Some(answer(pins, Outcome::Gives(cell(value)?), row))
    };
    if !(1..=LONGEST_TABLE).contains(&rows.len()) {
        return None;
    }
    rows.iter().map(row).collect()
}

/// The hashes of all that one expression takes together with an input, as `table.get(input)` does.
fn looked_up<'t>(body: &'t Term, inputs: &[&str], names: &Names<'t>) -> FxHashSet<u64> {
    let is_input = |key: &'t Term| {
        let mut parts = key.walk().flat_map(|it| names.resolved(it).walk());
        parts.any(|it| it.op == Op::Name && inputs.contains(&&*it.label))
    };
    let tables = body.walk().flat_map(|part| match part.view() {
        View::Index(it) if is_input(it.key()) => vec![it.owner()],
        View::Call(it) if is_input(it.first_argument()) => spine(it.callee()).collect(),
        View::For(it) if compares(it.body(), &is_input) => vec![it.items()],
        _ => Vec::new(),
    });
    let inner = tables.flat_map(|it| names.resolved(it).walk().take(MOST_WRAPPERS));
    inner.map(|it| it.hash).collect()
}

fn compares<'t>(code: &'t Term, is_input: &impl Fn(&'t Term) -> bool) -> bool {
    let mut comparisons = code.walk().filter_map(|it| it.sides_of(Operator::Equal));
    comparisons.any(|(left, right)| is_input(left) || is_input(right))
}
