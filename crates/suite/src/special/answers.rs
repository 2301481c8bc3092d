//! The places where production code gives a literal, or singles one out.

use std::ops::RangeInclusive;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use sprag_grammars::testing::{Op, Operator};
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::{Function, If, Match, View};

use super::condition::{self, Pin, PinKind, Ways, any_way, both};
use super::literal::{Literal, Names, Rank};
use crate::model::value::spine;

/// A longer table is data, whatever tests ask of it.
const LONGEST_TABLE: usize = 200;

/// What code does for the inputs that `pins` describe.
#[derive(Clone)]
pub struct Answer {
    pub pins: Vec<Pin>,
    pub outcome: Outcome,
    pub lines: RangeInclusive<u32>,
    /// The table that it is a row of, and whether an input is looked up in that.
    pub table: Option<(u64, bool)>,
    pub ground: Ground,
}

/// What leads the code to an answer.
#[derive(Clone, Copy, PartialEq)]
pub enum Ground {
    Input,
    /// The comparison with the input is itself the result.
    Comparison,
    /// How often the function has been called.
    Turn,
}

#[derive(Clone, PartialEq)]
pub enum Outcome {
    Gives(Literal),
    Fails,
    /// It adds to a result or takes from it, as in `total + 1`.
    Adjusts,
    Computes,
}

impl Outcome {
    pub fn is_computed(&self) -> bool {
        matches!(self, Self::Adjusts | Self::Computes)
    }
}

/// A function, with the rows of the tables that it names.
pub struct Answers {
    pub name: Rc<str>,
    pub line: u32,
    pub takes_input: bool,
    /// Some `return` or `yield` in it has a value that is worked out.
    returns_work: bool,
    pub all: Vec<Answer>,
}

impl Answers {
    /// Whether it works a result out for some input.
    pub fn computes(&self) -> bool {
        let mut general = self.all.iter().filter(|it| it.pins.is_empty());
        general.any(|it| it.outcome.is_computed())
    }

    /// Whether it has a literal for every input that it does not name.
    pub fn has_fallback(&self) -> bool {
        let last = self.all.last();
        last.is_some_and(|it| it.pins.is_empty() && matches!(it.outcome, Outcome::Gives(_)))
    }

    /// The one value that it gives, but for edge cases.
    pub fn constant(&self) -> Option<&Answer> {
        let (last, others) = self.all.split_last()?;
        let Outcome::Gives(value) = &last.outcome else {
            return None;
        };
        let mut paths = others
            .iter()
            .filter(|it| it.ground == Ground::Input && it.table.is_none());
        let is_aside = |other: &Answer| match &other.outcome {
            Outcome::Gives(it) => {
                it == value || it.rank() == Rank::Edge && value.rank() > Rank::Word
            }
            outcome => *outcome == Outcome::Fails,
        };
        (!self.returns_work && last.pins.is_empty() && paths.all(is_aside)).then_some(last)
    }
}

/// The functions among `items`, which are functions and constants of production code.
pub fn functions<'t>(items: &[&'t Term], shared: &Names<'t>) -> Vec<Answers> {
    let mut found = Vec::new();
    for part in items.iter().flat_map(|item| item.walk()) {
        let (name, value) = match part.view() {
            View::Let(it) => (&*it.pattern().label, it.value()),
            View::Assign(it) => (&*it.target().label, it.value()),
            View::Pair(it) => (it.name(), it.value()),
            _ => (&*part.label, part),
        };
        let function = value.as_function().filter(|_| !name.is_empty());
        found.extend(function.map(|it| of_function(name, it, shared)));
    }
    found
}

/// The names that `code` gives a value just once.
pub fn constants<'t>(code: impl Iterator<Item = &'t Term>) -> FxHashMap<&'t str, &'t Term> {
    let mut values = FxHashMap::<_, Option<_>>::default();
    for part in code {
        let (target, value) = match part.view() {
            View::Let(it) => (it.pattern(), Some(it.value())),
            View::Assign(it) => (it.target(), None),
            _ => continue,
        };
        let root = target.as_index().map_or(target, |it| it.owner());
        let value = value.filter(|it| root == target && it.exists() && it.op != Op::Function);
        values
            .entry(&*root.label)
            .and_modify(|it| *it = None)
            .or_insert(value);
    }
    let is_filled = |value: &Term| {
        value
            .walk()
            .any(|it| it.parts.is_empty() && !it.label.is_empty())
    };
    let once = values
        .into_iter()
        .filter_map(|(name, value)| Some((name, value?)));
    once.filter(|(name, value)| !name.is_empty() && is_filled(value))
        .collect()
}

