//! A check that a later one of its test implies could be deleted, so it shares that one's fate.

use tracing::debug;

use super::matching::{Matcher, may_imply};
use super::pool::Item;
use super::strength::{Weight, relate};
use crate::model::claim::{Claim, Relation};

/// A guard stands no more checks than this before the one that needs it.
const MAX_GUARDED: usize = 4;

pub fn strike_out(matcher: &Matcher, open: &mut Vec<Item>) {
    open.retain(|old| !guards_another(matcher, old) && !only_opens_its_assertion(old));
}

/// That a call fails, in an assertion that goes on to say how.
fn only_opens_its_assertion(old: &Item) -> bool {
    let implies = |it: &Claim| it != old.claim() && relate(old.claim(), it) == Some(Weight::Covers);
    old.claim().is(Relation::Throws, true) && old.test.claims_with(old.check).any(implies)
}

fn guards_another(matcher: &Matcher, old: &Item) -> bool {
    let checks = &old.test.checks;
    let at = checks.element_offset(old.check).unwrap_or(checks.len());
    let implies = |later: &Item| {
        !later.check.is_incidental
            && may_imply(later, old)
            && matcher.weigh(old, later) == Some(Weight::Covers)
            && later.new_condition(old).is_none()
    };
    let later = checks.iter().skip(at + 1).take(MAX_GUARDED);
    let found = later.map(|check| Item { check, ..*old }).find(implies);
    found
        .inspect(|it| debug!("{old} is implied by {it}"))
        .is_some()
}
