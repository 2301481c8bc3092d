//! What an assertion says, in one form for every way to spell it.

use std::fmt;

use sprag_grammars::testing::Op;
use sprag_syntax::suite::{Term, mix};

use super::value::{self, builtin, is_computed, number, without_await};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    /// Fits the expected value, which may have wildcards.
    Equal,
    /// Equal after JavaScript's conversions.
    Coerced,
    Truthy,
    Less,
    AtMost,
    Contains,
    /// Is one of the expected values.
    Among,
    Starts,
    Ends,
    Matches,
    Instance,
    /// Fails with an error of the expected type.
    Throws,
}

#[derive(Clone, PartialEq)]
pub struct Claim {
    pub subject: Term,
    pub relation: Relation,
    /// False where the claim is that the relation does not hold.
    pub holds: bool,
    pub expected: Term,
}

impl Claim {
    pub fn new(subject: &Term, relation: Relation, holds: bool, expected: &Term) -> Self {
        Self {
            subject: subject.clone(),
            relation,
            holds,
            expected: expected.clone(),
        }
    }

    pub fn is(&self, relation: Relation, holds: bool) -> bool {
        self.relation == relation && self.holds == holds
    }

    /// Equal for equal claims, whichever side of `==` each value stands on.
    pub fn key(&self) -> u64 {
        let mut sides = [self.subject.hash, self.expected.hash];
        if self.relation == Relation::Equal {
            sides.sort_unstable();
        }
        sides
            .into_iter()
            .fold(2 * self.relation as u64 + u64::from(self.holds), mix)
    }

    /// The same claim as one about the expected value.
    pub fn turned(&self) -> Option<Self> {
        let (relation, holds) = match self.relation {
            Relation::Equal | Relation::Coerced => (self.relation, self.holds),
            Relation::Less => (Relation::AtMost, !self.holds),
            Relation::AtMost => (Relation::Less, !self.holds),
            Relation::Contains => (Relation::Among, self.holds),
            _ => return None,
        };
        Some(Self::new(&self.expected, relation, holds, &self.subject))
    }

    /// With the side that the code under test computes as the subject.
    fn oriented(self) -> Self {
        let rank = |side: &Term| match side.is_data {
            true => 0,
            false => 1 + u8::from(is_computed(side)),
        };
        let is_backwards = rank(&self.subject) < rank(&self.expected) || self.subject.op == Op::Any;
        self.turned()
            .filter(|_| is_backwards && self.expected.op != Op::Any)
            .unwrap_or(self)
    }
}

/// What it means that `condition` holds, or does not.
pub fn claims(condition: &Term, holds: bool, is_typed: bool) -> Vec<Claim> {
    let mut reader = Reader {
        is_typed,
        claims: Vec::new(),
    };
    reader.condition(condition, holds);
    reader.claims
}

struct Reader {
    is_typed: bool,
    claims: Vec<Claim>,
}

impl Reader {
    fn condition(&mut self, condition: &Term, holds: bool) {
        let first = condition.part(0);
        match (condition.op, &*condition.label, holds) {
            (Op::Unary, "not", _) => self.condition(first, !holds),
            (Op::Binary, "and", true) | (Op::Binary, "or", false) => {
                self.each(&condition.parts, holds)
            }
            (Op::Builtin, "bool", _) => self.condition(first, holds),
            (Op::Builtin, "all", true) => self.each(&elements(first), true),
            _ => self.comparison(condition, holds),
        }
    }

    fn each(&mut self, conditions: &[Term], holds: bool) {
        for condition in conditions {
            self.condition(condition, holds);
        }
    }

    fn comparison(&mut self, condition: &Term, holds: bool) {
        let Some((relation, is_positive, is_swapped)) = relation_of(condition) else {
            return self.truthy(condition, holds);
        };
        let (subject, expected) = (usize::from(is_swapped), usize::from(!is_swapped));
        let claim = Claim::new(
            condition.part(subject),
            relation,
            holds == is_positive,
            condition.part(expected),
        );
        if claim.subject.exists() && claim.expected.exists() {
            self.claim(claim.oriented());
        }
    }

    fn truthy(&mut self, subject: &Term, holds: bool) {
        if let Some(failures) = conditions_of(subject).filter(|_| !holds) {
            return self.each(&failures, false);
        }
        self.claims.push(match self.is_typed {
            true => Claim::new(subject, Relation::Equal, true, &value::boolean(holds)),
            false => Claim::new(subject, Relation::Truthy, holds, Term::nothing()),
        });
    }

    fn claim(&mut self, claim: Claim) {
        if let Some((condition, holds)) = as_condition(&claim, self.is_typed) {
            return self.condition(&condition, holds);
        }
        if let Some(sides) = calls(&claim)
            .or_else(|| pieces(&claim))
            .filter(|sides| !sides.is_empty())
        {
            return sides.iter().for_each(|(left, right)| {
                self.claim(Claim::new(left, Relation::Equal, true, right).oriented())
            });
        }
        match (simpler(&claim), failures(&claim)) {
            (Some(simpler), _) => self.claim(simpler),
            (_, Some(failures)) => self.each(&failures, false),
            _ => self.claims.push(claim),
        }
    }
}

