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

fn has_same_frame(dialect: &TestVocabulary, before: &Term, after: &Term) -> bool {
    if before == after {
        return true;
    }
    let (old, new) = (frame(dialect, before), frame(dialect, after));
    let is_alike =
        before.is(after.op, &after.label) && !before.parts.is_empty() && old.len() == new.len();
    is_alike
        && old
            .into_iter()
            .zip(new)
            .all(|(old, new)| has_same_frame(dialect, old, new))
}

/// The parts of `code` that are no tests, or that other code names.
fn frame<'t>(dialect: &TestVocabulary, code: &'t Term) -> Vec<&'t Term> {
    if !matches!(code.op, Op::Sequence | Op::Block) {
        return code.parts.iter().collect();
    }
    let names: FxHashSet<_> = code
        .walk()
        .filter(|part| matches!(part.op, Op::Name | Op::Member))
        .map(|name| &*name.label)
        .collect();
    let is_free_test =
        |item: &Term| is_test(dialect, item) && !names.contains(title(item).unwrap_or("?"));
    code.parts
        .iter()
        .filter(|item| !is_free_test(item))
        .collect()
}

fn title(item: &Term) -> Option<&str> {
    let function = if item.op == Op::Marked {
        item.part(1)
    } else {
        item
    };
    (function.op == Op::Function).then_some(&function.label)
}

fn is_test(dialect: &TestVocabulary, item: &Term) -> bool {
    let is = |word, name: &Term| dialect.mark(&name.label) == Some(word);
    let has_mark = |word| item.op == Op::Marked && item.part(0).walk().any(|name| is(word, name));
    match (title(item), dialect.traits.test_prefix) {
        (Some(name), Some(prefix)) => {
            name.starts_with(prefix)
                && dialect.global(name).is_none()
                && !has_mark(ApiRole::Fixture)
        }
        (Some(_), None) => has_mark(ApiRole::Test),
        _ => {
            item.op == Op::Statement
                && item.part(0).part(0).op == Op::Name
                && is(ApiRole::Test, item.part(0).part(0))
        }
    }
}
