//! The assertions that a test had before. A further row makes each of them once more, and that pays
//! for no other.

use rustc_hash::{FxHashMap, FxHashSet};

use super::pairing::TestWithRows;
use crate::model::Check;

/// Those that are written in no more places than they were, each with the claims that it made.
pub struct OldAssertions(FxHashMap<u64, FxHashSet<u64>>);

impl OldAssertions {
    pub fn of(tests @ [old, _]: [&TestWithRows; 2]) -> Self {
        let [before, after] = tests.map(places);
        let is_no_more = |it: &&Check| {
            let now = after.get(&it.written);
            now.is_some_and(|now| now.len() <= before[&it.written].len())
        };
        let mut claims = FxHashMap::<_, FxHashSet<_>>::default();
        for check in old.checks().filter(is_no_more) {
            let made = claims.entry(check.written).or_default();
            made.insert(check.claim.key());
        }
        Self(claims)
    }

    /// Whether one of them makes `new`, for whatever row.
    pub fn make(&self, new: &Check) -> bool {
        self.0.contains_key(&new.written)
    }

    /// Whether that one made the very same claim before.
    pub fn repeat(&self, new: &Check) -> bool {
        let claims = self.0.get(&new.written);
        claims.is_some_and(|it| it.contains(&new.claim.key()))
    }
}

/// The lines at which each assertion is written.
fn places(test: &TestWithRows) -> FxHashMap<u64, FxHashSet<u32>> {
    let mut places = FxHashMap::<_, FxHashSet<_>>::default();
    for check in test.checks() {
        let lines = places.entry(check.written).or_default();
        lines.insert(*check.place.lines.start());
    }
    places
}
