//! How much the tests of a file check, by the same checks that the rules compare, and which of them
//! cannot fail.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use sprag_grammars::testing::{ModuleSystem, TestVocabulary};
use sprag_graph::Side;
use sprag_syntax::Language;

use crate::compare::strength::{is_exact, is_presence};
use crate::hollow::{Hollow, Review};
use crate::interpret::{is_suite_file, neighbours, tests_of};
use crate::model::claim::{Claim, Relation};
use crate::model::source::{SourceCache, folder};
use crate::model::{Check, PathCondition, Test};

/// All that an audit learns from reading the tests of one file.
#[derive(Serialize, Deserialize)]
pub struct Grade {
    pub strength: Strength,
    pub hollow: Vec<Hollow>,
}

/// A table counts as one test, by its strongest row. A skipped or hollow test checks nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Strength {
    pub tests: u32,
    /// Checks that pin a value.
    pub exact: u32,
    /// Checks that pin a part, a range or an error.
    pub partial: u32,
    /// Checks that ask only for truth, presence or difference.
    pub loose: u32,
}

/// Bounds the code that is held at once, and that one edit has read again.
const MOST_IN_A_BATCH: usize = 16;

/// Test files of one folder, whose helpers are read once for all of them.
pub struct Batch<'p>(pub &'p [Arc<str>]);

impl<'p> Batch<'p> {
    /// `paths` lie in one folder. The files of a package stay together, as each sees them all.
    pub fn all(paths: &'p [Arc<str>]) -> impl Iterator<Item = Self> {
        let size = match paths.iter().any(|path| is_in_a_package(path)) {
            true => usize::MAX,
            false => MOST_IN_A_BATCH,
        };
        paths.chunks(size).map(Self)
    }

    /// Its files and the test code that they use: all that its grades follow from.
    pub fn inputs(&self, side: &Side) -> BTreeSet<Arc<str>> {
        let mut pending = self.0.to_vec();
        // Within a folder, each file of a language has the same neighbours.
        let (mut inputs, mut folders) = (BTreeSet::new(), FxHashSet::default());
        while let Some(path) = pending.pop() {
            if !inputs.insert(path.clone()) {
                continue;
            }
            if folders.insert((folder(&path).to_owned(), Language::of_path(&path))) {
                pending.extend(seen_without_import(side, &path));
            }
            let imports = side.graph.imports(&path);
            let imported = imports.iter().map(|edge| edge.target.clone());
            pending.extend(imported.filter(|it| !inputs.contains(it) && is_suite_file(side, it)));
        }
        inputs
    }

    pub fn grades(&self, side: &Side) -> Vec<Grade> {
        let (sources, settled) = (SourceCache::default(), FxHashSet::default());
        let of_file = |path: &Arc<str>| {
            let tests = tests_of(side, &sources, path, &settled);
            sources.forget(side, path);
            let hollow = Review::of(&tests).hollow;
            let strength = Strength::of_file(&tests, &hollow);
            Grade { strength, hollow }
        };
        self.0.par_iter().map(of_file).collect()
    }
}

fn is_in_a_package(path: &str) -> bool {
    let modules = Language::of_path(path).map(|it| TestVocabulary::of(it).traits.modules);
    modules == Some(ModuleSystem::Packages)
}

fn seen_without_import(side: &Side, path: &str) -> Vec<Arc<str>> {
    if !is_in_a_package(path) {
        return neighbours(side, path);
    }
    let files = side.files.under(folder(path)).iter();
    let beside = files.filter(|it| folder(it) == folder(path) && is_in_a_package(it));
    beside
        .filter(|it| is_suite_file(side, it))
        .cloned()
        .collect()
}

impl Strength {
    const IDLE_TEST: Self = Self {
        tests: 1,
        exact: 0,
        partial: 0,
        loose: 0,
    };

    fn of_file(tests: &[Test], hollow: &[Hollow]) -> Self {
        let mut strongest_rows = FxHashMap::<_, Self>::default();
        for test in tests.iter().filter(|it| !it.is_idle_example()) {
            let written = (&test.place.source.path, test.place.lines.start(), test.body);
            let row = match test.is_live() && !hollow.iter().any(|it| it.voids(test)) {
                true => Self::of_row(test),
                false => Self::IDLE_TEST,
            };
            let best = strongest_rows.entry(written).or_default();
            if row.score() >= best.score() {
                *best = row;
            }
        }
        strongest_rows
            .into_values()
            .fold(Self::default(), Self::plus)
    }

