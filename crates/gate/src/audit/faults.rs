//! What the rules that compare two sides would find, had a change brought all of one.

use std::sync::Arc;

use sprag_snapshot::paths::folders;

use super::SurveyedFile;
use crate::rules::{
    duplicate, fragment, secret, special_case, stub, swallowed_error, test_hollow, unused,
};
use crate::{Finding, Policy, Rule, Side};

type Survey = fn(&Side, &Policy, &[Arc<str>]) -> Vec<Finding>;

/// The gravest rule first, and then in the order of the files.
pub(super) fn faults(side: &Side, policy: &Policy, files: &[SurveyedFile]) -> Vec<Finding> {
    let having = |is_wanted: fn(&SurveyedFile) -> bool| {
        let wanted = files.iter().filter(|it| is_wanted(it));
        Vec::from_iter(wanted.map(|it| it.path.clone()))
    };
    let production = having(|it| !it.is_test);
    let tests = having(|it| it.may_hold_tests && it.measures.has_doubtful_tests);
    let surveys: [(Rule, Survey, &[Arc<str>]); _] = [
        (Rule::Secret, secret::survey, texts(side, policy, files)),
        (Rule::SpecialCase, special_case::survey, &production),
        (Rule::TestHollow, test_hollow::survey, &tests),
        (Rule::Stub, stub::survey, &production),
        (Rule::Duplicate, duplicate::survey, &production),
        (Rule::SwallowedError, swallowed_error::survey, &production),
        (Rule::Unused, unused::survey, &production),
        (Rule::Fragment, fragment::survey, &production),
    ];
    let in_force = surveys.into_iter().filter(|it| policy.is_on(it.0));
    let found = in_force.flat_map(|(_, survey, paths)| survey(side, policy, paths));
    let mut found: Vec<_> = found.collect();
    for finding in &mut found {
        finding.severity = finding.severity.min(policy.severity(finding.rule));
        finding.hide_secrets();
    }
    found
}

/// Every file of the repository or, where only some source is surveyed, of the folder with that.
fn texts<'s>(side: &Side<'s>, policy: &Policy, files: &[SurveyedFile]) -> &'s [Arc<str>] {
    if files.len() == policy.sources(side).len() {
        return side.files.paths();
    }
    let ends = files.first().zip(files.last());
    let shared =
        ends.and_then(|(first, last)| folders(&first.path).find(|it| last.path.starts_with(it)));
    shared.map_or(&[], |folder| side.files.under(folder))
}
