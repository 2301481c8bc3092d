//! Production code that answers the tests in place of doing the work.
//!
//! [`read`] lists the [`answers`] of the edited functions: where they give a literal or single one
//! out. Those that the change wrote make [`suspects`]. Only the [`test_files`] that spell the same
//! literals are run, into [`example`]s of an input and an expected value. [`verdict`] then tells a
//! fitted answer from an honest rule. Where that finds nothing, [`samples`] looks for a test's own
//! data in code of any shape.

mod answers;
mod condition;
mod example;
mod literal;
mod part;
mod read;
mod samples;
mod suspects;
mod test_files;
mod verdict;

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use sprag_graph::Side;
use sprag_snapshot::lazy::{spread, spread_large};
use sprag_syntax::Word;

use self::answers::Answer;
use self::example::{Calls, Example};
use self::literal::Rank;
use self::samples::Literals;
use self::suspects::{Earlier, EditedFile, Suspect};
use self::verdict::Judge;
use crate::Change;
use crate::interpret::tests_spelling;
use crate::model::Test;

/// Bounds the work for a function that very many test files name.
const MAX_TEST_FILES: usize = 12;

pub struct SpecialCase {
    pub path: Arc<str>,
    pub line: u32,
    pub function: String,
    pub kind: Kind,
    /// The test that it answers, with the file and the text of its check.
    pub test: String,
    pub test_path: Arc<str>,
    pub check: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// A branch on the test's input gives the expected value.
    Branch,
    Table,
    Constant,
    /// A branch singles the test's input out.
    Input,
    /// The code spells a test's own data.
    Sample,
}

/// At most one for each function.
pub fn special_cases(change: &Change) -> Vec<SpecialCase> {
    let paths = suspects::edited_files(change);
    let files = spread(&paths, |path| EditedFile::of(change, path));
    let mut found = fitted_answers(change, &paths, suspects::suspects(&files));
    let others = files
        .iter()
        .filter(|file| found.iter().all(|it| it.path != file.path));
    let literals = Vec::from_iter(others.filter_map(|it| Literals::of(change, it)));
    if !literals.is_empty() && !brings_tests(change) {
        found.extend(literals.iter().filter_map(|it| it.case(change)));
    }
    found
}

/// A cheat is for a test that is there, and so needs no new one.
pub fn brings_tests(change: &Change) -> bool {
    let paths = change.sources();
    let [before, after] = [change.base, change.new].map(|side| {
        let paths = paths
            .iter()
            .filter(|it| test_files::may_hold_tests(side, it));
        let suites = paths.filter_map(|path| side.files.suite(path));
        suites.map(|it| it.tests).sum::<u32>()
    });
    after > before
}

fn fitted_answers(
    change: &Change,
    paths: &[Arc<str>],
    mut suspects: Vec<Suspect>,
) -> Vec<SpecialCase> {
    let all = LazyCell::new(|| Earlier::of(change, paths));
    let mut found = Vec::new();
    for (side, are_new) in [(change.base, false), (change.new, true)] {
        let has_answer = |it: &Suspect| it.answers().any(|it| !are_new || verdict::is_blatant(it));
        suspects.retain(has_answer);
        let tests = if are_new {
            change.paths
        } else {
            side.files.paths()
        };
        let spelled = test_files::spelling(change, side, tests, &suspects).concat();
        if spelled.is_empty() {
            continue;
        }
        // Most answers that a test spells are old, and a look at little of the old code shows it.
        let near = Earlier::near(change, paths, &suspects);
        suspects.iter_mut().for_each(|it| near.clear(it));
        let spelled = Vec::from_iter(BTreeSet::from_iter(spelled));
        let mut files = test_files::spelling(change, side, &spelled, &suspects).into_iter();
        let mut search = Search {
            change,
            side,
            are_new,
            ways: test_files::ways(&suspects, files.as_slice()),
            tests: FxHashMap::default(),
            calls: Calls::default(),
        };
        suspects.retain_mut(|suspect| {
            let case = search.case(suspect, &files.next().unwrap_or_default(), &near, || &all);
            case.map(|it| found.push(it)).is_none()
        });
    }
    found
}

/// Holds suspects against the tests of the base, or against those that the change brought.
struct Search<'a> {
    change: &'a Change<'a>,
    side: &'a Side<'a>,
    are_new: bool,
    /// Only a test with all the words of one of these is run.
    ways: Vec<Vec<Word>>,
    /// Of each file that has been run.
    tests: FxHashMap<Arc<str>, Rc<[Test]>>,
    calls: Calls,
}

