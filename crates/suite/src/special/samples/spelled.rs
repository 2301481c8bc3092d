//! The texts and numbers that code spells, and what it does with each.

use std::ops::RangeInclusive;

use sprag_grammars::signs::REPLACERS;
use sprag_grammars::testing::{Op, Operator};
use sprag_syntax::suite::{Term, mix};

use crate::special::literal::{Literal, Rank};

const SCALINGS: [&str; 4] = ["*", "/", "//", "%"];

pub struct Spelled<'t> {
    pub text: &'t str,
    /// The one that holds it, or names the constant that does.
    pub function: &'t Term,
    pub lines: RangeInclusive<u32>,
    pub purpose: Purpose,
    /// The same for the cases of one set, such as the rows of a table or the arms of a match.
    pub set: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Value,
    /// Something is compared with it, or searched for it.
    Sought,
    /// It is a number that a variable, with which the function calculates, must or must not equal.
    Amount,
    /// It is replaced by another spelling of itself, as "crème" by "creme".
    Respelled,
    /// A number in a formula.
    Operand,
}

/// Those of the `items` of a file, less the edge values. A constant counts where it is named.
pub fn all_in(items: &[Term]) -> Vec<Spelled<'_>> {
    let has_code = |item: &&Term| item.walk().any(|it| it.op == Op::Function);
    let (functions, values): (Vec<_>, Vec<_>) = items.iter().partition(has_code);
    let mut reader = Reader {
        values,
        all: Vec::new(),
    };
    for function in functions {
        let place = Spelled {
            text: "",
            function,
            lines: function.lines(),
            purpose: Purpose::Value,
            set: 0,
        };
        reader.read(function, place);
    }
    reader.all
}

struct Reader<'t> {
    /// The definitions of constants that have not been named yet.
    values: Vec<&'t Term>,
    all: Vec<Spelled<'t>>,
}

impl<'t> Reader<'t> {
    /// `place` is what a literal would be that stood where `code` does.
    fn read(&mut self, code: &'t Term, mut place: Spelled<'t>) {
        if *code.lines().start() > 0 {
            place.lines = code.lines();
        }
        match code.op {
            Op::Text | Op::Number | Op::Regex => self.add(&code.label, place),
            Op::Name => self.follow(code, &place),
            // A docstring.
            Op::Statement if code.without_statement().is_data => {}
            _ => self.parts(code, &place),
        }
    }

    fn add(&mut self, text: &'t str, place: Spelled<'t>) {
        if Literal::one(text).rank() > Rank::Edge && text.contains(char::is_alphanumeric) {
            self.all.push(Spelled { text, ..place });
        }
    }

    fn follow(&mut self, name: &Term, place: &Spelled<'t>) {
        let defines = |item: &mut &Term| defined(item) == Some(name);
        for item in Vec::from_iter(self.values.extract_if(.., defines)) {
            self.parts(item, place);
        }
    }

    fn parts(&mut self, code: &'t Term, place: &Spelled<'t>) {
        let head = code.parts.first().filter(|it| !it.is_data);
        let set = match code.op {
            Op::List | Op::Map | Op::Pair | Op::Record => place.set,
            op => mix(
                mix(place.function.hash, Term::leaf(op, &code.label).hash),
                head.map_or(0, |it| it.hash),
            ),
        };
        for (at, part) in code.parts.iter().enumerate() {
            let place = Spelled {
                lines: place.lines.clone(),
                purpose: match is_an_amount(code, part, place.function) {
                    true => Purpose::Amount,
                    false => purpose_of(code, at).unwrap_or(place.purpose),
                },
                set,
                ..*place
            };
            self.read(part, place);
        }
    }
}

/// The name that `item` gives a value, or an entry.
fn defined(item: &Term) -> Option<&Term> {
    let target = item.without_statement().parts.first()?;
    Some(target.as_index().map_or(target, |it| it.owner()))
}

/// Nothing calculates with a code, such as a status, so its values are there to be compared.
fn is_an_amount(code: &Term, part: &Term, function: &Term) -> bool {
    let calculates_with = |name: &Term| {
        let is_formula = |it: &Term| it.op == Op::Binary && SCALINGS.contains(&&*it.label);
        (function.walk()).any(|it| is_formula(it) && it.parts.contains(name))
    };
    part.op == Op::Number
        && matches!(code.operator(), Some(Operator::Equal | Operator::NotEqual))
        && (code.parts.iter()).any(|it| it.op == Op::Name && calculates_with(it))
}

/// What `code` does with one of its parts. `None` if that is what is done with all of `code`.
fn purpose_of(code: &Term, at: usize) -> Option<Purpose> {
    match (code.op, at) {
        (Op::If | Op::While, 0) | (Op::Arm, 0 | 1) => Some(Purpose::Sought),
        (Op::If | Op::Function, _) => Some(Purpose::Value),
        (Op::Binary, _) => of_operand(code.operator(), &code.parts[at]),
        (Op::Call, _) if REPLACERS.contains(&&*code.parts[0].label) => {
            of_replaced(&code.parts[at], code.parts.get(at + 1)?)
        }
        _ => None,
    }
}

fn of_operand(operator: Option<Operator>, operand: &Term) -> Option<Purpose> {
    use Operator::{And, Equal, Fits, In, NotEqual, NotIn, Or, OrIfAbsent};
    match operator {
        Some(Equal | NotEqual | In | NotIn | Fits) => Some(Purpose::Sought),
        Some(And | Or | OrIfAbsent) => None,
        _ if operand.op == Op::Number => Some(Purpose::Operand),
        _ => None,
    }
}

fn of_replaced(old: &Term, new: &Term) -> Option<Purpose> {
    let letters = |it: &Term| it.label.chars().filter(|it| it.is_alphabetic()).count();
    let is_a_word = old.label.chars().all(char::is_alphabetic) && letters(old) > 4;
    let starts_alike = old.label.chars().next() == new.label.chars().next();
    match (old.op, new.op) {
        (Op::Text, Op::Text) if is_a_word && starts_alike && letters(old) == letters(new) => {
            Some(Purpose::Respelled)
        }
        (Op::Text, _) => Some(Purpose::Sought),
        _ => None,
    }
}
