//! The tests of both sides, with what is known of each pair of them.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::edit::TestEdit;
use super::pairing::{TestWithRows, pair};
use crate::impact::ChangeImpact;
use crate::impact::words::syllables;

/// The checks of a test may have moved to this many fresh tests.
const MAX_LOOKALIKES: usize = 3;
/// Two titles that share this much of their words are alike.
const MIN_PERCENT_SHARED: usize = 40;
/// A word in more titles than this tells none of them apart.
const MAX_HOLDERS: usize = 64;

pub struct PairedTests<'t> {
    pub base: &'t [TestWithRows<'t>],
    pub new: &'t [TestWithRows<'t>],
    pub impact: &'t ChangeImpact<'t>,
    /// For each test of the base, the index of the one that it became.
    pub successors: Vec<Option<usize>>,
    inherited: FxHashSet<usize>,
    /// The fresh tests, by each word of their titles.
    by_title: OnceCell<FxHashMap<String, Vec<usize>>>,
    lookalikes: Vec<OnceCell<Vec<usize>>>,
    edits: RefCell<FxHashMap<(usize, usize), Rc<TestEdit<'t>>>>,
}

impl<'t> PairedTests<'t> {
    pub fn new(
        base: &'t [TestWithRows<'t>],
        new: &'t [TestWithRows<'t>],
        impact: &'t ChangeImpact<'t>,
    ) -> Self {
        let successors = pair(base, new);
        Self {
            base,
            new,
            impact,
            inherited: successors.iter().flatten().copied().collect(),
            successors,
            by_title: OnceCell::new(),
            lookalikes: vec![OnceCell::new(); base.len()],
            edits: RefCell::default(),
        }
    }

    pub fn successor(&self, old: usize) -> Option<&'t TestWithRows<'t>> {
        self.successors[old].map(|at| &self.new[at])
    }

    /// Whether it is a test that the base did not have.
    pub fn is_fresh(&self, new: usize) -> bool {
        !self.inherited.contains(&new)
    }

    pub fn edit(&self, old: usize, new: usize) -> Rc<TestEdit<'t>> {
        let make = || {
            Rc::new(TestEdit::new(
                self.impact,
                [&self.base[old], &self.new[new]],
            ))
        };
        self.edits
            .borrow_mut()
            .entry((old, new))
            .or_insert_with(make)
            .clone()
    }

    /// The fresh tests whose titles are most like that of a test of the base.
    pub fn lookalikes(&self, old: usize) -> &[usize] {
        self.lookalikes[old].get_or_init(|| {
            let own = title_words(&self.base[old]);
            let holders = own.iter().filter_map(|word| self.by_title().get(word));
            let mut shared = FxHashMap::<usize, usize>::default();
            for &new in holders.filter(|it| it.len() <= MAX_HOLDERS).flatten() {
                *shared.entry(new).or_default() += 1;
            }
            let percent = |(new, count): (usize, usize)| {
                (
                    200 * count / (own.len() + title_words(&self.new[new]).len()),
                    new,
                )
            };
            let mut alike: Vec<_> = shared.into_iter().map(percent).collect();
            alike.retain(|(percent, _)| *percent >= MIN_PERCENT_SHARED);
            alike.sort_by_key(|&(percent, new)| (std::cmp::Reverse(percent), new));
            alike
                .into_iter()
                .take(MAX_LOOKALIKES)
                .map(|(_, new)| new)
                .collect()
        })
    }

    fn by_title(&self) -> &FxHashMap<String, Vec<usize>> {
        self.by_title.get_or_init(|| {
            let mut index = FxHashMap::<_, Vec<_>>::default();
            for at in (0..self.new.len()).filter(|&at| self.is_fresh(at)) {
                for word in title_words(&self.new[at]) {
                    index.entry(word).or_default().push(at);
                }
            }
            index
        })
    }
}

fn title_words(test: &TestWithRows) -> FxHashSet<String> {
    const FILLERS: &str = "test should the an is to in of on for with when and it";
    let words = syllables(test.first().title()).into_iter();
    let words = words.filter(|word| !FILLERS.split(' ').any(|it| it == word));
    words
        .map(|word| word.trim_end_matches('s').to_owned())
        .collect()
}
