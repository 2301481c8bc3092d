//! Whether one suite checks as much as another.
//!
//! # Terms
//!
//! - A *check* is one assertion, reduced to a *claim*: a subject, a relation and an expected value.
//! - A *run* is one execution of a test. A table has one for each row.
//! - A test's *successor* is the test that it became. A *fresh* test succeeds none.
//! - A *loss* is a check, or a whole test, that the new side does not make as the base did.
//!
//! # Passes
//!
//! 1. [`selection`] picks the test files that the change can have touched.
//! 2. [`interpret`] reduces both sides of each to tests and checks.
//! 3. [`pairing`] finds each test's successor.
//! 4. [`matching`] strikes out each check that is still made, or implied by a stronger one.
//! 5. [`outcome`] tells what became of the others.
//! 6. [`steps`] finds the checks that are kept, though what leads to them is not.
//! 7. [`verdict`] holds all that against the change of the code, and gives the losses.
//!
//! Within 3 to 5 the surest match is tried first, so that a doubtful one takes no new check from it.
//!
//! # Example
//!
//! ```text
//! def test_fee():                    def test_fees():
//!     assert fee(0) == 0                 for amount, due in [(0, 0), (99, 3)]:
//!     assert fee(99) == 2                    assert fee(amount) == due
//!     assert fee(100) == 1               assert fee(100) > 0
//! ```
//!
//! `test_fees` makes the same calls, so it is the successor. Its first row keeps `fee(0) == 0`.
//! `fee(99) == 3` asks as much of another value: a warning if `fee` changed too, and else a block.
//! `fee(100) > 0` asks less, which blocks whatever the code did.

mod alignment;
mod amounts;
mod base_conditions;
mod candidates;
mod counterparts;
mod duplicates;
mod edit;
mod expectations;
mod expected_files;
mod guards;
mod handed;
mod heirs;
mod idle;
mod lookalikes;
pub mod loss;
mod matching;
mod means;
mod outcome;
mod overturned;
mod paired;
mod pairing;
mod pattern;
mod pieces;
mod plumbing;
mod pool;
mod predicate;
mod preparation;
pub mod quote;
mod rank;
mod repeats;
mod replacement;
mod rework;
mod scenes;
mod slots;
mod snapshots;
mod stated;
mod steps;
pub mod strength;
mod subject_diff;
#[cfg(test)]
mod tests;
mod texts;
mod value_diff;
mod verdict;
mod weighing;

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use sprag_grammars::unread::Unread;
use sprag_snapshot::lazy::{drop_later, spread_large};
use tracing::debug;

use self::loss::{Cause, Loss};
use crate::impact::ChangeImpact;
use crate::impact::selection::{self, Selection};
use crate::impact::unchanged;
use crate::model::Test;
use crate::model::source::{SourceCache, file_name};
use crate::{Change, ignored, interpret};

/// What the change costs the tests of its base.
pub fn losses(change: &Change) -> Vec<Loss> {
    let sources = change.source_cache;
    let impact = ChangeImpact::new(change, sources);
    let Selection { files, dependents } = selection::select(change, sources);
    let mut suites = Suites::default();
    suites.add(&files, |path| {
        let edited = (!dependents.contains(path)).then(|| edited_tests(change, path));
        edited
            .flatten()
            .map_or_else(|| read(change, &impact, path), Read::Edited)
    });
    let mut losses = suites.losses(&impact, change.is_read_only);
    // A test that is as it was can only stand in for one that is gone.
    if losses.iter().any(|it| it.cause == Cause::Removed) {
        let mut further = duplicates::homes(change, &losses, &suites.base, &suites.files);
        further.extend(suites.take_out_edited());
        if !further.is_empty() {
            debug!("comparing again, with the tests that may be duplicates");
            suites.add(&further, |path| Read::Tests(both_sides(change, path)));
            losses = suites.losses(&impact, change.is_read_only);
        }
    }
    losses.append(&mut suites.settled);
    losses.extend(in_files(change, sources, &impact));
    drop_later(suites);
    losses
}

enum Read {
    /// Before and after.
    Tests([Vec<Test>; 2]),
    /// Only those that differ.
    Edited([Vec<Test>; 2]),
    /// Nothing blocks in the file by itself, so its tests need not be kept.
    Settled(Vec<Loss>),
}

