//! The steps that lead to a check, and the runs that still take them.
//!
//! New work comes with new checks. Where a test still goes the whole way to a check and no longer
//! makes it, those of another case are no form of it.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_syntax::suite::Term;

use super::pairing::TestWithRows;
use super::pool::Item;
use crate::impact::words;
use crate::model::value::is_print;
use crate::model::{Check, Test};

/// So many of the last steps before a check tell its case from others.
const MOST_STEPS: usize = 32;

type Hashes = Rc<FxHashSet<u64>>;

/// What has been worked out of a thing, by its address.
struct Known<T>(RefCell<FxHashMap<*const T, Hashes>>);

impl<T> Default for Known<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T> Known<T> {
    fn get<I: IntoIterator<Item = u64>>(&self, of: &T, work: impl FnOnce() -> I) -> Hashes {
        let mut known = self.0.borrow_mut();
        let entry = known.entry(of);
        Rc::clone(entry.or_insert_with(|| Rc::new(work().into_iter().collect())))
    }
}

#[derive(Default)]
pub struct Scenes<'t> {
    leading: Known<Check>,
    asked: Known<Test>,
    of_run: Known<Test>,
    of_test: Known<TestWithRows<'t>>,
}

impl<'t> Scenes<'t> {
    /// Whether `test` still takes each step that led to `old`, of which there was one at least.
    pub fn stands_in(&self, old: &Item, test: &TestWithRows<'t>) -> bool {
        let effects = || test.runs.iter().flat_map(|it| &it.effects);
        let steps = self.leading_to(old);
        !steps.is_empty() && steps.is_subset(&self.of_test.get(test, || effects().map(hash)))
    }

    pub fn is_shared_by(&self, old: &Item, run: &Test) -> bool {
        let taken = self.of_run.get(run, || run.effects.iter().map(hash));
        self.leading_to(old).is_subset(&taken)
    }

    /// Without what only other checks ask.
    fn leading_to(&self, &Item { test, check, .. }: &Item) -> Hashes {
        self.leading.get(check, || {
            let asked = self.asked.get(test, || parts_of(&test.checks));
            let own = FxHashSet::from_iter(parts_of(std::slice::from_ref(check)));
            let leads =
                |it: &&Term| !is_print(it) && (own.contains(&it.hash) || !asked.contains(&it.hash));
            let earlier = test.effects.get(test.ambient_effects..check.effects_before);
            let last = earlier.unwrap_or_default().iter().rev().filter(leads);
            Vec::from_iter(last.take(MOST_STEPS).map(hash))
        })
    }
}

fn parts_of(checks: &[Check]) -> impl Iterator<Item = u64> {
    let claims = checks
        .iter()
        .filter(|it| !it.is_incidental)
        .map(|it| &it.claim);
    words::parts(claims.flat_map(|it| [&it.subject, &it.expected])).map(hash)
}

fn hash(term: &Term) -> u64 {
    term.hash
}
