//! Which tests an audit reads, and what it makes of them.

use std::sync::Arc;

use sprag_suite::grade::Grade;

use super::{Survey, SurveyedFile, faults};
use crate::rules::test_hollow;
use crate::{Finding, Policy, Rule, Side};

/// Logical lines. To read a larger suite takes longer than all the rest of an audit.
const SMALL_SUITE: u32 = 20_000;
/// Logical lines of the files that a quick look reads because they may be the weakest.
const LINES_FOR_THE_WEAKEST: u32 = 2_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Grading {
    /// Of a large suite, only the files that may hold hollow tests or be the weakest.
    Quick,
    Full,
}

impl Survey {
    /// The files whose tests are to be read, sorted.
    pub fn files_to_grade(&self, side: &Side, grading: Grading) -> Vec<Arc<str>> {
        let mut files = Vec::from_iter(self.files.iter().filter(|it| it.may_hold_tests));
        let lines: u32 = files.iter().map(|it| it.measures.lines).sum();
        if grading == Grading::Quick && lines > SMALL_SUITE {
            files.sort_by_cached_key(|it| assertions_in_100_tests(side, it));
            let mut left = LINES_FOR_THE_WEAKEST;
            files.retain(|it| {
                let rest = left.checked_sub(it.measures.lines);
                left = rest.unwrap_or(left);
                rest.is_some() || it.measures.has_doubtful_tests
            });
            files.sort_by_key(|it| &it.path);
        }
        files.iter().map(|it| it.path.clone()).collect()
    }

    /// Takes in the `grades` of files, which are sorted by their paths.
    pub fn add_grades(&mut self, policy: &Policy, grades: &[(Arc<str>, Grade)]) {
        for file in self.files.iter_mut().filter(|it| it.may_hold_tests) {
            match grades.binary_search_by_key(&&file.path, |it| &it.0) {
                Ok(at) => file.strength = Some(grades[at].1.strength).filter(|it| it.tests > 0),
                Err(_) => self.ungraded += 1,
            }
        }
        let hollow = grades.iter().flat_map(|it| &it.1.hollow);
        let hollow = hollow.filter(|it| !(self.runs_ignored_tests && test_hollow::is_ignored(it)));
        let hollow = hollow.filter(|_| policy.is_on(Rule::TestHollow));
        let hollow = faults::under(policy, hollow.map(test_hollow::finding).collect());
        let is_graver = |it: &Finding| matches!(it.rule, Rule::Secret | Rule::SpecialCase);
        let at = self.faults.partition_point(is_graver);
        self.faults.splice(at..at, hollow);
    }
}

/// By the cheap count, which does not see into helpers.
fn assertions_in_100_tests(side: &Side, file: &SurveyedFile) -> u64 {
    let counted = side.files.suite(&file.path).unwrap_or_default();
    100 * u64::from(counted.assertions) / u64::from(counted.tests.max(1))
}
