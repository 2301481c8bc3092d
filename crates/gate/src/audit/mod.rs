//! The state of one snapshot: every file's measures and imports, and its debt.

mod excerpts;
mod faults;
mod grading;
mod history;
mod namesakes;
mod unseen;

use std::sync::Arc;

use rayon::prelude::*;
use sprag_graph::{Cycle, Edge, Unresolved};
use sprag_suite::ci_runs_ignored_tests;
pub use sprag_suite::grade::{Batch, Grade, Strength};
use sprag_syntax::measures::Unmeasured;
use sprag_syntax::{Language, Measures};

pub use self::excerpts::{Excerpt, excerpts};
pub use self::grading::Grading;
pub use self::history::{History, Step};
pub use self::unseen::{IdleFile, UnreadFile, Unseen};
use crate::ratchet::{Breach, Item, RatchetRule};
use crate::rules::layer::idle_layers;
use crate::{Finding, Policy, Rule, Severity, Side};

pub struct Survey {
    /// Sorted by path.
    pub files: Vec<SurveyedFile>,
    /// Largest first.
    pub cycles: Vec<Cycle>,
    /// In the order of the rules, then of the files.
    pub offenders: Vec<Offender>,
    /// What the rules without a limit find, such as copies and hollow tests.
    pub faults: Vec<Finding>,
    /// How many files with tests a quick grading left out.
    pub ungraded: usize,
    /// What could not be read, and settings that have no effect.
    pub notes: Vec<String>,
    /// CI runs the ignored Rust tests, so they are not hollow.
    runs_ignored_tests: bool,
}

pub struct SurveyedFile {
    pub path: Arc<str>,
    pub language: Language,
    pub is_test: bool,
    pub measures: Arc<Measures>,
    pub imports: Arc<[Edge]>,
    pub unresolved: Vec<Unresolved>,
    pub fan_in: u32,
    pub fan_out: u32,
    /// By a cheap count, which spares reading the tests of a file that has none.
    pub may_hold_tests: bool,
    /// Left for [`Survey::add_grades`], whose caller can cache it.
    pub strength: Option<Strength>,
}

/// An item of production code that is over its limit.
pub struct Offender {
    pub rule: Rule,
    pub item: Item,
}

impl Survey {
    /// Of the sorted source files `paths`.
    pub fn of(side: &Side, policy: &Policy, paths: &[Arc<str>]) -> Self {
        let files = paths
            .par_iter()
            .filter_map(|path| SurveyedFile::of(side, path));
        let files: Vec<_> = files.collect();
        let is_listed = |path: &Arc<str>| paths.binary_search(path).is_ok();
        let mut cycles = side.graph.cycles();
        cycles.retain(|cycle| cycle.files.iter().any(is_listed));
        let problems = side.graph.problems().into_iter();
        let problems = problems.map(|it| format!("{}: {}", it.path, it.message));
        let idle = idle_layers(side.files, policy).into_iter();
        let idle = idle.map(|it| format!("{}:{}: {}", it.path, it.line, it.message));
        let notes = problems
            .chain(idle)
            .chain(files.iter().filter_map(SurveyedFile::note));
        let may_ignore =
            |it: &SurveyedFile| it.language == Language::Rust && it.measures.has_doubtful_tests;
        Self {
            runs_ignored_tests: files.iter().any(may_ignore) && ci_runs_ignored_tests(side),
            offenders: offenders(side, policy, &files),
            faults: faults::faults(side, policy, &files),
            ungraded: 0,
            notes: notes.collect(),
            cycles,
            files,
        }
    }
}

fn offenders(side: &Side, policy: &Policy, files: &[SurveyedFile]) -> Vec<Offender> {
    let of_rule = |scale: RatchetRule| {
        let bound = files
            .iter()
            .filter(|it| !it.is_test || !scale.measure.frees_tests());
        let paths: Vec<_> = bound.map(|file| file.path.clone()).collect();
        let (items, rule) = (scale.excessive(side, &paths).into_iter(), scale.rule);
        items.map(move |item| Offender { rule, item })
    };
    // Copies are among the faults, with those that are no debt.
    RatchetRule::all(policy, Severity::Warn)
        .filter(|it| it.rule != Rule::Duplicate)
        .flat_map(of_rule)
        .collect()
}

impl SurveyedFile {
    fn of(side: &Side, path: &Arc<str>) -> Option<Self> {
        // This resolves every import, after which no importer of a test has to be searched for.
        let fan_in = side.graph.fan_in(path);
        let is_test = side.graph.is_test_code(path);
        let counted = side.files.suite(path)?;
        let has_signs = counted.tests > 0 || is_test && counted.assertions > 0;
        Some(Self {
            path: path.clone(),
            language: Language::of_path(path)?,
            is_test,
            measures: side.files.measures(path)?,
            imports: side.graph.imports(path),
            unresolved: side.graph.unresolved(path),
            fan_in,
            fan_out: side.graph.fan_out(path),
            may_hold_tests: has_signs && side.graph.collection(path).is_some(),
            strength: None,
        })
    }

    /// From 0, for a file that only others depend on, to 1, for one that nothing depends on.
    pub fn instability(&self) -> Option<f64> {
        let both = self.fan_in + self.fan_out;
        (both > 0).then(|| f64::from(self.fan_out) / f64::from(both))
    }

    fn note(&self) -> Option<String> {
        let cause = match self.measures.unmeasured? {
            Unmeasured::Binary => "a binary file",
            Unmeasured::TooLarge => "too large",
            Unmeasured::TooDeep => "nested too deeply",
            Unmeasured::TooTangled => "too costly to parse",
        };
        Some(format!("{} is {cause}, so it was not measured.", self.path))
    }
}

impl Offender {
    /// The excess in limits: 1 for an item of twice its limit, or one that should not exist.
    pub fn weight(&self) -> f64 {
        f64::from(self.item.excess()) / f64::from(self.item.limit.max(1))
    }

    /// What `check` would say if the item were new.
    pub fn advice(&self, side: &Side, policy: &Policy) -> Option<Finding> {
        let scale = RatchetRule::all(policy, Severity::Warn).find(|it| it.rule == self.rule)?;
        let debt = crate::ratchet::Debt::live(self.item.clone(), side.files);
        let (at, before, allowed) = (0, None, 0);
        scale
            .findings(
                side,
                &[debt],
                &[Breach {
                    at,
                    before,
                    allowed,
                }],
            )
            .pop()
    }
}
