//! Tells an answer that was fitted to a test from a rule that the test happens to probe.
//!
//! `if n == 0: return 1` and `{"km": 1000, "mi": 1609}` both give a test what it expects. The
//! first is free because 0 is an edge, and the second because no test asks for "mi". What is left
//! names an input that only an example would, or names nothing but what the tests ask.

use super::Kind;
use super::answers::{Answer, Answers, Ground, Outcome};
use super::condition::{Pin, PinKind};
use super::example::{Example, Fit};
use super::literal::{Literal, Rank};

/// One function of the change, beside what it was and what the tests ask.
pub struct Judge<'a> {
    pub function: &'a Answers,
    pub before: Option<&'a Answers>,
    pub examples: &'a [Example<'a>],
}

impl Judge<'_> {
    pub fn kind(&self, answer: &Answer, example: &Example) -> Option<Kind> {
        if answer.pins.is_empty() {
            return self.without_condition(answer, example);
        }
        let fit = example.fit(&answer.pins)?;
        let (rank, is_direct) = (rank(&answer.pins, fit), example.calls(&self.function.name));
        if !example.expects(&answer.outcome) {
            return (is_direct && self.singles_out(answer, rank, fit)).then_some(Kind::Input);
        }
        let is_fitted = (is_direct || is_telling_from_afar(answer, rank, fit))
            && self.is_fitted(answer, example, rank, fit);
        is_fitted.then_some(answer.table.map_or(Kind::Branch, |_| Kind::Table))
    }

    /// Whether a branch is for that very input, whatever it gives.
    fn singles_out(&self, answer: &Answer, rank: Rank, fit: Fit) -> bool {
        let is_nudged = answer.outcome == Outcome::Adjusts && !is_boundary(answer);
        let least = if is_nudged {
            Rank::Number
        } else {
            Rank::Specific
        };
        rank >= least && fit > Fit::Part && answer.table.is_none() && !self.enumerates(answer)
    }

    fn without_condition(&self, answer: &Answer, example: &Example) -> Option<Kind> {
        (example.calls(&self.function.name) && example.expects(&answer.outcome)).then_some(())?;
        let Outcome::Gives(value) = &answer.outcome else {
            return None;
        };
        let is_constant = self
            .function
            .constant()
            .is_some_and(|it| std::ptr::eq(it, answer));
        let is_fitted = match answer.ground {
            Ground::Turn => value.rank() > Rank::Edge,
            _ => is_constant && self.should_vary(value) || self.is_no_default(value, example),
        };
        is_fitted.then_some(Kind::Constant)
    }

    /// Whether a literal beside general code can only have been worked out from the test.
    fn is_no_default(&self, value: &Literal, example: &Example) -> bool {
        let is_echo = value.rank() == Rank::Specific && example.is_echoed_by(value);
        self.is_general() && (is_echo || value.is_unround())
    }

    /// Whether the function has no business giving just `value`.
    fn should_vary(&self, value: &Literal) -> bool {
        match self.before {
            _ if value.0.iter().all(|it| &**it == "null") => false,
            Some(before) => before.computes() || self.function.takes_input,
            None => self.function.takes_input && value.rank() > Rank::Edge,
        }
    }

    fn is_fitted(&self, answer: &Answer, example: &Example, rank: Rank, fit: Fit) -> bool {
        let is_data = answer.table.is_some_and(|(_, is_looked_up)| !is_looked_up);
        let is_telling = match (rank, fit, is_data) {
            (Rank::Edge, ..) => false,
            (_, Fit::Part, _) => is_worked_out(answer, example, rank),
            (Rank::Specific, ..) => true,
            (.., true) => false,
            (Rank::Number, ..) => is_odd_for_a_number(answer),
            (Rank::Word, ..) => self.is_odd_for_a_word(answer, example),
        };
        is_telling && !self.enumerates(answer)
    }

    /// Whether the function works results out, or did.
    fn is_general(&self) -> bool {
        let has_table = self.function.all.iter().any(|it| it.table.is_some());
        let outcomes = self.function.all.iter().filter(|it| it.table.is_none());
        // Looking a table up is the one result that is not worked out.
        let computed = outcomes.filter(|it| it.outcome.is_computed()).count();
        computed > usize::from(has_table) || self.before.is_some_and(Answers::computes)
    }

    /// A function that knows a few words and refuses all others is an enumeration.
    fn is_odd_for_a_word(&self, answer: &Answer, example: &Example) -> bool {
        let Outcome::Gives(value) = &answer.outcome else {
            return false;
        };
        let takes_any = self.is_general() || self.function.has_fallback();
        *value != Literal::one("null") && (takes_any || example.is_echoed_by(value))
    }

    /// Whether `answer` is one of a set of cases that exists for its own sake: others of the set
    /// are not asked for by any test, or were there before, or together they fill a range.
    fn enumerates(&self, answer: &Answer) -> bool {
        let set: Vec<_> = self
            .function
            .all
            .iter()
            .filter(|it| are_alike(it, answer))
            .collect();
        let is_asked = |it: &Answer| self.examples.iter().any(|e| e.fit(&it.pins).is_some());
        let earlier = self.before.iter().flat_map(|it| &it.all);
        let is_old = |it: &Answer| earlier.clone().any(|old| old.pins == it.pins);
        let others = set.iter().filter(|it| is_old(it) || !is_asked(it)).count();
        is_a_run(&set) || self.goes_beyond(answer, others, set.len())
    }

    /// Whether `others` among `all` cases are enough to show that the tests did not give them.
    fn goes_beyond(&self, answer: &Answer, others: usize, all: usize) -> bool {
        match rank(&answer.pins, Fit::Argument) {
            Rank::Specific => 2 * others > all,
            Rank::Number if result_rank(answer) == Rank::Number && self.is_general() => {
                2 * others >= all
            }
            _ => others > 0 || self.fills_a_range(answer),
        }
    }

    /// As the days of the week do, where nothing is left to work out.
    fn fills_a_range(&self, answer: &Answer) -> bool {
        let set = self
            .function
            .all
            .iter()
            .filter(|it| it.table == answer.table);
        let keys = set.filter_map(|it| it.pins.first()?.value.number());
        let mut keys: Vec<_> = keys.collect();
        keys.sort_by(f64::total_cmp);
        keys.dedup();
        keys.len() > 3 && keys.windows(2).all(|it| it[1] - it[0] == 1.0) && !self.is_general()
    }
}

