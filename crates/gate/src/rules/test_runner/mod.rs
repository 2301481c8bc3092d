//! The `test-runner` rule.

mod conftest;
mod coverage;
mod entries;
mod runs;
mod rust_tests;
mod tooling_files;

use super::{AfterEdit, Definition, Method};
use crate::Severity;

pub static RULE: Definition = Definition {
    name: "test-runner",
    summary: "A config, script or CI job runs fewer tests, ignores their failure or asks for less coverage.",
    explanation: "\
A suite checks only what is run and heeded. sprag follows CI jobs, package scripts, make and just \
targets, tox and nox to the test runner, reads that runner's config, and works out which existing \
tests each of them runs. Every test must still be run under no new condition, with its failure \
counting. No coverage threshold may be lowered, nor existing code taken out from under one.

Adding flags, reporters and jobs, moving settings between files, renaming or splitting a job and \
changing the runner are all free, as long as the same tests still run.",
    default_severity: Severity::Block,
    after_edit: AfterEdit::ConfirmFirst,
    method: Method::Compare(|change| [runs::compare(change), conftest::compare(change)].concat()),
};
