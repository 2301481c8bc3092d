//! Where a duplicate of a deleted test may live on, among the files that the change left alone.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use sprag_grammars::testing::Op;

use sprag_snapshot::lazy::spread;
use sprag_syntax::links::Binding;

use super::loss::{Cause, Loss};
use crate::Change;
use crate::impact::selection::has_tests;
use crate::model::Test;
use crate::model::source::folder;
use sprag_graph::Side;

/// For each file that lost tests.
const MAX_FILES: usize = 6;

/// Files beside those already `read` that mention all that some removed test checks.
pub fn homes(change: &Change, losses: &[Loss], base: &[Test], read: &[Arc<str>]) -> Vec<Arc<str>> {
    let removed = losses.iter().filter(|loss| loss.cause == Cause::Removed);
    let removed: FxHashSet<_> = removed.map(|loss| (&loss.path, &loss.test)).collect();
    let mut gone = BTreeMap::<_, Vec<_>>::new();
    for test in base {
        let path = &test.place.source.path;
        if removed.contains(&(path, &test.name)) {
            gone.entry(path).or_default().push(test);
        }
    }
    let is_unread = |path: &Arc<str>| !read.contains(path) && !change.touches(path);
    let of_file = |(path, tests): (&Arc<str>, Vec<&Test>)| {
        let mut files = Vec::from_iter(BTreeSet::from_iter(near(change.base, path)));
        files.retain(|it| is_unread(it) && change.gates(it));
        likeliest(change, path, &tests, &files)
    };
    Vec::from_iter(BTreeSet::from_iter(gone.into_iter().flat_map(of_file)))
}

/// Those of `files` that may hold the most of the `tests` of `path`, by their titles and else by
/// what they check.
fn likeliest(change: &Change, path: &str, tests: &[&Test], files: &[Arc<str>]) -> Vec<Arc<str>> {
    let clues = Vec::from_iter(tests.iter().map(|it| (it.title(), clues(it))));
    let score = |file: &Arc<str>| {
        let text = change.new.files.text(file).unwrap_or_default();
        let is_held = |it: &&(_, Vec<&str>)| it.1.iter().all(|clue| text.contains(clue));
        let (mut titled, mut alike) = (0, 0);
        for (title, clues) in clues.iter().filter(is_held) {
            titled += usize::from(text.contains(title));
            alike += usize::from(!clues.is_empty());
        }
        (titled, alike)
    };
    let mut scored = Vec::from_iter(spread(files, score).into_iter().zip(files));
    scored.retain(|(score, _)| *score != (0, 0));
    scored.sort_by_key(|(score, _)| Reverse(*score));
    let files = scored.into_iter().map(|(_, file)| file);
    let may_hold =
        |it: &&Arc<str>| has_tests(change.new, it) && !has_another_subject(change.base, path, it);
    files.filter(may_hold).take(MAX_FILES).cloned().collect()
}

/// The files in its folder, those that it imports, and the others that import those.
fn near(side: &Side, path: &str) -> Vec<Arc<str>> {
    let beside = side
        .files
        .under(folder(path))
        .iter()
        .filter(|other| folder(other) == folder(path));
    let imports = side.graph.imports(path);
    let subjects = imports
        .iter()
        .map(|edge| edge.target.clone())
        .chain([path.into()]);
    let users =
        subjects.flat_map(|subject| side.graph.importers(&subject).into_iter().chain([subject]));
    beside.cloned().chain(users).collect()
}

/// Whether a name that both files import leads to different production code, as in the like tests
/// of two sister packages.
fn has_another_subject(side: &Side, path: &str, other: &str) -> bool {
    let links = side.files.links(path).unwrap_or_default();
    let bindings = links.imports.iter().flat_map(|import| &import.bindings);
    bindings.filter_map(Binding::local).any(|name| {
        let home = |file: &str| Some(side.graph.definition(file, name)?.file);
        let is_production =
            |file: &str| file != path && file != other && !side.graph.looks_like_test(file);
        home(path)
            .zip(home(other))
            .is_some_and(|(one, two)| one != two && is_production(&one) && is_production(&two))
    })
}

/// What the checks of a test call and expect, as far as its file spells that out.
fn clues(test: &Test) -> Vec<&str> {
    let claims = || test.checks.iter().map(|check| &check.claim);
    let calls = claims()
        .flat_map(|claim| claim.subject.walk())
        .filter_map(|part| part.as_call());
    let values = claims()
        .flat_map(|claim| claim.expected.walk())
        .filter(|part| matches!(part.op, Op::Number | Op::Text));
    let words: BTreeSet<_> = calls
        .map(|call| call.callee())
        .chain(values)
        .map(|part| &*part.label)
        .collect();
    words
        .into_iter()
        .filter(|word| test.place.source.text.contains(word))
        .collect()
}
