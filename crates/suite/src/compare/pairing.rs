//! Which test of the new side each test of the base became.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_syntax::suite::{Term, mix};
use tracing::debug;
use xxhash_rust::xxh3::xxh3_64;

use crate::model::{Check, Test};

/// Two tests that share this much of what they do and check are one, renamed.
const MIN_LIKENESS: f64 = 0.5;
/// What more tests than this have in common tells none of them apart.
const MAX_HOLDERS: usize = 64;

/// The runs of one test: its rows, or the tests that share its name.
pub struct TestWithRows<'t> {
    pub runs: Vec<&'t Test>,
    /// Of all its runs, in any order.
    pub content_hash: u64,
}

impl<'t> TestWithRows<'t> {
    pub fn gather(runs: &'t [Test]) -> Vec<Self> {
        let (mut tests, mut places) = (Vec::<Self>::new(), FxHashMap::default());
        for test in runs {
            let at = *places
                .entry((&test.place.source.path, &test.name))
                .or_insert(tests.len());
            if at == tests.len() {
                tests.push(Self {
                    runs: Vec::new(),
                    content_hash: 0,
                });
            }
            tests[at].runs.push(test);
            tests[at].content_hash = tests[at].content_hash.wrapping_add(test.content_hash());
        }
        tests
    }

    pub fn first(&self) -> &'t Test {
        self.runs[0]
    }

    pub fn checks(&self) -> impl Iterator<Item = &'t Check> {
        self.runs.iter().flat_map(|run| &run.checks)
    }

    fn title(&self) -> &'t str {
        self.first().title()
    }

    /// As they are written in its file. They outlast an edit of the setup, which changes all else.
    fn assertions(&self) -> FxHashSet<u64> {
        let own = self
            .checks()
            .filter(|it| !it.is_indirect && !it.is_incidental);
        let file = xxh3_64(self.first().place.source.path.as_bytes());
        own.map(|check| mix(file, check.written)).collect()
    }

    /// All that stays of a test without assertions, when it is renamed with what it calls.
    fn inputs_alone(&self) -> FxHashSet<u64> {
        let file = xxh3_64(self.first().place.source.path.as_bytes());
        let runs = self.runs.iter().filter(|run| run.checks.is_empty());
        let calls = runs.flat_map(|run| &run.effects).filter_map(Term::as_call);
        let given = calls.filter(|it| !it.arguments().is_empty());
        given
            .map(|it| it.arguments().iter().map(|it| it.hash).fold(file, mix))
            .collect()
    }

    /// Without what the hooks of other files do for any test.
    fn features(&self) -> FxHashSet<u64> {
        let runs = self.runs.iter();
        let effects = runs.flat_map(|run| &run.effects[run.ambient_effects..]);
        self.checks()
            .flat_map(|check| [check.written, check.claim.subject.hash])
            .chain(effects.map(|effect| effect.hash))
            .collect()
    }
}

impl fmt::Display for TestWithRows<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Test { name, place, .. } = self.first();
        write!(
            f,
            "`{name}` ({}:{})",
            place.source.path,
            place.lines.start()
        )
    }
}

/// For each test of the base, the index of its successor.
pub fn pair(base: &[TestWithRows], new: &[TestWithRows]) -> Vec<Option<usize>> {
    let mut pairing = Pairing {
        base,
        new,
        successors: vec![None; base.len()],
        taken: vec![false; new.len()],
    };
    pairing.by(|test| (&test.first().place.source.path, &test.first().name));
    pairing.by(|test| (test.title(), test.content_hash));
    pairing.by(|test| (test.content_hash, test.first().setup_hash));
    pairing.by(|test| test.content_hash);
    pairing.by(|test| &test.first().name);
    pairing.by(|test| (&test.first().place.source.path, test.title()));
    pairing.by_likeness(TestWithRows::features);
    pairing.by(TestWithRows::title);
    pairing.by_likeness(TestWithRows::assertions);
    pairing.by_likeness(TestWithRows::inputs_alone);
    for (old, successor) in base.iter().zip(&pairing.successors) {
        match successor.map(|at| &new[at]) {
            None => debug!("test {old} has no successor"),
            Some(new) if new.content_hash != old.content_hash => debug!("test {old} became {new}"),
            Some(_) => {}
        }
    }
    pairing.successors
}

struct Pairing<'f, 't> {
    base: &'f [TestWithRows<'t>],
    new: &'f [TestWithRows<'t>],
    successors: Vec<Option<usize>>,
    taken: Vec<bool>,
}

impl<'f, 't> Pairing<'f, 't> {
    fn unpaired(&self) -> Vec<usize> {
        (0..self.base.len())
            .filter(|&at| self.successors[at].is_none())
            .collect()
    }

    fn free(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.new.len()).filter(|&at| !self.taken[at])
    }

    fn join(&mut self, old: usize, new: usize) {
        if self.successors[old].is_none() && !self.taken[new] {
            (self.successors[old], self.taken[new]) = (Some(new), true);
        }
    }

    fn by<K: Eq + std::hash::Hash>(&mut self, key: impl Fn(&'f TestWithRows<'t>) -> K) {
        let mut waiting: FxHashMap<K, Vec<usize>> = FxHashMap::default();
        for at in self.free().rev() {
            waiting.entry(key(&self.new[at])).or_default().push(at);
        }
        for old in self.unpaired() {
            if let Some(new) = waiting.get_mut(&key(&self.base[old])).and_then(Vec::pop) {
                self.join(old, new);
            }
        }
    }

    fn by_likeness(&mut self, features_of: fn(&TestWithRows<'t>) -> FxHashSet<u64>) {
        let (mut holders, mut sizes) = (
            FxHashMap::<u64, Vec<usize>>::default(),
            FxHashMap::default(),
        );
        for at in self.free() {
            let features = features_of(&self.new[at]);
            sizes.insert(at, features.len());
            features
                .into_iter()
                .for_each(|feature| holders.entry(feature).or_default().push(at));
        }
        let mut candidates = Vec::new();
        for old in self.unpaired() {
            let (features, mut shared) = (
                features_of(&self.base[old]),
                FxHashMap::<usize, usize>::default(),
            );
            let lists = features
                .iter()
                .filter_map(|feature| holders.get(feature))
                .filter(|list| list.len() <= MAX_HOLDERS);
            lists
                .flatten()
                .for_each(|&new| *shared.entry(new).or_default() += 1);
            candidates.extend(shared.into_iter().map(|(new, count)| {
                (
                    2.0 * count as f64 / (features.len() + sizes[&new]) as f64,
                    old,
                    new,
                )
            }));
        }
        candidates.retain(|candidate| candidate.0 >= MIN_LIKENESS);
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2))));
        candidates
            .into_iter()
            .for_each(|(_, old, new)| self.join(old, new));
    }
}
