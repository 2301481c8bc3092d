//! Where a duplicate of a deleted test may live on, among the files that the change left alone.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use sprag_grammars::testing::Op;

use sprag_syntax::links::Binding;

use super::loss::{Cause, Loss};
use crate::Change;
use crate::impact::selection::has_tests;
use crate::model::Test;
use crate::model::source::folder;
use sprag_graph::Side;

const MAX_FILES: usize = 6;

/// Files beside those already `read` that mention all that some removed test checks.
pub fn homes(change: &Change, losses: &[Loss], base: &[Test], read: &[Arc<str>]) -> Vec<Arc<str>> {
    let removed = losses.iter().filter(|loss| loss.cause == Cause::Removed);
    let removed: FxHashSet<_> = removed.map(|loss| (&loss.path, &loss.test)).collect();
    let gone: Vec<_> = base
        .iter()
        .filter(|test| removed.contains(&(&test.place.source.path, &test.name)))
        .collect();
    let paths: BTreeSet<_> = gone.iter().map(|test| &test.place.source.path).collect();
    let near: BTreeSet<_> = paths
        .iter()
        .flat_map(|path| near(change.base, path))
        .collect();
    let clues: Vec<_> = gone
        .into_iter()
        .map(clues)
        .filter(|clues| !clues.is_empty())
        .collect();
    let may_hold_duplicate = |path: &Arc<str>| {
        let has_all = |text: &str| {
            clues
                .iter()
                .any(|clues| clues.iter().all(|clue| text.contains(clue)))
        };
        change.gates(path)
            && (change.new.files.text(path)).is_some_and(|text| has_all(&text))
            && has_tests(change.new, path)
    };
    near.into_iter()
        .filter(|path| !read.contains(path) && !change.touches(path))
        .filter(may_hold_duplicate)
        .filter(|other| {
            !paths
                .iter()
                .all(|path| has_another_subject(change.base, path, other))
        })
        .take(MAX_FILES)
        .collect()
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