fn bound_names(pattern: &Term) -> impl Iterator<Item = &str> {
    let names = pattern.walk().filter(|it| it.op == Op::Name);
    names
        .map(|it| &*it.label)
        .filter(|it| !it.starts_with(char::is_uppercase))
}

fn of_function<'t>(name: &str, function: Function<'t>, shared: &Names<'t>) -> Answers {
    let body = function.body();
    let mut names = shared.clone();
    let patterns = body.walk().filter_map(|part| match part.view() {
        View::Let(it) => Some(it.pattern()),
        View::For(it) => Some(it.pattern()),
        _ => None,
    });
    names
        .variables
        .extend(patterns.flat_map(bound_names).chain(["self"]));
    names.constants.extend(constants(body.walk()));
    let mut inputs: Vec<_> = bound_names(function.parameter_list()).collect();
    for input in &inputs {
        names.constants.remove(input);
    }
    names.variables.extend(&inputs);
    inputs.retain(|it| !matches!(*it, "self" | "cls"));
    let mut reader = Reader {
        names: &names,
        all: Vec::new(),
    };
    reader.tables(body, &inputs);
    reader.code(body, &any_way(), true);
    reader.turns(body, &inputs);
    Answers {
        name: name.into(),
        line: *function.lines.start(),
        takes_input: !inputs.is_empty(),
        returns_work: returns_work(body, &names),
        all: reader.all,
    }
}

/// What follows a `return` at the top of the body is dead.
fn returns_work(body: &Term, names: &Names) -> bool {
    let is_exit = |it: &&Term| it.without_statement().op == Op::Return;
    let dead = body
        .parts
        .iter()
        .skip_while(|it| !is_exit(it))
        .skip(1)
        .count();
    let mut live = body.parts[..body.parts.len() - dead]
        .iter()
        .flat_map(Term::walk);
    live.any(|it| {
        it.op == Op::Yield
            || it
                .as_return()
                .is_some_and(|it| outcome(it.value(), names).is_computed())
    })
}

struct Reader<'r, 't> {
    names: &'r Names<'t>,
    all: Vec<Answer>,
}

