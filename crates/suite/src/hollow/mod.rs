//! Tests that no fault in the code can fail.

mod code;
mod flaw;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use sprag_graph::Side;
use sprag_snapshot::lazy::spread;
use sprag_syntax::secrets;
use sprag_syntax::suite::Term;

pub use self::flaw::Flaw;
use crate::Change;
use crate::impact::selection::{has_tests, settled_examples};
use crate::interpret::{edited_tests, is_suite_file, tests_of};
use crate::model::Test;

#[derive(Serialize, Deserialize)]
pub struct Hollow {
    pub path: Arc<str>,
    pub line: u32,
    pub test: String,
    pub flaw: Flaw,
    body: u64,
}

impl Hollow {
    /// Whether `row` is this test or a row of it, and no fault at all can fail that.
    pub(crate) fn voids(&self, row: &Test) -> bool {
        self.flaw.is_certain() && (self.line, self.body) == (*row.place.lines.start(), row.body)
    }
}

/// The tests of one file, as far as they were read.
pub struct Review {
    pub hollow: Vec<Hollow>,
    is_all_hollow: bool,
}

impl Review {
    pub fn of_file(change: &Change, path: &str) -> Self {
        Self::of(&tests_of(
            change.new,
            change.source_cache,
            path,
            &FxHashSet::default(),
        ))
    }

    /// Of the tests in `path` that the change added or edited, or else of all.
    pub fn of_edits(change: &Change, path: &str) -> Self {
        let sources = change.source_cache;
        let settled = settled_examples(change, sources, path);
        let edited = edited_tests([change.base, change.new], sources, path, &settled);
        let all = || tests_of(change.new, sources, path, &settled);
        Self::of(&edited.map_or_else(all, |[_, new]| new))
    }

    /// Whether the tests are there, but not one of them can fail.
    pub fn is_all_hollow(&self) -> bool {
        self.is_all_hollow
    }

    /// A test with rows is hollow if each row is.
    pub(crate) fn of(tests: &[Test]) -> Self {
        let code = tests
            .first()
            .map_or(Term::nothing(), |it| &it.place.source.code);
        let functions = code.walk().filter_map(Term::as_function);
        let functions: FxHashMap<_, _> = functions.map(|it| (it.body().hash, it)).collect();
        let is_for_the_compiler = tests.len() == 1 && code::checks_types(&tests[0].place.source);
        let flaw = |test: &Test| {
            let flaw = Flaw::of(test, *functions.get(&test.body)?);
            // A runner refuses a file without a test.
            flaw.filter(|it| !is_for_the_compiler || *it != Flaw::Constant)
        };
        let hollow = |rows: &[&Test]| {
            let first = rows[0];
            rows[1..].iter().try_for_each(|row| flaw(row).map(drop))?;
            Some(Hollow {
                path: first.place.source.path.clone(),
                line: *first.place.lines.start(),
                test: secrets::hidden(&first.name).into_owned(),
                flaw: flaw(first)?,
                body: first.body,
            })
        };
        // A group that is chosen by a condition runs once for each side, so rows need not be adjacent.
        let place = |it: &&Test| (*it.place.lines.start(), it.body);
        let mut runs = Vec::from_iter(tests);
        runs.sort_by_key(place);
        let written = || runs.chunk_by(|a, b| place(a) == place(b));
        let hollow: Vec<_> = written().filter_map(hollow).collect();
        let is_void = |it: &Test| flaw::never_runs(it) || hollow.iter().any(|one| one.voids(it));
        Self {
            is_all_hollow: !tests.is_empty() && tests.iter().all(is_void),
            hollow,
        }
    }
}

/// The hollow tests that the change adds. Other rules speak of a test that was there.
pub fn hollow_tests(change: &Change) -> Vec<Hollow> {
    let mut paths = change.sources();
    paths.retain(|path| may_gain_tests(change, path));
    let reviews = spread(&paths, |path| Review::of_edits(change, path).hollow);
    let mut hollow: Vec<_> = reviews.into_iter().flatten().collect();
    if !hollow.is_empty() {
        drop_old(change, &mut hollow);
    }
    hollow
}

fn may_gain_tests(change: &Change, path: &str) -> bool {
    let is_suite = is_suite_file(change.new, path);
    let [before, after] =
        [change.base, change.new].map(|it| it.files.measures(path).unwrap_or_default());
    let count = |side: &Side| side.files.suite(path).map_or(0, |it| it.tests);
    let known: FxHashSet<_> = before.functions.iter().map(|it| &it.name).collect();
    let mut functions = after.functions.iter().filter(|it| is_suite || it.test_only);
    (is_suite || has_tests(change.new, path))
        && (functions.any(|it| !known.contains(&it.name)) || count(change.new) > count(change.base))
}

/// A test is old if the base had its name in that file, or a test that is gone had its body.
fn drop_old(change: &Change, hollow: &mut Vec<Hollow>) {
    let mut paths = change.sources();
    paths.retain(|path| has_tests(change.base, path) || is_suite_file(change.base, path));
    let mut gone = Vec::new();
    for path in &paths {
        let tests = |side| tests_of(side, change.source_cache, path, &FxHashSet::default());
        let (before, after) = (tests(change.base), tests(change.new));
        let names = |tests: &[Test]| {
            FxHashSet::from_iter(
                tests
                    .iter()
                    .map(|it| secrets::hidden(&it.name).into_owned()),
            )
        };
        let (old, kept) = (names(&before), names(&after));
        hollow.retain(|it| it.path != *path || !old.contains(&it.test));
        gone.extend(before.into_iter().filter(|it| !kept.contains(&it.name)));
    }
    let was = |it: &Hollow, old: &Test| {
        old.body == it.body || it.test.rsplit(['>', ':']).next().map(str::trim) == Some(old.title())
    };
    hollow.retain(|it| !gone.iter().any(|old| was(it, old)));
}
