//! Whether one suite checks as much as another.
//!
//! [`selection`] picks the files, [`interpret`] reduces each side of them to tests and checks,
//! [`matching`] finds each check again, [`outcome`] tells what became of the others, and
//! [`verdict`] says what that amounts to.

mod base_conditions;
mod duplicates;
mod idle;
pub mod loss;
mod matching;
mod outcome;
mod pairing;
mod pattern;
mod pool;
mod preparation;
mod snapshots;
mod strength;
mod subject_diff;
mod verdict;

use std::sync::Arc;

use rayon::prelude::*;

use self::loss::Loss;
use crate::impact::ChangeImpact;
use crate::impact::{selection, unchanged};
use crate::model::Test;
use crate::model::source::SourceCache;
use crate::{Change, interpret};

/// What the change costs the tests of its base.
pub fn losses(change: &Change) -> Vec<Loss> {
    let library = SourceCache::default();
    let impact = ChangeImpact::new(change, &library);
    let read = |files: &[Arc<str>], base: &mut Vec<Test>, new: &mut Vec<Test>| {
        let sides: Vec<_> = files
            .par_iter()
            .map(|path| both_sides(change, &library, path))
            .collect();
        for (before, after) in sides {
            base.extend(before);
            new.extend(after);
        }
        verdict::losses(base, new, &impact, change.is_read_only)
    };
    let files = selection::select(change, &library);
    if loses_nothing(change, &library, &impact, &files) {
        return snapshots::losses(change, &impact);
    }
    let (mut base, mut new) = (Vec::new(), Vec::new());
    let mut losses = read(&files, &mut base, &mut new);
    let further = duplicates::homes(change, &losses, &base, &files);
    if !further.is_empty() {
        losses = read(&further, &mut base, &mut new);
    }
    losses.extend(snapshots::losses(change, &impact));
    losses
}

/// Settles the usual change, which only adds and edits tests, without running the others.
fn loses_nothing(
    change: &Change,
    library: &SourceCache,
    impact: &ChangeImpact,
    files: &[Arc<str>],
) -> bool {
    let sides = [change.base, change.new];
    let edited = |path: &Arc<str>| {
        let [before, after] = sides.map(|side| library.get(side, path));
        let is_collected_alike =
            change.base.graph.collection(path) == change.new.graph.collection(path);
        let is_plain = change.touches(path)
            && is_collected_alike
            && unchanged::differ_only_in_tests(&*before?, &*after?);
        let settled = is_plain.then(|| selection::settled_examples(change, library, path))?;
        interpret::edited_tests(sides, library, path, &settled).map(<(_, _)>::from)
    };
    let tests: Option<(Vec<_>, Vec<_>)> = files.par_iter().map(edited).collect();
    tests.is_some_and(|(base, new)| {
        let [base, new] = [base, new].map(|files| Vec::from_iter(files.into_iter().flatten()));
        verdict::losses(&base, &new, impact, change.is_read_only).is_empty()
    })
}

fn both_sides(change: &Change, library: &SourceCache, path: &Arc<str>) -> (Vec<Test>, Vec<Test>) {
    let settled = selection::settled_examples(change, library, path);
    let tests = |side| interpret::tests_of(side, library, path, &settled);
    rayon::join(|| tests(change.base), || tests(change.new))
}
