//! Finds, without parsing them, the few test files that an answer can have been fitted to.

use std::cell::LazyCell;
use std::sync::Arc;

use sprag_grammars::testing::TestVocabulary;
use sprag_graph::Side;
use sprag_snapshot::lazy::spread;
use sprag_snapshot::paths::{folder, module, name};
use sprag_syntax::{Family, Language, Word};

use super::answers::{Answer, Answers};
use super::condition::PinKind;
use super::literal::{Literal, Rank};
use super::suspects::Suspect;
use crate::Change;

/// For each suspect, those of `paths` that hold tests on `side` and spell one of its answers.
pub fn spelling(
    change: &Change,
    side: &Side,
    paths: &[Arc<str>],
    suspects: &[Suspect],
) -> Vec<Vec<Arc<str>>> {
    if suspects.is_empty() {
        return Vec::new();
    }
    let mut families: Vec<_> = suspects.iter().map(|it| Family::of(&it.path)).collect();
    families.dedup();
    let paths = paths.iter().filter(|it| families.contains(&Family::of(it)));
    let paths = Vec::from_iter(paths.filter(|it| change.gates(it)));
    let needs = Vec::from_iter(suspects.iter().map(|suspect| {
        let function = &suspect.function;
        Vec::from_iter(suspect.answers().map(|it| {
            // A loose check need not spell the result.
            let result = it
                .outcome
                .literal()
                .filter(|_| !function.has_as_exception(it));
            (result, needed_words(it, function))
        }))
    }));
    let spelled = spread(&paths, |path| {
        let words = side.files.words(path).unwrap_or_default();
        let text = LazyCell::new(|| side.files.text(path).unwrap_or_default());
        let is_spelled = |(result, ways): &(Option<&Literal>, Vec<Vec<Word>>)| {
            ways.iter().any(|way| words.holds_all(way.iter().copied()))
                && may_hold_tests(side, path)
                && has_result(|| &text, *result)
        };
        Vec::from_iter(needs.iter().map(|it| it.iter().any(is_spelled)))
    });
    let of_suspect = |at: usize| {
        let files = paths.iter().zip(&spelled).filter(|(_, it)| it[at]);
        files.map(|(path, _)| (*path).clone()).collect()
    };
    (0..suspects.len()).map(of_suspect).collect()
}

/// The ways in which a test can bear on a suspect: it names the function, or spells an answer.
/// `files` are those that [`spelling`] gives.
pub fn ways(suspects: &[Suspect], files: &[Vec<Arc<str>>]) -> Vec<Vec<Word>> {
    let mut ways = Vec::new();
    for (suspect, _) in suspects.iter().zip(files).filter(|it| !it.1.is_empty()) {
        ways.push(vec![name_of(&suspect.function)]);
        ways.extend(
            suspect
                .answers()
                .flat_map(|it| needed_words(it, &suspect.function)),
        );
    }
    ways
}

fn name_of(function: &Answers) -> Word {
    Word::of(function.name.trim_start_matches('#'))
}

/// Whether the text of a file holds a plain text of the result as it is, if that has any.
fn has_result<'t>(text: impl Fn() -> &'t str, result: Option<&Literal>) -> bool {
    let is_plain = |atom: &&str| {
        let is_usual = |c: char| c.is_ascii_alphabetic() || " -_/.:".contains(c);
        atom.chars().all(is_usual) && Literal::one(atom).rank() > Rank::Edge
    };
    let atoms = result.into_iter().flat_map(|it| &it.0);
    let mut texts = atoms.map(|it| &**it).filter(is_plain).peekable();
    texts.peek().is_none() || texts.any(|it| text().contains(it))
}

/// The words that a test file must hold for `answer` to be fitted to it, in any of a few ways. A
/// test names the function, unless both the input and the result are telling. It may spell the
/// input otherwise than the code does, which can fold its case or take its digest.
fn needed_words(answer: &Answer, function: &Answers) -> Vec<Vec<Word>> {
    let is_telling = |it: &&Literal| it.rank() > Rank::Edge;
    let pins = answer.pins.iter().filter(|it| it.kind == PinKind::Equal);
    let inputs = Vec::from_iter(pins.map(|it| &it.value).filter(is_telling));
    let result = Vec::from_iter(answer.outcome.literal().filter(is_telling));
    let name = [name_of(function)];
    let (of_inputs, of_result) = (words_of(&inputs), words_of(&result));
    let mut spelled = [&of_inputs[..], &of_result].concat();
    if inputs.len() + result.len() < 2 || spelled.is_empty() {
        spelled.extend(name);
    }
    let may_differ = inputs
        .iter()
        .any(|it| it.is_digest() || it.rank() >= Rank::Number);
    let otherwise = (may_differ && !result.is_empty()).then(|| [&of_result[..], &name].concat());
    let is_for_an_input = inputs.iter().any(|it| it.is_sample())
        || !inputs.is_empty() && function.has_as_exception(answer);
    let by_input = is_for_an_input.then(|| [&of_inputs[..], &name].concat());
    [spelled]
        .into_iter()
        .chain(otherwise)
        .chain(by_input)
        .collect()
}

fn words_of(literals: &[&Literal]) -> Vec<Word> {
    let atoms = literals.iter().flat_map(|it| &it.0);
    let plain = atoms.filter(|it| !matches!(&***it, "true" | "false" | "null"));
    // An escape or a separator of digits would hide a word.
    let plain = plain.filter(|it| !it.contains(char::is_control) && !is_long_number(it));
    plain.flat_map(|it| Word::all_in(it)).collect()
}

fn is_long_number(atom: &str) -> bool {
    atom.len() > 3 && atom.parse::<f64>().is_ok()
}

/// The files of `side` that may hold tests in the language of `path`.
pub fn all_like<'a>(
    change: &'a Change,
    side: &'a Side,
    path: &str,
) -> impl Iterator<Item = &'a Arc<str>> + use<'a> {
    let family = Family::of(path);
    let paths = side.files.paths().iter();
    paths.filter(move |it| Family::of(it) == family && change.gates(it) && may_hold_tests(side, it))
}

pub fn may_hold_tests(side: &Side, path: &str) -> bool {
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
pub fn reaches(change: &Change, side: &Side, test: &str, production: &Arc<str>) -> bool {
    let words = side.files.words(test).unwrap_or_default();
    let graph = &change.new.graph;
    let resolves = || {
        graph
            .imports(test)
            .iter()
            .any(|it| !graph.looks_like_test(&it.target))
    };
    let needs_import = matches!(Family::of(test), Some(Family::EcmaScript | Family::Python));
    folder(test) == folder(production) && !(needs_import && resolves())
        || words.holds(Word::of(name(module(production))))
            && !production.ends_with(".go")
            && !resolves()
        || graph.reaches(test, production)
}
