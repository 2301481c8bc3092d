//! From a condition to the claims that it makes.

use sprag_grammars::testing::{Builtin, Op, Operator, Variant};
use sprag_syntax::suite::view::{Operation, Pair};
use sprag_syntax::suite::{Term, build};

use super::claim::{Claim, Relation};
use super::value::{self, builtin, number, without_await};

/// What it means that `condition` holds, or does not. Where a language's conditions
/// `are_booleans`, asserting one pins its value.
pub fn claims(condition: &Term, holds: bool, are_booleans: bool) -> Vec<Claim> {
    let mut reader = Reader {
        are_booleans,
        claims: Vec::new(),
    };
    reader.condition(condition, holds);
    reader.claims
}

struct Reader {
    are_booleans: bool,
    claims: Vec<Claim>,
}

impl Reader {
    fn condition(&mut self, condition: &Term, holds: bool) {
        let junction = if holds { Operator::And } else { Operator::Or };
        if let Some(inner) = condition.negated() {
            self.condition(inner, !holds);
        } else if condition.sides_of(junction).is_some() {
            self.each(&condition.parts, holds);
        } else if let Some(inner) = condition.operand_of(Builtin::Bool) {
            self.condition(inner, holds);
        } else if let (Some(whole), true) = (condition.operand_of(Builtin::All), holds) {
            self.each(&elements(whole), true);
        } else if let Some(either) = as_alternatives(condition) {
            self.condition(&either, holds);
        } else {
            self.comparison(condition, holds);
        }
    }

    fn each(&mut self, conditions: &[Term], holds: bool) {
        for condition in conditions {
            self.condition(condition, holds);
        }
    }

    fn comparison(&mut self, condition: &Term, holds: bool) {
        let Some(mut claim) = as_claim(condition) else {
            return self.truthy(condition, holds);
        };
        claim.holds = claim.holds == holds;
        if claim.subject.exists() && claim.expected.exists() {
            self.claim(claim.oriented());
        }
    }

    fn truthy(&mut self, subject: &Term, holds: bool) {
        if !holds && let Some(failures) = conditions_of(subject) {
            return self.each(&failures, false);
        }
        self.claims.push(match self.are_booleans {
            true => Claim::new(subject, Relation::Equal, true, &value::boolean(holds)),
            false => Claim::new(subject, Relation::Truthy, holds, Term::nothing()),
        });
    }

    fn claim(&mut self, claim: Claim) {
        if let Some((condition, holds)) = as_condition(&claim, self.are_booleans) {
            return self.condition(&condition, holds);
        }
        let equalities = calls(&claim).or_else(|| pieces(&claim)).unwrap_or_default();
        if !equalities.is_empty() {
            for (left, right) in &equalities {
                self.claim(Claim::new(left, Relation::Equal, true, right).oriented());
            }
        } else if let Some(simpler) = simpler(&claim) {
            self.claim(simpler);
        } else if let Some(failures) = failures(&claim) {
            self.each(&failures, false);
        } else {
            self.claims.push(claim);
        }
    }
}

/// The sides of the equalities that `claim` comes down to: where the test itself put the subject
/// together, or only some fields are named.
fn pieces(claim: &Claim) -> Option<Vec<(Term, Term)>> {
    let (subject, expected) = (&claim.subject, &claim.expected);
    if !claim.is(Relation::Equal, true) || subject.is_data {
        return None;
    }
    let is_assembled = is_alike(subject, expected);

    let field = |pair: Pair| (value::index(subject, pair.key()), pair.value().clone());
    match expected.op {
        Op::List if is_assembled => {
            Some(std::iter::zip(subject.parts.to_vec(), expected.parts.to_vec()).collect())
        }
        Op::Map if is_assembled || is_partial(expected) => {
            Some(value::keywords(&expected.parts).map(field).collect())
        }
        _ => None,
    }
}

fn is_alike(one: &Term, other: &Term) -> bool {
    one.op == other.op
        && one.parts.len() == other.parts.len()
        && one.parts.iter().all(|it| it.op != Op::Spread)
}

/// An object that may have further keys.
fn is_partial(map: &Term) -> bool {
    map.label.is_empty() && map.parts.iter().any(|part| part.op == Op::Any)
}

