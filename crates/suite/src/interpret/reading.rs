//! The ways in which the tests of a file are asked for.

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_grammars::testing::TestVocabulary;
use sprag_graph::Side;
use sprag_syntax::Word;

use super::discovery::identity::drop_shared;
use super::discovery::plan::Plan;
use super::discovery::{file, run, spelling};
use super::effort::{Detail, Effort};
use super::language::module::Modules;
use super::scope::Scopes;
use super::sides::{self, Details, Reading};
use super::trace::Trace;
use super::{Interpreter, Position};
use crate::model::Test;
use crate::model::source::SourceCache;

/// The tests that a run collects from `path`, but for the documentation examples in `settled`.
pub fn tests_of(
    side: &Side,
    sources: &SourceCache,
    path: &str,
    settled: &FxHashSet<u64>,
) -> Vec<Test> {
    read(side, sources, path, settled, &Details::default()).tests
}

/// Those of them that spell all the words of one of the `ways`.
pub fn tests_spelling(
    side: &Side,
    sources: &SourceCache,
    path: &str,
    ways: &[Vec<Word>],
) -> Vec<Test> {
    let settled = FxHashSet::default();
    let Some(mut interp) = planned(side, sources, path, &settled, Detail::Full) else {
        return Vec::new();
    };
    spelling::retain(&mut interp, ways);
    run::all(&mut interp, &Details::default()).tests
}

/// The tests of two sides that are to be compared.
pub fn tests_of_both(
    [base, new]: [&Side; 2],
    sources: &SourceCache,
    path: &str,
    settled: &FxHashSet<u64>,
) -> [Vec<Test>; 2] {
    let both = sides::alike(|details| {
        let read = |side| read(side, sources, path, settled, details);
        Some(rayon::join(|| read(base), || read(new)).into())
    });
    both.unwrap_or_default()
}

/// The tests of each side that the other lacks, in a file whose sides differ only in tests.
pub fn edited_tests(
    sides: [&Side; 2],
    sources: &SourceCache,
    path: &str,
    settled: &FxHashSet<u64>,
) -> Option<[Vec<Test>; 2]> {
    sides::alike(|details| {
        let [before, after] =
            sides.map(|it| planned(it, sources, path, settled, details.top_level));
        let (mut before, mut after) = (before?, after?);
        if before.plan.focus().or(after.plan.focus()).is_some() {
            return None;
        }
        drop_shared([&mut before, &mut after]);
        Some([
            run::all(&mut before, details),
            run::all(&mut after, details),
        ])
    })
}

fn read(
    side: &Side,
    sources: &SourceCache,
    path: &str,
    settled: &FxHashSet<u64>,
    details: &Details,
) -> Reading {
    let interp = planned(side, sources, path, settled, details.top_level);
    interp.map_or_else(Reading::default, |mut interp| {
        run::all(&mut interp, details)
    })
}

/// An interpreter that has run the top level of `path`, in this detail or in less.
fn planned<'a>(
    side: &'a Side<'a>,
    sources: &'a SourceCache,
    path: &str,
    settled: &'a FxHashSet<u64>,
    detail: Detail,
) -> Option<Interpreter<'a>> {
    let (build_conditions, source) = (side.graph.collection(path)?, sources.get(side, path)?);
    let fresh = |effort| Interpreter {
        side,
        sources,
        settled,
        vocabulary: TestVocabulary::of(source.language),
        scopes: Scopes::default(),
        closures: Vec::new(),
        modules: Modules::default(),
        methods: FxHashMap::default(),
        extensions: FxHashMap::default(),
        here: Position {
            source: source.clone(),
            scope: 0,
            inline_modules: Vec::new(),
        },
        plan: Plan::default(),
        trace: Trace {
            effort,
            ..Trace::default()
        },
    };
    let mut interp = fresh(Effort::at(detail));
    loop {
        file::collect(&mut interp, &build_conditions);
        match interp.trace.effort.retry() {
            Some(effort) => interp = fresh(effort),
            None => return Some(interp),
        }
    }
}