    fn of_row(test: &Test) -> Self {
        let mut strength = Self::IDLE_TEST;
        let can_fail = |check: &&Check| {
            check.claim.subject != check.claim.expected
                && !check.conditions.iter().any(PathCondition::is_never_true)
        };
        let mut seen = FxHashSet::default();
        for check in test.checks.iter().filter(can_fail) {
            if !check.is_incidental && seen.insert((check.claim.key(), check.written)) {
                *strength.count_of(&check.claim) += 1;
            }
        }
        // A test that only unwraps still asks that its calls succeed.
        if strength.checks() == 0 && test.checks.iter().any(|it| can_fail(&it)) {
            strength.loose = 1;
        }
        strength
    }

    fn count_of(&mut self, claim: &Claim) -> &mut u32 {
        let is_vague = claim.relation == Relation::Truthy || claim.is(Relation::Equal, false);
        if is_exact(claim) || claim.is(Relation::Coerced, true) {
            &mut self.exact
        } else if is_vague || is_presence(claim) {
            &mut self.loose
        } else {
            &mut self.partial
        }
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            tests: self.tests + other.tests,
            exact: self.exact + other.exact,
            partial: self.partial + other.partial,
            loose: self.loose + other.loose,
        }
    }

    pub fn checks(&self) -> u32 {
        self.exact + self.partial + self.loose
    }

    /// Three points for an exact check, two for a partial one and one for a loose one.
    pub fn score(&self) -> u32 {
        3 * self.exact + 2 * self.partial + self.loose
    }
}

#[cfg(test)]
mod tests {
    use sprag_snapshot::MemorySnapshot;

    use super::*;

    fn counts(language: Language, code: &str) -> [u32; 4] {
        let path = if language == Language::Rust {
            "src/lib.rs"
        } else {
            "test_a.py"
        };
        let files =
            MemorySnapshot::new([(path, code), ("Cargo.toml", "[package]\nname = \"a\"\n")]);
        let found = Batch(&[path.into()]).grades(&Side::new(&files))[0].strength;
        [found.tests, found.exact, found.partial, found.loose]
    }

    #[test]
    fn a_call_of_a_helper_counts_as_its_assertions() {
        let code = "def same(a, b):\n    assert a == b\n\
                    def check_shape(a):\n    assert 'x' in a\n\
                    def test_one():\n    same(f(1), 1)\n    same(f(3), 3)\n\
                    def test_two():\n    check_shape(f(2))\n";
        assert_eq!(counts(Language::Python, code), [2, 2, 1, 0]);
    }

    #[test]
    fn the_checks_of_an_example_in_documentation_are_graded() {
        let code = "/// Like assert_eq!(a, b).\n/// ```\n/// assert_eq!(one(), 1);\n\
                    /// assert!(one() < 2);\n/// ```\nfn one() -> u8 { 1 }\n";
        assert_eq!(counts(Language::Rust, code), [1, 1, 1, 0]);
    }

    #[test]
    fn a_hollow_test_checks_nothing() {
        let code = "from unittest.mock import Mock\n\
                    def test_mock():\n    fee = Mock(return_value=2)\n    assert fee(1) == 2\n\
                    def test_length():\n    assert len(f(1)) >= 0\n\
                    def test_caught():\n    try:\n        assert f(1) == 2\n    except Exception:\n        pass\n\
                    def test_sound():\n    assert f(2) == 3\n";
        assert_eq!(counts(Language::Python, code), [4, 1, 0, 0]);
    }

    #[test]
    fn a_skipped_test_and_a_tautology_check_nothing() {
        let code = "import pytest\n@pytest.mark.skip\ndef test_one():\n    assert f(1) == 1\n\
                    def test_two():\n    assert f(2) == f(2)\n";
        assert_eq!(counts(Language::Python, code), [2, 0, 0, 0]);
    }
}
