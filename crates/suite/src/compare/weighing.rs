//! Whether one check asks as much as another, by its claim and by what the code and its test add.

use super::pool::Item;
use super::strength::{self, Weight};
use crate::impact::ChangeImpact;
use crate::model::claim::{Claim, Relation};

/// `None` where the checks are about different things.
pub fn weigh(impact: &ChangeImpact, old: &Item, new: &Item) -> Option<Weight> {
    let weight = strength::relate(old.claim(), new.claim())?;
    Some(with_lineage(impact, weight, old, new).max(at_best(old, new)))
}

/// Takes the two subjects to be the same.
pub fn weigh_as_one(impact: &ChangeImpact, old: &Item, new: &Item) -> Weight {
    let weight = strength::weigh(old.claim(), new.claim());
    with_lineage(impact, weight, old, new).max(at_best(old, new))
}

/// Of two types that the project defines, the one that derives from the other asks more.
fn with_lineage(impact: &ChangeImpact, weight: Weight, old: &Item, new: &Item) -> Weight {
    let (before, after) = (old.claim(), new.claim());
    let are_types = matches!(before.relation, Relation::Throws | Relation::Instance)
        && after.is(before.relation, true);
    let derives = |narrow: &Claim, wide: &Claim| {
        impact
            .lookup(&new.test.place.source.path)
            .derives(&narrow.expected.label, &wide.expected.label)
    };
    match weight {
        Weight::Changed if are_types && derives(before, after) => Weight::Weaker,
        Weight::Changed if are_types && derives(after, before) => Weight::Covers,
        _ => weight,
    }
}

/// A value that is held against what it had been reads as if it were held against itself. That asks
/// more than such a check does, and is not implied by one against something else that is worked out.
pub fn at_best(old: &Item, new: &Item) -> Weight {
    let (before, after) = (old.claim(), new.claim());
    if old.check.has_one_side {
        Weight::Covers
    } else if new.check.has_one_side {
        Weight::Weaker
    } else if before.subject == before.expected
        && after.subject != after.expected
        && !after.expected.is_data
    {
        Weight::Changed
    } else {
        Weight::Covers
    }
}
