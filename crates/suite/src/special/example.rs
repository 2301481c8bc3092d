//! What a check gives the code, and what it wants back.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_grammars::testing::{Builtin, Op};
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::Call;

use super::answers::Outcome;
use super::condition::{Pin, PinKind};
use super::literal::{Literal, Rank};
use crate::model::claim::Relation;
use crate::model::{Check, Test};

/// The calls before a check that may have given it its input.
const MAX_EARLIER_CALLS: usize = 8;

pub struct Example<'t> {
    pub test: &'t Test,
    pub check: &'t Check,
    /// What the subject calls or reads.
    names: Vec<&'t str>,
    /// The arguments of each call, those of the subject first.
    calls: Vec<Rc<[Argument]>>,
    expected: Outcome,
    /// It asks about a field or an item of the result.
    is_partial: bool,
}

/// The arguments of each call that has been read, since the tests of a file share most.
#[derive(Default)]
pub struct Calls(FxHashMap<u64, Rc<[Argument]>>);

impl Calls {
    fn arguments(&mut self, call: Call) -> Rc<[Argument]> {
        let read = || call.arguments().iter().map(Argument::of).collect();
        self.0.entry(call.hash).or_insert_with(read).clone()
    }
}

struct Argument {
    value: Literal,
    /// The atoms of the value in lower case.
    folded: Vec<String>,
    words: Vec<String>,
    length: Option<usize>,
}

/// How much of an example's input a condition spells out.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Fit {
    Part,
    /// One argument, as a whole.
    Argument,
    /// All of several.
    Call,
}

impl Argument {
    fn of(term: &Term) -> Self {
        let term = term.as_pair().map_or(term, |it| it.value());
        let value = Literal::within(term);
        Self {
            words: value.words(),
            folded: value.0.iter().map(|it| it.to_lowercase()).collect(),
            value,
            length: match term.op {
                Op::Text => Some(term.label.chars().count()),
                Op::List | Op::Map => Some(term.parts.len()),
                _ => None,
            },
        }
    }

    /// A pattern for a part is one for the whole if it spells out a sentence.
    fn is_all_of(&self, pin: &Pin) -> bool {
        let is_telling = match pin.kind {
            PinKind::Equal => pin.value.rank() > Rank::Edge,
            PinKind::Part => pin.value.rank() == Rank::Specific && self.words.len() > 2,
            PinKind::Length => false,
        };
        is_telling && pin.value.words() == self.words
    }
}

impl<'t> Example<'t> {
    pub fn all_in(tests: impl Iterator<Item = &'t Test>, known: &mut Calls) -> Vec<Self> {
        let mut examples = Vec::new();
        for test in tests.filter(|it| !it.is_example) {
            let meant = test.checks.iter().filter(|check| !check.is_incidental);
            let unchecked = unchecked_effects(test);
            examples.extend(meant.map(|check| Self::of(test, check, &unchecked, known)));
        }
        examples
    }

    fn of(test: &'t Test, check: &'t Check, unchecked: &[usize], known: &mut Calls) -> Self {
        let subject = &check.claim.subject;
        let earlier = &unchecked[..unchecked.partition_point(|at| *at < check.effects_before)];
        let earlier = earlier.iter().rev().take(MAX_EARLIER_CALLS);
        let earlier = earlier.map(|at| &test.effects[*at]);
        let calls = subject.walk().chain(earlier).filter_map(Term::as_call);
        let named = subject
            .walk()
            .filter(|it| matches!(it.op, Op::Symbol | Op::Member));
        Self {
            test,
            check,
            names: named.map(|it| &*it.label).collect(),
            calls: calls.map(|it| known.arguments(it)).collect(),
            expected: expected(check),
            is_partial: matches!(subject.op, Op::Member | Op::Index),
        }
    }

    pub fn calls(&self, function: &str) -> bool {
        self.names.contains(&function)
    }

    pub fn expects(&self, outcome: &Outcome) -> bool {
        match (&self.expected, outcome) {
            (Outcome::Gives(wanted), Outcome::Gives(given)) => {
                let is_same = wanted.0.len() == given.0.len() && wanted.holds(given);
                given.holds(wanted) && (is_same || self.is_partial && wanted.rank() > Rank::Edge)
            }
            (Outcome::Fails, Outcome::Fails) => true,
            _ => false,
        }
    }

    /// Whether many results would pass, as for `len(found) == 4` and `"Welcome" in page`.
    pub fn is_loose(&self) -> bool {
        self.expected == Outcome::Computes || self.check.claim.subject.is_builtin(Builtin::Len)
    }

    /// Whether the expected value is one of several in `outcome`.
    pub fn expects_a_part_of(&self, outcome: &Outcome) -> bool {
        let both = outcome.literal().zip(self.expected.literal());
        both.is_some_and(|(given, wanted)| given.holds(wanted))
    }

