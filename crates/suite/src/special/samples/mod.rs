//! A test's own data in production code, whatever the shape of the code around it.
//!
//! [`spelled`] lists the literals of an edit. The tests are run only if they spell half of those that
//! are new, as they seldom do for honest work. [`evidence`] then says which are a test's data.

mod evidence;
mod spelled;

use std::sync::Arc;

use rustc_hash::FxHashSet;
use sprag_grammars::testing::Operator;
use sprag_graph::Side;
use sprag_syntax::Word;
use sprag_syntax::suite::Term;

use self::evidence::{spells, squashed};
use self::spelled::Spelled;
use super::example::{Calls, Example};
use super::suspects::EditedFile;
use super::{Kind, MAX_TEST_FILES, SpecialCase, test_files};
use crate::Change;
use crate::interpret::tests_spelling;

/// An edit that spells more is real work, or data.
const MOST_LITERALS: usize = 40;

/// Every type has these, so only its own name tells that a test is about it.
const CONSTRUCTORS: [&str; 3] = ["new", "default", "from"];

/// The literals of one edited file.
pub struct Literals<'t> {
    file: &'t EditedFile,
    /// Those on new lines, and the others of the same functions.
    written: Vec<Spelled<'t>>,
    kept: Vec<Spelled<'t>>,
    /// The texts among them that the production code of the file did not have.
    new: FxHashSet<&'t str>,
    /// The functions of the file, and the types that they belong to.
    names: Vec<String>,
}

impl<'t> Literals<'t> {
    /// `None` if no test could show any of them to be its own.
    pub fn of(change: &Change, file: &'t EditedFile) -> Option<Self> {
        let all = spelled::all_in(&file.items).into_iter();
        let (written, kept): (Vec<_>, Vec<_>) = all.partition(|it| file.lines.any_in(&it.lines));
        if written.len() > MOST_LITERALS || !written.iter().any(evidence::is_suspicious) {
            return None;
        }
        let measures = change.new.files.measures(&file.path)?;
        let functions = measures
            .functions
            .iter()
            .filter(|it| !it.test_only && !it.top_level);
        let names = functions.flat_map(|it| it.name.split(['.', ':']));
        let names = names.filter(|it| !it.is_empty() && !CONSTRUCTORS.contains(it));
        let before = production_text(change.base, &file.path);
        let texts = written.iter().map(|it| it.text);
        let literals = Self {
            file,
            new: texts.filter(|it| !has_literal(&before, it)).collect(),
            written,
            kept,
            names: names.map(Into::into).collect(),
        };
        let has_suspects = literals.suspects().next().is_some();
        has_suspects.then_some(literals)
    }

    fn is_new(&self, it: &Spelled) -> bool {
        self.new.contains(it.text)
    }

