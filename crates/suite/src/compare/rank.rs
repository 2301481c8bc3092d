//! How much a claim asks, whatever it is about.

use rustc_hash::FxHashSet;
use sprag_grammars::testing::{Builtin, Op};
use sprag_syntax::suite::Term;

use super::amounts;
use super::stated::{keeps_data, literals};
use super::strength::{self, Weight, is_absence, is_exact, is_presence};
use crate::impact::words;
use crate::model::claim::{Claim, Relation};
use crate::model::value::{is_drawn, picks, spine};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// That there is something, or of which type.
    Presence,
    /// A part, a bound, an error, or a yes or no.
    Partial,
    Value,
}

impl Rank {
    pub fn of(claim: &Claim) -> Self {
        match (claim.relation, claim.holds) {
            (Relation::Equal | Relation::Coerced, true) => Self::of_equality(claim),
            // That some item, or every one, meets a condition.
            (Relation::Truthy, _) if is_drawn(&claim.subject) => Self::Partial,
            _ if asks_only_for_something(claim) => Self::Presence,
            _ => Self::Partial,
        }
    }

    fn of_equality(claim: &Claim) -> Self {
        if !is_exact(claim) && literals(&claim.expected).is_empty() {
            Self::Presence
        } else if !is_exact(claim) || claim.expected.op == Op::Constant {
            Self::Partial
        } else {
            Self::Value
        }
    }
}

fn asks_only_for_something(claim: &Claim) -> bool {
    use Relation::{Coerced, Equal, Instance, Truthy};
    matches!(claim.relation, Equal | Coerced | Truthy | Instance)
        || is_presence(claim)
        || claim.expected.op == Op::Any
        || claim.expected.number() == Some(0.0)
}

/// Whether `new` is of the rank of `old` or above, and is not plainly a looser form of it.
pub fn asks_as_much(old: &Claim, new: &Claim) -> bool {
    let is_looser = are_ordered(old, new) && strength::weigh(old, new) == Weight::Weaker;
    let is_stated =
        !is_circular(new) || is_circular(old) || keeps_fields(&old.expected, &new.expected);
    Rank::of(new) >= Rank::of(old) && !is_looser && is_stated
}

/// Whether their values tell which of the two asks more.
fn are_ordered(old: &Claim, new: &Claim) -> bool {
    let is_bound = |it: &Claim| matches!(it.relation, Relation::Less | Relation::AtMost);
    let are_bounds = is_bound(old) && is_bound(new) && old.holds == new.holds;
    let are_kinds = [old, new]
        .iter()
        .all(|it| it.expected.walk().any(|it| it.op == Op::Any));
    old.is(new.relation, new.holds) && (new.expected.is_data || are_kinds || !new.holds)
        || are_bounds && amounts::in_order(&old.expected, &new.expected).is_some()
}

/// Whether `new` pins a value where `old` asked for less about the same things.
pub fn is_sharper(old: &Claim, new: &Claim) -> bool {
    Rank::of(old) < Rank::Value
        && Rank::of(new) == Rank::Value
        && !is_circular(new)
        && (is_about_both(old, new) || leaves_nothing_out(old, new))
}

/// Whether `old` already held the two sides of `new` against each other.
fn is_about_both(old: &Claim, new: &Claim) -> bool {
    let sides = [&new.subject, &new.expected];
    sides
        .iter()
        .all(|it| !it.is_data && old.subject.contains(it))
}

/// Whether `new` has each name and value of `old`, but for its bound.
fn leaves_nothing_out(old: &Claim, new: &Claim) -> bool {
    use Op::{Member, Number, Regex, Symbol, Text};
    let labels = words::parts([&new.subject, &new.expected]).map(|it| &*it.label);
    let labels = FxHashSet::from_iter(labels);
    let expected = Some(&old.expected).filter(|it| it.op != Number);
    words::parts(expected.into_iter().chain([&old.subject]))
        .filter(|it| matches!(it.op, Member | Number | Regex | Symbol | Text))
        .all(|it| labels.contains(&*it.label))
}

/// Whether `new` wants something where `old` wanted nothing.
pub fn is_opposite(old: &Claim, new: &Claim) -> bool {
    is_absence(old) && !is_absence(new) && rejects(new, &old.expected)
}

/// Whether `new` wants missing what `old` found, which is as sure an answer as another value.
pub fn is_now_missing(old: &Claim, new: &Claim) -> bool {
    new.is(Relation::Contains, false) && !is_absence(old) && finds(old, &new.expected)
}

/// Whether `claim` expects this text, or reads the entry of that name.
fn finds(claim: &Claim, text: &Term) -> bool {
    claim.holds
        && text.op == Op::Text
        && (claim.expected == *text || picks(&claim.subject).any(|it| it.label == text.label))
}

fn rejects(claim: &Claim, value: &Term) -> bool {
    claim.is(Relation::Equal, false) && claim.expected == *value
        || strength::by_value(claim, value) == Weight::Changed
}

/// Whether `new` pins a value that holds the text which `old` looked for.
pub fn spells_out(new: &Claim, old: &Claim) -> bool {
    let holds = |it: &&Term| it.op == Op::Text && it.label.contains(&*old.expected.label);
    old.is(Relation::Contains, true)
        && old.expected.op == Op::Text
        && Rank::of(new) == Rank::Value
        && literals(&new.expected).iter().any(holds)
}

fn keeps_fields(old: &Term, new: &Term) -> bool {
    old.op == Op::Map && !literals(old).is_empty() && keeps_data(old, new)
}

/// Whether `new` pins only a part or the length of the value that `old` pinned.
pub fn asks_for_a_part(old: &Claim, new: &Claim) -> bool {
    let whole = &old.expected;
    let is_empty = whole.op == Op::List && whole.parts.is_empty();
    let is_counted = new.subject.is_builtin(Builtin::Len)
        && whole.op != Op::Number
        && !is_empty
        && !old.subject.is_builtin(Builtin::Len);
    Rank::of(old) == Rank::Value && (is_piece(old, new) || is_counted)
}

fn is_piece(old: &Claim, new: &Claim) -> bool {
    let (whole, part) = (&old.expected, &new.expected);
    let is_shorter = part.parts.len() < whole.parts.len() && whole.parts.starts_with(&part.parts);
    let is_picked = (whole.op != part.op || is_shorter)
        && spine(&new.subject).skip(1).any(|it| *it == old.subject);
    matches!(whole.op, Op::List | Op::Map) && (is_picked || whole != part && whole.contains(part))
}

/// The expected value comes from the very function that is checked, or is any item of something.
fn is_circular(claim: &Claim) -> bool {
    let callee = claim.subject.as_call().map(|call| call.callee());
    let echoes = |it: &Term| *it == claim.subject || Some(it) == callee;
    let is_any_item = is_drawn(&claim.expected)
        && !claim.expected.is_builtin(Builtin::All)
        && !strength::expects_its_input(claim);
    is_any_item || !claim.subject.is_data && claim.expected.walk().any(echoes)
}
