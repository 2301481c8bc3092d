//! Finds for each check of the base one in the new snapshot that is at least as strong.
//!
//! A new check stands for one old check, so that a copy of a surviving assertion pays for
//! nothing. The exception is a true duplicate: the same claim after the same history.

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_grammars::testing::Op;

use super::claim::{Claim, Relation, claims};
use super::drift::{Drift, Surveyor};
use super::model::{Check, Guard, Obstacle, Test};
use super::pairing::Family;
use super::reach::Reach;
use super::strength::{self, Weight};
use super::value::spine;

#[derive(Clone, Copy)]
pub struct Item<'t> {
    pub test: &'t Test,
    pub check: &'t Check,
    pub family: usize,
}

impl<'t> Item<'t> {
    fn guards(&self) -> impl Iterator<Item = &'t Guard> + use<'t> {
        self.test.guards.iter().chain(&self.check.guards)
    }

    fn is_live(&self) -> bool {
        !self.guards().any(Guard::is_shut)
    }

    /// What stands in the way of `self` and did not in that of `old`.
    fn new_obstacle(&self, old: &Item) -> Option<&'t Guard> {
        let earlier: Vec<_> = old.guards().collect();
        let count = |item: &Item| {
            item.guards()
                .filter(|guard| guard.obstacle == Obstacle::Callback)
                .count()
        };
        let is_other_callback =
            |guard: &Guard| guard.obstacle == Obstacle::Callback && count(self) <= count(old);
        self.guards()
            .find(|guard| !guard.follows_from(&earlier) && !is_other_callback(guard))
    }
}

/// What became of a check.
#[derive(Clone, Copy)]
pub enum Fate<'t> {
    Kept,
    /// It demands as much, of another value or through another interface.
    Changed(Item<'t>),
    Obstructed(&'t Guard),
    Weakened(Item<'t>),
    /// Another subject or other inputs took its place.
    Replaced(Item<'t>),
    Missing,
}

/// The checks of the new side.
struct Pool<'t> {
    items: Vec<Item<'t>>,
    is_used: Vec<bool>,
    by_claim: FxHashMap<u64, Vec<usize>>,
    /// By each link in the chain of the subject.
    by_subject: FxHashMap<u64, Vec<usize>>,
    by_family: FxHashMap<usize, Vec<usize>>,
}

impl<'t> Pool<'t> {
    fn new(items: Vec<Item<'t>>) -> Self {
        let [mut by_claim, mut by_subject] =
            [const { FxHashMap::<u64, Vec<usize>>::with_hasher(rustc_hash::FxBuildHasher) }; 2];
        let mut by_family = FxHashMap::<usize, Vec<usize>>::default();
        for (at, item) in items.iter().enumerate() {
            let claim = &item.check.claim;
            let turned = claim.turned().filter(|turned| turned.key() != claim.key());
            turned
                .iter()
                .chain([claim])
                .for_each(|claim| by_claim.entry(claim.key()).or_default().push(at));
            spine(&claim.subject)
                .take(8)
                .for_each(|link| by_subject.entry(link.hash).or_default().push(at));
            by_family.entry(item.family).or_default().push(at);
        }
        Self {
            is_used: vec![false; items.len()],
            items,
            by_claim,
            by_subject,
            by_family,
        }
    }

    fn unused<'p>(&'p self, places: Option<&'p Vec<usize>>) -> impl Iterator<Item = usize> {
        places
            .into_iter()
            .flatten()
            .copied()
            .filter(|&at| !self.is_used[at])
    }
}

pub struct Matcher<'t, 'r> {
    pool: Pool<'t>,
    successors: &'r [Option<usize>],
    /// The families of the new side that some family of the base became.
    inherited: FxHashSet<usize>,
    reach: &'r Reach<'r>,
}

fn items<'t>(families: &[Family<'t>]) -> Vec<Item<'t>> {
    let runs = families
        .iter()
        .enumerate()
        .flat_map(|(family, it)| it.runs.iter().map(move |&test| (family, test)));
    runs.flat_map(|(family, test)| {
        test.checks.iter().map(move |check| Item {
            test,
            check,
            family,
        })
    })
    .collect()
}

