//! What became of a check that the new side does not make as it was.

use std::fmt;

use sprag_grammars::testing::Op;
use sprag_syntax::suite::Term;
use tracing::debug;

use super::matching::Matcher;
use super::pool::Item;
use super::strength::{self, Weight};
use super::subject_diff::{SubjectChange, SubjectDiff};
use crate::model::claim::Relation;
use crate::model::value::{is_computed, spine};
use crate::model::{PathCondition, Test};

/// A lost check is held against this many new ones at most.
const MAX_CANDIDATES: usize = 500;

#[derive(Clone, Copy)]
pub enum CheckOutcome<'t> {
    Kept,
    /// It demands as much, of another value or through another interface.
    Changed(Item<'t>),
    Obstructed(&'t PathCondition),
    Weakened(Item<'t>),
    /// Another subject or other inputs took its place.
    Replaced(Item<'t>),
    Missing,
}

impl fmt::Display for CheckOutcome<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Kept => write!(f, "is kept in another spelling"),
            Self::Changed(new) => write!(f, "became {new}, which asks as much"),
            Self::Obstructed(it) => write!(f, "now depends on line {}", it.place.lines.start()),
            Self::Weakened(new) => write!(f, "became {new}, which asks less"),
            Self::Replaced(new) => write!(f, "gave way to {new}, which is about something else"),
            Self::Missing => write!(f, "has no counterpart"),
        }
    }
}

pub struct LossClassifier<'t, 'r>(pub Matcher<'t, 'r>);

