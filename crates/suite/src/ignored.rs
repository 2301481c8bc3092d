//! Rust's `#[ignore]`, which is no skip where the project runs such tests on demand.

use sprag_grammars::tools::takes_ignored_tests;
use sprag_graph::Side;

use crate::model::value::global;
use crate::model::{PathCondition, Test};

pub fn ci_runs_ignored_tests(side: &Side) -> bool {
    let steps = side.ci_jobs().iter().flat_map(|job| &job.steps);
    let mut words = steps.flat_map(|step| &step.words);
    words.any(|word| takes_ignored_tests(word))
}

pub(crate) fn is_ignore_mark(skip: &PathCondition) -> bool {
    let place = &skip.place;
    skip.is_never_true() && place.source.quote(&place.lines).starts_with("#[ignore")
}

/// Makes the ignored tests of one file count, if the base ran them in CI or the file said how to.
pub(crate) fn guard(base: &Side, sides: &mut [Vec<Test>; 2]) {
    let mut skips = sides[0].iter().flat_map(|it| &it.conditions);
    let is_run = skips.find(|it| is_ignore_mark(it)).is_some_and(|it| {
        takes_ignored_tests(&it.place.source.text) || ci_runs_ignored_tests(base)
    });
    if is_run {
        let skips = sides.iter_mut().flatten().flat_map(|it| &mut it.conditions);
        for skip in skips.filter(|it| is_ignore_mark(it)) {
            skip.condition = global("ignored tests are run");
        }
    }
}
