//! The checks of one side, and the ways to look them up.

use std::fmt;

use rustc_hash::FxHashMap;

use super::base_conditions::BaseConditions;
use super::pairing::TestWithRows;
use crate::model::claim::Claim;
use crate::model::value::spine;
use crate::model::{Check, ConditionKind, PathCondition, Place, Test};

/// How far down a subject's chain its relatives are looked for.
pub const MAX_LINKS: usize = 8;

#[derive(Clone, Copy)]
pub struct Item<'t> {
    pub test: &'t Test,
    pub check: &'t Check,
    pub test_index: usize,
}

impl<'t> Item<'t> {
    pub fn all(tests: &[TestWithRows<'t>]) -> Vec<Self> {
        let runs = tests.iter().enumerate();
        let runs =
            runs.flat_map(|(test_index, it)| it.runs.iter().map(move |&test| (test_index, test)));
        runs.flat_map(|(test_index, test)| {
            test.checks.iter().map(move |check| Item {
                test,
                check,
                test_index,
            })
        })
        .collect()
    }

    pub fn claim(&self) -> &'t Claim {
        &self.check.claim
    }

    fn conditions(&self) -> impl Iterator<Item = &'t PathCondition> + use<'t> {
        self.test.conditions.iter().chain(&self.check.conditions)
    }

    pub fn is_live(&self) -> bool {
        !self.conditions().any(PathCondition::is_never_true)
    }

    /// What stands in the way of `self` and did not in that of `old`.
    pub fn new_condition(&self, old: &Item) -> Option<&'t PathCondition> {
        self.conditions().next()?;
        let base_conditions = BaseConditions::new(old.conditions());
        let callbacks = |item: &Item| {
            item.conditions()
                .filter(|condition| condition.kind == ConditionKind::Callback)
                .count()
        };
        let has_no_more_callbacks = callbacks(self) <= callbacks(old);
        let is_other_callback = |condition: &PathCondition| {
            condition.kind == ConditionKind::Callback && has_no_more_callbacks
        };
        self.conditions().find(|condition| {
            !is_other_callback(condition) && !base_conditions.allows(condition, self.test)
        })
    }
}

type Index<K> = FxHashMap<K, Vec<usize>>;

#[derive(Default)]
pub struct Pool<'t> {
    pub items: Vec<Item<'t>>,
    pub is_used: Vec<bool>,
    by_claim: Index<u64>,
    /// By each link in the chain of the subject.
    by_subject: Index<u64>,
    by_test: Index<usize>,
}

impl<'t> Pool<'t> {
    pub fn new(items: Vec<Item<'t>>) -> Self {
        let mut pool = Self::default();
        for (at, item) in items.iter().enumerate() {
            let claim = item.claim();
            let turned = claim.turned().filter(|turned| turned.key() != claim.key());
            for claim in turned.iter().chain([claim]) {
                pool.by_claim.entry(claim.key()).or_default().push(at);
            }
            for link in spine(&claim.subject).take(MAX_LINKS) {
                pool.by_subject.entry(link.hash).or_default().push(at);
            }
            pool.by_test.entry(item.test_index).or_default().push(at);
        }
        Self {
            is_used: vec![false; items.len()],
            items,
            ..pool
        }
    }

    pub fn with_claim(&self, claim: &Claim) -> impl Iterator<Item = usize> + use<'_> {
        self.by_claim
            .get(&claim.key())
            .into_iter()
            .flatten()
            .copied()
    }

    pub fn of_test(&self, test_index: Option<usize>) -> impl Iterator<Item = usize> {
        test_index
            .and_then(|test_index| self.by_test.get(&test_index))
            .into_iter()
            .flatten()
            .copied()
    }

    /// The checks about the subject of `claim`, about a part of it, or about its whole.
    pub fn relatives(&self, claim: &Claim) -> impl Iterator<Item = usize> {
        let links = spine(&claim.subject).take(MAX_LINKS);
        links
            .filter_map(|link| self.by_subject.get(&link.hash))
            .flatten()
            .copied()
    }

    pub fn unused(&self, places: impl Iterator<Item = usize>) -> impl Iterator<Item = usize> {
        places.filter(|&at| !self.is_used[at])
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
