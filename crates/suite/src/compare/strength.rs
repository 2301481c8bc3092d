//! Whether one claim about a subject says as much as another.

use sprag_grammars::testing::{
    ANY_ERROR, Builtin, ERROR_FAMILIES, Op, Operator, PLAIN_TYPES, TEXT_EDITS, Wildcard,
};
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::Near;

use super::base_conditions::joined;
use super::pattern::{centre, values};
use super::rank::Rank;
use super::stated::literals;
use super::{amounts, texts};
use crate::model::claim::{Claim, Relation, claims};
use crate::model::value::{self, is_absent, is_computed, number, truth};

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// Whatever passes the new claim passed the old one.
    Covers,
    /// As demanding, of another value.
    Changed,
    Weaker,
}

/// `None` where the claims are about different things.
pub fn relate(old: &Claim, new: &Claim) -> Option<Weight> {
    if is_tautology(old) && is_exact(new) && [&new.subject, &new.expected].contains(&&old.subject) {
        return Some(Weight::Covers);
    }
    if old.subject == new.subject {
        return Some(weigh(old, new));
    }
    if value::spine(&new.subject).any(|link| *link == old.subject) {
        return of_part(old, new).or_else(|| now_fails(old, new).then_some(Weight::Changed));
    }
    if let Some(call) = old.subject.operand_of(Builtin::Error) {
        return succeeds(call, new).then_some(Weight::Changed);
    }
    by_whole(old, new).or_else(|| now_fails(old, new).then_some(Weight::Changed))
}

/// A call that now fails, with an error of a given type or text, has no result to check.
fn now_fails(old: &Claim, new: &Claim) -> bool {
    let call = match new.subject.operand_of(Builtin::Error) {
        Some(call) => Some(call).filter(|_| new.holds && new.expected.is_data),
        None => Some(&new.subject)
            .filter(|_| new.is(Relation::Throws, true) && !is_any_error(&new.expected)),
    };
    old.relation != Relation::Throws && value::spine(&old.subject).any(|link| Some(link) == call)
}

fn of_part(old: &Claim, part: &Claim) -> Option<Weight> {
    if by_part(old, part) || shows_failure(old, part) {
        return Some(Weight::Covers);
    }
    // What gave nothing or an error now gives a value, and that is pinned.
    let was_refused = old.is(Relation::Equal, true)
        && (is_absent(&old.expected) || old.expected.is_builtin(Builtin::Err));
    let is_opened =
        value::spine(&part.subject).any(|it| it.operand_of(Builtin::InOk) == Some(&old.subject));
    (was_refused && is_opened && is_exact(part)).then_some(Weight::Changed)
}

/// Where any error will do, so does a check that finds something in it.
fn shows_failure(old: &Claim, new: &Claim) -> bool {
    let is_its_error = |it: &Term| it.operand_of(Builtin::Error) == Some(&old.subject);
    old.is(Relation::Throws, true)
        && is_any_error(&old.expected)
        && value::spine(&new.subject).any(is_its_error)
        && (new.is(Relation::Equal, true) || new.is(Relation::Contains, true))
        && literals(&new.expected)
            .iter()
            .any(|it| it.op != Op::Constant)
}

/// A call that no longer fails has no message to check.
fn succeeds(call: &Term, new: &Claim) -> bool {
    *call == new.subject && is_exact(new)
}

/// Takes the two subjects to be the same.
pub fn weigh(old: &Claim, new: &Claim) -> Weight {
    if old.is(new.relation, new.holds) && old.expected == new.expected
        || asks_for_more_text(old, new)
    {
        return awaiting(old, new);
    }

    if is_circular(old, new) {
        return Weight::Weaker;
    }
    by_kind(old, new)
}

fn by_kind(old: &Claim, new: &Claim) -> Weight {
    match (old.relation, old.holds) {
        (Relation::Equal, true) if new.is(Relation::Equal, true) && gains_arguments(old, new) => {
            Weight::Changed
        }
        (Relation::Equal | Relation::Coerced, true) => equality(old, new),
        (Relation::Throws, true) => failure(old, new),
        _ if is_exact(new) => by_value(old, &new.expected),
        _ => by_relation(old, new),
    }
}

/// A promise is truthy and differs from everything, so only an exact claim notices a lost `await`.
fn awaiting(old: &Claim, new: &Claim) -> Weight {
    let is_lost = old.subject.op == Op::Await && new.subject.op != Op::Await;
    let is_blind = !old.holds || old.relation == Relation::Truthy || old.expected.op == Op::Any;
    if is_lost && is_blind && old.relation != Relation::Throws {
        Weight::Weaker
    } else {
        Weight::Covers
    }
}

