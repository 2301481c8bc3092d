//! Lets the tests and rows that have the same hooks and fixtures share one run of them.

use rustc_hash::FxHashMap;
use sprag_grammars::testing::{ApiRole, Op};
use sprag_syntax::suite::Term;

use super::plan::Case;
use crate::interpret::Interpreter;
use crate::interpret::effort::Detail;
use crate::interpret::framework::mark::Mark;
use crate::interpret::scope::{ScopeId, Writes};
use crate::interpret::trace::Trace;

/// Each holds a whole trace.
const MOST_KEPT: usize = 64;

#[derive(Default)]
pub struct Preparations(FxHashMap<Start, Prepared>);

/// The state in which some hooks and fixtures leave a test.
struct Prepared {
    trace: Trace,
    writes: Writes,
    closures: Vec<usize>,
}

/// All that they can see of a case, but for its row.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Start {
    /// By name, or by their places among the closures.
    hooks: Vec<(Op, Box<str>)>,
    /// By their hashes.
    parameters: Vec<u64>,
    home: ScopeId,
    setup_hash: u64,
    loops: u32,
    detail: Detail,
}

impl Start {
    /// `None` if a mark acts on the hooks, or the test's rows are not spelled out.
    pub fn of(trace: &Trace, case: &Case, marks: &[Mark]) -> Option<Self> {
        let acts =
            |mark: &Mark| matches!(mark.role, ApiRole::Mock | ApiRole::Uses | ApiRole::Throws);
        let is_plain = !marks.iter().any(acts) && trace.effort.detail < Detail::RowByRow;
        let functions = case.hooks.iter().map(|it| &it.function);
        is_plain.then(|| Self {
            hooks: Vec::from_iter(functions.map(|it| (it.op, (*it.label).into()))),
            parameters: Vec::new(),
            home: case.home,
            setup_hash: case.setup_hash,
            loops: trace.effort.loops,
            detail: trace.effort.detail,
        })
    }

    pub fn taking(&self, parameters: &[Term]) -> Self {
        Self {
            parameters: Vec::from_iter(parameters.iter().map(|it| it.hash)),
            ..self.clone()
        }
    }
}

/// Does `work` on a fresh trace, or repeats what it did from the same `start`. Both give the
/// closures that it made.
pub fn once(
    interp: &mut Interpreter,
    start: Start,
    work: impl FnOnce(&mut Interpreter) -> Vec<usize>,
) -> Vec<usize> {
    if let Some(closures) = repeat(interp, &start) {
        return closures;
    }
    // The effort of a later row holds that of the earlier ones.
    let is_first_row = interp.trace.effort.steps == 0;
    let (first_scope, spent) = (interp.scopes.count(), interp.trace.effort.spent.len());
    let closures = work(interp);
    let Trace { given, effort, .. } = &interp.trace;
    if is_first_row && effort.spent.len() == spent && !given.depends_on_row_of(given) {
        keep(interp, start, closures.clone(), first_scope);
    }
    closures
}

fn repeat(interp: &mut Interpreter, start: &Start) -> Option<Vec<usize>> {
    let known = interp.plan.prepared.0.get(start)?;
    if known.trace.given.depends_on_row_of(&interp.trace.given) {
        return None;
    }
    let fresh = std::mem::replace(&mut interp.trace, known.trace.clone());
    interp.trace.given.take_row_from(fresh.given);
    interp.trace.effort = fresh.effort;
    interp.trace.effort.add(&known.trace.effort);
    interp.scopes.repeat(&known.writes);
    Some(known.closures.clone())
}

fn keep(interp: &mut Interpreter, start: Start, closures: Vec<usize>, first_scope: ScopeId) {
    let prepared = Prepared {
        trace: interp.trace.clone(),
        writes: interp.scopes.keep_writes(first_scope),
        closures,
    };
    let kept = &mut interp.plan.prepared.0;
    if kept.len() == MOST_KEPT {
        kept.clear();
    }
    kept.insert(start, prepared);
}