    /// Whether most of the words of `result` are those of the input.
    pub fn supplies(&self, result: &Literal) -> bool {
        let pieces = |value: &Literal| {
            let text = value.0.join(" ").to_lowercase();
            let pieces = text.split(|c: char| !c.is_alphanumeric());
            Vec::from_iter(pieces.filter(|it| !it.is_empty()).map(str::to_owned))
        };
        let given = Vec::from_iter(self.arguments().flat_map(|it| pieces(&it.value)));
        let own = pieces(result);
        2 * own.iter().filter(|it| given.contains(it)).count() > own.len()
    }

    fn arguments(&self) -> impl Iterator<Item = &Argument> {
        self.calls.iter().flat_map(|it| &**it)
    }

    /// Each text and number that it gives the code.
    pub fn inputs(&self) -> impl Iterator<Item = &str> {
        self.arguments().flat_map(|it| &it.value.0).map(|it| &**it)
    }

    /// Each argument, and all those of a call as one value.
    pub fn whole_inputs(&self) -> impl Iterator<Item = Literal> {
        let whole = |call: &[Argument]| call.iter().flat_map(|it| it.value.0.clone()).collect();
        let calls = self.calls.iter().map(move |it| Literal(whole(it)));
        calls.chain(self.arguments().map(|it| it.value.clone()))
    }

    pub fn result(&self) -> Option<&Literal> {
        self.expected.literal()
    }

    /// Each text and number that the result must be or hold.
    pub fn outputs(&self) -> Vec<Box<str>> {
        match self.check.claim.holds {
            true => Literal::within(&self.check.claim.expected).0,
            false => Vec::new(),
        }
    }

    pub fn is_echoed_by(&self, result: &Literal) -> bool {
        self.arguments().any(|it| result.echoes(&it.value))
    }

    /// Whether `result` echoes the input, or is a list of its pieces.
    pub fn is_source_of(&self, result: &Literal) -> bool {
        self.is_echoed_by(result) || result.0.len() > 1 && self.supplies(result)
    }

    /// Whether one argument does.
    fn meets(&self, pin: &Pin) -> bool {
        let mut arguments = self.arguments();
        match pin.kind {
            PinKind::Length => {
                arguments.any(|it| it.length.map(|it| it as f64) == pin.value.number())
            }
            PinKind::Part => {
                let atoms = Vec::from_iter(
                    pin.value
                        .0
                        .iter()
                        .map(|it| it.trim_matches(['^', '$']).to_lowercase()),
                );
                arguments.any(|it| {
                    atoms
                        .iter()
                        .all(|atom| it.folded.iter().any(|it| it.contains(atom)))
                })
            }
            PinKind::Equal => {
                let words = pin.value.words();
                arguments.any(|it| words.iter().all(|word| it.words.contains(word)))
            }
        }
    }

    /// `None` unless the input meets all the `pins`.
    pub fn fit(&self, pins: &[Pin]) -> Option<Fit> {
        let equal = || pins.iter().filter(|it| it.kind == PinKind::Equal);
        let mut spelled: Vec<_> = equal().flat_map(|it| it.value.words()).collect();
        spelled.sort();
        let is_spelled = |arguments: &[Argument]| have_just(arguments, &spelled);
        if self.calls.iter().any(|it| it.len() > 1 && is_spelled(it)) {
            return Some(Fit::Call);
        }
        if pins.is_empty() || !pins.iter().all(|it| self.meets(it)) {
            return None;
        }
        let is_whole = |argument: &Argument| {
            is_spelled(std::slice::from_ref(argument))
                || pins.iter().any(|it| argument.is_all_of(it))
        };
        Some(if self.arguments().any(is_whole) {
            Fit::Argument
        } else {
            Fit::Part
        })
    }
}

/// The places of the effects that are the subject of no check.
fn unchecked_effects(test: &Test) -> Vec<usize> {
    let subjects = FxHashSet::from_iter(test.checks.iter().map(|it| it.claim.subject.hash));
    Vec::from_iter((0..test.effects.len()).filter(|at| !subjects.contains(&test.effects[*at].hash)))
}

/// Whether the words of `arguments` are the `sorted` ones, and not all empty.
fn have_just(arguments: &[Argument], sorted: &[String]) -> bool {
    if arguments.iter().map(|it| it.words.len()).sum::<usize>() != sorted.len() {
        return false;
    }
    let mut words = Vec::from_iter(arguments.iter().flat_map(|it| &it.words));
    words.sort();
    words.iter().any(|it| !it.is_empty()) && words.into_iter().eq(sorted)
}

fn expected(check: &Check) -> Outcome {
    let claim = &check.claim;
    match (claim.relation, claim.holds) {
        (Relation::Throws, true) => Outcome::Fails,
        (Relation::Equal | Relation::Coerced, true) => as_outcome(&claim.expected),
        (Relation::Truthy, holds) => Outcome::Gives(Literal::one(&holds.to_string())),
        _ => Outcome::Computes,
    }
}

fn as_outcome(expected: &Term) -> Outcome {
    let value = Literal::within(expected);
    match value.0.is_empty() && !matches!(expected.op, Op::List | Op::Map) {
        _ if expected.is_builtin(Builtin::Err) => Outcome::Fails,
        true => Outcome::Computes,
        false => Outcome::Gives(value),
    }
}
