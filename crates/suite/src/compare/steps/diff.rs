//! The steps that went from a run, and those that came.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use sprag_syntax::suite::Term;

use crate::compare::edit::TestEdit;
use crate::model::{Check, Test};

/// A step that went is held against so many that came near its place.
const MOST_RIVALS: usize = 32;

#[derive(Clone, Copy)]
pub struct Step<'t> {
    /// Its place among the effects of its run.
    pub at: usize,
    pub term: &'t Term,
}

pub struct StepDiff<'t, 'e> {
    pub old: &'t Test,
    pub new: &'t Test,
    pub edit: &'e TestEdit<'t>,
    pub gone: Vec<Step<'t>>,
    pub fresh: Vec<Step<'t>>,
    /// The checks of an effect, by the step that caused it.
    pub caused: OnceCell<FxHashMap<u64, Vec<&'t Check>>>,
}

impl<'t, 'e> StepDiff<'t, 'e> {
    pub fn new([old, new]: [&'t Test; 2], edit: &'e TestEdit<'t>) -> Self {
        Self {
            old,
            new,
            edit,
            gone: beyond(old, new),
            fresh: beyond(new, old),
            caused: OnceCell::new(),
        }
    }

    /// Those that came, and may stand in the place of `step`.
    pub fn rivals(&self, step: Step) -> &[Step<'t>] {
        let next = self.fresh.partition_point(|it| it.at < step.at);
        let end = (next.saturating_sub(MOST_RIVALS / 2) + MOST_RIVALS).min(self.fresh.len());
        &self.fresh[end.saturating_sub(MOST_RIVALS)..end]
    }
}

/// The steps that `test` takes more often than `other`.
fn beyond<'t>(test: &'t Test, other: &Test) -> Vec<Step<'t>> {
    let mut counts = FxHashMap::<_, usize>::default();
    for effect in &other.effects {
        *counts.entry(effect.hash).or_default() += 1;
    }
    let mut spare = Vec::new();
    for (at, term) in test.effects.iter().enumerate() {
        match counts.get_mut(&term.hash) {
            Some(count @ 1..) => *count -= 1,
            _ => spare.push(Step { at, term }),
        }
    }
    spare
}
