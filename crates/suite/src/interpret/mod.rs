//! Runs a test file on symbols in place of the code under test, and notes what it asserts.
//!
//! Helpers, fixtures, local names and tables are worked out. Whatever the suite does not define
//! stays a term, such as `subtotal([[250, 2]])`, so a check reads the same however it is spelled.

mod assertion;
mod call;
mod callback;
mod chain;
mod collect;
mod context;
mod define;
mod expression;
mod fixture;
mod flow;
mod group;
mod library;
mod mark;
mod meaning;
mod mock;
mod module;
mod object;
mod perform;
mod plan;
mod promise;
mod rows;
mod scope;
mod trace;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_grammars::testing::{ApiRole, Op, TestVocabulary};
use sprag_syntax::suite::Term;

use self::mark::Mark;
pub use self::module::{is_suite_file, is_test_item, neighbours, package};
use self::plan::Plan;
use self::scope::{ScopeId, Scopes};
use self::trace::Trace;
use crate::model::source::{Source, SourceCache};
use crate::model::{ConditionKind, PathCondition, Place, Test};
use sprag_graph::Side;

/// The tests that a run collects from `path`, but for the documentation examples in `settled`.
pub fn tests_of(
    side: &Side,
    library: &SourceCache,
    path: &str,
    settled: &FxHashSet<u64>,
) -> Vec<Test> {
    let interpreter = planned(side, library, path, settled);
    interpreter.map_or_else(Vec::new, |mut interpreter| {
        perform::run_all(&mut interpreter)
    })
}

/// The tests of each side that the other lacks, in a file whose sides differ only in tests.
pub fn edited_tests(
    sides: [&Side; 2],
    library: &SourceCache,
    path: &str,
    settled: &FxHashSet<u64>,
) -> Option<[Vec<Test>; 2]> {
    let [before, after] = sides.map(|side| planned(side, library, path, settled));
    let machines = [before?, after?];
    let is_focused = |case: &plan::Case| mark::find(&case.marks, ApiRole::Focus).is_some();
    if machines.iter().any(|m| m.plan.cases.iter().any(is_focused)) {
        return None;
    }
    let identities = |m: &Interpreter| -> Vec<_> {
        m.plan
            .cases
            .iter()
            .map(|case| plan::identity(m, case))
            .collect()
    };
    let [old, new] = machines.each_ref().map(identities);
    let [before, after] = machines;
    Some(
        [(before, &old, &new), (after, &new, &old)].map(|(mut m, own, others)| {
            let others: FxHashSet<_> = others.iter().collect();
            let mut own = own.iter();
            m.plan
                .cases
                .retain(|_| own.next().is_none_or(|it| !others.contains(it)));
            perform::run_all(&mut m)
        }),
    )
}

fn planned<'a>(
    side: &'a Side<'a>,
    library: &'a SourceCache,
    path: &str,
    settled: &'a FxHashSet<u64>,
) -> Option<Interpreter<'a>> {
    let (conditions, source) = (side.graph.collection(path)?, library.get(side, path)?);
    let mut interpreter = Interpreter {
        side,
        library,
        settled,
        vocabulary: TestVocabulary::of(source.language),
        scopes: Scopes::default(),
        closures: Vec::new(),
        modules: FxHashMap::default(),
        methods: FxHashMap::default(),
        here: Position {
            source,
            scope: 0,
            inline_modules: Vec::new(),
        },
        provided: FxHashMap::default(),
        foreign: FxHashSet::default(),
        plan: Plan::default(),
        trace: Trace::default(),
    };
    module::collect(&mut interpreter, &conditions);
    Some(interpreter)
}

struct Interpreter<'a> {
    side: &'a Side<'a>,
    library: &'a SourceCache,
    settled: &'a FxHashSet<u64>,
    vocabulary: &'static TestVocabulary,
    scopes: Scopes,
    /// An [`Op::Closure`] is labelled with its place here.
    closures: Vec<Closure>,
    /// The scope of each file of test code that was loaded.
    modules: FxHashMap<Arc<str>, ScopeId>,
    /// The imported symbols that lead to no test code, by the file that names them and their path.
    foreign: FxHashSet<(Arc<str>, String)>,
    /// The methods that assert, by name alone, since no receiver's type is known.
    methods: FxHashMap<Box<str>, Term>,
    /// The fixtures that the runner's context has been extended with.
    provided: FxHashMap<Box<str>, Term>,
    here: Position,
    plan: Plan,
    trace: Trace,
}

#[derive(Clone)]
pub struct Position {
    source: Arc<Source>,
    scope: ScopeId,
    inline_modules: Vec<Box<str>>,
}

/// A function, class or inline module of the test code.
#[derive(Clone)]
struct Closure {
    code: Term,
    /// Around a function; inside a class or a module.
    position: Position,
    marks: Vec<Mark>,
    /// What its definition was subject to.
    conditions: Vec<PathCondition>,
}

impl Interpreter<'_> {
    fn place(&self, code: &Term) -> Place {
        Place {
            source: self.here.source.clone(),
            lines: code.lines.clone(),
        }
    }

    fn guard(&self, kind: ConditionKind, condition: Term, code: &Term) -> PathCondition {
        PathCondition {
            kind,
            condition,
            written: 0,
            place: self.place(code),
        }
    }

    fn close(&mut self, code: &Term, bases: Vec<Term>) -> Term {
        self.closures.push(Closure {
            code: code.clone(),
            position: self.here.clone(),
            marks: Vec::new(),
            conditions: self.trace.active_guards(),
        });
        Term::new(Op::Closure, &(self.closures.len() - 1).to_string(), bases)
    }

    fn closure(&self, value: &Term) -> Option<&Closure> {
        self.closures.get(closure_index(value)?)
    }

    fn function(&self, value: &Term) -> Option<&Closure> {
        self.closure(value)
            .filter(|closure| closure.code.op == Op::Function)
    }

    fn lookup(&self, name: &str) -> Option<Term> {
        self.scopes.lookup(self.here.scope, name).cloned()
    }

    fn bind(&mut self, name: &str, value: Term) {
        self.scopes.set(self.here.scope, name, value);
    }

    /// Does `work` in a new scope inside that of `position`.
    fn inside<T>(&mut self, mut position: Position, work: impl FnOnce(&mut Self) -> T) -> T {
        position.scope = self
            .scopes
            .open(Some(position.scope), self.trace.conditions.len());
        let outer = std::mem::replace(&mut self.here, position);
        let result = work(self);
        self.here = outer;
        result
    }

    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.inside(self.here.clone(), work)
    }
}

fn closure_index(value: &Term) -> Option<usize> {
    (value.op == Op::Closure).then(|| value.label.parse().ok())?
}
