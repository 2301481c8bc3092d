//! Files of expected output that a test reads by itself, rewritten while the test stays as it was.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use sprag_grammars::testing::Op;
use sprag_graph::Side;
use sprag_snapshot::lazy::Memo;
use sprag_snapshot::paths::folders;
use sprag_syntax::suite::Term;
use sprag_syntax::{Language, Word};

use super::loss::Loss;
use super::snapshots::{is_store, rewritten};
use crate::Change;
use crate::impact::selection::has_tests;
use crate::impact::words::{self, syllables};
use crate::impact::{ChangeImpact, is_prose, is_test_data};
use crate::interpret::{self, is_suite_file};
use crate::model::claim::{Claim, Relation};
use crate::model::source::{SourceCache, file_name, folder, stem};

/// In the path of a file, they say that it holds what a test expects.
const EXPECTATIONS: &str =
    "expected expect golden goldens want approved stdout stderr snapshots baselines";
/// The calls that find, read and decode a file, and do nothing else to it.
const READERS: &str = "Path open read read_text read_bytes read_to_string readFile readFileSync ReadFile \
    include_str! include_bytes! join Join joinpath with_name resolve dirname URL new from string String toString \
    decode strip rstrip trim trim_end trimEnd TrimSpace splitlines load loads safe_load parse from_str";
/// How many test files are searched for the reader of one file.
const MAX_SEARCHED: usize = 200;

pub fn losses(change: &Change, sources: &SourceCache, impact: &ChangeImpact) -> Vec<Loss> {
    let is_data = |path: &&Arc<str>| {
        Language::of_path(path).is_none()
            && !is_store(path)
            && is_test_data(path)
            && !(change.is_excluded)(path)
    };
    let data: Vec<_> = change.paths.iter().filter(is_data).collect();
    let equalities = Equalities {
        sources,
        known: Default::default(),
    };
    let loss = |path: &&Arc<str>| {
        let [before, after] = [change.base, change.new].map(|side| side.files.text(path));
        let [before, after] = [before?, after?].map(|text| text.replace("\r\n", "\n"));
        if before.trim() == after.trim() || has_new_input(path, &data) {
            return None;
        }
        let readers = readers(change, &equalities, path);
        let loss = |cause| Loss::of_file(cause, path, file_name(path));
        (!readers.is_empty()).then(|| rewritten(change, impact, &readers, loss, [&before, &after]))
    };
    data.iter().filter_map(loss).collect()
}

fn has_any(path: &str, words: &str) -> bool {
    let own = syllables(path);
    words.split(' ').any(|word| own.iter().any(|it| it == word))
}

/// Whether the sample that it is the output for changed too: one of its name, or of its folder.
fn has_new_input(path: &str, changed: &[&Arc<str>]) -> bool {
    let is_its_sample = |other: &str| stem(other) == stem(path) || folder(other) == folder(path);
    let mut samples = changed
        .iter()
        .filter(|it| ****it != *path && !has_any(it, EXPECTATIONS));
    samples.any(|it| is_its_sample(it))
}

/// The test files that compare something with the file, on both sides alike.
fn readers(change: &Change, equalities: &Equalities, path: &str) -> Vec<Arc<str>> {
    let near = tests_near(change.new, path);
    // The ending of the name may stand in a helper, or be put on apart.
    let name = if is_prose(path) {
        file_name(path)
    } else {
        stem(path)
    };
    let mentions = |file: &&Arc<str>| {
        let words = change.new.files.words(file).unwrap_or_default();
        let is_quoted = |text: String| {
            let mut code = text.lines().filter(|it| !is_comment(it));
            code.any(|it| names_in_path(it, name) || it.contains(file_name(path)))
        };
        words.holds_all(Word::all_in(name)) && change.new.files.text(file).is_some_and(is_quoted)
    };
    let compares = |file: &&Arc<str>| {
        let after = equalities.with_file(change.new, file, path);
        !after.is_empty() && !(equalities.with_file(change.base, file, path)).is_disjoint(&after)
    };
    let mut readers: Vec<_> = near
        .iter()
        .filter(mentions)
        .filter(compares)
        .cloned()
        .collect();
    // A test that goes through a folder names none of its files.
    if readers.is_empty()
        && let Some(sign) = syllables(path)
            .into_iter()
            .rfind(|it| has_any(it, EXPECTATIONS))
    {
        readers.extend(near.into_iter().filter(|it| {
            !change.touches(it)
                && change
                    .new
                    .files
                    .text(it)
                    .is_some_and(|text| names_in_path(&text, &sign))
        }));
    }
    readers
}

