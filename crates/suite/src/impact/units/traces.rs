//! The phrases that left the code with a feature.
//!
//! A test of a program or a server calls no definition by name. It still speaks of the feature
//! that it tests, in its title, its inputs and the messages that it expects.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_grammars::testing::Op;
use sprag_syntax::suite::mix;
use xxhash_rust::xxh3::xxh3_64;

use crate::impact::definition::Definition;
use crate::impact::production::ProductionDiff;
use crate::impact::reach::REWORK_OF_CODE;
use crate::impact::words::{self, syllables};

/// A shorter syllable turns up by chance, and counts only beside its neighbour.
const MIN_LETTERS: usize = 5;

/// Stands for a syllable, or for two in a row.
pub type Phrase = u64;

/// The name of the unit that each phrase went with.
pub type Traces = FxHashMap<Phrase, Box<str>>;

fn hash(syllable: &str) -> Phrase {
    xxh3_64(syllable.trim_end_matches('s').as_bytes())
}

pub fn pairs(text: &str) -> Vec<Phrase> {
    let hashes = Vec::from_iter(syllables(text).iter().map(|it| hash(it)));
    hashes.windows(2).map(|it| mix(it[0], it[1])).collect()
}

/// The pairs, and each long syllable alone.
pub fn phrases(text: &str) -> Vec<Phrase> {
    let long = syllables(text)
        .into_iter()
        .filter(|it| it.len() >= MIN_LETTERS);
    long.map(|it| hash(&it)).chain(pairs(text)).collect()
}

/// Each phrase of the removed definitions that the changed files no longer have. None where too
/// little went for a feature, since one helper may go with a branch.
pub fn traces(production: &ProductionDiff) -> BTreeMap<Arc<str>, Traces> {
    let names = words::in_terms(production.removed.iter().map(|it| &it.code));
    if names.iter().filter(|it| it.is_name()).count() < REWORK_OF_CODE {
        return BTreeMap::new();
    }
    let remaining: FxHashSet<_> = production.remaining_labels().flat_map(phrases).collect();
    let mut traces = BTreeMap::<_, Traces>::new();
    let mut add = |phrases: Vec<Phrase>, name: &str, home: &Definition| {
        for phrase in phrases.into_iter().filter(|it| !remaining.contains(it)) {
            let of_file = traces.entry(home.path.clone()).or_default();
            of_file.insert(phrase, name.into());
        }
    };
    for definition in &production.removed {
        let labels = texts(definition).chain([&*definition.name]);
        let lost = labels.filter(|it| production.lost(it)).flat_map(phrases);
        add(lost.collect(), &definition.name, definition);
    }
    // A key that other code read for the feature goes with it.
    for (definition, _) in production.edits() {
        for key in texts(definition).filter(|it| !it.contains(' ') && production.lost(it)) {
            add(pairs(key), key, definition);
        }
    }
    traces
}

fn texts(definition: &Definition) -> impl Iterator<Item = &str> {
    let texts = definition.code.walk().filter(|it| it.op == Op::Text);
    texts.map(|it| &*it.label)
}
