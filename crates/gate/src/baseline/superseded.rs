//! An item has one allowance. A waiver replaces the one that its item outgrew, which must not then
//! pass to other code.

use rustc_hash::FxHashSet;

use crate::Side;
use crate::ratchet::{Debt, FROM_RECORD, Key, RatchetRule};

/// The places of the replaced ones among `allowances`, whose first `waivers` are those of waivers.
pub(super) fn retired(
    scale: RatchetRule,
    side: &Side,
    debts: &[Debt],
    allowances: &[Debt],
    waivers: usize,
) -> Vec<usize> {
    if waivers == 0 {
        return Vec::new();
    }
    let debts = Vec::from_iter(debts.iter().filter(|debt| !scale.frees(side, debt)));
    let owners = Owners::new(&debts, &allowances[waivers..]);
    let mut replaced = Vec::new();
    for waiver in &allowances[..waivers] {
        let Some(owner) = owners.of(waiver) else {
            continue;
        };
        let is_outgrown = |at: &usize| {
            let earlier = &allowances[*at];
            earlier.item.value < waiver.item.value && owners.is_owner(owner, earlier)
        };
        let outgrown = (0..allowances.len()).filter(|at| !replaced.contains(at));
        let outgrown = outgrown.filter(is_outgrown);
        replaced.extend(outgrown.max_by_key(|&at| allowances[at].item.value));
    }
    replaced
}

/// Tells which debt an allowance was given for.
struct Owners<'a, 's> {
    debts: &'a [&'a Debt<'s>],
    live: FxHashSet<Key<'a>>,
    /// The debts that have no entry under their own name, as after a rename.
    strays: Vec<&'a Debt<'s>>,
}

impl<'a, 's> Owners<'a, 's> {
    fn new(debts: &'a [&'a Debt<'s>], entries: &[Debt]) -> Self {
        let recorded: FxHashSet<_> = entries.iter().map(|entry| entry.item.key()).collect();
        let strays = debts.iter().filter(|it| !recorded.contains(&it.item.key()));
        Self {
            debts,
            live: debts.iter().map(|debt| debt.item.key()).collect(),
            strays: strays.copied().collect(),
        }
    }

    /// The likest of its namesakes. A stray counts if there is none, or if it is of the very size.
    fn of(&self, allowance: &Debt) -> Option<&'a Debt<'s>> {
        let (key, value) = (allowance.item.key(), allowance.item.value);
        let is_gone = !self.live.contains(&key);
        let strays = self
            .strays
            .iter()
            .filter(|it| is_gone || it.item.value == value);
        let strays = strays.filter(|it| it.descent_from(allowance) >= FROM_RECORD);
        let namesakes = self.debts.iter().filter(|it| it.item.key() == key);
        let distance = |debt: &Debt| debt.item.value.abs_diff(value);
        strays.chain(namesakes).copied().max_by(|a, b| {
            let likeness = a
                .descent_from(allowance)
                .total_cmp(&b.descent_from(allowance));
            likeness.then(distance(b).cmp(&distance(a)))
        })
    }

    fn is_owner(&self, debt: &Debt, allowance: &Debt) -> bool {
        let key = allowance.item.key();
        let may_be = key == debt.item.key() || !self.live.contains(&key);
        may_be
            && self
                .of(allowance)
                .is_some_and(|owner| std::ptr::eq(owner, debt))
    }
}
