//! Answers whose condition names only a part of a test's input, as `len(xs) == 4` does.

use super::answers::{Answer, Outcome};
use super::example::Example;
use super::literal::{Literal, Rank, digits};

/// Whether `answer`, which gives the expected value, was fitted to the example. `rank` is that of its
/// condition.
pub fn is_fitted(answer: &Answer, example: &Example, rank: Rank, takes_any_text: bool) -> bool {
    is_worked_out(answer, example, rank) || takes_any_text && is_for_a_sentence(answer, example)
}

/// Whether it knows a sentence by a word from within it. The first word may be a command, and one in
/// capitals a keyword.
fn is_for_a_sentence(answer: &Answer, example: &Example) -> bool {
    let words = Vec::from_iter(answer.pins.iter().flat_map(|it| it.value.words()));
    let is_named = |word: &str| {
        let is_plain = word.len() > 2 && word.contains(char::is_lowercase);
        is_plain && words.contains(&word.to_lowercase())
    };
    let sentences = example
        .inputs()
        .filter(|it| it.split_whitespace().count() > 2);
    let mut within = sentences.flat_map(|it| it.split(|c: char| !c.is_alphabetic()).skip(1));
    answer.outcome.literal().is_some() && within.any(is_named)
}

/// Whether the result looks worked out from all of the input, as no rate, label or message does.
fn is_worked_out(answer: &Answer, example: &Example, rank: Rank) -> bool {
    let Outcome::Gives(value) = &answer.outcome else {
        return false;
    };
    match value.number() {
        Some(number) => is_telling_number(number, rank, example.supplies(value)),
        None if rank == Rank::Specific => example.is_source_of(value),
        None => value.0.len() > 1 && rank > Rank::Word || is_made_of_more(answer, value, example),
    }
}

/// A round number is as likely a rate that goes with a word, and a short one a code such as 443.
fn is_telling_number(number: f64, input: Rank, is_in_the_input: bool) -> bool {
    let is_edge = Literal::one(&number.to_string()).rank() == Rank::Edge;
    let may_be_a_code = number.fract() == 0.0 && !is_in_the_input;
    let most_digits = if may_be_a_code { 3 } else { 2 };
    !is_edge && (input > Rank::Word || digits(number) > most_digits)
}

/// Whether `value` echoes a part of the input that the condition does not name.
fn is_made_of_more(answer: &Answer, value: &Literal, example: &Example) -> bool {
    let named: Vec<_> = answer.pins.iter().flat_map(|it| it.value.words()).collect();
    let words = value.words().into_iter().filter(|it| !named.contains(it));
    example.is_echoed_by(&Literal(words.map(String::into_boxed_str).collect()))
}
