//! Tells apart the items of one name in one file, such as a function's callbacks.

use crate::Change;
use crate::ratchet::{Debt, FROM_ANCESTOR, Item, take_fingerprints};

/// Each old item with the new one that it became. Where there is a choice, their code decides.
pub fn paired<'a>(
    change: &Change,
    old: &[&'a Item],
    new: &[&'a Item],
) -> Vec<(&'a Item, &'a Item)> {
    if old.is_empty() || old.len() == 1 && new.len() == 1 {
        return old.iter().copied().zip(new.iter().copied()).collect();
    }
    let (mut old_taken, mut new_taken) = (vec![false; old.len()], vec![false; new.len()]);
    let mut pairs = Vec::new();
    for (from, to) in likeliest_first(change, old, new) {
        if !old_taken[from] && !new_taken[to] {
            (old_taken[from], new_taken[to]) = (true, true);
            pairs.push((old[from], new[to]));
        }
    }
    pairs
}

/// Only the pairs with an offender in them, since no other bears on the debt.
fn likeliest_first(change: &Change, old: &[&Item], new: &[&Item]) -> Vec<(usize, usize)> {
    let [was, now] = [(old, change.base), (new, change.new)].map(|(items, side)| {
        Vec::from_iter(items.iter().map(|&it| Debt::live(it.clone(), side.files)))
    });
    take_fingerprints(was.iter().chain(&now));
    let pairs = (0..old.len()).flat_map(|from| (0..new.len()).map(move |to| (from, to)));
    let pairs = pairs.filter(|&(from, to)| old[from].excess() > 0 || new[to].excess() > 0);
    let mut scored = Vec::from_iter(pairs.map(|(from, to)| {
        let (one, other) = (was[from].own.print(), now[to].own.print());
        (one.share_in(other) + other.share_in(one), (from, to))
    }));
    scored.retain(|(likeness, _)| *likeness >= FROM_ANCESTOR);
    scored.sort_by_key(|(_, (from, to))| from.abs_diff(*to));
    scored.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    scored.into_iter().map(|(_, pair)| pair).collect()
}
