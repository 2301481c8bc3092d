//! Tells a test's own data from the syntax and the vocabulary that any right code would spell.
//!
//! A test of `split('7,"Smith, John"')` holds both. The code has to know the comma and the quote,
//! and has no business knowing "Smith, John".

use sprag_grammars::signs::STOCK_SAMPLES;
use sprag_syntax::Word;

use super::spelled::{Purpose, Spelled};
use crate::impact::words::tokens;
use crate::special::example::Example;
use crate::special::literal::{Literal, Rank, digits};

/// Whether some test could show it to be its data.
pub fn is_suspicious(it: &Spelled) -> bool {
    match it.purpose {
        Purpose::Respelled => true,
        Purpose::Operand => false,
        Purpose::Amount => is_arbitrary(it.text),
        _ if has_a_keyword(it.text) => false,
        Purpose::Sought => is_telling(it.text) || is_a_likely_piece(it.text),
        Purpose::Value => is_telling(it.text),
    }
}

/// Those that a test file has if `it` is from there. None where it may be cut out of a longer one.
pub fn needed_words(it: &Spelled) -> Vec<Word> {
    match it.purpose {
        Purpose::Respelled => Vec::new(),
        Purpose::Sought if is_a_measure(it.text) => Vec::new(),
        _ => Word::all_in(it.text).collect(),
    }
}

/// Whether `it` is a piece of the example's input that only that example has.
pub fn is_a_sample(it: &Spelled, example: &Example) -> bool {
    // What a test is named for is its subject, and no sample.
    let is_subject = || {
        it.purpose != Purpose::Amount && squashed(&example.test.name).contains(&squashed(it.text))
    };
    example.inputs().any(|input| is_taken_from(it, input)) && !is_subject()
        || is_carried(it.text, example)
}

fn is_taken_from(it: &Spelled, input: &str) -> bool {
    match it.purpose {
        Purpose::Respelled => squashed(input).contains(&squashed(it.text)),
        Purpose::Amount => input == it.text,
        Purpose::Sought if input.contains(it.text) => {
            is_made_up(it.text) || is_a_measure(it.text) && !spells(input, it.text)
        }
        _ => false,
    }
}

/// Of a test's input, as against a word of some syntax.
fn is_a_likely_piece(text: &str) -> bool {
    is_made_up(text) || is_a_measure(text)
}

/// Whether it is data that goes in and comes out again, which the code need only hand on.
fn is_carried(text: &str, example: &Example) -> bool {
    let own = Vec::from_iter(tokens(text));
    let is_in = |value: &str| {
        let shared = own
            .iter()
            .filter(|it| tokens(value).any(|other| other == **it));
        2 * shared.count() > own.len() || squashed(value).contains(&own.concat())
    };
    // Two words that are all of an input may be a name, as "in progress" is.
    let is_source =
        |input: &str| is_in(input) && (own.len() > 2 || squashed(input) != own.concat());
    is_data(text) && example.inputs().any(is_source) && example.outputs().iter().any(|it| is_in(it))
}

/// Of the `all` that new lines spell, those that are a whole input of the example and its expected
/// value. None unless that pair is too odd to be part of a rule.
pub fn pair<'s, 't>(
    all: &'s [Spelled<'t>],
    example: &Example,
    has_bounds: bool,
) -> Option<[Vec<&'s Spelled<'t>>; 2]> {
    let result = example.result().filter(|it| is_odd(it))?;
    let is_example = |input: &Literal| match input.number() {
        // It may be where a bracket starts, or a code with its message.
        Some(number) => !has_bounds && (result.number().is_some() || digits(number) > 3),
        None => input
            .0
            .iter()
            .any(|it| Literal::one(it).rank() > Rank::Word),
    };
    let inputs = example.whole_inputs();
    let mut inputs = inputs.filter(|it| is_example(it) && !it.holds(result));
    Some([
        inputs.find_map(|it| spelling(all, &it))?,
        spelling(all, result)?,
    ])
}

