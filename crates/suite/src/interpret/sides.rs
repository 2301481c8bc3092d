//! Reads the two sides of a file in the same detail.
//!
//! A test that is spelled out on one side and read as written on the other would seem to have lost
//! all its checks. So where either side spends a budget, both are read in the lesser detail.

use rustc_hash::{FxHashMap, FxHashSet};

use super::effort::Detail;
use crate::model::Test;

/// The detail of a file's top level, and of each test that has less than the full one.
#[derive(Clone, Default, PartialEq)]
pub struct Details {
    pub top_level: Detail,
    pub tests: FxHashMap<String, Detail>,
}

impl Details {
    pub fn of(&self, test: &str) -> Detail {
        self.tests.get(test).copied().unwrap_or_default()
    }

    pub fn lower(&mut self, test: &str, detail: Detail) {
        if detail > self.of(test) {
            self.tests.insert(test.to_owned(), detail);
        }
    }
}

/// The tests of one side, and the detail that they could be read in.
#[derive(Default)]
pub struct Reading {
    pub tests: Vec<Test>,
    pub details: Details,
}

/// `read` gives both sides, in no more detail than it is told.
pub fn alike(read: impl Fn(&Details) -> Option<[Reading; 2]>) -> Option<[Vec<Test>; 2]> {
    let mut wanted = Details::default();
    // A top level in less detail may name its tests otherwise, which takes one more round.
    for _ in 0..2 {
        let sides = read(&wanted)?;
        wanted = least(&sides);
        if sides.iter().all(|side| has(side, &wanted)) {
            return Some(sides.map(|side| side.tests));
        }
    }
    Some(read(&wanted)?.map(|side| side.tests))
}

fn has(side: &Reading, wanted: &Details) -> bool {
    let is_alike = |test: &Test| side.details.of(&test.name) == wanted.of(&test.name);
    side.details.top_level == wanted.top_level && side.tests.iter().all(is_alike)
}

fn least([before, after]: &[Reading; 2]) -> Details {
    let mut least = before.details.clone();
    least.top_level = least.top_level.max(after.details.top_level);
    for (test, detail) in &after.details.tests {
        least.lower(test, *detail);
    }
    // One test that went and one that came may be the same, renamed.
    if let ([old], [new]) = (&only_in(before, after)[..], &only_in(after, before)[..]) {
        let detail = least.of(old).max(least.of(new));
        least.lower(old, detail);
        least.lower(new, detail);
    }
    least
}

fn only_in<'r>(side: &'r Reading, other: &'r Reading) -> Vec<&'r str> {
    let names = |side: &'r Reading| FxHashSet::from_iter(side.tests.iter().map(|it| &*it.name));
    names(side).difference(&names(other)).copied().collect()
}