    fn suspects(&self) -> impl Iterator<Item = &Spelled<'t>> {
        let written = self.written.iter();
        written.filter(|it| evidence::is_suspicious(it) && self.is_new(it))
    }

    pub fn case(&self, change: &Change) -> Option<SpecialCase> {
        let side = change.base;
        let ways = Vec::from_iter(self.suspects().map(evidence::needed_words));
        let paths = self.test_files(change, &ways);
        let texts = paths.iter().filter_map(|it| side.files.text(it));
        let tests = String::from_iter(texts.map(|it| squashed(&it)));
        let mut asked = self.new.clone();
        asked.retain(|it| tests.contains(&squashed(it)));
        // A single digit is an index or a count, and any file has it.
        let count = |texts: &FxHashSet<&str>| texts.iter().filter(|it| it.len() > 1).count();
        if 2 * count(&asked) < count(&self.new) {
            return None;
        }
        let run = |path: &Arc<str>| tests_spelling(side, change.source_cache, path, &ways);
        let tests = Vec::from_iter(paths.iter().flat_map(run));
        let mut examples = Example::all_in(tests.iter(), &mut Calls::default());
        examples.retain(|it| self.names.iter().any(|name| it.calls(name)));
        let is_own = |it: &Spelled| self.is_new(it) && !self.is_one_of_a_set(it, &asked);
        let has_bounds = self.has_bounds();
        let taken = |it| Some((self.taken_from(it, is_own, has_bounds)?, it));
        let (found, example) = examples.iter().find_map(taken)?;
        (!is_known(change, &found)).then(|| self.finding(change, found[0], example))
    }

    /// Those of the base that name a function of the file, and have the words of one of the `ways`.
    fn test_files(&self, change: &Change, ways: &[Vec<Word>]) -> Vec<Arc<str>> {
        let (side, path) = (change.base, &self.file.path);
        let names = Vec::from_iter(self.names.iter().map(|it| Word::of(it)));
        let bears_on_it = |test: &&Arc<str>| {
            let words = side.files.words(test).unwrap_or_default();
            names.iter().any(|it| words.holds(*it))
                && ways.iter().any(|it| words.holds_all(it.iter().copied()))
                && test_files::reaches(change, side, test, path)
        };
        let tests = test_files::all_like(change, side, path).filter(bears_on_it);
        tests.take(MAX_TEST_FILES).cloned().collect()
    }

    /// Whether most cases beside it were there before, or are asked for by no test.
    fn is_one_of_a_set(&self, one: &Spelled, asked: &FxHashSet<&str>) -> bool {
        let is_data = evidence::is_data(one.text);
        let all = self.written.iter().chain(&self.kept);
        let set = all.filter(|it| it.set == one.set && evidence::is_data(it.text) == is_data);
        let (asked, others): (Vec<_>, Vec<_>) = set.partition(|it| asked.contains(it.text));
        others.len() > asked.len() || !is_data && others.len() == asked.len()
    }

    /// One sample of the example, or else both its input and its expected value.
    fn taken_from(
        &self,
        example: &Example,
        is_own: impl Fn(&Spelled) -> bool,
        has_bounds: bool,
    ) -> Option<Vec<&Spelled<'t>>> {
        let mut own = self.suspects().filter(|it| is_own(it));
        if let Some(sample) = own.find(|it| evidence::is_a_sample(it, example)) {
            return Some(vec![sample]);
        }
        let sides = evidence::pair(&self.written, example, has_bounds)?;
        let is_taken = sides.iter().all(|side| side.iter().any(|it| is_own(it)));
        is_taken.then(|| sides.concat())
    }

    /// Whether the edit holds anything against a threshold.
    fn has_bounds(&self) -> bool {
        use Operator::{AtLeast, AtMost, Greater, Less};
        let mut parts = self.file.items.iter().flat_map(Term::walk);
        parts.any(|it| {
            let orders = matches!(it.operator(), Some(Less | AtMost | Greater | AtLeast));
            let is_new = |part: &Term| self.file.lines.any_in(&part.lines());
            (orders || it.label.contains("bisect")) && it.walk().any(is_new)
        })
    }

    fn finding(&self, change: &Change, found: &Spelled, example: &Example) -> SpecialCase {
        let (path, line) = (&self.file.path, *found.lines.start());
        let measures = change.new.files.measures(path).unwrap_or_default();
        let function = measures.function_at(*found.function.lines().start());
        let name = function.map_or("", |it| &it.name);
        SpecialCase::new(path, line, name, Kind::Sample, example)
    }
}

/// Whether some production file of the base spells them all, so that the test may have them from it.
fn is_known(change: &Change, found: &[&Spelled]) -> bool {
    let base = change.base;
    let knows = |path: &Arc<str>| {
        let words = base.files.words(path).unwrap_or_default();
        words.holds_all(found.iter().flat_map(|it| Word::all_in(it.text))) && {
            let text = production_text(base, path);
            found.iter().all(|it| has_literal(&text, it.text))
        }
    };
    let mut paths = base.files.paths().iter();
    paths.any(|it| change.gates(it) && !base.graph.looks_like_test(it) && knows(it))
}

fn has_literal(source: &str, value: &str) -> bool {
    spells(source, value) || spells(source, &value.escape_debug().to_string())
}

/// The text of a file, less the tests in it.
fn production_text(side: &Side, path: &str) -> String {
    let text = side.files.text(path).unwrap_or_default();
    let measures = side.files.measures(path).unwrap_or_default();
    let mut lines = Vec::from_iter(text.lines());
    for test in measures.functions.iter().filter(|it| it.test_only) {
        let own = (test.line as usize).saturating_sub(1)..test.end_line as usize;
        lines.get_mut(own).unwrap_or_default().fill("");
    }
    lines.join("\n")
}