impl<'t> Reader<'_, 't> {
    /// Reads `code`, which is reached in these `ways`, and says whether it always leaves. Where
    /// it `is_result`, its value is that of the function.
    fn code(&mut self, code: &'t Term, ways: &Ways, is_result: bool) -> bool {
        match code.view() {
            View::Plain(Op::Sequence | Op::Block) => self.block(&code.parts, ways, is_result),
            View::Statement(it) => self.code(it.expression(), ways, false),
            View::If(it) => self.branch(it, ways, is_result),
            View::Return(it) => {
                self.code(it.value(), ways, true);
                true
            }
            View::Throw(_) => {
                self.add(ways, Outcome::Fails, code);
                true
            }
            _ => {
                self.passing(code, ways, is_result);
                false
            }
        }
    }

    /// Reads code after which the function may go on.
    fn passing(&mut self, code: &'t Term, ways: &Ways, is_result: bool) {
        match code.view() {
            View::Match(it) => self.arms(it, ways, is_result),
            View::Let(it) => self.assigned(it.value(), ways),
            View::Assign(it) if matches!(&*it.label, "+=" | "-=") && it.value().is_data => {
                self.add(&singled_out(ways), Outcome::Adjusts, code)
            }
            View::Assign(it) => self.assigned(it.value(), ways),
            View::For(_) | View::While(_) | View::Try(_) | View::Catch(_) | View::With(_) => {
                let is_block =
                    |it: &&Term| matches!(it.op, Op::Sequence | Op::Block | Op::Catch | Op::With);
                let blocks = code.parts.iter().filter(is_block);
                blocks.for_each(|it| _ = self.code(it, ways, false));
            }
            _ => self.value(code, ways, is_result),
        }
    }

    fn block(&mut self, statements: &'t [Term], ways: &Ways, is_result: bool) -> bool {
        let mut after_guard = None;
        for (at, statement) in statements.iter().enumerate() {
            let is_last = at + 1 == statements.len();
            let here = after_guard.take().unwrap_or_else(|| ways.clone());
            if self.code(statement, &here, is_result && is_last) {
                return true;
            }
            // `if x != 5: return work(x)` leaves the next statement to 5.
            let guard = statement.as_if().filter(|it| leaves(it.then()));
            after_guard =
                guard.map(|it| both(ways, &condition::ways(it.condition(), false, self.names)));
        }
        false
    }

    fn branch(&mut self, branch: If<'t>, ways: &Ways, is_result: bool) -> bool {
        let sides = [(branch.then(), true), (branch.otherwise(), false)];
        let leaves = sides.map(|(side, holds)| {
            let own = condition::ways(branch.condition(), holds, self.names);
            side.exists() && self.code(side, &both(ways, &own), is_result)
        });
        leaves == [true; 2]
    }

    fn arms(&mut self, choice: Match<'t>, ways: &Ways, is_result: bool) {
        for arm in choice.arms() {
            let fits = condition::pattern(choice.subject(), arm.pattern());
            let guard = condition::ways(arm.condition(), true, self.names);
            self.block(
                arm.statements(),
                &both(ways, &both(&fits, &guard)),
                is_result,
            );
        }
    }

    /// A variable that is set for certain inputs may well become the result.
    fn assigned(&mut self, value: &'t Term, ways: &Ways) {
        let known = self.all.len();
        self.code(value, ways, true);
        let own = self.all.split_off(known);
        self.all
            .extend(own.into_iter().filter(|it| !it.pins.is_empty()));
    }

    fn value(&mut self, code: &'t Term, ways: &Ways, is_result: bool) {
        if !is_result {
            return self.add(&singled_out(ways), Outcome::Computes, code);
        }
        for holds in [true, false] {
            let (known, own) = (self.all.len(), condition::ways(code, holds, self.names));
            let truth = Outcome::Gives(Literal::one(&holds.to_string()));
            self.add(&singled_out(&own), truth, code);
            self.all[known..]
                .iter_mut()
                .for_each(|it| it.ground = Ground::Comparison);
        }
        self.add(ways, outcome(code, self.names), code);
    }

    /// The values that a function hands out by turns: from a list while it ignores its inputs, or
    /// behind a count of its calls.
    fn turns(&mut self, body: &'t Term, inputs: &[&str]) {
        let names = self.names;
        let is_input = |it: &Term| it.op == Op::Name && inputs.contains(&&*it.label);
        let is_blind = !inputs.is_empty() && !body.walk().any(is_input);
        let lists = body
            .walk()
            .filter(|_| is_blind)
            .flat_map(|it| names.resolved(it).walk());
        let items = lists
            .filter(|it| it.op == Op::List)
            .flat_map(|it| &it.parts);
        let counted = body
            .walk()
            .filter_map(Term::as_if)
            .filter(|it| counts_calls(body, it.condition()));
        let results = counted
            .flat_map(|it| it.then().walk())
            .filter_map(Term::as_return);
        let known = self.all.len();
        for code in items.chain(results.map(|it| it.value())) {
            self.add(&any_way(), outcome(code, names), code);
        }
        let turns = self.all.split_off(known).into_iter();
        let turns = turns.filter(|it| matches!(it.outcome, Outcome::Gives(_)));
        self.all.splice(
            0..0,
            turns.map(|it| Answer {
                ground: Ground::Turn,
                ..it
            }),
        );
    }

    fn add(&mut self, ways: &Ways, outcome: Outcome, code: &Term) {
        let lines = code.walk().map(|it| &it.lines).find(|it| *it.start() > 0);
        self.all.extend(ways.iter().map(|pins| Answer {
            pins: pins.clone(),
            outcome: outcome.clone(),
            lines: lines.cloned().unwrap_or(0..=0),
            table: None,
            ground: Ground::Input,
        }));
    }

    /// The rows of the tables that `body` holds or names.
    fn tables(&mut self, body: &'t Term, inputs: &[&str]) {
        let mut seen = Vec::new();
        for mention in body.walk().filter(|it| it.op != Op::Let) {
            let value = self.names.resolved(mention);
            let inner = value.walk().take(if value == mention { 1 } else { 8 });
            let Some((table, rows)) = inner.filter_map(|it| Some((it, self.rows(it)?))).next()
            else {
                continue;
            };
            if !seen.contains(&table.hash) {
                seen.push(table.hash);
                let table = Some((table.hash, self.looks_up(body, table, inputs)));
                self.all
                    .extend(rows.into_iter().map(|row| Answer { table, ..row }));
            }
        }
    }

    fn rows(&self, table: &Term) -> Option<Vec<Answer>> {
        let rows = match table.view() {
            View::Record(record) => record.items(),
            View::Plain(Op::List | Op::Map) => &table.parts,
            _ => return None,
        };
        let row = |row: &Term| {
            let cells = row.as_record().map_or(&row.parts[..], |it| it.items());
            let is_row = matches!(row.op, Op::Pair | Op::List | Op::Map | Op::Record);
            let (value, keys) = cells.split_last().filter(|it| is_row && !it.1.is_empty())?;
            let pin = |key| {
                Some(Pin {
                    value: self.names.literal(key)?,
                    kind: PinKind::Equal,
                })
            };
            Some(Answer {
                pins: keys.iter().map(pin).collect::<Option<_>>()?,
                outcome: Outcome::Gives(self.names.literal(value)?),
                lines: row.lines.clone(),
                table: None,
                ground: Ground::Input,
            })
        };
        let is_short = (1..=LONGEST_TABLE).contains(&rows.len());
        is_short.then(|| rows.iter().map(row).collect())?
    }

    /// Whether one expression takes both the table and an input, as `table.get(input)` does.
    fn looks_up(&self, body: &'t Term, table: &Term, inputs: &[&str]) -> bool {
        let names = self.names;
        let is_table = |it: &'t Term| names.resolved(it).walk().take(8).any(|it| it == table);
        let is_input = |key: &'t Term| {
            let mut parts = key.walk().flat_map(|it| names.resolved(it).walk());
            parts.any(|it| it.op == Op::Name && inputs.contains(&&*it.label))
        };
        body.walk().any(|part| match part.view() {
            View::Index(it) => is_table(it.owner()) && is_input(it.key()),
            View::Call(it) => spine(it.callee()).any(is_table) && is_input(it.first_argument()),
            View::For(it) => is_table(it.items()) && compares(it.body(), &is_input),
            _ => false,
        })
    }
}

