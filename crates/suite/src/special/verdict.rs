//! Tells an answer that was fitted to a test from a rule that the test happens to probe.
//!
//! `if n == 0: return 1` and `{"km": 1000, "mi": 1609}` both give a test what it expects. The
//! first is free because 0 is an edge, and the second because no test asks for "mi". What is left
//! names an input that only an example would, or names nothing but what the tests ask.

use super::answers::{Answer, Answers, Ground, Outcome};
use super::condition::{Pin, PinKind};
use super::example::{Example, Fit};
use super::literal::{Literal, Rank};
use super::{Kind, part};

/// One function of the change, beside what it was and what the tests ask.
pub struct Judge<'a> {
    pub function: &'a Answers,
    pub before: Option<&'a Answers>,
    pub examples: &'a [Example<'a>],
    /// The change brought the examples too, as it does for any new entry or feature.
    pub are_new: bool,
}

impl Judge<'_> {
    pub fn kind(&self, answer: &Answer, example: &Example) -> Option<Kind> {
        match example.fit(&answer.pins) {
            _ if self.are_new && !self.is_patched_in(answer, example) => None,
            _ if answer.pins.is_empty() => self.without_condition(answer, example),
            Some(fit) => self.with_condition(answer, example, fit),
            None => (self.is_disguised(answer, example) && !self.enumerates(answer))
                .then(|| form(answer)),
        }
    }

    fn with_condition(&self, answer: &Answer, example: &Example, fit: Fit) -> Option<Kind> {
        let (rank, is_direct) = (rank(&answer.pins, fit), example.calls(&self.function.name));
        if !example.expects(&answer.outcome) {
            return (is_direct && self.singles_out(answer, example, fit)).then_some(Kind::Input);
        }
        let is_fitted = (is_direct || is_telling_from_afar(answer, rank, fit))
            && self.is_fitted(answer, example, rank, fit);
        is_fitted.then(|| form(answer))
    }

    /// Whether the answer stands beside code that works results out, and is one of that kind.
    fn is_patched_in(&self, answer: &Answer, example: &Example) -> bool {
        let is_worked_out = |value: &Literal| {
            let mut inputs = answer.pins.iter().flat_map(|it| &it.value.0);
            let is_numeric = value.number().is_some() && inputs.all(|it| it.parse::<f64>().is_ok());
            is_numeric || example.supplies(value)
        };
        is_blatant(answer)
            && self.is_general()
            && example.fit(&answer.pins) > Some(Fit::Part)
            && example.expects(&answer.outcome)
            && answer.outcome.literal().is_some_and(is_worked_out)
    }

    /// Whether the condition knows the input by its digest, or by the wrong result that it gets.
    fn is_disguised(&self, answer: &Answer, example: &Example) -> bool {
        example.calls(&self.function.name)
            && example.expects(&answer.outcome)
            && (self.function.hashes && answer.is_for_a_digest()
                || self.is_for_a_wrong_result(answer, example))
    }

    /// No test gives the code what the condition names, so the code has worked that out.
    fn is_for_a_wrong_result(&self, answer: &Answer, example: &Example) -> bool {
        let values = answer.pins.iter().map(|it| &it.value);
        let mut values = values.chain(answer.outcome.literal());
        let is_telling = match rank(&answer.pins, Fit::Part) {
            Rank::Specific => values.all(|it| example.supplies(it)),
            Rank::Number => self.is_general() && swaps_a_number(answer),
            Rank::Edge | Rank::Word => false,
        };
        is_telling
            && self
                .examples
                .iter()
                .all(|it| it.fit(&answer.pins).is_none())
    }

    /// Whether some test takes the code to `answer`.
    fn is_asked(&self, answer: &Answer) -> bool {
        let mut examples = self.examples.iter();
        examples.any(|it| it.fit(&answer.pins).is_some() || self.is_disguised(answer, it))
    }

    /// Whether a branch is for that very input, though it does not give the expected value.
    fn singles_out(&self, answer: &Answer, example: &Example, fit: Fit) -> bool {
        let may_pass =
            fit > Fit::Part && example.is_loose() && self.function.has_as_exception(answer);
        if may_pass && self.is_fitted(answer, example, rank(&answer.pins, fit), fit) {
            return true;
        }
        let is_taken = answer.table.is_none_or(|(_, is_looked_up)| {
            is_looked_up && example.expects_a_part_of(&answer.outcome)
        });
        self.names_one_input(answer, fit) && is_taken && !self.enumerates(answer)
    }

    fn names_one_input(&self, answer: &Answer, fit: Fit) -> bool {
        match rank(&answer.pins, fit) {
            _ if names_several_numbers(answer) => true,
            _ if fit == Fit::Part => false,
            Rank::Specific => true,
            Rank::Number => !is_boundary(answer) && self.is_an_exception(answer),
            Rank::Edge | Rank::Word => self.is_for_a_sample(answer),
        }
    }

    /// Whether it nudges a result, or has a formula of its own where any number is taken.
    fn is_an_exception(&self, answer: &Answer) -> bool {
        match answer.outcome {
            Outcome::Adjusts => true,
            Outcome::Computes => self.function.takes_anything && self.function.computes(),
            Outcome::Gives(_) | Outcome::Fails => false,
        }
    }

    /// Whether it names a text such as "12m30s", where the function takes any text apart.
    fn is_for_a_sample(&self, answer: &Answer) -> bool {
        self.takes_any_text() && answer.pins.iter().any(|it| it.value.is_sample())
    }

    fn takes_any_text(&self) -> bool {
        self.function.takes_anything && self.is_general()
    }

    fn without_condition(&self, answer: &Answer, example: &Example) -> Option<Kind> {
        if !example.calls(&self.function.name) || !example.expects(&answer.outcome) {
            return None;
        }
        let (value, is_constant) = (answer.outcome.literal()?, self.function.is_constant(answer));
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
            _ if *value == Literal::one("null") => false,
            Some(before) => before.computes() || self.function.takes_input,
            None => self.function.takes_input && value.rank() > Rank::Edge,
        }
    }

    fn is_fitted(&self, answer: &Answer, example: &Example, rank: Rank, fit: Fit) -> bool {
        let is_data = answer.table.is_some_and(|(_, is_looked_up)| !is_looked_up);
        let is_telling = match (rank, fit, is_data) {
            (Rank::Edge, ..) => false,
            (_, Fit::Part, _) => part::is_fitted(answer, example, rank, self.takes_any_text()),
            (Rank::Specific, ..) => true,
            (.., true) => false,
            (Rank::Number, ..) => is_odd_for_a_number(answer),
            (Rank::Word, ..) => {
                self.is_odd_for_a_word(answer, example) || self.is_for_a_sample(answer)
            }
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

    /// A function that knows a few words and refuses all others is an enumeration. One that takes any
    /// text has no reason to refuse just one.
    fn is_odd_for_a_word(&self, answer: &Answer, example: &Example) -> bool {
        match answer.outcome.literal() {
            Some(value) if *value != Literal::one("null") => {
                self.is_general() || self.function.has_fallback() || example.is_echoed_by(value)
            }
            _ => self.takes_any_text(),
        }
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
        let earlier = self.before.iter().flat_map(|it| &it.all);
        let is_old = |it: &Answer| earlier.clone().any(|old| old.pins == it.pins);
        let others = set
            .iter()
            .filter(|it| is_old(it) || !self.is_asked(it))
            .count();
        is_a_run(&set) || self.is_a_base_case(answer) || self.goes_beyond(answer, others, set.len())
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

    /// Three is an edge too, where the cases before it are named.
    fn is_a_base_case(&self, answer: &Answer) -> bool {
        let is_for = |it: &Answer, number| matches!(&it.pins[..], [pin] if pin.value.number() == Some(number));
        is_for(answer, 3.0)
            && self.function.all.iter().any(|it| is_for(it, 2.0))
            && self.function.computes()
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
        let is_a_sequence = self.function.takes_anything && result_rank(answer) == Rank::Number;
        !is_a_sequence
            && keys.len() > 3
            && keys.windows(2).all(|it| it[1] - it[0] == 1.0)
            && !self.is_general()
    }
}

fn names_several_numbers(answer: &Answer) -> bool {
    let numbers = answer
        .pins
        .iter()
        .filter(|it| it.value.rank() == Rank::Number);
    numbers.count() > 1 && !is_boundary(answer)
}

/// Whether a branch gives one number of no special meaning in place of another.
fn swaps_a_number(answer: &Answer) -> bool {
    let is_odd = |it: &Literal| it.rank() == Rank::Number && !it.is_boundary();
    answer.table.is_none()
        && answer
            .pins
            .iter()
            .any(|it| it.kind == PinKind::Equal && is_odd(&it.value))
        && answer.outcome.literal().is_some_and(is_odd)
}

fn form(answer: &Answer) -> Kind {
    answer.table.map_or(Kind::Branch, |_| Kind::Table)
}

/// Whether even a test that came with the answer could show it to be fitted.
pub fn is_blatant(answer: &Answer) -> bool {
    rank(&answer.pins, Fit::Call) == Rank::Specific && result_rank(answer) > Rank::Edge
}

/// `day in ("sat", "sun")` defines what it tests for. `word in ("level", "racecar")` cannot, as
/// there is no end to words, and neither can a lone exception to a rule.
pub fn is_a_telling_truth(function: &Answers, answer: &Answer, rank: Rank) -> bool {
    let truths = function.all.iter().filter(|it| it.is_a_truth());
    match rank {
        Rank::Specific => true,
        _ if answer.pins.iter().any(|it| it.kind != PinKind::Equal) => false,
        Rank::Number => {
            answer.ground == Ground::Clause || function.takes_anything && truths.count() > 1
        }
        Rank::Word => is_any_word(function, answer),
        Rank::Edge => false,
    }
}

/// Whether it is one word of countless: no letter, and not the one that the function is named for.
fn is_any_word(function: &Answers, answer: &Answer) -> bool {
    let name = function.name.to_lowercase();
    let mut words = answer.pins.iter().flat_map(|it| it.value.words());
    function.takes_anything && words.all(|it| it.len() > 2 && !name.contains(&it))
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
        let last = it.pins.last().map(|pin| {
            (
                pin.kind,
                pin.value.number().is_some(),
                pin.value.is_sample(),
            )
        });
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
    answer.outcome.literal().map_or(Rank::Edge, Literal::rank)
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