/// What would have put an item into a list that `claim` wants empty.
fn failures(claim: &Claim) -> Option<Vec<Term>> {
    let (list, empty) = match claim.subject.operand_of(Builtin::Len) {
        Some(list) => (list, number(0.0)),
        None => (&claim.subject, value::list(Vec::new())),
    };
    if !claim.is(Relation::Equal, true) || claim.expected != empty {
        return None;
    }
    conditions_of(list)
}

/// The condition of each item, where every item is in the list only under one.
fn conditions_of(list: &Term) -> Option<Vec<Term>> {
    if list.op != Op::List || list.parts.is_empty() {
        return None;
    }
    let condition = |item: &Term| {
        let choice = item.as_if()?;
        (!choice.otherwise().exists()).then(|| choice.condition().clone())
    };
    list.parts.iter().map(condition).collect()
}

/// A list of one call says how often a stand-in was called, and with what.
fn calls(claim: &Claim) -> Option<Vec<(Term, Term)>> {
    let stand_in = claim.subject.operand_of(Builtin::Log)?;
    match (claim.expected.op, &claim.expected.parts[..]) {
        (Op::List, [only]) if claim.is(Relation::Equal, true) => Some(vec![
            (builtin(Builtin::Calls, stand_in), number(1.0)),
            (builtin(Builtin::Arguments, stand_in), only.clone()),
        ]),
        _ => None,
    }
}

/// `any([a, b])` as `a or b`.
fn as_alternatives(condition: &Term) -> Option<Term> {
    let call = condition
        .as_call()
        .filter(|it| *it.callee() == value::global("any"))?;
    let choices = value::items(call.first_argument())?.into_iter();
    choices.reduce(|one, other| build::binary(Operator::Or, one, other))
}

fn elements(whole: &Term) -> Vec<Term> {
    match whole.op {
        Op::List => whole
            .parts
            .iter()
            .filter(|it| it.exists())
            .cloned()
            .collect(),
        _ => vec![whole.clone()],
    }
}

/// What a comparison or a relation claims by holding.
fn as_claim(condition: &Term) -> Option<Claim> {
    if let Some(operation) = condition.as_operation() {
        let relation = match condition.builtin()? {
            Builtin::Coerced => Relation::Coerced,
            Builtin::Starts => Relation::Starts,
            Builtin::Ends => Relation::Ends,
            Builtin::Matches => Relation::Matches,
            Builtin::Instance => Relation::Instance,
            _ => return None,
        };
        let (subject, expected) = (operation.operand(), operation.second_operand());
        return Some(Claim::new(subject, relation, true, expected));
    }
    let comparison = condition.as_binary()?;
    let (left, right) = (comparison.left(), comparison.right());
    Some(match comparison.operator()? {
        Operator::Equal | Operator::Fits => Claim::new(left, Relation::Equal, true, right),
        Operator::NotEqual => Claim::new(left, Relation::Equal, false, right),
        Operator::Less => Claim::new(left, Relation::Less, true, right),
        Operator::AtLeast => Claim::new(left, Relation::Less, false, right),
        Operator::AtMost => Claim::new(left, Relation::AtMost, true, right),
        Operator::Greater => Claim::new(left, Relation::AtMost, false, right),
        Operator::In => Claim::new(right, Relation::Contains, true, left),
        Operator::NotIn => Claim::new(right, Relation::Contains, false, left),
        _ => return None,
    })
}

/// A condition that is compared with a boolean is that condition.
fn as_condition(claim: &Claim, are_booleans: bool) -> Option<(Term, bool)> {
    if !matches!(claim.relation, Relation::Equal | Relation::Coerced) {
        return None;
    }
    let (subject, flag) = (&claim.subject, value::truth(&claim.expected)?);
    if let Some(differ) = as_inequality(subject) {
        return Some((differ, flag == claim.holds));
    }
    let is_condition = are_booleans || gives_boolean(subject);
    (is_condition && claim.expected == value::boolean(flag))
        .then(|| (subject.clone(), flag == claim.holds))
}

