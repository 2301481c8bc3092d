//! The words that left and entered the code under test, and its tests.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use sprag_grammars::testing::Op;
use sprag_snapshot::lazy::Memo;

use super::definition::Definition;
use super::production::ProductionDiff;
use super::words::{self, Word, WordChange, Words};

#[derive(Default)]
pub struct Wording {
    /// The words that left one of a file's definitions, and those that entered one.
    pub by_file: FxHashMap<Arc<str>, WordChange>,
    /// Each changed definition of a file, with the number of names that left or entered it.
    pub sizes: FxHashMap<Arc<str>, Vec<(Definition, usize)>>,
    /// Of the test code in each file that has been asked for.
    pub of_tests: Memo<Arc<WordChange>>,
}

impl Wording {
    pub fn of(production: &ProductionDiff) -> Self {
        let mut wording = Self::default();
        // What was renamed or moved is on one side only, so all such count as one definition.
        let mut lone = [Vec::new(), Vec::new()];
        for versions in production.versions() {
            let sides =
                (versions.each_ref()).map(|side| side.iter().map(|it| Text::of(it)).collect());
            let change = word_change(&sides);
            if let Some(&it) = versions.iter().flatten().find(|it| !it.is_class()) {
                let is_renamed = production.renames.contains(&it.name);
                let in_file = wording.sizes.entry(it.path.clone()).or_default();
                in_file.push((it.clone(), if is_renamed { 1 } else { change.size() }));
            }
            if sides.iter().any(Vec::is_empty) {
                let [before, after] = sides;
                lone[0].extend(before);
                lone[1].extend(after);
            } else {
                wording.add(&sides, &change);
            }
        }
        wording.add(&lone, &word_change(&lone));
        wording
    }

    /// Notes each word of `change` under the files where it stands.
    fn add(&mut self, [before, after]: &[Vec<Text>; 2], change: &WordChange) {
        for it in before {
            let file = self.by_file.entry(it.path.clone()).or_default();
            file.left.extend(it.among(&change.left));
        }
        for it in after {
            let file = self.by_file.entry(it.path.clone()).or_default();
            file.entered.extend(it.among(&change.entered));
        }
    }
}

fn word_change(sides: &[Vec<Text>; 2]) -> WordChange {
    let mut change = WordChange::default();
    let [old, new] = sides
        .each_ref()
        .map(|side| side.iter().flat_map(|it| &it.words).copied());
    change.add(old, new);
    change
}

/// What one definition says.
struct Text<'d> {
    path: &'d Arc<str>,
    /// Each with whether it stands in a string that is no key.
    words: Vec<(Word, bool)>,
}

impl<'d> Text<'d> {
    fn of(definition: &'d Definition) -> Self {
        let (mut words, mut follows_pair) = (Vec::new(), false);
        for part in definition.code.walk() {
            let is_text = part.op == Op::Text && !follows_pair;
            follows_pair = part.op == Op::Pair;
            words.extend(words::in_label(part).map(|word| (word, is_text)));
        }
        let path = &definition.path;
        Self { path, words }
    }

    fn among(&self, changed: &Words) -> impl Iterator<Item = Word> {
        let own = self.words.iter().map(|(word, _)| *word);
        own.filter(|word| changed.contains(word))
    }
}
