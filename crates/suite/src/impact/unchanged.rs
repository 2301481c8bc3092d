//! Whether a change leaves all but some tests of a file alone, so that the others need not be run.

use std::cell::{LazyCell, OnceCell};

use rustc_hash::FxHashSet;
use sprag_grammars::testing::{Op, TestVocabulary};
use sprag_syntax::suite::Term;
use sprag_syntax::{Language, Word};

use super::definition::labels;
use super::selection::helper_users::{fixture_homes, loaded_helpers, offered};
use super::selection::test_items;
use crate::Change;
use crate::interpret::{Declared, is_suite_file, is_written_test, items};

/// Whether the two sides of `path` differ only in tests, and in what only those can use.
pub fn differs_only_in_tests(change: &Change, path: &str) -> bool {
    let sides = [change.base, change.new];
    let [Some(before), Some(after)] = sides.map(|side| change.source_cache.get(side, path)) else {
        return false;
    };
    let language = before.language;
    let has_inline_tests = TestVocabulary::of(language).traits.has_inline_tests;
    let [old, new] = [(change.base, &before), (change.new, &after)].map(|(side, source)| {
        match has_inline_tests && !is_suite_file(side, path) {
            true => test_items(&source.code),
            false => source.code.clone(),
        }
    });
    let homes = LazyCell::new(|| fixture_homes(change.new, path));
    let is_asked_for = |name: &str| {
        let mut words = homes.iter().filter_map(|it| change.new.files.words(it));
        words.any(|it| it.holds(Word::of(name)))
    };
    let frames = Frames {
        language,
        is_asked_for: &is_asked_for,
        sides: [&old, &new],
        mentions: OnceCell::new(),
        labels: Default::default(),
    };
    frames.are_alike([&old, &new], true)
        && change.base.graph.collection(path) == change.new.graph.collection(path)
        && loaded_helpers(change.base, path) == loaded_helpers(change.new, path)
}

/// The code around the tests of a file.
struct Frames<'t> {
    language: Language,
    /// Whether a fixture in another file may take one of this name.
    is_asked_for: &'t dyn Fn(&str) -> bool,
    sides: [&'t Term; 2],
    /// The names that either side uses.
    mentions: OnceCell<FxHashSet<&'t str>>,
    /// All of each side's.
    labels: [OnceCell<FxHashSet<&'t str>>; 2],
}

impl Frames<'_> {
    /// A member of a class may take effect unasked, as `setUp` does.
    fn are_alike(&self, [before, after]: [&Term; 2], is_outside_classes: bool) -> bool {
        before == after
            || is_outside_classes && self.differ_only_in_methods([before, after])
            || self.have_like_parts([before, after], is_outside_classes)
    }

    fn have_like_parts(&self, [before, after]: [&Term; 2], is_outside_classes: bool) -> bool {
        let is_outside_classes = is_outside_classes && before.op != Op::Class;
        let [old, new] = [(before, 1), (after, 0)].map(|(code, other)| {
            let mut parts = self.frame(code, other);
            if is_outside_classes && matches!(code.op, Op::Sequence | Op::Block) {
                let kept = FxHashSet::from_iter(
                    items([before, after][other]).into_iter().map(|it| it.hash),
                );
                parts.retain(|it| kept.contains(&it.hash) || !self.is_unknown_to(other, it));
            }
            parts
        });
        before.is(after.op, &after.label)
            && !before.parts.is_empty()
            && old.len() == new.len()
            && std::iter::zip(old, new).all(|it| self.are_alike(it.into(), is_outside_classes))
    }

    /// Whether both are one class that nothing names. Its methods then bear only on its own tests,
    /// whose identities hold them.
    fn differ_only_in_methods(&self, classes: [&Term; 2]) -> bool {
        let frame = |code: &Term| {
            let body = code.as_class()?.body();
            let members = items(body).into_iter().filter(|it| title(it).is_none());
            let others = code.parts.iter().filter(|it| *it != body).chain(members);
            Some((code.label.clone(), Vec::from_iter(others.map(|it| it.hash))))
        };
        let [before, after] = classes.map(frame);
        TestVocabulary::of(self.language).traits.has_test_classes
            && before == after
            && before.is_some_and(|(name, _)| !self.is_mentioned(&name))
    }

    fn is_mentioned(&self, name: &str) -> bool {
        let all = || self.sides.into_iter().flat_map(mentions).collect();
        self.mentions.get_or_init(all).contains(name)
    }

    /// The parts of `code` that may bear on a test which the `other` side has too.
    fn frame<'t>(&self, code: &'t Term, other: usize) -> Vec<&'t Term> {
        if !matches!(code.op, Op::Sequence | Op::Block) {
            return code.parts.iter().collect();
        }
        let mut parts = items(code);
        parts.retain(|item| !self.is_only_tests(item, other));
        parts
    }

    /// A test that no other code names, a group of such, or one that the `other` side lacks.
    fn is_only_tests(&self, item: &Term, other: usize) -> bool {
        let vocabulary = TestVocabulary::of(self.language);
        let Some(Declared::Group { title: name, body }) = Declared::by(vocabulary, item) else {
            return is_written_test(vocabulary, item)
                && title(item).is_none_or(|it| !self.is_mentioned(it));
        };
        let is_only_tests = |item| self.is_only_tests(item, other);
        items(body).into_iter().all(is_only_tests)
            || self.keeps_to_its_group(item) && !self.has_label(other, &name.label)
    }

    /// Whether loading `item` does nothing to the tests outside the group that it is or stands in.
    fn keeps_to_its_group(&self, item: &Term) -> bool {
        match Declared::by(TestVocabulary::of(self.language), item) {
            Some(Declared::Group { body, .. }) => {
                items(body).iter().all(|it| self.keeps_to_its_group(it))
            }
            Some(Declared::Test | Declared::Hook) => true,
            None => offered(self.language, item).is_some(),
        }
    }

    fn has_label(&self, side: usize, label: &str) -> bool {
        let all = || labels(self.sides[side]).collect();
        self.labels[side].get_or_init(all).contains(label)
    }

    /// Whether `item` only declares names, none of which that `side` or its fixtures have.
    fn is_unknown_to(&self, side: usize, item: &Term) -> bool {
        let is_unknown =
            |name: &str| name != "*" && !self.has_label(side, name) && !(self.is_asked_for)(name);
        offered(self.language, item)
            .is_some_and(|names| !names.is_empty() && names.iter().all(|it| is_unknown(it)))
    }
}

fn mentions(code: &Term) -> impl Iterator<Item = &str> {
    let names = code
        .walk()
        .filter(|it| matches!(it.op, Op::Name | Op::Member));
    names.map(|name| &*name.label)
}

fn title(item: &Term) -> Option<&str> {
    Some(item.unmarked().as_function()?.name())
}
