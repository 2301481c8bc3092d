//! Where a check stands among the assertions that its test keeps.
//!
//! An assertion that is rewritten stays where it was. One that is added elsewhere is new work.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::pool::Item;
use crate::model::{Check, Test};

/// The kept assertions before and after a check, as they are written.
type Slot = [Option<u64>; 2];

/// Those of all the checks of two runs, by the addresses of the runs.
#[derive(Default)]
pub struct Slots(RefCell<FxHashMap<[*const Test; 2], [Vec<Slot>; 2]>>);

impl Slots {
    pub fn are_same(&self, old: &Item, new: &Item) -> bool {
        let mut known = self.0.borrow_mut();
        let both = || [slots(old.test, new.test), slots(new.test, old.test)];
        let [before, after] = known.entry([old.test, new.test]).or_insert_with(both);
        let at = |it: &Item| it.test.checks.element_offset(it.check);
        at(old).map(|at| before[at]) == at(new).map(|at| after[at])
    }
}

fn slots(run: &Test, other: &Test) -> Vec<Slot> {
    let own = other.checks.iter().filter(|it| !it.is_incidental);
    let kept = FxHashSet::from_iter(own.map(|it| it.written));
    let last_kept = |last: &mut Option<u64>, check: &Check| {
        let earlier = *last;
        if kept.contains(&check.written) {
            *last = Some(check.written);
        }
        Some(earlier)
    };
    let after = Vec::from_iter(run.checks.iter().rev().scan(None, last_kept));
    let before = run.checks.iter().scan(None, last_kept);
    Vec::from_iter(before.zip(after.into_iter().rev()).map(Slot::from))
}