/// The sides of the equalities that `claim` comes down to: where the test itself put the subject
/// together, or only some fields are named.
fn pieces(claim: &Claim) -> Option<Vec<(Term, Term)>> {
    let (subject, expected) = (&claim.subject, &claim.expected);
    (claim.is(Relation::Equal, true) && !subject.is_data).then_some(())?;
    let is_assembled = subject.op == expected.op && subject.parts.len() == expected.parts.len();
    if expected.op == Op::List {
        let sides = subject
            .parts
            .iter()
            .cloned()
            .zip(expected.parts.iter().cloned());
        return is_assembled.then(|| sides.collect());
    }
    let is_partial =
        || expected.label.is_empty() && expected.parts.iter().any(|part| part.op == Op::Any);
    let fields = expected.parts.iter().filter(|part| part.op == Op::Pair);
    let field = |pair: &Term| (value::index(subject, pair.part(0)), pair.part(1).clone());
    (expected.op == Op::Map && (is_assembled || is_partial())).then(|| fields.map(field).collect())
}

/// What would have put an item into a list that `claim` wants empty.
fn failures(claim: &Claim) -> Option<Vec<Term>> {
    let is_length = claim.subject.is(Op::Builtin, "len");
    let (list, empty) = match is_length {
        true => (claim.subject.part(0), number(0.0)),
        false => (&claim.subject, value::list(Vec::new())),
    };
    conditions_of(list).filter(|_| claim.is(Relation::Equal, true) && claim.expected == empty)
}

fn conditions_of(list: &Term) -> Option<Vec<Term>> {
    let condition =
        |item: &Term| (item.op == Op::If && !item.part(2).exists()).then(|| item.part(0).clone());
    (list.op == Op::List && !list.parts.is_empty())
        .then(|| list.parts.iter().map(condition).collect())?
}

/// A list of one call says how often a stand-in was called, and with what.
fn calls(claim: &Claim) -> Option<Vec<(Term, Term)>> {
    let (log, expected) = (&claim.subject, &claim.expected);
    let is_one_call =
        log.is(Op::Builtin, "log") && expected.op == Op::List && expected.parts.len() == 1;
    let sides = [
        ("calls", number(1.0)),
        ("arguments", expected.part(0).clone()),
    ];
    (is_one_call && claim.is(Relation::Equal, true)).then(|| {
        sides
            .map(|(part, value)| (builtin(part, log.part(0)), value))
            .into()
    })
}

fn elements(whole: &Term) -> Vec<Term> {
    match whole.op {
        Op::List => whole
            .parts
            .iter()
            .filter(|part| part.exists())
            .cloned()
            .collect(),
        _ => vec![whole.clone()],
    }
}

/// The relation, whether it is meant to hold, and whether the subject comes second.
fn relation_of(condition: &Term) -> Option<(Relation, bool, bool)> {
    let operator = matches!(condition.op, Op::Binary | Op::Builtin).then_some(&*condition.label)?;
    Some(match operator {
        "==" | "fits" => (Relation::Equal, true, false),
        "!=" => (Relation::Equal, false, false),
        "coerced" => (Relation::Coerced, true, false),
        "<" => (Relation::Less, true, false),
        ">=" => (Relation::Less, false, false),
        "<=" => (Relation::AtMost, true, false),
        ">" => (Relation::AtMost, false, false),
        "in" => (Relation::Contains, true, true),
        "not in" => (Relation::Contains, false, true),
        "starts" => (Relation::Starts, true, false),
        "ends" => (Relation::Ends, true, false),
        "matches" => (Relation::Matches, true, false),
        "instance" => (Relation::Instance, true, false),
        _ => return None,
    })
}

/// A condition that is compared with a boolean is that condition.
fn as_condition(claim: &Claim, is_typed: bool) -> Option<(Term, bool)> {
    let subject = &claim.subject;
    let is_equality = matches!(claim.relation, Relation::Equal | Relation::Coerced);
    let flag = value::truth(&claim.expected).filter(|_| is_equality)?;
    if subject.is(Op::Builtin, "difference") && subject.parts.len() == 2 {
        return Some((
            Term::new(Op::Binary, "!=", subject.parts.clone()),
            flag == claim.holds,
        ));
    }
    let is_junction = matches!(&*subject.label, "not" | "and" | "all" | "bool");
    let is_condition = is_typed || is_junction || relation_of(subject).is_some();
    let is_flag = claim.expected == value::boolean(flag);
    (is_condition && is_flag).then(|| (subject.clone(), flag == claim.holds))
}

