//! Whether a change leaves all but some tests of a file alone, so that the others need not be run.

use rustc_hash::FxHashSet;
use sprag_grammars::testing::{ApiRole, Op, TestVocabulary};
use sprag_syntax::suite::Term;

use crate::model::source::Source;

pub fn differ_only_in_tests(before: &Source, after: &Source) -> bool {
    has_same_frame(
        TestVocabulary::of(before.language),
        &before.code,
        &after.code,
    )
}

fn has_same_frame(vocabulary: &TestVocabulary, before: &Term, after: &Term) -> bool {
    if before == after {
        return true;
    }
    let (old, new) = (frame(vocabulary, before), frame(vocabulary, after));
    let is_alike =
        before.is(after.op, &after.label) && !before.parts.is_empty() && old.len() == new.len();
    is_alike
        && old
            .into_iter()
            .zip(new)
            .all(|(old, new)| has_same_frame(vocabulary, old, new))
}

/// The parts of `code` that are no tests, or that other code names.
fn frame<'t>(vocabulary: &TestVocabulary, code: &'t Term) -> Vec<&'t Term> {
    if !matches!(code.op, Op::Sequence | Op::Block) {
        return code.parts.iter().collect();
    }
    let names: FxHashSet<_> = code
        .walk()
        .filter(|part| matches!(part.op, Op::Name | Op::Member))
        .map(|name| &*name.label)
        .collect();
    let is_free_test =
        |item: &Term| is_test(vocabulary, item) && !names.contains(title(item).unwrap_or("?"));
    code.parts
        .iter()
        .filter(|item| !is_free_test(item))
        .collect()
}

fn title(item: &Term) -> Option<&str> {
    Some(item.unmarked().as_function()?.name())
}

fn is_test(vocabulary: &TestVocabulary, item: &Term) -> bool {
    let is = |role, name: &Term| vocabulary.mark(&name.label) == Some(role);
    let has_mark = |role| {
        item.marks()
            .iter()
            .flat_map(Term::walk)
            .any(|name| is(role, name))
    };
    match (title(item), vocabulary.traits.test_prefix) {
        (Some(name), Some(prefix)) => {
            name.starts_with(prefix)
                && vocabulary.global(name).is_none()
                && !has_mark(ApiRole::Fixture)
        }
        (Some(_), None) => has_mark(ApiRole::Test),
        _ => {
            let call = item.as_statement().and_then(|it| it.expression().as_call());
            call.is_some_and(|it| it.callee().op == Op::Name && is(ApiRole::Test, it.callee()))
        }
    }
}
