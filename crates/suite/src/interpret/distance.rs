//! Helpers in other files that cost too much to unfold for each test that calls them.
//!
//! A suite may have thousands of lines of its own server or recorder behind one call. The first
//! levels of such a call are still followed, and what lies beyond is read as written.

use super::discovery::plan::Case;
use super::effort::Detail;
use super::{Closure, Interpreter};
use crate::model::Budget;

/// For one call out of the test's file, without what it calls back there.
const MAX_STEPS: u64 = 10_000;
/// How many nested calls are followed as ever.
const NEAR: u32 = 2;

/// How far the present statement is from the code in the test's file.
#[derive(Clone, Copy, Default)]
pub struct Distance {
    calls: u32,
    /// Since it left that file.
    steps: u64,
}

impl Distance {
    pub fn is_far(self) -> bool {
        self.calls > NEAR
    }

    /// Counts a step, and says whether the call has become too costly.
    pub fn step(&mut self) -> bool {
        self.steps += u64::from(self.calls > 0);
        self.steps > MAX_STEPS
    }
}

/// Does `work`, which runs the body of `case`. Its hooks have no such budget, as many tests share one
/// run of them.
pub fn from(interp: &mut Interpreter, case: &Case, work: impl FnOnce(&mut Interpreter)) {
    interp.plan.file = Some(case.place.source.path.clone());
    work(interp);
    interp.plan.file = None;
}

/// Does `work`, which runs `function`, at that function's distance.
pub fn within<T>(
    interp: &mut Interpreter,
    function: &Closure,
    work: impl FnOnce(&mut Interpreter) -> T,
) -> T {
    let home = &function.position.source.path;
    if interp.plan.file.as_ref().is_some_and(|it| it != home) {
        return call_out(interp, function.code.hash, work);
    }
    let outer = std::mem::take(&mut interp.trace.effort.distance);
    let result = work(interp);
    interp.trace.effort.distance = outer;
    result
}

fn call_out<T>(
    interp: &mut Interpreter,
    function: u64,
    work: impl FnOnce(&mut Interpreter) -> T,
) -> T {
    let effort = &mut interp.trace.effort;
    if effort.detail < Detail::NearHelpers && interp.plan.costly.contains(&function) {
        effort.spend(Budget::Helper);
    }
    effort.distance.calls += 1;
    let result = work(interp);
    let distance = &mut interp.trace.effort.distance;
    distance.calls -= 1;
    if distance.calls == 0 && std::mem::take(&mut distance.steps) > MAX_STEPS {
        interp.plan.costly.insert(function);
    }
    result
}
