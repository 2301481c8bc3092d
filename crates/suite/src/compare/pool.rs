//! The checks of one side, and the ways to look them up.

use std::cell::Cell;
use std::fmt;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::base_conditions::BaseConditions;
use super::pairing::TestWithRows;
use crate::model::claim::Claim;
use crate::model::value::spine;
use crate::model::{Check, ConditionKind, PathCondition, Place, Test};

/// How far down a subject's chain its relatives are looked for.
const MAX_LINKS: usize = 8;

/// A check, with the run and the test that make it.
#[derive(Clone, Copy)]
pub struct Item<'t> {
    pub test: &'t Test,
    pub check: &'t Check,
    pub test_index: usize,
}

impl<'t> Item<'t> {
    pub fn all(tests: &[TestWithRows<'t>]) -> Vec<Self> {
        let mut items = Vec::new();
        for (test_index, rows) in tests.iter().enumerate() {
            for &test in &rows.runs {
                items.extend(test.checks.iter().map(|check| Item {
                    test,
                    check,
                    test_index,
                }));
            }
        }
        items
    }

    pub fn claim(&self) -> &'t Claim {
        &self.check.claim
    }

    pub fn conditions(&self) -> impl Iterator<Item = &'t PathCondition> + use<'t> {
        self.test.conditions.iter().chain(&self.check.conditions)
    }

    pub fn is_live(&self) -> bool {
        !self.conditions().any(PathCondition::is_never_true)
    }

    /// What stands in the way of `self` and did not in that of `old`.
    pub fn new_condition(&self, old: &Item) -> Option<&'t PathCondition> {
        self.conditions().next()?;
        let base = BaseConditions::new(old.conditions());
        self.new_conditions(old, &base).next()
    }

    /// `base` holds the conditions of `old`.
    pub fn new_conditions(
        &self,
        old: &Item,
        base: &BaseConditions,
    ) -> impl Iterator<Item = &'t PathCondition> {
        let is_callback = |it: &&PathCondition| it.kind == ConditionKind::Callback;
        let callbacks = |item: &Item| item.conditions().filter(is_callback).count();
        let has_more_callbacks = callbacks(self) > callbacks(old);
        self.conditions().filter(move |it| {
            (has_more_callbacks || !is_callback(it)) && !base.allows(it, self.test)
        })
    }
}

impl fmt::Display for Item<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Place { source, lines } = &self.check.place;
        write!(
            f,
            "`{}` ({}:{})",
            source.quote(lines),
            source.path,
            lines.start()
        )
    }
}

/// What checks are looked up by. A `usize` is the index of a test.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key {
    Claim(u64),
    ClaimIn(usize, u64),
    /// With the history of the check first.
    ClaimAfter(u64, u64),
    Subject(u64),
    SubjectIn(usize, u64),
    /// A link in the chain of the subject, below the subject itself.
    Whole(u64),
    Test(usize),
    Written(u64),
    WrittenIn(usize, u64),
    Expected(u64),
    ExpectedIn(usize, u64),
}

#[derive(Default)]
struct Bucket {
    /// Most keys have one.
    places: SmallVec<[usize; 2]>,
    /// Those before it are used, so that many equal checks are not gone through again and again.
    first_unused: Cell<usize>,
}

pub struct Pool<'t> {
    pub items: Vec<Item<'t>>,
    is_used: Vec<bool>,
    /// The places of the used checks, in the order of their use.
    spent: Vec<usize>,
    buckets: FxHashMap<Key, Bucket>,
}

impl<'t> Pool<'t> {
    pub fn new(items: Vec<Item<'t>>) -> Self {
        let mut buckets = FxHashMap::<_, Bucket>::default();
        for (at, item) in items.iter().enumerate() {
            for key in keys(item) {
                buckets.entry(key).or_default().places.push(at);
            }
        }
        Self {
            is_used: vec![false; items.len()],
            spent: Vec::new(),
            items,
            buckets,
        }
    }

    pub fn all(&self, key: Key) -> impl Iterator<Item = usize> + use<'_> {
        self.buckets
            .get(&key)
            .into_iter()
            .flat_map(|it| &it.places)
            .copied()
    }

    pub fn unused(&self, key: Key) -> impl Iterator<Item = usize> + use<'_, 't> {
        let rest = self.buckets.get(&key).map_or(&[][..], |bucket| {
            let rest = &bucket.places[bucket.first_unused.get()..];
            let used = rest.iter().take_while(|&&at| self.is_used[at]).count();
            bucket.first_unused.set(bucket.first_unused.get() + used);
            &rest[used..]
        });
        rest.iter().copied().filter(|&at| !self.is_used[at])
    }

    pub fn holds(&self, key: Key, at: usize) -> bool {
        let bucket = self.buckets.get(&key);
        bucket.is_some_and(|it| it.places.binary_search(&at).is_ok())
    }

    pub fn is_used(&self, at: usize) -> bool {
        self.is_used[at]
    }

    /// From here on it stands for no other check.
    pub fn spend(&mut self, at: usize) -> Item<'t> {
        self.is_used[at] = true;
        self.spent.push(at);
        self.items[at]
    }

    pub fn mark(&self) -> usize {
        self.spent.len()
    }

    /// Makes some of the checks that were spent since `mark` unused again.
    pub fn release(&mut self, mark: usize, is_chosen: impl Fn(&Item) -> bool) {
        for at in self.spent.split_off(mark) {
            self.is_used[at] = !is_chosen(&self.items[at]);
        }
        self.buckets.values().for_each(|it| it.first_unused.set(0));
    }
}

/// The keys of the checks about the subject of `claim`, about its wholes, or about its parts.
pub fn relatives(claim: &Claim) -> impl Iterator<Item = Key> {
    let wholes = spine(&claim.subject).take(MAX_LINKS);
    let wholes = wholes.map(|link| Key::Subject(link.hash));
    wholes.chain([Key::Whole(claim.subject.hash)])
}

fn keys<'t>(item: &Item<'t>) -> impl Iterator<Item = Key> + use<'t> {
    let (claim, test, written) = (item.claim(), item.test_index, item.check.written);
    let history = item.check.history;
    let turned = claim
        .turned()
        .map(|it| it.key())
        .filter(|it| *it != claim.key());
    let claims = turned.into_iter().chain([claim.key()]);
    let wholes = spine(&claim.subject).take(MAX_LINKS).skip(1);
    let own = [
        Key::Subject(claim.subject.hash),
        Key::SubjectIn(test, claim.subject.hash),
        Key::Test(test),
        Key::Written(written),
        Key::WrittenIn(test, written),
        Key::Expected(claim.expected.hash),
        Key::ExpectedIn(test, claim.expected.hash),
    ];
    claims
        .flat_map(move |key| {
            [
                Key::Claim(key),
                Key::ClaimIn(test, key),
                Key::ClaimAfter(history, key),
            ]
        })
        .chain(wholes.map(|link| Key::Whole(link.hash)))
        .chain(own)
}
