//! Code that cleans up. It is read where it is written, but what it resets must not show before
//! its time.

use sprag_grammars::testing::Op;
use sprag_syntax::suite::Term;

use super::flow;
use crate::interpret::Interpreter;
use crate::interpret::framework::mock::Mock;
use crate::interpret::given::Made;
use crate::interpret::scope::Write;

#[derive(Clone, Default)]
pub struct Pending {
    /// When the running fixture gave its value.
    handed_over: Option<Box<Moment>>,
    /// What Go's `defer` will set as the running functions end.
    pub deferred: Vec<Write>,
}

#[derive(Clone)]
struct Moment {
    writes: usize,
    checks: usize,
    made: Made,
    mocks: Vec<Mock>,
}

impl Moment {
    fn now(interp: &Interpreter) -> Self {
        Self {
            writes: interp.scopes.journal.as_ref().map_or(0, Vec::len),
            checks: interp.trace.checks.len(),
            made: interp.trace.given.made(),
            mocks: interp.trace.mocks.clone(),
        }
    }

    /// Marks the checks since then as a teardown's. Gives what the variables had been set to.
    fn restore(self, interp: &mut Interpreter) -> Vec<Write> {
        for check in interp.trace.checks.iter_mut().skip(self.checks) {
            check.is_in_teardown = true;
        }
        interp.trace.given.restore(self.made);
        interp.trace.mocks = self.mocks;
        interp.scopes.undo_since(self.writes)
    }
}

/// Does `work`, which the runner would do only after the test.
pub fn after_the_test<T>(interp: &mut Interpreter, work: impl FnOnce(&mut Interpreter) -> T) -> T {
    let before = Moment::now(interp);
    let result = work(interp);
    before.restore(interp);
    result
}

/// Go's `defer`.
pub fn defer(interp: &mut Interpreter, statements: &[Term]) -> Term {
    let before = Moment::now(interp);
    let result = flow::sequence(interp, statements);
    let writes = before.restore(interp);
    interp.trace.effects.teardown.deferred.extend(writes);
    result
}

/// A function ends, at whose start `first` writes were deferred.
pub fn end_function(interp: &mut Interpreter, first: usize) {
    let deferred = &mut interp.trace.effects.teardown.deferred;
    for (scope, name, value) in deferred.split_off(first).into_iter().rev() {
        interp.scopes.set(scope, &name, value);
    }
}

/// Notes that a fixture may just have given its value, so that the rest of it cleans up.
pub fn hand_over(interp: &mut Interpreter) {
    interp.trace.effects.teardown.handed_over = Some(Box::new(Moment::now(interp)));
}

/// Runs the fixture `function`, and leaves things as they were when it gave its value.
pub fn up_to_its_value(
    interp: &mut Interpreter,
    function: &Term,
    run: impl FnOnce(&mut Interpreter) -> Term,
) -> Term {
    let outer = interp.trace.effects.teardown.handed_over.take();
    let value = run(interp);
    let own = std::mem::replace(&mut interp.trace.effects.teardown.handed_over, outer);
    // One that returns its value has at most used a generator.
    let gives_midway = |code: &Term| code.walk().any(|it| it.op == Op::Yield) || !value.exists();
    let code = interp.function(function).map(|it| &it.code);
    if let Some(moment) = own.filter(|_| code.is_some_and(gives_midway)) {
        moment.restore(interp);
    }
    value
}