/// The expected value now comes from running code, where it used to be stated.
fn is_circular(old: &Claim, new: &Claim) -> bool {
    let echoes = |claim: &Claim| !claim.subject.is_data && claim.expected.contains(&claim.subject);
    let became = |is: fn(&Term) -> bool| is(&new.expected) && !is(&old.expected);
    echoes(new) && !echoes(old)
        || became(is_computed)
        || became(value::is_drawn) && !expects_its_input(new)
        || became(|value| value.op == Op::Closure)
}

/// Each item of a loop that the claim expects is one that the checked call was given.
pub fn expects_its_input(claim: &Claim) -> bool {
    let calls = value::spine(&claim.subject).filter_map(Term::as_call);
    let inputs = Vec::from_iter(calls.flat_map(|it| it.arguments()));
    let mut items = claim
        .expected
        .walk()
        .filter(|it| it.is_builtin(Builtin::Each));
    items.all(|item| inputs.iter().any(|it| it.contains(item)))
}

fn is_tautology(claim: &Claim) -> bool {
    claim.is(Relation::Equal, true) && claim.subject == claim.expected && !claim.subject.is_data
}

pub fn is_exact(claim: &Claim) -> bool {
    let is_sharp = |wildcard: &Term| Near::of(wildcard).is_some();
    claim.is(Relation::Equal, true) && claim.expected.walk().of_kind(Op::Any).all(is_sharp)
}

fn equality(old: &Claim, new: &Claim) -> Weight {
    if !new.is(Relation::Equal, true) && !new.is(old.relation, true) {
        return match is_reversed(old, new) {
            true => Weight::Changed,
            false => Weight::Weaker,
        };
    }
    values(&old.expected, &new.expected)
}

/// The new claim expects the opposite outcome: there in place of absent, or a named error.
fn is_reversed(old: &Claim, new: &Claim) -> bool {
    let is_flipped =
        new.is(old.relation, false) && is_absent(&old.expected) && is_absent(&new.expected);
    let now_fails = new.is(Relation::Throws, true) && !is_any_error(&new.expected);
    is_flipped || now_fails || is_now_called(old, new)
}

/// Not called and called are opposites, and neither is a looser form of the other.
fn is_now_called(old: &Claim, new: &Claim) -> bool {
    old.subject.is_builtin(Builtin::Calls)
        && old.expected == number(0.0)
        && Rank::of(new) == Rank::Presence
        && by_value(new, &old.expected) == Weight::Changed
}

/// A call is expected with the arguments that it had, and with more, which may be wildcards.
fn gains_arguments(old: &Claim, new: &Claim) -> bool {
    let (before, after) = (&old.expected.parts, &new.expected.parts);
    old.subject.is_builtin(Builtin::Arguments)
        && (old.expected.op, new.expected.op) == (Op::List, Op::List)
        && after.len() > before.len()
        && after.starts_with(before)
        && after.iter().all(|it| it.wildcard() != Some(Wildcard::Rest))
}

fn is_any_error(of_type: &Term) -> bool {
    of_type
        .walk()
        .any(|name| name.op == Op::Any || ANY_ERROR.contains(&&*name.label))
}

fn failure(old: &Claim, new: &Claim) -> Weight {
    match new.is(Relation::Throws, true) {
        true => types(&old.expected, &new.expected),
        false if is_exact(new) => Weight::Changed,
        false => Weight::Weaker,
    }
}

/// Whether an error of type `narrow` is a `wide` too.
fn includes(wide: &Term, narrow: &Term) -> bool {
    let is_kin = |(parent, children): &(&str, &str)| {
        **parent == *wide.label && children.split(' ').any(|child| *child == *narrow.label)
    };
    wide == narrow
        || is_any_error(wide) && &*wide.label != "AssertionError"
        || ERROR_FAMILIES.iter().any(is_kin)
}

pub fn types(old: &Term, new: &Term) -> Weight {
    let choices = |of_type: &Term| value::items(of_type).unwrap_or_else(|| members(of_type));
    let (before, after) = (choices(old), choices(new));
    let covers = |wide: &[Term], narrow: &[Term]| {
        narrow
            .iter()
            .all(|narrow| wide.iter().any(|wide| includes(wide, narrow)))
    };
    if covers(&before, &after) {
        Weight::Covers
    } else if covers(&after, &before)
        || after.len() > before.len()
        || new.label.eq_ignore_ascii_case("object")
    {
        Weight::Weaker
    } else {
        Weight::Changed
    }
}

