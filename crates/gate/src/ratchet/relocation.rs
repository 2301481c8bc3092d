//! Debt that a change moves under an `[[override]]` with a laxer limit.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Debt, FROM_ANCESTOR, Item, Matcher, RatchetRule, Standing};
use crate::{Change, Side};

/// The offenders that grew as they moved, each with the limit that it left.
pub fn grown_under_laxer_limits<'s>(
    change: &Change<'s>,
    scale: RatchetRule,
    paths: &[Arc<str>],
) -> Vec<Debt<'s>> {
    if change.policy.overrides.is_empty() {
        return Vec::new();
    }
    let [before, after] = [change.base, change.new].map(|side| scale.items(side, paths));
    let mut departed = only_in(&before, &after, change.base);
    departed.retain(|was| was.item.excess() > 0 && !scale.frees(change.base, was));
    let Some(limit) = departed.iter().map(|was| was.item.limit).min() else {
        return Vec::new();
    };
    let mut arrived = only_in(&after, &before, change.new);
    arrived.retain(|debt| debt.item.excess() == 0 && debt.item.value > limit);
    arrived.iter_mut().for_each(|debt| debt.item.limit = limit);
    let mut matcher = Matcher::new(&arrived, &departed);
    matcher.follow(FROM_ANCESTOR, |_| true);
    let has_grown = |(debt, standing): &(&Debt, Standing)| matches!(*standing, Standing::Open(Some(was)) if debt.item.value > departed[was].item.value);
    let grown = arrived.iter().zip(matcher.standings).filter(has_grown);
    grown.map(|(debt, _)| debt.clone()).collect()
}

fn only_in<'s>(items: &[Item], others: &[Item], side: &Side<'s>) -> Vec<Debt<'s>> {
    let known: FxHashSet<_> = others.iter().map(Item::key).collect();
    let lone = items.iter().filter(|item| !known.contains(&item.key()));
    lone.map(|item| Debt::live(item.clone(), side.files))
        .collect()
}
