//! Which of some tests are like another one, by their titles and by the words of their code.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::pairing::TestWithRows;
use crate::impact::terms_of;
use crate::impact::words::{self, Word, Words, syllables};

/// The checks of a test may have moved to this many fresh tests.
const MAX_LOOKALIKES: usize = 5;
/// A word in more tests than this tells none of them apart.
const MAX_HOLDERS: usize = 64;

/// The words by which two tests can be alike, and the percentage of them that they must share.
type Likeness = (fn(&TestWithRows) -> Words, usize);
const LIKENESSES: [Likeness; 2] = [(title_words, 30), (code_words, 50)];

/// The tests, by each of their words of one kind.
#[derive(Default)]
struct Index {
    holders: FxHashMap<Word, Vec<usize>>,
    sizes: FxHashMap<usize, usize>,
}

pub struct Lookalikes([Index; 2]);

impl Lookalikes {
    pub fn among(tests: &[(usize, &TestWithRows)]) -> Self {
        Self(LIKENESSES.map(|(words_of, _)| {
            let mut index = Index::default();
            for &(at, test) in tests {
                let words = words_of(test);
                index.sizes.insert(at, words.len());
                for word in words {
                    index.holders.entry(word).or_default().push(at);
                }
            }
            index
        }))
    }

    pub fn of(&self, old: &TestWithRows) -> Vec<usize> {
        let mut found = Vec::new();
        for (index, (words_of, least)) in self.0.iter().zip(LIKENESSES) {
            let mut alike = index.percentages(&words_of(old));
            alike.retain(|(percent, new)| *percent >= least && !found.contains(new));
            alike.sort_by_key(|&(percent, new)| (Reverse(percent), new));
            found.extend(alike.into_iter().take(MAX_LOOKALIKES).map(|(_, new)| new));
        }
        found
    }

    /// For each test that shares a word with `other`, the sum of its percentages.
    pub fn likeness_to(&self, other: &TestWithRows) -> FxHashMap<usize, usize> {
        let mut sums = FxHashMap::default();
        for (index, (words_of, _)) in self.0.iter().zip(LIKENESSES) {
            for (percent, at) in index.percentages(&words_of(other)) {
                *sums.entry(at).or_default() += percent;
            }
        }
        sums
    }

    /// The words of `test` that neither `other` has, nor any of the `chosen` tests.
    pub fn only_in(
        &self,
        test: &TestWithRows,
        other: &TestWithRows,
        is_chosen: impl Fn(usize) -> bool,
    ) -> Words {
        let mut found = Words::default();
        for (index, (words_of, _)) in self.0.iter().zip(LIKENESSES) {
            let is_shared = |word: &Word| {
                let mut holders = index.holders.get(word).into_iter().flatten();
                holders.any(|&at| is_chosen(at))
            };
            let own = &words_of(test) - &words_of(other);
            found.extend(own.into_iter().filter(|it| !is_shared(it)));
        }
        found
    }
}

impl Index {
    /// How much of its words and `own` each test shares.
    fn percentages(&self, own: &Words) -> Vec<(usize, usize)> {
        let holders = own.iter().filter_map(|word| self.holders.get(word));
        let mut shared = FxHashMap::<usize, usize>::default();
        for &new in holders.filter(|it| it.len() <= MAX_HOLDERS).flatten() {
            *shared.entry(new).or_default() += 1;
        }
        let percent = |(new, count)| (200 * count / (own.len() + self.sizes[&new]), new);
        shared.into_iter().map(percent).collect()
    }
}

fn title_words(test: &TestWithRows) -> Words {
    const FILLERS: &str = "test should the an is to in of on for with when and it";
    let words = syllables(test.first().title()).into_iter();
    let words = words.filter(|word| !FILLERS.split(' ').any(|it| it == word));
    words
        .map(|word| Word::of(word.trim_end_matches('s')))
        .collect()
}

fn code_words(test: &TestWithRows) -> Words {
    let mut words = words::in_terms(terms_of(test.first()));
    words.retain(Word::is_name);
    words
}