/// Of a union, such as `int | str`.
fn members(of_type: &Term) -> Vec<Term> {
    match of_type.is(Op::Binary, "|") {
        true => of_type.parts.iter().flat_map(members).collect(),
        false => vec![of_type.clone()],
    }
}

/// An exact value says all there is to say, but it may contradict the old claim.
pub fn by_value(old: &Claim, exact: &Term) -> Weight {
    let (exact, expected) = (centre(exact).clone(), old.expected.clone());
    let holds = match old.relation {
        Relation::Truthy => truth(&exact),
        Relation::Equal | Relation::Coerced => {
            truth(&value::binary(Operator::Equal, exact, expected))
        }
        Relation::Less => truth(&value::binary(Operator::Less, exact, expected)),
        Relation::AtMost => truth(&value::binary(Operator::AtMost, exact, expected)),
        Relation::Contains => contains(exact, expected),
        Relation::Among => truth(&value::binary(Operator::In, exact, expected)),
        _ => None,
    };
    if holds == Some(!old.holds) {
        Weight::Changed
    } else {
        Weight::Covers
    }
}

fn contains(exact: Term, item: Term) -> Option<bool> {
    match is_empty(&exact) {
        true => Some(false),
        false => truth(&value::binary(Operator::In, item, exact)),
    }
}

/// The claim asks only that there is something.
pub fn is_presence(claim: &Claim) -> bool {
    claim.is(Relation::Truthy, true)
        || claim.is(Relation::Equal, false) && is_absent(&claim.expected)
        || claim.is(Relation::Throws, false)
}

fn by_relation(old: &Claim, new: &Claim) -> Weight {
    if old.is(new.relation, !new.holds) && old.expected == new.expected {
        Weight::Changed
    } else if are_like_denials(old, new) {
        by_kind(&new.affirmed(), &old.affirmed())
    } else if is_presence(old) {
        presence(old, new)
    } else {
        by_family(old, new)
    }
}

fn by_family(old: &Claim, new: &Claim) -> Weight {
    use Relation::{AtMost, Contains, Ends, Less, Matches, Starts};
    match (old.relation, new.relation) {
        (Less | AtMost, Less | AtMost) => bounds(old, new),
        (Contains | Starts | Ends | Matches, Contains | Starts | Ends | Matches) => {
            searches(old, new)
        }
        _ => others(old, new),
    }
}

/// The more a denial rules out, the more it asks. So two weigh as their opposites do, turned round.
fn are_like_denials(old: &Claim, new: &Claim) -> bool {
    let is_denial = |it: &Claim| !it.holds && (it.relation == Relation::Throws || !is_presence(it));
    old.relation == new.relation && is_denial(old) && is_denial(new)
}

/// `new` wants what `old` wanted to find, as a pattern or with more text around it.
fn asks_for_more_text(old: &Claim, new: &Claim) -> bool {
    let is_pattern =
        new.is(Relation::Equal, true) && new.expected.wildcard() == Some(Wildcard::OneOf);
    let is_longer =
        new.is(Relation::Contains, true) && new.expected.sides_of(Operator::Plus).is_some();
    old.is(Relation::Contains, true)
        && (is_pattern || is_longer)
        && new.expected.parts.contains(&old.expected)
}

fn presence(old: &Claim, new: &Claim) -> Weight {
    let shows_something = match old.relation {
        Relation::Truthy => is_truthy(new),
        _ => {
            matches!(new.relation, Relation::Less | Relation::AtMost)
                || new.holds && new.relation != Relation::Throws
        }
    };
    if shows_something {
        Weight::Covers
    } else {
        Weight::Weaker
    }
}

/// Whether no falsy value passes `claim`.
fn is_truthy(claim: &Claim) -> bool {
    match claim.relation {
        Relation::Less | Relation::AtMost => by_value(claim, &number(0.0)) == Weight::Changed,
        Relation::Instance => {
            claim.holds && !PLAIN_TYPES.contains(&&*claim.expected.label.to_lowercase())
        }
        _ => claim.holds && claim.relation != Relation::Throws,
    }
}

