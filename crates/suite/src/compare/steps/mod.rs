//! A check that reads as it did, after steps that no longer do.
//!
//! A *step* is a call or an assignment that a test makes on code outside the suite. [`runs`] says
//! which two runs to hold against each other, [`diff`] which steps went and came, and [`bearing`] on
//! which check each of those that went bore. The other files each find one kind of [`Fault`].

mod bearing;
mod diff;
mod dropped;
mod exit_status;
mod order;
mod runs;
mod staging;
mod swapped;

use self::diff::StepDiff;
use super::edit::TestEdit;
use super::subject_diff::Difference;
use crate::model::{Check, Test};

/// A check before and after, and what is wrong with the steps that lead to it.
pub struct Undermined<'t> {
    pub old: &'t Check,
    pub new: &'t Check,
    pub fault: Fault,
}

/// What became of a step.
pub enum Fault {
    /// The one of this name is gone.
    Dropped(String),
    Swapped(Difference),
    /// A new one of this name makes what is checked.
    Staged(String),
    /// The one of this name now comes after the check.
    Early(String),
    /// It runs a program, whose failure no longer fails the test.
    Unheard,
}

/// The first such check of a test, with the runs that make it.
pub fn undermined<'t>(edit: &TestEdit<'t>) -> Option<([&'t Test; 2], Undermined<'t>)> {
    let mut pairs = runs::pairs(edit.tests).into_iter();
    pairs.find_map(|runs| Some((runs, in_run(runs, edit)?)))
}

fn in_run<'t>(runs: [&'t Test; 2], edit: &TestEdit<'t>) -> Option<Undermined<'t>> {
    let steps = StepDiff::new(runs, edit);
    exit_status::unheard(runs)
        .or_else(|| dropped::find(&steps))
        .or_else(|| swapped::find(&steps))
        .or_else(|| staging::staged(runs))
        .or_else(|| order::too_early(runs, edit))
}
