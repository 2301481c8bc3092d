//! A check that a later one of its test implies could be deleted, so it shares that one's fate.

use tracing::debug;

use super::matching::{Matcher, may_imply};
use super::pool::Item;
use super::strength::{Weight, relate};
use crate::model::claim::{Claim, Relation};

/// A guard stands no more checks than this before the one that needs it.
const MAX_GUARDED: usize = 4;

pub fn strike_out(matcher: &Matcher, open: &mut Vec<Item>) {
    let guards = Vec::from_iter((0..open.len()).map(|at| guards_another(matcher, open, at)));
    let mut guards = guards.into_iter();
    open.retain(|old| guards.next() == Some(false) && !only_opens_its_assertion(old));
}

/// That a call fails, in an assertion that goes on to say how.
fn only_opens_its_assertion(old: &Item) -> bool {
    let implies = |it: &Claim| it != old.claim() && relate(old.claim(), it) == Some(Weight::Covers);
    old.claim().is(Relation::Throws, true) && old.test.claims_with(old.check).any(implies)
}

fn guards_another(matcher: &Matcher, open: &[Item], at: usize) -> bool {
    let old = &open[at];
    let implies = |later: &&Item| {
        std::ptr::eq(later.test, old.test)
            && matcher.weigh(old, later) == Some(Weight::Covers)
            && later.new_condition(old).is_none()
            && may_imply(later, old)
    };
    let later = open[at + 1..].iter().take(MAX_GUARDED).find(implies);
    later
        .inspect(|it| debug!("{old} is implied by {it}"))
        .is_some()
}