fn others(old: &Claim, new: &Claim) -> Weight {
    let excludes = |value: &Term| by_value(new, value) == Weight::Changed;
    match old.relation {
        Relation::Equal if excludes(&old.expected) => Weight::Covers,
        _ if !old.is(new.relation, new.holds) || is_presence(new) => Weight::Weaker,
        Relation::Instance => types(&old.expected, &new.expected),
        Relation::Among => choices(&old.expected, &new.expected),
        _ => Weight::Changed,
    }
}

fn choices(old: &Term, new: &Term) -> Weight {
    let ranges = value::bounds(old).zip(value::bounds(new));
    let is_inside = ranges.is_some_and(|(old, new)| old.0 <= new.0 && new.1 <= old.1);
    let count = |it: &Term| value::bounds(it).map_or(it.parts.len() as f64, |it| it.1 - it.0);
    if is_inside || new.op == Op::List && new.parts.iter().all(|it| old.parts.contains(it)) {
        Weight::Covers
    } else if count(new) > count(old) {
        Weight::Weaker
    } else {
        Weight::Changed
    }
}

fn bounds(old: &Claim, new: &Claim) -> Weight {
    if old.holds != new.holds {
        return Weight::Weaker;
    }
    let Some(limits) = amounts::in_order(&old.expected, &new.expected) else {
        return Weight::Changed;
    };
    // With every bound read as an upper one, `<` lies below `<=`.
    let order = (limits.1, new.relation == Relation::AtMost)
        .partial_cmp(&(limits.0, old.relation == Relation::AtMost));
    let is_tighter = order.is_some_and(|order| {
        if old.holds {
            order.is_le()
        } else {
            order.is_ge()
        }
    });
    if is_tighter {
        Weight::Covers
    } else {
        Weight::Weaker
    }
}

fn searches(old: &Claim, new: &Claim) -> Weight {
    let (wide, narrow) = if old.holds { (old, new) } else { (new, old) };
    let are_texts = texts::is_text(&old.expected) && texts::is_text(&new.expected);
    if are_texts && old.holds == new.holds {
        texts::weigh(wide, narrow)
    } else if !old.is(new.relation, new.holds) {
        Weight::Weaker
    } else if old.relation == Relation::Contains {
        values(&old.expected, &new.expected)
    } else {
        choices(&as_list(&old.expected), &as_list(&new.expected))
    }
}

/// A text may start or end with any of several.
fn as_list(choices: &Term) -> Term {
    value::list(value::items(choices).unwrap_or_else(|| vec![choices.clone()]))
}

/// Weighs `old`, whose subject is a part of `whole.subject`, against a claim about the whole.
pub fn by_whole(old: &Claim, whole: &Claim) -> Option<Weight> {
    let part = project(&old.subject, whole)
        .filter(|_| whole.is(Relation::Equal, true) && !is_computed(&whole.expected))?;
    let is_known = part.is_data;
    match is_known {
        true => Some(weigh(
            old,
            &Claim::new(&old.subject, Relation::Equal, true, &part),
        )),
        false if is_empty(&whole.expected) && !is_absence(old) => Some(Weight::Changed),
        false => is_exact(whole).then_some(Weight::Covers),
    }
}

/// `part`, with the whole's expected value in place of its subject.
fn project(part: &Term, whole: &Claim) -> Option<Term> {
    if *part == whole.subject {
        return Some(whole.expected.clone());
    }
    let owner = project(part.parts.first()?, whole)?;
    let rest = part.parts[1..].iter().cloned();
    Some(match part.op {
        Op::Member => value::member(&owner, &part.label),
        Op::Builtin if part.is_builtin(Builtin::Len) && is_empty(&owner) => number(0.0),
        Op::Builtin => value::apply_named(&part.label, [owner].into_iter().chain(rest).collect()),
        _ => Term::new(
            part.op,
            &part.label,
            [owner].into_iter().chain(rest).collect(),
        ),
    })
}

/// Whether `part`, a claim about something inside the subject of `old`, says as much.
pub fn by_part(old: &Claim, part: &Claim) -> bool {
    let is_length = part.subject == value::builtin(Builtin::Len, &old.subject);
    if is_length && part.is(Relation::Equal, true) && part.expected == number(0.0) {
        return wants_nothing(old);
    }
    is_presence(old) && (part.holds || is_length) || reads_key(old, part)
}

/// What is found under a key shows that the key is there.
fn reads_key(old: &Claim, part: &Claim) -> bool {
    let entry = value::index(&old.subject, &old.expected);
    old.is(Relation::Contains, true)
        && part.holds
        && !is_absence(part)
        && value::spine(&part.subject).any(|link| *link == entry)
}

