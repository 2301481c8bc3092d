//! The answers that a change wrote, and that some test could make a special case.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_grammars::testing::Op;
use sprag_graph::Side;
use sprag_snapshot::lazy::spread;
use sprag_syntax::suite::{Label, Term, lower_items};

use super::answers::{Answer, Answers, Ground, Outcome};
use super::example::Fit;
use super::literal::{Literal, Rank};
use super::{read, verdict};
use crate::Change;
use crate::interpret::is_suite_file;
use crate::new_lines::NewLines;

/// How far above its answer a condition is looked for.
const CONDITION_LINES: u32 = 4;
const BULK_LINES: u32 = 500;

/// An edited function, with the places of such answers among its own.
pub struct Suspect {
    pub path: Arc<str>,
    pub function: Answers,
    written: Vec<usize>,
}

impl Suspect {
    pub fn answers(&self) -> impl Iterator<Item = &Answer> + Clone {
        self.written.iter().map(|&at| &self.function.all[at])
    }
}

/// The changed files of production code, less those that are generated or only declare.
pub fn edited_files(change: &Change) -> Vec<Arc<str>> {
    let is_bulk = |path: &str| {
        let measures = |side: &Side| side.files.measures(path).unwrap_or_default();
        let after = measures(change.new);
        after.is_generated && measures(change.base).is_generated
            || after.functions.is_empty() && after.lines > BULK_LINES
    };
    let mut paths = change.sources();
    paths.retain(|path| !is_suite_file(change.new, path) && !is_bulk(path));
    paths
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

/// A file with the lines that the change wrote, and the items that hold those.
pub struct EditedFile {
    pub path: Arc<str>,
    pub lines: NewLines,
    pub items: Vec<Term>,
}

impl EditedFile {
    pub fn of(change: &Change, path: &Arc<str>) -> Self {
        let lines = NewLines::of(change, path);
        let is_new = |first, last| lines.any_in(&(first..=last));
        let items = is_new(1, u32::MAX).then(|| items(change.new, path, is_new));
        Self {
            path: path.clone(),
            items: items.unwrap_or_default(),
            lines,
        }
    }

    fn holds(&self, table: u64) -> bool {
        let mut parts = self.items.iter().flat_map(Term::walk);
        parts.any(|it| it.hash == table)
    }
}

pub fn suspects(files: &[EditedFile]) -> Vec<Suspect> {
    let functions = read::functions(files.iter().map(|it| &it.items[..]));
    let mut suspects = Vec::new();
    for (file, functions) in files.iter().zip(functions) {
        let each = functions.into_iter();
        suspects.extend(each.filter_map(|it| suspect(it, file, files)));
    }
    suspects
}

/// `None` unless the change wrote a telling answer of `function`, which stands in `file`.
fn suspect(mut function: Answers, file: &EditedFile, files: &[EditedFile]) -> Option<Suspect> {
    let (mut written, mut homes) = (Vec::new(), FxHashMap::default());
    for at in 0..function.all.len() {
        if !is_telling(&function, &function.all[at]) {
            continue;
        }
        let answer = &mut function.all[at];
        let home = match answer.table {
            Some((table, _)) => *homes
                .entry(table)
                .or_insert_with(|| home_of(table, file, files)),
            None => file,
        };
        if is_written(answer, &home.lines) {
            written.push(at);
        }
        // The finding names the function's file, in which a row of another has no line.
        if home.path != file.path {
            answer.lines = function.line..=function.line;
        }
    }
    (!written.is_empty()).then(|| Suspect {
        path: file.path.clone(),
        function,
        written,
    })
}

/// Which of the `files` holds a `table` that `user` names.
fn home_of<'f>(table: u64, user: &'f EditedFile, files: &'f [EditedFile]) -> &'f EditedFile {
    let mut all = std::iter::once(user).chain(files);
    all.find(|it| it.holds(table)).unwrap_or(user)
}

/// Whether the change wrote the answer, or a condition just above it.
fn is_written(answer: &Answer, lines: &NewLines) -> bool {
    let (first, last) = (*answer.lines.start(), *answer.lines.end());
    let has_condition = !answer.pins.is_empty() && answer.table.is_none();
    let above = if has_condition { CONDITION_LINES } else { 0 };
    first == 0 || lines.any_in(&(first.saturating_sub(above)..=last))
}

/// Whether some test could make this answer a special case.
fn is_telling(function: &Answers, answer: &Answer) -> bool {
    match (&answer.outcome, verdict::rank(&answer.pins, Fit::Call)) {
        (_, rank) if answer.is_a_truth() => verdict::is_a_telling_truth(function, answer, rank),
        (Outcome::Gives(value), _) if answer.pins.is_empty() => {
            is_unusual(value) || answer.ground == Ground::Turn || function.is_constant(answer)
        }
        (Outcome::Computes, rank) => is_odd_for_a_formula(function, rank),
        (_, rank) => rank > Rank::Edge,
    }
}

fn is_odd_for_a_formula(function: &Answers, input: Rank) -> bool {
    input == Rank::Specific || input == Rank::Number && function.takes_anything
}

fn is_unusual(value: &Literal) -> bool {
    value.rank() == Rank::Specific || value.is_unround()
}

/// The changed files as they were.
pub struct Earlier {
    functions: Vec<(Arc<str>, Answers)>,
    texts: FxHashSet<Label>,
}

impl Earlier {
    pub fn of(change: &Change, paths: &[Arc<str>]) -> Self {
        Self::of_items(
            paths,
            spread(paths, |path| items(change.base, path, |_, _| true)),
        )
    }

    /// Only the code in which the answers of `suspects` most likely stood, which is far less.
    pub fn near(change: &Change, paths: &[Arc<str>], suspects: &[Suspect]) -> Self {
        let pins = suspects
            .iter()
            .flat_map(Suspect::answers)
            .flat_map(|it| &it.pins);
        let atoms = FxHashSet::from_iter(pins.flat_map(|pin| &pin.value.0).map(|it| &**it));
        let names = Vec::from_iter(suspects.iter().map(|it| (&it.path, &*it.function.name)));
        let read = |path: &Arc<str>| {
            let own = Vec::from_iter(names.iter().filter(|it| it.0 == path).map(|it| it.1));
            let mut lines = lines_of_functions(change.base, path, &own);
            lines.extend(first_lines_of_texts(change.base, path, atoms.clone()));
            items(change.base, path, |first, last| {
                lines.range(first..=last).next().is_some()
            })
        };
        Self::of_items(paths, spread(paths, read))
    }

    fn of_items(paths: &[Arc<str>], files: Vec<Vec<Term>>) -> Self {
        let parts = files.iter().flatten().flat_map(Term::walk);
        let texts = parts.filter(|it| it.op == Op::Text);
        let functions = paths
            .iter()
            .zip(read::functions(files.iter().map(Vec::as_slice)));
        let functions =
            functions.flat_map(|(path, all)| all.into_iter().map(|it| (path.clone(), it)));
        Self {
            functions: functions.collect(),
            texts: texts.map(|it| it.label.clone()).collect(),
        }
    }

    /// The function as it was, if its file had just one of that name.
    pub fn version_of(&self, suspect: &Suspect) -> Option<&Answers> {
        let is_it = |it: &&(_, Answers)| it.0 == suspect.path && it.1.name == suspect.function.name;
        let mut namesakes = self.functions.iter().filter(is_it).map(|it| &it.1);
        namesakes.next().filter(|_| namesakes.next().is_none())
    }

    /// Drops the answers that were there, and those that name only texts that the code knew.
    pub fn clear(&self, suspect: &mut Suspect) {
        let function = &suspect.function;
        let is_old = |answer: &Answer| {
            let mut atoms = answer.pins.iter().flat_map(|pin| &pin.value.0);
            !answer.pins.is_empty() && atoms.all(|it| self.texts.contains(&**it))
                || self.has(answer, function)
        };
        suspect.written.retain(|&at| !is_old(&function.all[at]));
    }

    /// Whether that answer was given, in this function or in any other.
    fn has(&self, answer: &Answer, function: &Answers) -> bool {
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
        self.functions.iter().any(|(_, earlier)| had_it(earlier))
    }
}

fn lines_of_functions(side: &Side, path: &str, names: &[&str]) -> BTreeSet<u32> {
    let measures = side.files.measures(path).unwrap_or_default();
    let functions = measures.functions.iter();
    let named = functions.filter(|it| names.iter().any(|name| it.name.ends_with(name)));
    named.map(|it| it.end_line).collect()
}

/// Where each of `texts` first stands between quotes.
fn first_lines_of_texts(side: &Side, path: &str, mut texts: FxHashSet<&str>) -> Vec<u32> {
    let file = side.files.text(path).unwrap_or_default();
    let mut has_one = |line: &str| {
        let pieces = line.split(['"', '\'']).skip(1);
        pieces.filter(|it| texts.remove(*it)).count() > 0
    };
    let numbered = (1..).zip(file.lines());
    numbered
        .filter(|(_, line)| has_one(line))
        .map(|(at, _)| at)
        .collect()
}

/// Whether the production code in `path` has `text`, which a comment or a docstring is not.
pub fn has_text(side: &Side, path: &str, text: &str) -> bool {
    let file = side.files.text(path).unwrap_or_default();
    let is_quoted = ['"', '\'']
        .iter()
        .any(|it| file.contains(&format!("{it}{text}{it}")));
    let items = is_quoted.then(|| items(side, path, |_, _| true));
    let mut parts = items.iter().flatten().flat_map(Term::walk);
    parts.any(|it| it.is(Op::Text, text))
}
