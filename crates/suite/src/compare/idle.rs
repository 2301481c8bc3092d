//! A test whose code is still in its file, where nothing runs it.

use sprag_grammars::testing::Op;
use sprag_syntax::suite::Term;

use crate::model::source::Source;
use crate::model::{Place, Test};

/// `file` is the new version of the test's own, and `tests` are all of the new side.
pub fn is_left_idle(old: &Test, file: &Source, tests: &[Test]) -> bool {
    let before = &old.place.source;
    let is_run = |function: &Term| {
        let overlaps = |place: &Place| {
            place.source.path == file.path
                && place.lines.start() <= function.lines().end()
                && function.lines().start() <= place.lines.end()
        };
        let is_user = |test: &Test| {
            overlaps(&test.place) || test.checks.iter().any(|check| overlaps(&check.place))
        };
        mentions(file, &function.label) > mentions(before, &function.label)
            || tests.iter().any(is_user)
    };
    copies(file, old).count() >= copies(before, old).count() && !copies(file, old).all(is_run)
}

fn copies<'s>(file: &'s Source, test: &Test) -> impl Iterator<Item = &'s Term> {
    let parts = file.code.walk();
    parts.filter(|part| {
        part.as_function()
            .is_some_and(|it| it.body().hash == test.body)
    })
}

fn mentions(file: &Source, name: &str) -> usize {
    let is_mention = |part: &&Term| part.is(Op::Name, name) || part.is(Op::Member, name);
    file.code.walk().filter(is_mention).count()
}