/// A file that the change left alone takes over no check from another.
fn read(change: &Change, impact: &ChangeImpact, path: &Arc<str>) -> Read {
    let sides = both_sides(change, path);
    if change.touches(path) {
        return Read::Tests(sides);
    }
    let losses = match are_alike(&sides) {
        true => Vec::new(),
        false => verdict::losses(&sides[0], &sides[1], impact, change.is_read_only),
    };
    if losses.iter().any(|it| it.cause.blocks()) {
        return Read::Tests(sides);
    }
    change.source_cache.forget(change.base, path);
    Read::Settled(losses)
}

/// The tests that are compared.
#[derive(Default)]
struct Suites {
    files: Vec<Arc<str>>,
    base: Vec<Test>,
    new: Vec<Test>,
    settled: Vec<Loss>,
    /// The files of which only the edited tests were read, with where those stand on each side.
    edited: Vec<(Arc<str>, [Range<usize>; 2])>,
}

impl Suites {
    fn add(&mut self, files: &[Arc<str>], read: impl Fn(&Arc<str>) -> Read + Sync) {
        for (path, read) in files.iter().zip(spread_large(files, read)) {
            match read {
                Read::Settled(losses) => {
                    debug!("read {path}: it is as it was, and its tests lose no check");
                    self.settled.extend(losses);
                }
                Read::Tests(sides) => {
                    self.add_tests(path, "test runs", sides);
                }
                Read::Edited(sides) => {
                    let places = self.add_tests(path, "runs of edited tests", sides);
                    self.edited.push((path.clone(), places));
                }
            }
        }
    }

    fn add_tests(
        &mut self,
        path: &Arc<str>,
        what: &str,
        [before, after]: [Vec<Test>; 2],
    ) -> [Range<usize>; 2] {
        debug!(
            "read {path}: {what} before and after: {} and {}",
            before.len(),
            after.len()
        );
        self.files.push(path.clone());
        [(&mut self.base, before), (&mut self.new, after)].map(|(all, more)| {
            let start = all.len();
            all.extend(more);
            start..all.len()
        })
    }

    /// Gives the files whose tests are then to be read again.
    fn take_out_edited(&mut self) -> Vec<Arc<str>> {
        let mut paths = Vec::new();
        while let Some((path, [before, after])) = self.edited.pop() {
            self.base.drain(before);
            self.new.drain(after);
            paths.push(path);
        }
        paths.reverse();
        paths
    }

    fn losses(&self, impact: &ChangeImpact, is_read_only: bool) -> Vec<Loss> {
        verdict::losses(&self.base, &self.new, impact, is_read_only)
    }
}

fn are_alike([before, after]: &[Vec<Test>; 2]) -> bool {
    let key = |test: &Test| (test.name.clone(), test.setup_hash, test.content_hash());
    before.iter().map(key).eq(after.iter().map(key))
}

/// The losses in files that hold no tests that can be read.
fn in_files(change: &Change, sources: &SourceCache, impact: &ChangeImpact) -> Vec<Loss> {
    let mut losses = snapshots::losses(change, impact);
    losses.extend(expected_files::losses(change, sources, impact));
    let added = change
        .paths
        .iter()
        .filter(|path| !change.base.files.contains(path));
    let added: FxHashSet<_> = added.filter_map(|path| change.new.files.id(path)).collect();
    let is_deleted_test = |path: &&Arc<str>| {
        Unread::of_path(path).is_some_and(|it| it.looks_like_test)
            && !change.new.files.contains(path)
            && !(change.is_excluded)(path)
            && change
                .base
                .files
                .id(path)
                .is_some_and(|id| !added.contains(&id))
    };
    let deleted = change.paths.iter().filter(is_deleted_test);
    losses
        .extend(deleted.map(|path| Loss::of_file(Cause::UnreadFileRemoved, path, file_name(path))));
    losses
}

/// `None` where the edit of `path` may bear on the tests that it left as they were.
fn edited_tests(change: &Change, path: &str) -> Option<[Vec<Test>; 2]> {
    if !change.touches(path) || !unchanged::differs_only_in_tests(change, path) {
        return None;
    }
    let sources = change.source_cache;
    let settled = selection::settled_examples(change, sources, path);
    let mut sides = interpret::edited_tests([change.base, change.new], sources, path, &settled)?;
    ignored::guard(change.base, &mut sides);
    Some(sides)
}

fn both_sides(change: &Change, path: &str) -> [Vec<Test>; 2] {
    let sources = change.source_cache;
    let settled = selection::settled_examples(change, sources, path);
    let mut sides = interpret::tests_of_both([change.base, change.new], sources, path, &settled);
    ignored::guard(change.base, &mut sides);
    sides
}
