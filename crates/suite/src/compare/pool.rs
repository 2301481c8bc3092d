//! The checks of one side, and the ways to look them up.

use rustc_hash::FxHashMap;

use super::base_conditions::BaseConditions;
use super::pairing::TestWithRows;
use crate::model::claim::Claim;
use crate::model::value::spine;
use crate::model::{Check, ConditionKind, PathCondition, Test};

/// How far down a subject's chain its relatives are looked for.
pub const MAX_LINKS: usize = 8;

#[derive(Clone, Copy)]
pub struct Item<'t> {
    pub test: &'t Test,
    pub check: &'t Check,
    pub family: usize,
}

impl<'t> Item<'t> {
    pub fn all(families: &[TestWithRows<'t>]) -> Vec<Self> {
        let runs = families.iter().enumerate();
        let runs = runs.flat_map(|(family, it)| it.runs.iter().map(move |&test| (family, test)));
        runs.flat_map(|(family, test)| {
            test.checks.iter().map(move |check| Item {
                test,
                check,
                family,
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
    pub fn new_obstacle(&self, old: &Item) -> Option<&'t PathCondition> {
        self.conditions().next()?;
        let base_conditions = BaseConditions::new(old.conditions());
        let callbacks = |item: &Item| {
            item.conditions()
                .filter(|guard| guard.kind == ConditionKind::Callback)
                .count()
        };
        let has_no_more_callbacks = callbacks(self) <= callbacks(old);
        let is_other_callback =
            |guard: &PathCondition| guard.kind == ConditionKind::Callback && has_no_more_callbacks;
        self.conditions()
            .find(|guard| !is_other_callback(guard) && !base_conditions.allows(guard, self.test))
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
    by_family: Index<usize>,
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
            pool.by_family.entry(item.family).or_default().push(at);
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

    pub fn of_family(&self, family: Option<usize>) -> impl Iterator<Item = usize> {
        family
            .and_then(|family| self.by_family.get(&family))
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
