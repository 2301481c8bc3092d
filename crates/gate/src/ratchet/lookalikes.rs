//! Finds the few debts that may descend from an allowance, without comparing every pair.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::debt::Debt;

const HASHES_PER_DEBT: usize = 32;
/// Bounds the work for a hash that nearly all code has.
const DEBTS_PER_HASH: usize = 32;
const MOST_CANDIDATES: usize = 48;

pub struct Lookalikes<'a, 's> {
    debts: &'a [Debt<'s>],
    /// Smallest debt first, the order in which allowances come to ask.
    by_clue: FxHashMap<u64, VecDeque<usize>>,
}

impl<'a, 's> Lookalikes<'a, 's> {
    pub fn index(debts: &'a [Debt<'s>], mut open: Vec<usize>) -> Self {
        open.sort_by_key(|&at| debts[at].item.value);
        let mut by_clue = FxHashMap::<_, VecDeque<_>>::default();
        for at in open {
            for clue in clues(&debts[at], HASHES_PER_DEBT) {
                by_clue.entry(clue).or_default().push_back(at);
            }
        }
        Self { debts, by_clue }
    }

    /// Likeliest first.
    pub fn of(&mut self, allowance: &Debt, is_open: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut hits = FxHashMap::<usize, u32>::default();
        for clue in clues(allowance, usize::MAX) {
            let Some(debts) = self.by_clue.get_mut(&clue) else {
                continue;
            };
            while debts.pop_front_if(|debt| !is_open(*debt)).is_some() {}
            let near = debts.iter().take(DEBTS_PER_HASH);
            for &debt in near.filter(|&&debt| is_open(debt)) {
                *hits.entry(debt).or_default() += 1;
            }
        }
        let mut ranked: Vec<_> = hits.into_iter().collect();
        ranked.sort_by_key(|&(at, hits)| (Reverse((hits, self.debts[at].item.value)), at));
        ranked.truncate(MOST_CANDIDATES);
        ranked.into_iter().map(|(at, _)| at).collect()
    }
}

fn clues(debt: &Debt, most_hashes: usize) -> impl Iterator<Item = u64> {
    let far = debt.far.iter().map(|far| far.print());
    let prints = [debt.own.print()].into_iter().chain(far);
    let hashes = prints.flat_map(move |print| print.hashes().iter().take(most_hashes));
    let names = [debt.short_name(), &debt.item.place.path];
    let names = names.map(|name| FxBuildHasher.hash_one(name));
    hashes.map(|&hash| u64::from(hash)).chain(names)
}
