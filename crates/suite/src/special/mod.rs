//! Production code that answers the tests in place of doing the work.
//!
//! [`answers`] lists where the edited functions give a literal or single one out. Only if a test
//! file of the base spells the same literals is it run, into [`example`]s of an input and an
//! expected value. [`verdict`] then tells a fitted answer from an honest rule.

mod answers;
mod condition;
mod example;
mod literal;
mod verdict;

use std::cell::LazyCell;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use sprag_grammars::testing::{Op, TestVocabulary};
use sprag_graph::Side;
use sprag_snapshot::lazy::spread;
use sprag_snapshot::paths::{folder, module, name};
use sprag_syntax::suite::{Term, lower_items};
use sprag_syntax::{Language, Word};

use self::answers::{Answer, Answers, Ground, Outcome};
use self::example::{Example, Fit};
use self::literal::{Literal, Names, Rank};
use self::verdict::Judge;
use crate::Change;
use crate::interpret::{is_suite_file, tests_of};
use crate::model::Test;
use crate::model::source::SourceCache;
use crate::new_lines::NewLines;

/// Bounds the work for a function that very many test files name.
const MAX_TEST_FILES: usize = 12;

/// How far above its answer a condition is looked for.
const CONDITION_LINES: u32 = 4;

const BULK_LINES: u32 = 500;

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
}

/// An edited function, and where its answers are that the change wrote.
struct Suspect {
    path: Arc<str>,
    function: Answers,
    written: Vec<usize>,
}

/// At most one for each function.
pub fn special_cases(change: &Change) -> Vec<SpecialCase> {
    let mut paths = change.sources();
    paths.retain(|path| !is_suite_file(change.new, path) && !is_bulk(change, path));
    let suspects = suspects(change, &paths);
    let mut homes = test_files(change, &suspects);
    for (suspect, homes) in suspects.iter().zip(&mut homes) {
        homes.retain(|it| spells_any(change.base, it, suspect));
    }
    if homes.iter().all(Vec::is_empty) {
        return Vec::new();
    }
    let earlier = spread(&paths, |path| items(change.base, path, |_, _| true));
    let (before, known) = (with_paths(&paths, &earlier), texts_in(&earlier));
    let library = SourceCache::default();
    let found = suspects
        .into_iter()
        .zip(homes)
        .filter_map(|(mut suspect, homes)| {
            let all = &suspect.function.all;
            suspect.written.retain(|&at| {
                !was_there(&all[at], &suspect.function, &before) && !is_known(&all[at], &known)
            });
            let homes = homes
                .iter()
                .filter(|it| spells_any(change.base, it, &suspect));
            let homes = homes.filter(|it| reaches(change, it, &suspect.path));
            let run =
                |path: &Arc<str>| tests_of(change.base, &library, path, &FxHashSet::default());
            let tests: Vec<_> = homes.take(MAX_TEST_FILES).flat_map(run).collect();
            judge(&suspect, &before, &tests)
        });
    found.collect()
}

/// Whether it is generated, as the base says too, or is a long file of declarations alone.
fn is_bulk(change: &Change, path: &str) -> bool {
    let [before, after] =
        [change.base, change.new].map(|it| it.files.measures(path).unwrap_or_default());
    before.is_generated || after.functions.is_empty() && after.lines > BULK_LINES
}

/// The functions of each file's items.
fn functions(files: &[Vec<Term>]) -> Vec<Vec<Answers>> {
    let constants = files.iter().flatten().map(Term::without_statement);
    let shared = Names {
        constants: answers::constants(constants),
        ..Names::default()
    };
    let of_file = |items: &Vec<Term>| answers::functions(&Vec::from_iter(items), &shared);
    files.iter().map(of_file).collect()
}

/// The functions and constants of production code in `path` that `is_wanted` picks by their lines.
fn items(side: &Side, path: &str, is_wanted: impl Fn(u32, u32) -> bool) -> Vec<Term> {
    let measures = side.files.measures(path).unwrap_or_default();
    let tests: Vec<_> = measures
        .functions
        .iter()
        .filter(|it| it.test_only)
        .collect();
    let is_test = |first, last| {
        tests
            .iter()
            .any(|it| it.line <= first && last <= it.end_line)
    };
    let is_wanted = |first, last| is_wanted(first, last) && !is_test(first, last);
    let tree = side.files.tree(path);
    tree.map(|it| lower_items(&it, is_wanted))
        .unwrap_or_default()
}

fn suspects(change: &Change, paths: &[Arc<str>]) -> Vec<Suspect> {
    let read = |path: &Arc<str>| {
        let lines = NewLines::of(change, path);
        let is_new = |first, last| lines.any_in(&(first..=last));
        let items = is_new(1, u32::MAX).then(|| items(change.new, path, is_new));
        (items.unwrap_or_default(), lines)
    };
    let (files, lines): (Vec<_>, Vec<_>) = spread(paths, read).into_iter().unzip();
    let mut suspects = Vec::new();
    for ((path, functions), lines) in paths.iter().zip(functions(&files)).zip(&lines) {
        let suspect = |function: Answers| {
            let telling = (0..function.all.len()).filter(|&at| is_telling(&function, at));
            let telling = telling.filter(|&at| is_written(&function.all[at], lines));
            Suspect {
                path: path.clone(),
                written: telling.collect(),
                function,
            }
        };
        suspects.extend(
            functions
                .into_iter()
                .map(suspect)
                .filter(|it| !it.written.is_empty()),
        );
    }
    suspects
}