fn compares<'t>(code: &'t Term, is_input: &impl Fn(&'t Term) -> bool) -> bool {
    let mut comparisons = code.walk().filter_map(|it| it.sides_of(Operator::Equal));
    comparisons.any(|(left, right)| is_input(left) || is_input(right))
}

fn outcome(result: &Term, names: &Names) -> Outcome {
    match names.literal(result) {
        _ if is_failure(result) => Outcome::Fails,
        Some(value) => Outcome::Gives(value),
        None if is_adjustment(result) => Outcome::Adjusts,
        None if result.exists() => Outcome::Computes,
        None => Outcome::Gives(Literal::one("null")),
    }
}

/// Whether `condition` holds against a number what `body` adds one to, and does not itself declare.
fn counts_calls(body: &Term, condition: &Term) -> bool {
    let Some((counter, _)) = condition
        .sides_of(Operator::Equal)
        .filter(|it| it.1.op == Op::Number)
    else {
        return false;
    };
    let mut steps = body
        .parts
        .iter()
        .filter_map(|it| it.without_statement().as_assign());
    steps.any(|it| it.target() == counter && matches!(&*it.label, "+=" | "++"))
        && !body
            .walk()
            .filter_map(Term::as_let)
            .any(|it| it.pattern() == counter)
}

fn singled_out(ways: &Ways) -> Ways {
    ways.iter().filter(|it| !it.is_empty()).cloned().collect()
}

fn is_adjustment(code: &Term) -> bool {
    let sides = code
        .sides_of(Operator::Plus)
        .or(code.sides_of(Operator::Minus));
    sides.is_some_and(|(_, step)| step.op == Op::Number)
}

fn leaves(code: &Term) -> bool {
    match code.op {
        Op::Sequence | Op::Block | Op::Statement => code.parts.last().is_some_and(leaves),
        op => matches!(op, Op::Return | Op::Throw),
    }
}

/// Rust's `Err(…)` and `panic!(…)`, or Go's `0, errors.New(…)`.
fn is_failure(code: &Term) -> bool {
    let last = code.parts.last().filter(|_| code.op == Op::List);
    let callee = last.unwrap_or(code).as_call().map(|it| it.callee());
    callee.is_some_and(|it| {
        matches!(
            &*it.label,
            "Err" | "Errorf" | "panic!" | "todo!" | "unimplemented!"
        ) || &*it.owner().label == "errors"
    })
}
