//! Finds, without parsing them, the few files that can hold the original of a passage.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use sprag_snapshot::lazy::spread;
use sprag_syntax::measures::fixed_words;
use sprag_syntax::{Family, Word};

use super::site::{Site, sites};
use crate::rules::signs::{is_for_tests, production};
use crate::{Change, Policy, Side};

/// The production files of the new side that can hold a twin of one of the `copies`, sorted.
pub(super) fn homes_in(change: &Change, copies: &[Site]) -> Vec<Arc<str>> {
    if copies.is_empty() {
        return Vec::new();
    }
    let mut unchanged = change.policy.sources(change.new);
    unchanged.retain(|path| !change.touches(path));
    let mut homes = possible_homes(change.new, unchanged, copies);
    homes.extend(production(change));
    homes.sort();
    homes
}

/// The production files among `paths` that have all the words of one of the `copies`.
pub(super) fn possible_homes(side: &Side, paths: Vec<Arc<str>>, copies: &[Site]) -> Vec<Arc<str>> {
    let own = Vec::from_iter(copies.iter().map(|it| &*it.path));
    holding(side, paths, &own, words_of(side, copies))
}

/// The hashes of the repository's passages that may hold one of these lists of words, in the
/// languages of the files `like`.
pub(crate) fn hashes_near(
    side: &Side,
    policy: &Policy,
    like: &[&str],
    words: Vec<Vec<Word>>,
) -> FxHashSet<u64> {
    let homes = holding(side, policy.sources(side), like, words);
    let sites = sites(side, &homes);
    sites.iter().map(|it| it.passage().hash).collect()
}

/// The production files among `paths`, in the languages of the files `like`, that have all the
/// words of one of the lists.
fn holding(
    side: &Side,
    mut paths: Vec<Arc<str>>,
    like: &[&str],
    wanted: Vec<Vec<Word>>,
) -> Vec<Arc<str>> {
    let may_hold_one = |path: &Arc<str>| {
        let words = side.files.words(path).unwrap_or_default();
        let has_words = wanted.iter().any(|it| words.holds_all(it.iter().copied()));
        (has_words && !is_for_tests(side, path)).then(|| path.clone())
    };
    let mut families: Vec<_> = like.iter().map(|it| Family::of(it)).collect();
    families.dedup();
    paths.retain(|path| families.contains(&Family::of(path)));
    spread(&paths, may_hold_one).into_iter().flatten().collect()
}

fn words_of(side: &Side, copies: &[Site]) -> Vec<Vec<Word>> {
    let of_file = |sites: &[Site]| {
        let passages: Vec<_> = sites.iter().map(Site::passage).collect();
        let tree = side.files.tree(&sites[0].path);
        tree.map(|it| fixed_words(&it, &passages))
            .unwrap_or_default()
    };
    let files = copies.chunk_by(|a, b| a.path == b.path);
    files.flat_map(of_file).collect()
}