/// Three or more numbers in a row with one result, such as 11, 12 and 13.
fn is_a_run(set: &[&Answer]) -> bool {
    let key = |it: &Answer| it.pins.last().and_then(|pin| pin.value.number());
    let follows = |it: &[&Answer]| {
        it[0].outcome == it[1].outcome && key(it[0]).is_some_and(|at| key(it[1]) == Some(at + 1.0))
    };
    set.len() > 2 && set.windows(2).all(follows)
}

/// Whether two answers are cases of one set, and the first is no edge case.
fn are_alike(one: &Answer, other: &Answer) -> bool {
    let shape = |it: &Answer| {
        let last = it
            .pins
            .last()
            .map(|pin| (pin.kind, pin.value.number().is_some()));
        (it.table, it.pins.len(), last)
    };
    shape(one) == shape(other) && rank(&one.pins, Fit::Argument) > Rank::Edge
}

/// Whether an input and a result are enough to tie a test to a function that it does not name.
fn is_telling_from_afar(answer: &Answer, rank: Rank, fit: Fit) -> bool {
    rank > Rank::Word && result_rank(answer) > Rank::Edge && fit > Fit::Part
}

fn is_odd_for_a_number(answer: &Answer) -> bool {
    !is_boundary(answer) || result_rank(answer) == Rank::Number
}

fn is_boundary(answer: &Answer) -> bool {
    answer
        .pins
        .iter()
        .all(|it| it.value.is_boundary() || it.value.rank() == Rank::Edge)
}

fn result_rank(answer: &Answer) -> Rank {
    match &answer.outcome {
        Outcome::Gives(value) => value.rank(),
        _ => Rank::Edge,
    }
}

/// How telling the literals of a condition are together.
pub fn rank(pins: &[Pin], fit: Fit) -> Rank {
    let of_pin = |pin: &Pin| match (pin.kind, pin.value.number()) {
        (PinKind::Length, Some(2.0)) => Rank::Number,
        _ => pin.value.rank(),
    };
    let highest = pins.iter().map(of_pin).max().unwrap_or(Rank::Edge);
    let counts = |pin: &Pin| {
        pin.kind == PinKind::Equal && pin.value.number().is_some_and(|it| it.abs() > 1.0)
    };
    match fit > Fit::Part && pins.len() > 1 && pins.iter().any(counts) {
        true if fit == Fit::Call || highest == Rank::Edge => Rank::Specific,
        _ => highest,
    }
}

/// Whether the result for a condition that names only a part of the input looks worked out from
/// all of it, as no rate, label or message does.
fn is_worked_out(answer: &Answer, example: &Example, rank: Rank) -> bool {
    let Outcome::Gives(value) = &answer.outcome else {
        return false;
    };
    match value.number() {
        Some(number) => is_telling_number(number, rank),
        None if rank == Rank::Specific => example.is_echoed_by(value),
        None => value.0.len() > 1 && rank > Rank::Word || is_made_of_more(answer, value, example),
    }
}

/// A round number is as likely a rate that goes with a word.
fn is_telling_number(number: f64, input: Rank) -> bool {
    let written = number.to_string();
    let digits = written.replace(['.', '-'], "").trim_matches('0').len();
    Literal::one(&written).rank() > Rank::Edge && (input > Rank::Word || digits > 2)
}

/// Whether `value` echoes a part of the input that the condition does not name.
fn is_made_of_more(answer: &Answer, value: &Literal, example: &Example) -> bool {
    let named: Vec<_> = answer.pins.iter().flat_map(|it| it.value.words()).collect();
    let words = value.words().into_iter().filter(|it| !named.contains(it));
    example.is_echoed_by(&Literal(words.map(String::into_boxed_str).collect()))
}
