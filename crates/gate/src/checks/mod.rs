//! What a suite checks, and whether another checks as much.
//!
//! [`selection`] picks the files, [`run`] reduces each side of them to tests and checks,
//! [`matching`] finds each check again, [`fate`] tells what became of the others, and
//! [`verdict`] says what that amounts to.

mod claim;
mod drift;
mod fate;
mod matching;
mod model;
mod pairing;
mod pattern;
mod pool;
mod production;
mod reach;
mod report;
mod run;
mod selection;
mod snapshots;
mod source;
mod strength;
mod value;
mod verdict;

use std::sync::Arc;

use rayon::prelude::*;
use sprag_syntax::Suite;

use self::model::Test;
use self::reach::Reach;
use self::source::Library;
use crate::{Change, Finding, Side};

/// The findings of `test-removed`, `test-disabled`, `test-weakened` and `test-changed`.
pub fn compare(change: &Change) -> Vec<Finding> {
    let library = Library::default();
    let reach = Reach::new(change, &library);
    let files = selection::select(change, &library);
    let (base, new): (Vec<_>, Vec<_>) = files
        .par_iter()
        .map(|path| both_sides(change, &library, path))
        .unzip();
    let [base, new] = [base, new].map(|files| files.into_iter().flatten().collect::<Vec<_>>());
    let mut losses = verdict::losses(&base, &new, &reach, change.policy.tests.read_only);
    losses.extend(snapshots::losses(change, &reach));
    report::findings(&losses)
}

fn both_sides(change: &Change, library: &Library, path: &Arc<str>) -> (Vec<Test>, Vec<Test>) {
    let settled = selection::settled_examples(change, library, path);
    let tests = |side| run::tests_of(side, library, path, &settled);
    rayon::join(|| tests(change.base), || tests(change.new))
}

/// The tests and assertions of `path`, if it has tests.
pub fn strength(side: &Side, path: &str) -> Option<Suite> {
    let suite = side.files.suite(path)?;
    (suite.tests > 0).then(|| Suite::clone(&suite))
}