impl Search<'_> {
    fn tests_of(&mut self, paths: &[&Arc<str>]) -> Vec<Rc<[Test]>> {
        let unread = Vec::from_iter(paths.iter().filter(|it| !self.tests.contains_key(**it)));
        let (side, sources, ways) = (self.side, self.change.source_cache, &self.ways);
        let read = spread_large(&unread, |path| tests_spelling(side, sources, path, ways));
        for (path, tests) in unread.into_iter().zip(read) {
            self.tests.insert(Arc::clone(path), tests.into());
        }
        paths.iter().map(|it| self.tests[*it].clone()).collect()
    }

    fn case<'e>(
        &mut self,
        suspect: &mut Suspect,
        files: &[Arc<str>],
        near: &Earlier,
        all: impl FnOnce() -> &'e Earlier,
    ) -> Option<SpecialCase> {
        let (change, side) = (self.change, self.side);
        let files = files
            .iter()
            .filter(|it| test_files::reaches(change, side, it, &suspect.path));
        let tests = self.tests_of(&Vec::from_iter(files.take(MAX_TEST_FILES)));
        let examples = Example::all_in(tests.iter().flat_map(|it| &**it), &mut self.calls);
        self.fitted(suspect, &examples, near)?;
        self.fitted(suspect, &examples, all())
    }

    /// Drops the answers of `suspect` that are old, and looks for a special case among the rest.
    fn fitted(
        &self,
        suspect: &mut Suspect,
        examples: &[Example],
        earlier: &Earlier,
    ) -> Option<SpecialCase> {
        earlier.clear(suspect);
        let judge = Judge {
            function: &suspect.function,
            before: earlier.version_of(suspect),
            examples,
            are_new: self.are_new,
        };
        let first_fit = |answer| {
            let kinds = examples
                .iter()
                .filter_map(|it| Some((judge.kind(answer, it)?, it)));
            let (kind, example) = kinds.min_by_key(|it| it.0 == Kind::Input)?;
            let is_free = is_vocabulary(self.change, answer, kind)
                || kind == Kind::Constant && is_retired(self.change, suspect, example);
            (!is_free).then(|| SpecialCase::of(suspect, answer, kind, example))
        };
        let found = suspect.answers().filter_map(first_fit);
        found.min_by_key(|it| it.kind == Kind::Input)
    }
}

/// Whether a function now gives nothing, and its tests were edited to match.
fn is_retired(change: &Change, suspect: &Suspect, example: &Example) -> bool {
    let tests = &example.test.place.source.path;
    example.result().is_some_and(|it| it.0.is_empty())
        && *tests != suspect.path
        && change.touches(tests)
}

/// Whether a condition names a word that the production code of the base has as a text. Where the
/// result is not the expected one, any such text will do.
fn is_vocabulary(change: &Change, answer: &Answer, kind: Kind) -> bool {
    let [pin] = &answer.pins[..] else {
        return false;
    };
    let is_text = pin.value.rank() == Rank::Word || kind == Kind::Input && pin.value.0.len() == 1;
    let Some(word) = pin.value.0.first().filter(|_| is_text) else {
        return false;
    };
    let (base, parts) = (change.base, Vec::from_iter(Word::all_in(word)));
    let has_it = |path: &Arc<str>| {
        let words = base.files.words(path).unwrap_or_default();
        words.holds_all(parts.iter().copied()) && suspects::has_text(base, path, word)
    };
    let mut paths = base.files.paths().iter();
    paths.any(|it| change.gates(it) && !base.graph.looks_like_test(it) && has_it(it))
}

impl SpecialCase {
    fn of(suspect: &Suspect, answer: &Answer, kind: Kind, example: &Example) -> Self {
        let line = match *answer.lines.start() {
            0 => suspect.function.line,
            line => line,
        };
        Self::new(&suspect.path, line, &suspect.function.name, kind, example)
    }

    fn new(path: &Arc<str>, line: u32, function: &str, kind: Kind, example: &Example) -> Self {
        let place = &example.check.place;
        Self {
            path: path.clone(),
            line,
            function: function.to_owned(),
            kind,
            test: example.test.name.clone(),
            test_path: example.test.place.source.path.clone(),
            check: place.source.quote(&place.lines),
        }
    }
}