/// Weighs `old` against `new`, which is about something that is worked out from its subject.
pub fn by_derived(old: &Claim, new: &Claim) -> Option<Weight> {
    if let Some(weight) = by_choice(old, new) {
        return Some(weight);
    }
    let collection = old.subject.operand_of(Builtin::Len);
    let source = collection.unwrap_or(&old.subject);
    let is_derived = !source.is_data && new.subject != *source && new.subject.contains(source);
    let is_positive = new.is(Relation::Contains, true) || is_exact(new);
    if !is_derived || !is_positive {
        return None;
    }
    if shows_text(old, new) {
        return Some(Weight::Covers);
    }
    collection.and(by_length(old, new))
}

/// The conditions of which `claim` wants any to be true, or any to be false, and which of the two.
fn alternatives(claim: &Claim) -> Option<(Vec<Term>, bool)> {
    let holds = match claim.relation {
        Relation::Truthy => claim.holds,
        Relation::Equal if claim.holds && claim.expected.op == Op::Constant => {
            truth(&claim.expected)?
        }
        _ => return None,
    };
    let choices = joined(
        &claim.subject,
        if holds { Operator::Or } else { Operator::And },
    );
    (choices.len() > 1).then_some((choices, holds))
}

/// `old` took any of several things, or the lack of any, and `new` takes fewer of them, or asks for
/// an exact value in the place of one.
fn by_choice(old: &Claim, new: &Claim) -> Option<Weight> {
    let (choices, holds) = alternatives(old)?;
    if let Some((left, _)) = alternatives(new).filter(|it| it.1 == holds) {
        return left
            .iter()
            .all(|it| choices.contains(it))
            .then_some(Weight::Covers);
    }
    let weight = |choice: &Term| match &claims(choice, holds, false)[..] {
        [it] if it.subject == new.subject => Some(weigh(it, new)),
        _ => None,
    };
    let best = choices.iter().filter_map(weight).min()?;
    (best == Weight::Covers || best == Weight::Changed && is_exact(new)).then_some(best)
}

/// A text that is found in a part is in the whole.
fn shows_text(old: &Claim, new: &Claim) -> bool {
    let has_it = |it: &Term| {
        *it == old.expected
            || it.op == Op::Text
                && old.expected.op == Op::Text
                && it.label.contains(&*old.expected.label)
    };
    let is_added = new
        .subject
        .walk()
        .any(|it| it.op == Op::Binary && it.parts.iter().any(has_it));
    old.is(Relation::Contains, true)
        && new.expected.walk().any(has_it)
        && !is_added
        && !is_edited(&old.subject, &new.subject)
}

/// Whether `derived` changes the text of `source`, or takes its values for its keys.
fn is_edited(source: &Term, derived: &Term) -> bool {
    let mut calls = derived.walk().filter_map(Term::as_call);
    derived.operand_of(Builtin::Values) == Some(source)
        || calls.any(|it| TEXT_EDITS.contains(&&*it.callee().label) && !source.contains(&it))
}

fn by_length(old: &Claim, new: &Claim) -> Option<Weight> {
    let mut steps = value::spine(&new.subject).take_while(|it| !old.subject.parts.contains(it));
    let is_cut = steps.any(|it| it.op == Op::Index || it.op == Op::Member && !value::is_drawn(it));
    let length = value::items(&new.expected).filter(|_| is_exact(new) && !is_cut);
    let length = length.map(|items| {
        Claim::new(
            &old.subject,
            Relation::Equal,
            true,
            &number(items.len() as f64),
        )
    });
    length.map(|length| weigh(old, &length))
}

fn wants_nothing(claim: &Claim) -> bool {
    claim.is(Relation::Equal, true)
        && (is_empty(&claim.expected) || claim.expected.is(Op::Text, ""))
        || claim.is(Relation::Truthy, false)
}

/// As an expected value. Elsewhere an empty collection may yet be filled.
fn is_empty(value: &Term) -> bool {
    matches!(value.op, Op::List | Op::Map) && value.parts.is_empty()
}

/// Whether an object that nothing was done to would pass.
pub fn is_absence(claim: &Claim) -> bool {
    let expected = &claim.expected;
    match (claim.relation, claim.holds) {
        (Relation::Truthy | Relation::Contains, false) => true,
        (Relation::Equal, true) => truth(expected) == Some(false) || is_empty(expected),
        _ => false,
    }
}