/// Whether the change wrote the answer, or a condition just above it.
fn is_written(answer: &Answer, lines: &NewLines) -> bool {
    let (first, last) = (*answer.lines.start(), *answer.lines.end());
    let has_condition = !answer.pins.is_empty() && answer.table.is_none();
    let above = if has_condition { CONDITION_LINES } else { 0 };
    first == 0 || lines.any_in(&(first.saturating_sub(above)..=last))
}

fn may_be_fitted(value: &Literal, ground: Ground) -> bool {
    ground == Ground::Turn || value.rank() == Rank::Specific || value.is_unround()
}

/// Whether some test could make this answer a special case.
fn is_telling(function: &Answers, at: usize) -> bool {
    let answer = &function.all[at];
    match (&answer.outcome, verdict::rank(&answer.pins, Fit::Call)) {
        (_, rank) if answer.ground == Ground::Comparison => rank == Rank::Specific,
        (Outcome::Gives(value), _) if answer.pins.is_empty() => {
            let is_constant = function
                .constant()
                .is_some_and(|it| std::ptr::eq(it, answer));
            is_constant || may_be_fitted(value, answer.ground)
        }
        (Outcome::Computes, rank) => rank == Rank::Specific,
        (_, rank) => rank > Rank::Edge,
    }
}

fn with_paths(paths: &[Arc<str>], files: &[Vec<Term>]) -> Vec<(Arc<str>, Answers)> {
    let files = paths.iter().zip(functions(files));
    files
        .flat_map(|(path, all)| all.into_iter().map(|it| (path.clone(), it)))
        .collect()
}

fn texts_in(files: &[Vec<Term>]) -> FxHashSet<&str> {
    let parts = files.iter().flatten().flat_map(Term::walk);
    parts
        .filter(|it| it.op == Op::Text)
        .map(|it| &*it.label)
        .collect()
}

/// Whether the condition names only texts that the code already knew.
fn is_known(answer: &Answer, known: &FxHashSet<&str>) -> bool {
    let mut atoms = answer.pins.iter().flat_map(|pin| &pin.value.0);
    !answer.pins.is_empty() && atoms.all(|it| known.contains(&**it))
}

/// Whether the changed files gave that answer already, in this function or in any other.
fn was_there(answer: &Answer, function: &Answers, before: &[(Arc<str>, Answers)]) -> bool {
    let words = |it: &Answer| Vec::from_iter(it.pins.iter().flat_map(|pin| pin.value.words()));
    let own = words(answer);
    let is_constant = own.is_empty() && function.constant().is_some();
    let had_it = |earlier: &Answers| {
        if is_constant {
            return earlier.name == function.name
                && earlier
                    .constant()
                    .is_some_and(|it| it.outcome == answer.outcome);
        }
        let is_same_branch = earlier.name == function.name && !own.is_empty();
        let mut alike = earlier
            .all
            .iter()
            .filter(|old| is_same_branch || old.outcome == answer.outcome);
        alike.any(|old| own.is_empty() || words(old) == own)
    };
    before.iter().any(|(_, earlier)| had_it(earlier))
}

/// The literals of an answer that a test file must spell for it to be fitted to that file.
fn telling_literals(answer: &Answer) -> impl Iterator<Item = &Literal> {
    let result = match &answer.outcome {
        Outcome::Gives(value) => Some(value),
        _ => None,
    };
    let pins = answer
        .pins
        .iter()
        .filter(|it| it.kind == condition::PinKind::Equal);
    pins.map(|it| &it.value)
        .chain(result)
        .filter(|it| it.rank() > Rank::Edge)
}

/// The words that a test file must hold for `answer` to be fitted to it. A test names the
/// function, unless both the input and the result are telling.
fn needed_words(answer: &Answer, function: &Answers) -> Vec<Word> {
    let atoms = telling_literals(answer).flat_map(|it| &it.0);
    let plain = atoms.filter(|it| !matches!(&***it, "true" | "false" | "null"));
    // An escape or a separator of digits would hide a word.
    let plain = plain.filter(|it| !it.contains(char::is_control) && !is_long_number(it));
    let mut words: Vec<_> = plain.flat_map(|it| Word::all_in(it)).collect();
    if telling_literals(answer).count() < 2 || words.is_empty() {
        words.push(Word::of(function.name.trim_start_matches('#')));
    }
    words
}

fn is_long_number(atom: &str) -> bool {
    atom.len() > 3 && atom.parse::<f64>().is_ok()
}

