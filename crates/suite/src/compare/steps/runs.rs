//! Which run of a table each old one still is, though rows came, went or moved.

use std::cell::LazyCell;
use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::compare::pairing::TestWithRows;
use crate::model::Test;

/// Of the rows that share a step, so many near the old place are looked at.
const MOST_ROWS: usize = 64;

/// For each step and claim, the places of the runs that have it.
type Holders = FxHashMap<u64, Vec<usize>>;

/// Each live run of the old test that is no longer as it was, with what it became.
pub fn pairs<'t>([old, new]: [&TestWithRows<'t>; 2]) -> Vec<[&'t Test; 2]> {
    let (old, new) = (&old.runs, &new.runs);
    let kept = FxHashSet::from_iter(new.iter().map(|it| it.content_hash()));
    let holders = LazyCell::new(|| [holders(old), holders(new)]);
    let mutual = |at: usize| {
        let [before, after] = &*holders;
        let found = likest(old[at], at, [before, after]);
        found.filter(|&it| likest(new[it], at, [after, before]) == Some(at))
    };
    let successor = |at: usize| match (old.len(), new.len()) {
        (1, 1) => Some(0),
        (before, after) => mutual(at).or((before == after).then_some(at)),
    };
    // A test that was folded into a table has its checks spread over the rows.
    let is_whole = |[was, now]: &[&Test; 2]| {
        old.len() == new.len() || was.own_checks().count() <= now.own_checks().count()
    };
    let changed = (0..old.len()).filter(|&at| old[at].is_live());
    changed
        .filter(|&at| !kept.contains(&old[at].content_hash()))
        .filter_map(|at| Some([old[at], new[successor(at)?]]))
        .filter(is_whole)
        .collect()
}

/// The run of the other side that has the most, and at least half, of what best tells `run` from
/// those of its own. Of several, the nearest.
fn likest(run: &Test, at: usize, [own, other]: [&Holders; 2]) -> Option<usize> {
    let fewest = features(run).map(|it| own[&it].len()).min()?;
    let telling = FxHashSet::from_iter(features(run).filter(|it| own[it].len() == fewest));
    let mut votes = FxHashMap::<_, usize>::default();
    for places in telling.iter().filter_map(|it| other.get(it)) {
        let next = places.partition_point(|&it| it + MOST_ROWS / 2 < at);
        for &place in places[next.min(places.len() - 1)..].iter().take(MOST_ROWS) {
            *votes.entry(place).or_default() += 1;
        }
    }
    let best = |&(place, count): &(usize, usize)| (Reverse(count), place.abs_diff(at), place);
    let (place, count) = votes.into_iter().min_by_key(best)?;
    (2 * count >= telling.len()).then_some(place)
}

fn holders(runs: &[&Test]) -> Holders {
    let mut holders = Holders::default();
    for (at, run) in runs.iter().enumerate() {
        for feature in FxHashSet::from_iter(features(run)) {
            holders.entry(feature).or_default().push(at);
        }
    }
    holders
}

fn features(run: &Test) -> impl Iterator<Item = u64> {
    let claims = run.checks.iter().map(|it| it.claim.key());
    claims.chain(run.effects.iter().map(|it| it.hash))
}