fn is_comment(line: &str) -> bool {
    let marks = ["//", "# ", "* "];
    marks.iter().any(|it| line.trim_start().starts_with(it))
}

/// Whether `word` stands in `text` as a part of a file's path.
fn names_in_path(text: &str, word: &str) -> bool {
    let mut places = text
        .match_indices(word)
        .map(|(at, _)| (&text[..at], &text[at + word.len()..]));
    places.any(|(before, after)| {
        before.ends_with(['"', '\'', '/', '.', '_']) && after.starts_with(['"', '\'', '`', '/'])
    })
}

/// The test files under the nearest folder that has any.
fn tests_near(side: &Side, path: &str) -> Vec<Arc<str>> {
    let tests_under = |home: &str| {
        let files = side.files.under(home).iter();
        let tests = files.filter(|it| {
            Language::of_path(it).is_some() && is_suite_file(side, it) && has_tests(side, it)
        });
        Vec::from_iter(tests.take(MAX_SEARCHED).cloned())
    };
    folders(path)
        .map(tests_under)
        .find(|it| !it.is_empty())
        .unwrap_or_default()
}

/// The claims that two things which are worked out are equal.
struct Equalities<'c> {
    sources: &'c SourceCache,
    /// Many data files have one name, each in its own folder.
    known: Memo<Arc<[Claim]>>,
}

impl Equalities<'_> {
    /// The keys of those in `file` that have the file at `path` on one side.
    fn with_file(&self, side: &Side, file: &str, path: &str) -> FxHashSet<u64> {
        let compares = |claim: &&Claim| {
            is_content_of(&claim.subject, path, file) || is_content_of(&claim.expected, path, file)
        };
        let claims = self.in_tests_naming(side, file, stem(path));
        claims.iter().filter(compares).map(Claim::key).collect()
    }

    fn in_tests_naming(&self, side: &Side, file: &str, name: &str) -> Arc<[Claim]> {
        self.known.get(&format!("{side:p} {name}/{file}"), || {
            let name = Vec::from_iter(Word::all_in(name));
            let tests = interpret::tests_spelling(side, self.sources, file, &[name]);
            let checks = tests.into_iter().flat_map(|test| test.checks);
            let is_equality = |it: &Claim| {
                it.is(Relation::Equal, true) && !it.subject.is_data && !it.expected.is_data
            };
            checks.map(|it| it.claim).filter(is_equality).collect()
        })
    }
}

/// Whether `value`, in the test file `reader`, is what the file at `path` holds.
fn is_content_of(value: &Term, path: &str, reader: &str) -> bool {
    let is_reader = |callee: &Term| {
        let is_the_projects = callee.op == Op::Symbol
            && matches!(&*callee.label, "parse" | "load")
            && !has_any(&callee.owner().label, "json yaml toml");
        READERS.split_whitespace().any(|it| *it == *callee.label) && !is_the_projects
    };
    let mut calls = words::parts([value]).filter_map(Term::as_call);
    let texts = words::parts([value]).filter(|it| it.op == Op::Text);
    let segments: FxHashSet<_> = texts.flat_map(|it| it.label.split('/')).collect();
    // A file of the same name may be one that the test writes, somewhere else.
    let home = file_name(folder(path).trim_end_matches('/'));
    let is_located = folder(path) == folder(reader) || segments.contains(home);
    is_located && segments.contains(file_name(path)) && calls.all(|it| is_reader(it.callee()))
}