/// The options of a difference belong to its subject, since each may leave some of that out.
fn as_inequality(difference: &Term) -> Option<Term> {
    let one = difference.operand_of(Builtin::Difference)?;
    let (other, options) = difference.parts.get(1)?.parts.split_first()?;
    let Claim {
        mut subject,
        expected,
        ..
    } = Claim::new(one, Relation::Equal, true, other).oriented();
    if !options.is_empty() {
        subject = value::apply(Builtin::Compared, [&[subject], options].concat());
    }
    Some(build::binary(Operator::NotEqual, subject, expected))
}

/// Whether `value` compares something, or joins such conditions.
pub fn is_condition(value: &Term) -> bool {
    let joins = matches!(
        value.operator(),
        Some(Operator::Not | Operator::And | Operator::Or)
    );
    joins && (value.operator() != Some(Operator::Or) || value.parts.iter().any(is_condition))
        || as_claim(value).is_some()
}

fn gives_boolean(value: &Term) -> bool {
    matches!(value.operator(), Some(Operator::Not | Operator::And))
        || matches!(value.builtin(), Some(Builtin::All | Builtin::Bool))
        || as_claim(value).is_some()
}

/// The same claim about what the subject's operation is applied to.
fn simpler(claim: &Claim) -> Option<Claim> {
    use Relation::{AtMost, Contains, Equal, Instance, Less, Matches, Throws};
    if claim.relation == Matches {
        return literal_match(claim);
    }
    let operation = without_await(&claim.subject).as_operation()?;
    let (inner, expected) = (operation.operand(), &claim.expected);
    let is = |variant: Variant, contents: &Term| {
        Claim::new(
            inner,
            Equal,
            true,
            &builtin(variant.constructor(), contents),
        )
    };
    match (operation.builtin(), claim.relation, claim.holds) {
        (Some(Builtin::InOk), Equal, true) => Some(is(Variant::Ok, expected)),
        (Some(Builtin::InErr), Equal, true) => Some(is(Variant::Err, expected)),
        (Some(Builtin::ErrAsOption), Equal, true) => {
            Some(is(Variant::Err, expected.operand_of(Builtin::Ok)?))
        }
        (Some(Builtin::OkAsOption), Equal, true) => {
            Some(Claim::new(inner, Equal, true, &as_result(expected)))
        }
        (Some(Builtin::Type), Equal, holds) => Some(Claim::new(inner, Instance, holds, expected)),
        (Some(Builtin::Error), Instance, true) => Some(Claim::new(inner, Throws, true, expected)),
        (Some(Builtin::Round), Equal, true) => rounding(operation, expected),
        (Some(Builtin::Abs), Less | AtMost, true) => closeness(inner, expected),
        (Some(Builtin::Len), Less | AtMost, _) => emptiness(claim),
        (Some(Builtin::Keys), Contains, holds) => {
            Some(Claim::new(inner, Contains, holds, expected))
        }
        (_, Equal, _) => as_match(claim),
        _ => None,
    }
}

/// A framework that reads a value for the test holds it against a regular expression.
fn as_match(claim: &Claim) -> Option<Claim> {
    (claim.expected.op == Op::Regex).then(|| Claim {
        relation: Relation::Matches,
        ..claim.clone()
    })
}

fn near(centre: Term, tolerance: Term) -> Term {
    value::apply(Builtin::Near, vec![centre, tolerance, number(0.0)])
}

fn closeness(difference: &Term, tolerance: &Term) -> Option<Claim> {
    let (left, right) = difference.sides_of(Operator::Minus)?;
    let sides = Claim::new(left, Relation::Equal, true, right).oriented();
    let expected = near(sides.expected.clone(), tolerance.clone());
    Some(Claim { expected, ..sides })
}

fn as_result(option: &Term) -> Term {
    if value::is_absent(option) {
        builtin(Builtin::Err, &value::anything())
    } else {
        option.clone()
    }
}

