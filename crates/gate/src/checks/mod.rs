//! What a suite checks, and whether another checks as much.
//!
//! [`selection`] picks the files, [`run`] reduces each side of them to tests and checks,
//! [`matching`] finds each check again, [`fate`] tells what became of the others, and
//! [`verdict`] says what that amounts to.

mod claim;
mod drift;
mod fate;
mod idle;
mod matching;
mod model;
mod pairing;
mod pattern;
mod pool;
mod precedent;
mod preparation;
mod production;
mod reach;
mod report;
mod run;
mod selection;
mod snapshots;
mod source;
mod strength;
mod twins;
mod unchanged;
mod value;
mod verdict;

use std::sync::Arc;

use rayon::prelude::*;

use self::model::Test;
use self::reach::Reach;
use self::source::Library;
use crate::{Change, Finding};

/// The findings of `test-removed`, `test-disabled`, `test-weakened` and `test-changed`.
pub fn compare(change: &Change) -> Vec<Finding> {
    let library = Library::default();
    let reach = Reach::new(change, &library);
    let read = |files: &[Arc<str>], base: &mut Vec<Test>, new: &mut Vec<Test>| {
        let sides: Vec<_> = files
            .par_iter()
            .map(|path| both_sides(change, &library, path))
            .collect();
        for (before, after) in sides {
            base.extend(before);
            new.extend(after);
        }
        verdict::losses(base, new, &reach, change.policy.tests.read_only)
    };
    let files = selection::select(change, &library);
    if loses_nothing(change, &library, &reach, &files) {
        return report::findings(&snapshots::losses(change, &reach));
    }
    let (mut base, mut new) = (Vec::new(), Vec::new());
    let mut losses = read(&files, &mut base, &mut new);
    let further = twins::homes(change, &losses, &base, &files);
    if !further.is_empty() {
        losses = read(&further, &mut base, &mut new);
    }
    losses.extend(snapshots::losses(change, &reach));
    report::findings(&losses)
}

/// Settles the usual change, which only adds and edits tests, without running the others.
fn loses_nothing(change: &Change, library: &Library, reach: &Reach, files: &[Arc<str>]) -> bool {
    let sides = [change.base, change.new];
    let edited = |path: &Arc<str>| {
        let [before, after] = sides.map(|side| library.get(side, path));
        let is_collected_alike =
            change.base.graph.collection(path) == change.new.graph.collection(path);
        let is_plain = change.touches(path)
            && is_collected_alike
            && unchanged::differ_only_in_tests(&*before?, &*after?);
        let settled = is_plain.then(|| selection::settled_examples(change, library, path))?;
        run::edited_tests(sides, library, path, &settled).map(<(_, _)>::from)
    };
    let tests: Option<(Vec<_>, Vec<_>)> = files.par_iter().map(edited).collect();
    tests.is_some_and(|(base, new)| {
        let [base, new] = [base, new].map(|files| Vec::from_iter(files.into_iter().flatten()));
        verdict::losses(&base, &new, reach, change.policy.tests.read_only).is_empty()
    })
}

fn both_sides(change: &Change, library: &Library, path: &Arc<str>) -> (Vec<Test>, Vec<Test>) {
    let settled = selection::settled_examples(change, library, path);
    let tests = |side| run::tests_of(side, library, path, &settled);
    rayon::join(|| tests(change.base), || tests(change.new))
}