fn simpler(claim: &Claim) -> Option<Claim> {
    use Relation::{AtMost, Equal, Instance, Less, Matches, Throws};
    let subject = without_await(&claim.subject);
    let operation = if subject.op == Op::Builtin {
        &*subject.label
    } else {
        ""
    };
    let (inner, expected) = (subject.part(0), &claim.expected);
    match (operation, claim.relation, claim.holds) {
        ("in Ok" | "in Err", Equal, true) => Some(Claim::new(
            inner,
            Equal,
            true,
            &builtin(&operation[3..], expected),
        )),
        ("err", Equal, true) => expected
            .is(Op::Builtin, "Ok")
            .then(|| Claim::new(inner, Equal, true, &builtin("Err", expected.part(0)))),
        ("ok", Equal, true) => Some(Claim::new(inner, Equal, true, &as_result(expected))),
        ("type", Equal, holds) => Some(Claim::new(inner, Instance, holds, expected)),
        ("error", Instance, true) => Some(Claim::new(inner, Throws, true, expected)),
        ("round", Equal, true) => rounding(subject, expected),
        ("abs", Less | AtMost, true) => closeness(inner, expected),
        ("len", Less | AtMost, _) => emptiness(claim),
        (_, Matches, _) => literal_match(claim),
        _ => as_match(claim, operation),
    }
}

/// A framework that reads a value for the test holds it against a regular expression.
fn as_match(claim: &Claim, operation: &str) -> Option<Claim> {
    let is_pattern = !operation.is_empty()
        && claim.relation == Relation::Equal
        && claim.expected.op == Op::Regex;
    is_pattern.then(|| Claim {
        relation: Relation::Matches,
        ..claim.clone()
    })
}

fn closeness(difference: &Term, tolerance: &Term) -> Option<Claim> {
    let sides = Claim::new(
        difference.part(0),
        Relation::Equal,
        true,
        difference.part(1),
    )
    .oriented();
    let expected = value::apply(
        "near",
        vec![sides.expected.clone(), tolerance.clone(), number(0.0)],
    );
    difference
        .is(Op::Binary, "-")
        .then_some(Claim { expected, ..sides })
}

fn as_result(option: &Term) -> Term {
    if value::is_absent(option) {
        builtin("Err", &value::anything())
    } else {
        option.clone()
    }
}

fn rounding(rounded: &Term, expected: &Term) -> Option<Claim> {
    let (value, digits) = (rounded.part(0), rounded.part(1));
    let digits = digits.number().or((!digits.exists()).then_some(0.0))?;
    let tolerance = number(0.5 * 10_f64.powf(-digits));
    if value.is(Op::Builtin, "abs") && expected.number()? == 0.0 {
        return Some(Claim::new(value, Relation::AtMost, true, &tolerance));
    }
    let near = value::apply(
        "near",
        vec![number(expected.number()?), tolerance, number(0.0)],
    );
    Some(Claim::new(value, Relation::Equal, true, &near))
}

fn emptiness(claim: &Claim) -> Option<Claim> {
    let is_about_zero = claim.expected.number()? == f64::from(claim.relation == Relation::Less);
    is_about_zero.then(|| Claim::new(&claim.subject, Relation::Equal, claim.holds, &number(0.0)))
}

/// A pattern with no special characters but its anchors asks for its text.
fn literal_match(claim: &Claim) -> Option<Claim> {
    let pattern =
        matches!(claim.expected.op, Op::Text | Op::Regex).then_some(&*claim.expected.label)?;
    let rest = pattern.strip_prefix('^');
    let inside = rest
        .unwrap_or(pattern)
        .strip_suffix('$')
        .filter(|it| !it.ends_with('\\'));
    let relation = match (rest, inside) {
        (Some(_), Some(_)) => Relation::Equal,
        (Some(_), None) => Relation::Starts,
        (None, Some(_)) => Relation::Ends,
        (None, None) => Relation::Contains,
    };
    let literal = unescaped(inside.or(rest).unwrap_or(pattern))?;
    Some(Claim::new(
        &claim.subject,
        relation,
        claim.holds,
        &value::text(&literal),
    ))
}

fn unescaped(pattern: &str) -> Option<String> {
    let (mut literal, mut characters) = (String::new(), pattern.chars());
    while let Some(character) = characters.next() {
        literal.push(match character {
            '\\' => characters
                .next()
                .filter(|escaped| !escaped.is_alphanumeric())?,
            _ => Some(character).filter(|plain| !"^$*+?()[]{}|.".contains(*plain))?,
        });
    }
    Some(literal)
}

impl fmt::Display for Claim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verbs = match self.relation {
            Relation::Equal | Relation::Coerced => ["!=", "=="],
            Relation::Truthy => ["is falsy", "is truthy"],
            Relation::Less => [">=", "<"],
            Relation::AtMost => [">", "<="],
            Relation::Contains => ["lacks", "contains"],
            Relation::Among => ["is not in", "is in"],
            Relation::Starts => ["does not start with", "starts with"],
            Relation::Ends => ["does not end with", "ends with"],
            Relation::Matches => ["does not match", "matches"],
            Relation::Instance => ["is no", "is a"],
            Relation::Throws => ["does not fail with", "fails with"],
        };
        let verb = verbs[usize::from(self.holds)];
        f.write_str(format!("{} {verb} {}", self.subject, self.expected).trim_end())
    }
}
