//! Which files hold tests. One that looks as if it did is guarded, unless it is proven idle.

use std::sync::Arc;

use sprag_snapshot::lazy::spread;
use sprag_syntax::Suite;
use sprag_tooling::discovery::Unreached;

use crate::Graph;
use crate::resolve::Family;
use crate::test_paths::{has_test_name, in_test_folder};

#[derive(Clone, Copy)]
pub struct TestFiles<'g>(pub(crate) &'g Graph<'g>);

/// What says that a file's tests are run, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// It declares tests, and nothing imports it.
    Declarations,
    Name,
    /// A runner is known to collect it.
    Run,
}

/// A file that declares tests which nothing runs.
#[derive(Clone, Debug, PartialEq)]
pub struct IdleTest {
    pub path: Arc<str>,
    /// Completes "it is idle because …".
    pub why: String,
}

impl TestFiles<'_> {
    /// Sorted by path. It reads every source file.
    pub fn idle(self) -> Vec<IdleTest> {
        let idle = |path: &Arc<str>| {
            Family::of(path)?;
            Some(IdleTest {
                why: self.why_idle(path)?,
                path: path.clone(),
            })
        };
        spread(self.0.files.snapshot.paths(), idle)
            .into_iter()
            .flatten()
            .collect()
    }

    /// Completes "it is idle because …", if `path` declares tests that nothing runs.
    pub fn why_idle(self, path: &str) -> Option<String> {
        self.0
            .files
            .snapshot
            .suite(path)
            .filter(|it| it.tests > 0)?;
        match self.unreached(path)? {
            Unreached::Idle(why) => Some(why),
            Unreached::InDoubt(_) => None,
        }
    }

    /// Completes "it is guarded because …", if it is although no run is known to collect it.
    pub fn why_in_doubt(self, path: &str) -> Option<String> {
        match self.unreached(path)? {
            Unreached::InDoubt(why) => Some(why),
            Unreached::Idle(_) => None,
        }
    }

    /// What is known to run the tests in `path`, such as "vitest, from `npm run test`".
    pub fn runs_of(self, path: &str) -> Vec<String> {
        let mut runs = self.0.files.discovery.runs_of(path);
        if Family::of(path) == Some(Family::Rust) {
            if !self.is_collected(path) {
                return Vec::new();
            }
            runs.insert(0, "cargo test".to_owned());
        }
        runs
    }

    /// `None` unless the tests in `path` are guarded.
    pub fn evidence(self, path: &str) -> Option<Evidence> {
        if self.is_collected(path) {
            return Some(Evidence::Run);
        }
        let look = self.look(path)?;
        match self.0.part_of(path)?.resolver.unreached(path) {
            None => Some(Evidence::Run),
            Some(Unreached::InDoubt(_)) => Some(look),
            Some(Unreached::Idle(_)) => None,
        }
    }

    /// Whether pytest leaves out the tests in `path` that have these marks.
    pub fn deselects(self, path: &str, marks: &[&str]) -> bool {
        self.0.files.discovery.deselects(path, marks)
    }

    /// The files that macros in `path` make modules of, each with its conditions.
    pub fn macro_modules(self, path: &str) -> Vec<(Arc<str>, Vec<Box<str>>)> {
        let part = self.0.part_of(path);
        part.map(|part| part.resolver.macro_modules(path))
            .unwrap_or_default()
    }

    /// The test code that imports `path`. It costs far less than asking for all importers.
    pub fn importers(self, path: &str) -> Vec<Arc<str>> {
        crate::test_code::importers_among(self.0, path, |from| {
            in_test_folder(from) || has_test_name(from) || from.ends_with("conftest.py")
        })
        .unwrap_or_else(|| self.0.importers(path))
    }

    /// For a file that no runner around it collects.
    pub(crate) fn is_guarded_anyway(self, path: &str) -> bool {
        let is_in_doubt = || self.0.files.discovery.doubt_in_configs(path).is_some();
        self.look(path).is_some() && (is_in_doubt() || self.evidence(path).is_some())
    }

    fn is_collected(self, path: &str) -> bool {
        let part = self.0.part_of(path);
        part.is_some_and(|part| part.resolver.collection(path).is_some())
    }

    fn unreached(self, path: &str) -> Option<Unreached> {
        if self.is_collected(path) {
            return None;
        }
        self.look(path)?;
        self.0.part_of(path)?.resolver.unreached(path)
    }

    /// How `path` looks like tests, if it does.
    fn look(self, path: &str) -> Option<Evidence> {
        let files = &self.0.files;
        files.find(path)?;
        if has_test_name(path) || files.discovery.nearby.is_named_as_test(path) {
            return Some(Evidence::Name);
        }
        // What others import runs with them, as a helper or a base class.
        let stands_alone = self.declares_tests(path)
            && !files.discovery.nearby.loads(path)
            && self.0.importers(path).is_empty();
        stands_alone.then_some(Evidence::Declarations)
    }

    fn declares_tests(self, path: &str) -> bool {
        let snapshot = self.0.files.snapshot;
        let Some((family, suite)) = Family::of(path).zip(snapshot.suite(path)) else {
            return false;
        };
        let has_tests = suite.tests > 0;
        match family {
            Family::EcmaScript => script_declares_tests(path, &suite),
            Family::Python => has_tests && (in_test_folder(path) || self.says(path, "TestCase)")),
            // The count takes in the examples of doc comments.
            Family::Rust => has_tests && self.says(path, "test]"),
            Family::Go => false,
        }
    }

    fn says(self, path: &str, sign: &str) -> bool {
        let text = self.0.files.snapshot.text(path);
        text.is_some_and(|text| text.contains(sign))
    }
}

/// A test folder may also hold plain scripts that assert.
fn script_declares_tests(path: &str, suite: &Suite) -> bool {
    let (has_tests, asserts) = (suite.tests > 0, suite.assertions > 0);
    if in_test_folder(path) {
        has_tests || asserts
    } else {
        has_tests && asserts
    }
}
