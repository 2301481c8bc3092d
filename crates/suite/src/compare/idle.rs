//! A test whose code is still in its file, where nothing runs it.

use sprag_grammars::testing::Op;
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::View;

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
    let is_left = |before: Vec<&Term>, after: Vec<&Term>| {
        after.len() >= before.len() && !after.into_iter().all(is_run)
    };
    let originals = Vec::from_iter(copies(before, old));
    let statements = originals.first().map_or(&[][..], |it| statements_of(it));
    let edited = |file| {
        let is_alike = |it: &&Term| statements_of(it).iter().any(|it| statements.contains(it));
        Vec::from_iter(namesakes(file, old.title()).filter(is_alike))
    };
    is_left(originals, copies(file, old).collect()) || is_left(edited(before), edited(file))
}

fn statements_of(function: &Term) -> &[Term] {
    function.as_function().map_or(&[], |it| &it.body().parts)
}

/// The functions that are passed along with `title`, or named by it under any prefix.
fn namesakes<'s>(file: &'s Source, title: &str) -> impl Iterator<Item = &'s Term> {
    let stem = title.trim_start_matches("test").trim_start_matches("Test");
    file.code.walk().filter_map(move |part| match part.view() {
        View::Function(it) => (!stem.is_empty() && it.name().ends_with(stem)).then_some(part),
        View::Call(it) if it.first_argument().is(Op::Text, title) => it.arguments().last(),
        _ => None,
    })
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
