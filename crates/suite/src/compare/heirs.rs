//! Whether a new test took the place of one whose title is gone, or only came beside it.
//!
//! The tests of a file are much alike, so one for new work would do for any of them. It is the heir
//! only of a test that it is more like than it is like each of those that stay.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use tracing::debug;

use super::lookalikes::Lookalikes;
use super::paired::PairedTests;
use super::pairing::TestWithRows;

/// So many points of likeness go to a test's successor, which shares half of what it did and checked.
const HEAD_START: usize = 10;

pub struct Heirs<'r, 't> {
    tests: &'r PairedTests<'t>,
    files: RefCell<FxHashMap<Arc<str>, File>>,
    known: RefCell<FxHashMap<(usize, usize), bool>>,
}

/// All the tests that a file of the base had, edited or not.
struct File {
    words: Lookalikes,
    /// The places of those whose title is gone, by their names.
    gone: FxHashMap<String, usize>,
    stays: Vec<bool>,
}

impl<'r, 't> Heirs<'r, 't> {
    pub fn new(tests: &'r PairedTests<'t>) -> Self {
        Self {
            tests,
            files: RefCell::default(),
            known: RefCell::default(),
        }
    }

    /// Whether a check of the test `old` may be rewritten as one of the test `new`.
    pub fn may_inherit(&self, old: usize, new: usize) -> bool {
        if self.tests.lives_on(old) {
            return true;
        }
        let mut known = self.known.borrow_mut();
        *known
            .entry((old, new))
            .or_insert_with(|| self.is_heir(old, new))
    }

    /// A test need not have its like, once the code has lost a name that no test which stays has.
    fn is_heir(&self, old: usize, new: usize) -> bool {
        let (before, after) = (&self.tests.base[old], &self.tests.new[new]);
        let (path, mut files) = (&before.first().place.source.path, self.files.borrow_mut());
        let file = files.entry(path.clone()).or_insert_with(|| self.file(path));
        let Some(own) = file.gone.get(&before.first().name) else {
            return true;
        };
        let likeness = file.words.likeness_to(after);
        let rivals = likeness.iter().filter(|it| file.stays[*it.0]);
        let is_outdated = || {
            let edit = self.tests.edit(old, new);
            let only_its = (file.words).only_in(before, after, |at| file.stays[at]);
            only_its.iter().any(|it| edit.reach().lost(it))
        };
        let head_start = HEAD_START * usize::from(self.tests.successors[old] == Some(new));
        let own = likeness.get(own).map(|it| it + head_start);
        let is_heir = own > rivals.map(|it| *it.1).max() || is_outdated();
        if !is_heir {
            debug!("test {after} is no heir of {before}, being as like a test that stays");
        }
        is_heir
    }

    fn file(&self, path: &Arc<str>) -> File {
        let runs = self.tests.impact.base_tests(path);
        let all = TestWithRows::gather(&runs);
        let compared = self.tests.base.iter().map(TestWithRows::first).enumerate();
        let gone =
            compared.filter(|(at, it)| it.place.source.path == *path && !self.tests.lives_on(*at));
        let gone = FxHashSet::from_iter(gone.map(|(_, it)| &it.name));
        let names = all.iter().map(|it| &it.first().name);
        File {
            words: Lookalikes::among(&Vec::from_iter(all.iter().enumerate())),
            stays: names.clone().map(|it| !gone.contains(it)).collect(),
            gone: names
                .cloned()
                .zip(0..)
                .filter(|it| gone.contains(&it.0))
                .collect(),
        }
    }
}