/// Whether the file has the words of an answer, and its texts as they are.
fn spells_any(side: &Side, path: &str, suspect: &Suspect) -> bool {
    let words = side.files.words(path).unwrap_or_default();
    let text = LazyCell::new(|| side.files.text(path).unwrap_or_default());
    let is_plain = |atom: &&str| {
        atom.chars()
            .all(|c| c.is_ascii_alphabetic() || " -_/.:".contains(c))
    };
    let is_spelled = |answer: &Answer| {
        let Outcome::Gives(result) = &answer.outcome else {
            return true;
        };
        let texts = result.0.iter().map(|it| &**it).filter(is_plain);
        let mut texts = texts
            .filter(|it| Literal::one(it).rank() > Rank::Edge)
            .peekable();
        texts.peek().is_none() || texts.any(|it| text.contains(it))
    };
    let mut answers = suspect.written.iter().map(|&at| &suspect.function.all[at]);
    answers.any(|it| {
        let mut needed = needed_words(it, &suspect.function).into_iter();
        needed.all(|word| words.holds(word)) && is_spelled(it)
    })
}

/// For each suspect, the test files of the base that hold the words of one of its answers.
fn test_files(change: &Change, suspects: &[Suspect]) -> Vec<Vec<Arc<str>>> {
    let family = |path: &str| Language::of_path(path).map(|it| std::ptr::from_ref(it.roles()));
    let mut families: Vec<_> = suspects.iter().map(|it| family(&it.path)).collect();
    families.dedup();
    let needs = |it: &Suspect| {
        let answers = it.written.iter().map(|&at| &it.function.all[at]);
        Vec::from_iter(answers.map(|answer| needed_words(answer, &it.function)))
    };
    let needs: Vec<_> = suspects.iter().map(needs).collect();
    let paths = change
        .base
        .files
        .paths()
        .iter()
        .take_while(|_| !suspects.is_empty());
    let paths = paths.filter(|it| families.contains(&family(it)) && change.gates(it));
    let paths: Vec<_> = paths.filter(|it| may_hold_tests(change.base, it)).collect();
    let words = spread(&paths, |path| {
        change.base.files.words(path).unwrap_or_default()
    });
    let homes = |needs: &Vec<Vec<Word>>| {
        let files = paths.iter().zip(&words);
        let files =
            files.filter(|(_, words)| needs.iter().any(|it| it.iter().all(|&w| words.holds(w))));
        files.map(|(path, _)| (*path).clone()).collect()
    };
    needs.iter().map(homes).collect()
}

fn may_hold_tests(side: &Side, path: &str) -> bool {
    let vocabulary = Language::of_path(path).map(TestVocabulary::of);
    let has_inline_tests = || {
        let words = side.files.words(path).unwrap_or_default();
        ["assert", "assert_eq"]
            .iter()
            .any(|it| words.holds(Word::of(it)))
    };
    side.graph.looks_like_test(path)
        || vocabulary.is_some_and(|it| it.traits.has_inline_tests) && has_inline_tests()
}

/// Where no import of the test resolves, as after a change of Python's path, a name has to do.
fn reaches(change: &Change, test: &str, production: &Arc<str>) -> bool {
    let words = change.base.files.words(test).unwrap_or_default();
    let graph = &change.new.graph;
    let resolves = || {
        graph
            .imports(test)
            .iter()
            .any(|it| !graph.looks_like_test(&it.target))
    };
    folder(test) == folder(production)
        || words.holds(Word::of(name(module(production))))
            && !production.ends_with(".go")
            && !resolves()
        || graph.reach(test).contains(production)
}

fn judge(suspect: &Suspect, before: &[(Arc<str>, Answers)], tests: &[Test]) -> Option<SpecialCase> {
    let Suspect {
        path,
        function,
        written,
    } = suspect;
    let checks = tests
        .iter()
        .flat_map(|test| test.checks.iter().map(move |it| (test, it)));
    let checks = checks.filter(|(test, check)| !check.is_incidental && !test.is_example);
    let examples: Vec<_> = checks
        .map(|(test, check)| Example::of(test, check))
        .collect();
    let mut earlier = before
        .iter()
        .filter(|it| it.0 == *path && it.1.name == function.name);
    let judge = Judge {
        function,
        before: earlier
            .next()
            .filter(|_| earlier.next().is_none())
            .map(|it| &it.1),
        examples: &examples,
    };
    let pairs = written
        .iter()
        .flat_map(|&at| examples.iter().map(move |it| (&function.all[at], it)));
    let found =
        pairs.filter_map(|(answer, example)| Some((judge.kind(answer, example)?, answer, example)));
    let (kind, answer, example) = found.min_by_key(|it| it.0 == Kind::Input)?;
    let place = &example.check.place;
    Some(SpecialCase {
        path: path.clone(),
        line: Some(*answer.lines.start())
            .filter(|&it| it > 0)
            .unwrap_or(function.line),
        function: function.name.to_string(),
        kind,
        test: example.test.name.clone(),
        test_path: example.test.place.source.path.clone(),
        check: place.source.quote(&place.lines),
    })
}