impl<'t> LossClassifier<'t, '_> {
    pub fn outcomes(mut self, open: Vec<Item<'t>>) -> Vec<(Item<'t>, CheckOutcome<'t>)> {
        let mut outcomes: Vec<_> = open
            .into_iter()
            .map(|old| (old, CheckOutcome::Missing))
            .collect();
        for step in [
            Self::obstructed,
            Self::rewritten,
            Self::altered,
            Self::replaced,
        ] {
            let open = outcomes
                .iter_mut()
                .filter(|(_, outcome)| matches!(outcome, CheckOutcome::Missing));
            open.for_each(|(old, outcome)| {
                *outcome = step(&mut self, old).unwrap_or(CheckOutcome::Missing)
            });
        }
        for (old, outcome) in &outcomes {
            debug!("{old} {outcome}");
        }
        outcomes.retain(|(_, outcome)| !matches!(outcome, CheckOutcome::Kept));
        outcomes
    }

    fn item(&self, at: usize) -> Item<'t> {
        self.0.pool.items[at]
    }

    fn spend(&mut self, at: usize) -> Item<'t> {
        self.0.pool.is_used[at] = true;
        self.item(at)
    }

    fn subject_diff<'s>(&'s self, old: &Item<'s>, new: &Item<'s>) -> SubjectDiff<'s> {
        SubjectDiff {
            production: self.0.impact.production(),
            tests: [old.test, new.test],
        }
    }

    fn obstructed(&mut self, old: &Item<'t>) -> Option<CheckOutcome<'t>> {
        let candidates = self.0.pool.unused(self.0.pool.with_claim(old.claim()));
        let at = candidates.min_by_key(|&at| !self.0.is_successor(old, &self.item(at)))?;
        let new = self.spend(at);
        let is_synchronous = || {
            spine(&new.claim().subject)
                .any(|link| self.0.impact.production().has_new_signature(&link.label))
        };
        Some(match new.new_condition(old) {
            Some(condition) => CheckOutcome::Obstructed(condition),
            None if is_synchronous() => CheckOutcome::Changed(new),
            None => CheckOutcome::Weakened(new),
        })
    }

    /// The unused checks of the test that `old` became, and of new tests with the same assertion.
    fn candidates(&self, old: &Item) -> Vec<usize> {
        let pool = &self.0.pool;
        let is_new_home = |&at: &usize| {
            let new = self.item(at);
            let is_alike = new.check.written == old.check.written
                || new.claim().expected == old.claim().expected;
            is_alike && self.0.is_fresh(&new)
        };
        let own = pool.unused(pool.of_test(self.0.successor(old)));
        own.chain(pool.unused(0..pool.items.len()).filter(is_new_home))
            .take(MAX_CANDIDATES)
            .collect()
    }

    /// How far the subject of `new` is from that of `old`, if it is asked for as much.
    fn change(&self, old: &Item, new: &Item) -> Option<SubjectChange> {
        let (before, after, subject_diff) = (old.claim(), new.claim(), self.subject_diff(old, new));
        let is_same_demand =
            || before.is(after.relation, after.holds) && !after.expected.contains(&after.subject);
        let expected = match strength::weigh(before, after) {
            Weight::Covers => SubjectChange::Harmless,
            _ if is_same_demand() && subject_diff.constructs(&before.expected, &after.expected) => {
                SubjectChange::Follows
            }
            Weight::Changed if is_same_demand() => {
                subject_diff.expectation(&before.expected, &after.expected)
            }
            _ => return None,
        };
        let change = (expected < SubjectChange::Lost)
            .then(|| subject_diff.subject(&before.subject, &after.subject))?;
        Some(change.max(expected)).filter(|change| *change < SubjectChange::Lost)
    }

    /// The same demand of a subject that is spelled or prepared otherwise.
    fn rewritten(&mut self, old: &Item<'t>) -> Option<CheckOutcome<'t>> {
        let changes = self
            .candidates(old)
            .into_iter()
            .filter_map(|at| Some((self.change(old, &self.item(at))?, at)));
        let (change, at) = changes.min_by_key(|(change, _)| *change)?;
        let new = self.spend(at);
        Some(match (new.new_condition(old), change) {
            (Some(condition), _) => CheckOutcome::Obstructed(condition),
            (_, SubjectChange::Harmless) => CheckOutcome::Kept,
            _ => CheckOutcome::Changed(new),
        })
    }

    /// `None` where the subjects are too far apart.
    fn weight(&self, old: &Item, new: &Item) -> Option<Weight> {
        let (before, after) = (old.claim(), new.claim());
        let is_part = spine(&after.subject)
            .skip(1)
            .any(|link| *link == before.subject);
        let is_same = || {
            self.subject_diff(old, new)
                .subject(&before.subject, &after.subject)
                < SubjectChange::Lost
        };
        let by_subject = || is_same().then(|| strength::weigh(before, after));
        self.0
            .weigh(old, new)
            .or(is_part.then_some(Weight::Weaker))
            .or_else(by_subject)
    }

    /// Another demand of the same subject.
    fn altered(&mut self, old: &Item<'t>) -> Option<CheckOutcome<'t>> {
        let (pool, before) = (&self.0.pool, old.claim());
        let is_own = |&at: &usize| {
            self.0.is_successor(old, &self.item(at)) || self.0.is_fresh(&self.item(at))
        };
        let relatives = pool
            .unused(pool.relatives(before))
            .filter(is_own)
            .take(MAX_CANDIDATES);
        let rank = |at: usize| {
            let new = self.item(at);
            Some((
                self.weight(old, &new)?,
                before.subject != new.claim().subject,
                at,
            ))
        };
        let (weight, is_other_subject, at) = self
            .candidates(old)
            .into_iter()
            .chain(relatives)
            .filter_map(rank)
            .min()?;
        let new = self.item(at);
        // What a call now gives stands for its error's type and for its message.
        self.0.pool.is_used[at] = !is_other_subject && before.relation != Relation::Throws;
        Some(match (weight, new.new_condition(old)) {
            (Weight::Weaker, _) => CheckOutcome::Weakened(new),
            (_, Some(condition)) => CheckOutcome::Obstructed(condition),
            _ if self.0.weigh(old, &new) == Some(Weight::Covers) || is_extended(old, &new) => {
                CheckOutcome::Kept
            }
            _ => CheckOutcome::Changed(new),
        })
    }

    /// What stands in its place, to show beside it.
    fn replaced(&mut self, old: &Item<'t>) -> Option<CheckOutcome<'t>> {
        let likeness = |&at: &usize| {
            let new = self.item(at).check;
            (
                new.written != old.check.written,
                new.claim.expected != old.claim().expected,
            )
        };
        let own = self
            .0
            .pool
            .unused(self.0.pool.of_test(self.0.successor(old)));
        let at = own
            .filter(|&at| !self.item(at).check.is_incidental)
            .min_by_key(likeness)?;
        Some(CheckOutcome::Replaced(self.spend(at)))
    }
}

/// The expected value keeps all that it had, and gains only what the test now puts in.
fn is_extended(old: &Item, new: &Item) -> bool {
    let (before, after) = (&old.claim().expected, &new.claim().expected);
    let mut kept = words(before).into_iter().peekable();
    let mut added = words(after);
    added.retain(|word| kept.next_if_eq(word).is_none());
    let inputs = |test: &Test| -> Vec<_> { test.effects.iter().flat_map(words).collect() };
    let is_put_in = || {
        let (earlier, now) = (inputs(old.test).concat(), inputs(new.test).concat());
        now.len() > earlier.len()
            && added.iter().any(|word| !earlier.contains(word))
            && added.iter().all(|word| now.contains(word))
    };
    !is_computed(after) && kept.peek().is_none() && is_put_in()
}

fn words(value: &Term) -> Vec<String> {
    let texts = value
        .walk()
        .filter(|part| matches!(part.op, Op::Text | Op::Number));
    let words = texts.flat_map(|text| text.label.split(|c: char| !c.is_alphanumeric()));
    words
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}