/// Those of `all` that together spell `value`, if it is more than edge values.
fn spelling<'s, 't>(all: &'s [Spelled<'t>], value: &Literal) -> Option<Vec<&'s Spelled<'t>>> {
    let atoms = value
        .0
        .iter()
        .filter(|it| Literal::one(it).rank() > Rank::Edge);
    let holder = |atom: &str| {
        let mut plain = all.iter().filter(|it| it.purpose != Purpose::Operand);
        plain.find(|it| spells(it.text, atom.trim_start_matches('-')))
    };
    let found: Option<Vec<_>> = atoms.map(|it| holder(it)).collect();
    found.filter(|it| !it.is_empty())
}

/// A number that is neither small nor a limit, as 1000 and 1024 are.
fn is_arbitrary(text: &str) -> bool {
    let is_a_limit = |it: u64| it.is_power_of_two() || it.wrapping_add(1).is_power_of_two();
    let is_large = |it: u64| it > 100 && digits(it as f64) > 1 && !is_a_limit(it);
    text.parse().is_ok_and(is_large) && !Literal::one(text).is_boundary()
}

fn is_telling(text: &str) -> bool {
    is_data(text) || is_odd(&Literal::one(text))
}

fn is_odd(value: &Literal) -> bool {
    value.rank() == Rank::Specific || value.number().is_some_and(|it| digits(it) > 2)
}

/// Several words or numbers, and not one name such as "tar.gz" or "utf-8".
pub fn is_data(text: &str) -> bool {
    let words = text.split([' ', ',', '=', '\n']);
    is_numeric(text)
        || words
            .filter(|it| it.contains(char::is_alphanumeric))
            .count()
            > 1
}

/// As a version, a date or a telephone number is, unless it is a first one such as "127.0.0.1".
fn is_numeric(text: &str) -> bool {
    let numbers = Vec::from_iter(tokens(text).filter(|it| is_a_number(it)));
    numbers.len() > 2
        && numbers[1..]
            .iter()
            .any(|it| !matches!(it.trim_start_matches('0'), "" | "1"))
}

/// Capitals mark the words of a language or a standard, as in "ORDER BY" and "ISO-8601".
fn has_a_keyword(text: &str) -> bool {
    let mut words = text.split(|it: char| !it.is_alphabetic());
    words.any(|it| it.len() > 2 && it.chars().all(char::is_uppercase))
}

/// A stock name such as "alice", or a serial one such as "order-1001".
fn is_made_up(text: &str) -> bool {
    let is_serial = |(name, number): (&str, &str)| {
        let is_a_width = number.parse().is_ok_and(u32::is_power_of_two);
        !name.is_empty()
            && name.chars().all(char::is_alphabetic)
            && number.len() > 1
            && is_a_number(number)
            && !is_a_width
    };
    let text = text.to_lowercase();
    STOCK_SAMPLES.split(' ').any(|it| spells(&text, it))
        || text.split_once(['-', '_']).is_some_and(is_serial)
}

/// An amount with its unit or its fraction, as "h30m" and "1.5" have.
fn is_a_measure(text: &str) -> bool {
    let mut pairs = text.as_bytes().windows(2);
    let has_unit = pairs.any(|it| it[0].is_ascii_digit() && it[1].is_ascii_alphabetic());
    let is_a_fraction = text.parse().is_ok_and(|it: f64| it.fract() != 0.0);
    is_a_fraction || has_unit && text.bytes().filter(u8::is_ascii_digit).count() > 1
}

fn is_a_number(text: &str) -> bool {
    text.bytes().all(|it| it.is_ascii_digit())
}

/// Its letters and digits in lower case, which no layout or quoting changes.
pub fn squashed(text: &str) -> String {
    let kept = text.chars().filter(|it| it.is_alphanumeric());
    kept.map(|it| it.to_ascii_lowercase()).collect()
}

/// Whether `text` has `piece`, and not only as a part of a longer word or number.
pub fn spells(text: &str, piece: &str) -> bool {
    let joins = |one: &str, other: &str| {
        one.ends_with(char::is_alphanumeric) && other.starts_with(char::is_alphanumeric)
    };
    let mut places = text.match_indices(piece).map(|it| it.0);
    places.any(|at| !joins(&text[..at], piece) && !joins(piece, &text[at + piece.len()..]))
}