fn rounding(rounded: Operation, expected: &Term) -> Option<Claim> {
    let (value, digits) = (rounded.operand(), rounded.second_operand());
    let digits = if digits.exists() {
        digits.number()?
    } else {
        0.0
    };
    let (expected, tolerance) = (expected.number()?, number(0.5 * 10_f64.powf(-digits)));
    if value.is_builtin(Builtin::Abs) && expected == 0.0 {
        return Some(Claim::new(value, Relation::AtMost, true, &tolerance));
    }
    let near = near(number(expected), tolerance);
    Some(Claim::new(value, Relation::Equal, true, &near))
}

fn emptiness(claim: &Claim) -> Option<Claim> {
    let is_about_zero = claim.expected.number()? == f64::from(claim.relation == Relation::Less);
    is_about_zero.then(|| Claim::new(&claim.subject, Relation::Equal, claim.holds, &number(0.0)))
}

/// A pattern with no special characters but its anchors asks for its text.
fn literal_match(claim: &Claim) -> Option<Claim> {
    if !matches!(claim.expected.op, Op::Text | Op::Regex) {
        return None;
    }
    let pattern = &*claim.expected.label;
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
    let literal = value::text(&unescaped(inside.or(rest).unwrap_or(pattern))?);
    Some(Claim::new(&claim.subject, relation, claim.holds, &literal))
}

fn unescaped(pattern: &str) -> Option<String> {
    let (mut literal, mut characters) = (String::new(), pattern.chars());
    while let Some(character) = characters.next() {
        literal.push(match character {
            '\\' => characters.next().filter(|it| !it.is_alphanumeric())?,
            _ if "^$*+?()[]{}|.".contains(character) => return None,
            _ => character,
        });
    }
    Some(literal)
}

#[cfg(test)]
mod tests {
    use sprag_syntax::Language;
    use sprag_syntax::suite::lower_text;

    use super::*;

    /// The value of a Python expression in which every name is a global.
    fn value_of(code: &Term) -> Term {
        let parts = |from: &[Term]| from.iter().map(value_of).collect::<Vec<_>>();
        match code.as_call() {
            Some(call) if Builtin::named(&call.callee().label).is_some() => {
                value::apply_named(&call.callee().label, parts(call.arguments()))
            }
            _ if code.op == Op::Name => value::global(&code.label),
            _ => Term::new(code.op, &code.label, parts(&code.parts)),
        }
    }

    fn read(condition: &str, are_booleans: bool) -> Vec<String> {
        let code = lower_text(Language::Python, condition, 1);
        let condition = value_of(code.parts[0].without_statement());
        let claims = claims(&condition, true, are_booleans);
        claims.iter().map(Claim::to_string).collect()
    }

    #[test]
    fn every_spelling_of_a_comparison_is_one_claim() {
        for spelling in [
            "f(1) == 2",
            "2 == f(1)",
            "not f(1) != 2",
            "(f(1) == 2) == True",
        ] {
            assert_eq!(read(spelling, false), ["f(1) == 2"], "{spelling}");
        }
        for spelling in ["f() > 2", "2 < f()", "not f() <= 2"] {
            assert_eq!(read(spelling, false), ["f() > 2"], "{spelling}");
        }
    }

    #[test]
    fn a_conjunction_claims_each_part_and_a_choice_only_the_whole() {
        assert_eq!(
            read("f() == 1 and g()", false),
            ["f() == 1", "g() is truthy"]
        );
        assert_eq!(
            read("not (f() or g())", false),
            ["f() is falsy", "g() is falsy"]
        );
        assert_eq!(read("f() or g()", false), ["f() or g() is truthy"]);
        assert_eq!(
            read("[f(), g()] == [1, 2]", false),
            ["f() == 1", "g() == 2"]
        );
    }

    #[test]
    fn a_condition_that_must_be_a_boolean_is_pinned() {
        assert_eq!(read("not f()", true), ["f() == false"]);
    }

    #[test]
    fn a_claim_about_an_operation_is_one_about_its_operand() {
        assert_eq!(read("len(f()) > 0", false), ["len(f()) != 0"]);
        assert_eq!(
            read("abs(f() - 3) < 0.1", false),
            ["f() == near(3, 0.1, 0)"]
        );
        assert_eq!(read("type(f()) == int", false), ["f() is a int"]);
        assert_eq!(
            read("matches(f(), '^ab')", false),
            ["f() starts with \"ab\""]
        );
    }
}
