//! The words that left and entered the code under test.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use sprag_grammars::testing::Op;

use super::definition::Definition;
use super::production::ProductionDiff;
use super::words::{self, Word, WordChange, Words};

#[derive(Default)]
pub struct Wording {
    /// The words that left one of a file's definitions, and those that entered one.
    pub by_file: FxHashMap<Arc<str>, WordChange>,
    /// Each changed definition, with the number of names that left or entered it.
    pub sizes: Vec<(Definition, usize)>,
}

impl Wording {
    pub fn of(production: &ProductionDiff) -> Self {
        let mut wording = Self::default();
        // What was renamed or moved is on one side only, so all such count as one definition.
        let mut lone = [Vec::new(), Vec::new()];
        for sides in production.versions() {
            let change = word_change(&sides);
            if let Some(&it) = sides.iter().flatten().find(|it| !it.is_class()) {
                let is_renamed = production.renames.contains(&it.name);
                wording
                    .sizes
                    .push((it.clone(), if is_renamed { 1 } else { change.size() }));
            }
            if sides.iter().any(Vec::is_empty) {
                lone[0].extend(&sides[0]);
                lone[1].extend(&sides[1]);
            } else {
                wording.add(&sides, &change);
            }
        }
        wording.add(&lone, &word_change(&lone));
        wording
    }

    /// Notes each word of `change` under the files where it stands.
    fn add(&mut self, [before, after]: &[Vec<&Definition>; 2], change: &WordChange) {
        let among = |definition: &Definition, changed: &Words| {
            let own = words_with_roles(definition).map(|(word, _)| word);
            Vec::from_iter(own.filter(|word| changed.contains(word)))
        };
        for it in before {
            let file = self.by_file.entry(it.path.clone()).or_default();
            file.left.extend(among(it, &change.left));
        }
        for it in after {
            let file = self.by_file.entry(it.path.clone()).or_default();
            file.entered.extend(among(it, &change.entered));
        }
    }
}

fn word_change(sides: &[Vec<&Definition>; 2]) -> WordChange {
    let mut change = WordChange::default();
    let [old, new] = sides
        .each_ref()
        .map(|side| side.iter().flat_map(|it| words_with_roles(it)));
    change.add(old, new);
    change
}

/// Each word of a definition, and whether it stands in a string that is no key.
fn words_with_roles(definition: &Definition) -> impl Iterator<Item = (Word, bool)> {
    let mut follows_pair = false;
    definition.code.walk().flat_map(move |part| {
        let is_text = part.op == Op::Text && !follows_pair;
        follows_pair = part.op == Op::Pair;
        words::in_label(part).map(move |word| (word, is_text))
    })
}
