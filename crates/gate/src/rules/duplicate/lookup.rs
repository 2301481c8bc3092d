//! Finds, without parsing them, the few files that can hold the original of a passage.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use sprag_snapshot::lazy::spread;
use sprag_syntax::measures::fixed_words;
use sprag_syntax::{Language, Word};

use super::Site;
use crate::Change;
use crate::rules::signs::is_for_tests;

/// The unchanged production files that have all the words of one of the `copies`.
pub(super) fn possible_homes(change: &Change, copies: &[Site]) -> Vec<Arc<str>> {
    let mut numbers = FxHashMap::<Word, usize>::default();
    let mut number = |word| {
        let next = numbers.len();
        *numbers.entry(word).or_insert(next)
    };
    let wanted = words_of(change, copies).into_iter();
    let wanted: Vec<Vec<_>> = wanted
        .map(|it| it.into_iter().map(&mut number).collect())
        .collect();
    let may_hold_one = |path: &Arc<str>| {
        let mut is_held = vec![false; numbers.len()];
        let words = change.new.files.words(path).unwrap_or_default();
        for &at in words.iter().filter_map(|word| numbers.get(&word)) {
            is_held[at] = true;
        }
        let has_words = wanted.iter().any(|it| it.iter().all(|&at| is_held[at]));
        (has_words && !is_for_tests(change.new, path)).then(|| path.clone())
    };
    let family = |path: &str| Language::of_path(path).map(|it| std::ptr::from_ref(it.roles()));
    let mut families: Vec<_> = copies.iter().map(|it| family(&it.path)).collect();
    families.dedup();
    let mut paths = change.policy.sources(change.new);
    paths.retain(|path| families.contains(&family(path)) && !change.touches(path));
    spread(&paths, may_hold_one).into_iter().flatten().collect()
}

fn words_of(change: &Change, copies: &[Site]) -> Vec<Vec<Word>> {
    let of_file = |sites: &[Site]| {
        let passages: Vec<_> = sites.iter().map(Site::passage).collect();
        let tree = change.new.files.tree(&sites[0].path);
        tree.map(|it| fixed_words(&it, &passages))
            .unwrap_or_default()
    };
    let files = copies.chunk_by(|a, b| a.path == b.path);
    files.flat_map(of_file).collect()
}