/// The live checks of the base that were not kept, each with its fate.
pub fn fates<'t>(
    base: &[Family<'t>],
    new: &[Family<'t>],
    successors: &[Option<usize>],
    reach: &Reach,
) -> Vec<(Item<'t>, Fate<'t>)> {
    let inherited = successors.iter().flatten().copied().collect();
    let mut matcher = Matcher {
        pool: Pool::new(items(new)),
        successors,
        inherited,
        reach,
    };
    let mut open = items(base);
    open.retain(Item::is_live);
    for step in [Matcher::is_untouched, Matcher::stayed] {
        open.retain(|old| !step(&mut matcher, old));
    }
    open.retain(|old| !old.check.is_incidental);
    for step in [Matcher::is_duplicate, Matcher::moved] {
        open.retain(|old| !step(&mut matcher, old));
    }
    open.retain(|old| !matcher.is_outdone(old));
    let mut fates: Vec<_> = open.into_iter().map(|old| (old, Fate::Missing)).collect();
    for step in [
        Matcher::obstructed,
        Matcher::rewritten,
        Matcher::altered,
        Matcher::replaced,
    ] {
        let open = fates
            .iter_mut()
            .filter(|(_, fate)| matches!(fate, Fate::Missing));
        open.for_each(|(old, fate)| *fate = step(&mut matcher, old).unwrap_or(Fate::Missing));
    }
    fates.retain(|(_, fate)| !matches!(fate, Fate::Kept));
    fates
}

impl<'t> Matcher<'t, '_> {
    fn is_successor(&self, old: &Item, new: &Item) -> bool {
        self.successors[old.family] == Some(new.family)
    }

    /// The new checks with the same claim and nothing more in their way.
    fn equals(&self, old: &Item) -> impl Iterator<Item = (usize, &Item<'t>)> {
        let places = self
            .pool
            .by_claim
            .get(&old.check.claim.key())
            .into_iter()
            .flatten();
        places.map(|&at| (at, &self.pool.items[at]))
    }

    fn take(&mut self, old: &Item, accept: impl Fn(&Self, &Item) -> bool) -> bool {
        let mut candidates = self
            .equals(old)
            .filter(|(at, new)| !self.pool.is_used[*at] && accept(self, new));
        let found = candidates
            .find(|(_, new)| is_as_good(old, new))
            .map(|(at, _)| at);
        drop(candidates);
        found.inspect(|&at| self.pool.is_used[at] = true).is_some()
    }

    fn is_untouched(&mut self, old: &Item<'t>) -> bool {
        self.take(old, |matcher, new| {
            matcher.is_successor(old, new) && new.check.history == old.check.history
        })
    }

    fn stayed(&mut self, old: &Item<'t>) -> bool {
        self.take(old, |matcher, new| matcher.is_successor(old, new))
    }

    fn moved(&mut self, old: &Item<'t>) -> bool {
        self.take(old, |_, _| true)
    }

    /// A twin in an untouched test stands in for a test that went whole, not for a part of one.
    fn is_duplicate(&mut self, old: &Item<'t>) -> bool {
        let may_stand_in = |new: &Item| {
            self.successors[old.family].is_none()
                || self.is_successor(old, new)
                || !self.inherited.contains(&new.family)
        };
        let twin = self.equals(old).find(|(_, new)| {
            new.check.history == old.check.history && may_stand_in(new) && is_as_good(old, new)
        });
        twin.map(|(at, _)| at)
            .inspect(|&at| self.pool.is_used[at] = true)
            .is_some()
    }

    /// The unused checks about the subject of `old`, about a part of it, or about its whole.
    fn relatives(&self, old: &Item) -> Vec<usize> {
        let links = spine(&old.check.claim.subject).take(8);
        links
            .flat_map(|link| self.pool.unused(self.pool.by_subject.get(&link.hash)))
            .collect()
    }

    /// A new check that is stronger may stand for several old ones.
    fn is_outdone(&self, old: &Item) -> bool {
        let claim = &old.check.claim;
        let is_choice = claim.subject.is(Op::Binary, "or") && claim.holds;
        let choices = claim
            .subject
            .parts
            .iter()
            .filter(|_| is_choice)
            .flat_map(|choice| claims(choice, true, false));
        let mut narrowed = choices.filter_map(|choice| self.pool.by_claim.get(&choice.key()));
        let mut relatives = self
            .relatives(old)
            .into_iter()
            .map(|at| &self.pool.items[at]);
        narrowed.any(|places| self.pool.unused(Some(places)).next().is_some())
            || relatives.any(|new| {
                weigh(claim, &new.check.claim) == Some(Weight::Covers)
                    && new.new_obstacle(old).is_none()
            })
    }

    fn obstructed(&mut self, old: &Item<'t>) -> Option<Fate<'t>> {
        let candidates = self.equals(old).filter(|(at, _)| !self.pool.is_used[*at]);
        let (at, &new) = candidates.min_by_key(|(_, new)| !self.is_successor(old, new))?;
        self.pool.is_used[at] = true;
        let is_synchronous = || {
            spine(&new.check.claim.subject)
                .any(|link| self.reach.production().has_new_signature(&link.label))
        };
        Some(match new.new_obstacle(old) {
            Some(guard) => Fate::Obstructed(guard),
            None if is_synchronous() => Fate::Changed(new),
            None => Fate::Weakened(new),
        })
    }

    /// The unused checks of the test that `old` became, and of new tests with the same assertion.
    fn heirs(&self, old: &Item) -> Vec<usize> {
        let own = self.successors[old.family].and_then(|family| self.pool.by_family.get(&family));
        let is_new_home = |at: &usize| {
            let new = &self.pool.items[*at];
            !self.inherited.contains(&new.family)
                && (new.check.written == old.check.written
                    || new.check.claim.expected == old.check.claim.expected)
        };
        let elsewhere = (0..self.pool.items.len())
            .filter(|&at| !self.pool.is_used[at])
            .filter(is_new_home);
        self.pool.unused(own).chain(elsewhere).take(500).collect()
    }

    /// The same demand of a subject that is spelled or prepared otherwise.
    fn rewritten(&mut self, old: &Item<'t>) -> Option<Fate<'t>> {
        let surveyor = Surveyor {
            production: self.reach.production(),
        };
        let before = &old.check.claim;
        let drift = |at: usize| {
            let after = &self.pool.items[at].check.claim;
            let is_same_demand = before.is(after.relation, after.holds)
                && !before.expected.is_data
                && !after.expected.contains(&after.subject);
            let expected = match strength::weigh(before, after) {
                Weight::Covers => Drift::Harmless,
                Weight::Changed if is_same_demand => {
                    surveyor.subject(&before.expected, &after.expected)
                }
                _ => Drift::Lost,
            };
            (expected < Drift::Lost).then(|| {
                (
                    expected.max(surveyor.subject(&before.subject, &after.subject)),
                    at,
                )
            })
        };
        let (drift, at) = self
            .heirs(old)
            .into_iter()
            .filter_map(drift)
            .min_by_key(|(drift, _)| *drift)
            .filter(|(drift, _)| *drift < Drift::Lost)?;
        let new = self.pool.items[at];
        self.pool.is_used[at] = true;
        Some(match (new.new_obstacle(old), drift) {
            (Some(guard), _) => Fate::Obstructed(guard),
            (_, Drift::Harmless) => Fate::Kept,
            _ => Fate::Changed(new),
        })
    }

    /// Another demand of the same subject.
    fn altered(&mut self, old: &Item<'t>) -> Option<Fate<'t>> {
        let surveyor = Surveyor {
            production: self.reach.production(),
        };
        let before = &old.check.claim;
        let weight = |at: usize| {
            let after = &self.pool.items[at].check.claim;
            let is_same = || surveyor.subject(&before.subject, &after.subject) < Drift::Lost;
            let weight = weigh(before, after)
                .or_else(|| is_same().then(|| strength::weigh(before, after)))?;
            Some((weight, before.subject != after.subject, at))
        };
        let is_own = |at: &usize| {
            self.is_successor(old, &self.pool.items[*at])
                || !self.inherited.contains(&self.pool.items[*at].family)
        };
        let candidates = self
            .heirs(old)
            .into_iter()
            .chain(self.relatives(old).into_iter().filter(is_own));
        let (weight, _, at) = candidates.filter_map(weight).min()?;
        let new = self.pool.items[at];
        self.pool.is_used[at] = new.check.claim.subject == before.subject;
        Some(match (weight, new.new_obstacle(old)) {
            (Weight::Weaker, _) => Fate::Weakened(new),
            (_, Some(guard)) => Fate::Obstructed(guard),
            _ => Fate::Changed(new),
        })
    }

    /// What stands in its place, to show beside it.
    fn replaced(&mut self, old: &Item<'t>) -> Option<Fate<'t>> {
        let own = self.pool.by_family.get(&self.successors[old.family]?);
        let likeness = |at: &usize| {
            let new = self.pool.items[*at].check;
            (
                new.written != old.check.written,
                new.claim.expected != old.check.claim.expected,
            )
        };
        let at = self
            .pool
            .unused(own)
            .filter(|&at| !self.pool.items[at].check.is_incidental)
            .min_by_key(likeness)?;
        self.pool.is_used[at] = true;
        Some(Fate::Replaced(self.pool.items[at]))
    }
}

fn is_as_good(old: &Item, new: &Item) -> bool {
    let (before, after) = (&old.check.claim, &new.check.claim);
    let keeps_await =
        before.subject != after.subject || strength::weigh(before, after) == Weight::Covers;
    keeps_await && new.new_obstacle(old).is_none()
}

/// `None` where the claims are about different things.
fn weigh(old: &Claim, new: &Claim) -> Option<Weight> {
    if old.subject == new.subject {
        return Some(strength::weigh(old, new));
    }
    if spine(&new.subject).any(|link| *link == old.subject) {
        return strength::by_part(old, new).then_some(Weight::Covers);
    }
    // A call that no longer fails has no message to check.
    if old.subject.is(Op::Builtin, "error") {
        let succeeds = *old.subject.part(0) == new.subject
            && new.relation != Relation::Throws
            && strength::is_exact(new);
        return succeeds.then_some(Weight::Changed);
    }
    strength::by_whole(old, new)
}
