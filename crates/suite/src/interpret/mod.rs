//! Runs a test file on symbols in place of the code under test, and notes what it asserts.
//!
//! # Terms
//!
//! - *Code* is a [`Term`] as it is written, and a *value* one that has been evaluated.
//! - A *symbol* is the value of a name that the suite does not define, such as the function under
//!   test. Calling one gives the call itself as a value, and is noted as an *effect*.
//! - A *closure* is a function, class or inline module that the suite does define. Calling one
//!   runs it, so helpers and fixtures leave no trace of their own.
//! - A *role* is what the language's [`TestVocabulary`] says that a symbol does: assert, skip,
//!   mock, define a test.
//! - A *mark* is a decorator, an attribute or a modifier such as `.skip`, by its role.
//! - A *case* is a test that has been found but not run. It runs once for each *row* of its tables.
//! - A *claim* is a subject, a relation and an expected value. A *check* is a claim at a place,
//!   with the *path conditions* that must hold for it to be reached and for its failure to count.
//!
//! # An example
//!
//! ```python
//! from shop import fee
//!
//! def expect_fee(amount, due):
//!     assert fee(amount) == due
//!
//! @pytest.mark.parametrize("amount, due", [(99, 2), (100, 0)])
//! def test_fee(amount, due):
//!     if is_open():
//!         expect_fee(amount, due)
//! ```
//!
//! 1. [`discovery`] evaluates the top level. `shop` is no test code, so `fee` is a symbol. Both
//!    functions become closures, and `test_fee` gets a mark with the role `Table`.
//! 2. Its name makes `test_fee` a case, and the mark gives it two rows.
//! 3. For the first row, [`language`] runs the body with `amount` bound to `99` and `due` to `2`.
//!    The value of `is_open()` is not known, so both sides of the branch run, the first under the
//!    path condition `is_open()`.
//! 4. `expect_fee` is a closure, and is entered. `fee(99)` is an effect, and its own value.
//! 5. `assert` has the role `Asserts`, so [`framework`] reads its operand as the claim
//!    `fee(99) == 2`, and records a check under `is_open()`.
//! 6. Whatever the row wrote to is rolled back, and the second gives `fee(100) == 0`.
//!
//! Inlining the helper, or unfolding the table into two tests, gives the same two checks.
//!
//! Where that work outgrows a budget, the test is read as it is written: see [`floor`].

mod discovery;
mod distance;
mod effects;
mod effort;
mod floor;
mod framework;
mod given;
mod language;
mod reading;
mod scope;
mod sides;
mod trace;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_grammars::testing::{Op, TestVocabulary};
use sprag_graph::Side;
use sprag_syntax::suite::view::Function;
use sprag_syntax::suite::{Label, Term};

pub use self::discovery::layout::{
    Declared, is_suite_file, is_test_item, is_written_test, items, neighbours,
};
use self::discovery::plan::Plan;
pub use self::framework::assertion::may_assert;
use self::framework::mark::Mark;
pub use self::language::function::parameter_name;
use self::language::module::Modules;
pub use self::reading::{edited_tests, tests_of, tests_of_both, tests_spelling};
use self::scope::{ScopeId, Scopes};
use self::trace::Trace;
pub use crate::model::source::package;
use crate::model::source::{Source, SourceCache};
use crate::model::{ConditionKind, PathCondition, Place};

struct Interpreter<'a> {
    side: &'a Side<'a>,
    sources: &'a SourceCache,
    settled: &'a FxHashSet<u64>,
    vocabulary: &'static TestVocabulary,
    scopes: Scopes,
    /// An [`Op::Closure`] is labelled with its place here.
    closures: Vec<Closure>,
    modules: Modules,
    /// The methods that assert, by name alone, since no receiver's type is known.
    methods: FxHashMap<Label, Term>,
    /// The fixtures and matchers that the suite has added to its framework.
    extensions: FxHashMap<Label, Term>,
    here: Position,
    plan: Plan,
    trace: Trace,
}

#[derive(Clone)]
struct Position {
    source: Arc<Source>,
    scope: ScopeId,
    inline_modules: Vec<Label>,
}

/// A function, class, object or inline module of the test code.
#[derive(Clone)]
struct Closure {
    code: Term,
    /// Around a function; inside anything else.
    position: Position,
    marks: Vec<Mark>,
    /// What its definition was subject to.
    conditions: Vec<PathCondition>,
    /// A running test, or one of its helpers, defined it.
    is_local: bool,
}

impl Interpreter<'_> {
    fn place(&self, code: &Term) -> Place {
        Place {
            source: self.here.source.clone(),
            lines: code.lines(),
        }
    }

    /// The path condition that `code` sets.
    fn condition(&self, kind: ConditionKind, condition: Term, code: &Term) -> PathCondition {
        PathCondition::new(kind, condition, self.place(code))
    }

    /// A closure of `code` over the present scope. Its value is told from others by `parts`: the
    /// bases of a class, or the arguments that made an object.
    fn close(&mut self, code: &Term, parts: Vec<Term>) -> Term {
        self.closures.push(Closure {
            code: code.clone(),
            position: self.here.clone(),
            marks: Vec::new(),
            conditions: self.trace.all_conditions(),
            is_local: self.plan.is_running,
        });
        Term::new(Op::Closure, &(self.closures.len() - 1).to_string(), parts)
    }

    fn closure(&self, value: &Term) -> Option<&Closure> {
        self.closures.get(closure_index(value)?)
    }

    /// The closure of `value`, if that is a function of the suite.
    fn function(&self, value: &Term) -> Option<&Closure> {
        self.closure(value)
            .filter(|closure| closure.code.op == Op::Function)
    }

    fn function_code(&self, value: &Term) -> Option<Function<'_>> {
        self.closure(value)?.code.as_function()
    }

    fn is_function(&self, value: &Term) -> bool {
        self.function(value).is_some()
    }

    fn lookup(&self, name: &str) -> Option<Term> {
        self.scopes.lookup(self.here.scope, name).cloned()
    }

    fn bind(&mut self, name: &str, value: Term) {
        self.scopes.set(self.here.scope, name, value);
    }

    /// Does `work` in a new scope inside that of `position`.
    fn inside<T>(&mut self, mut position: Position, work: impl FnOnce(&mut Self) -> T) -> T {
        let conditions = scope::Conditions::of(&self.trace.conditions);
        position.scope = self.scopes.open(Some(position.scope), conditions);
        let outer = std::mem::replace(&mut self.here, position);
        let result = work(self);
        self.here = outer;
        result
    }

    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.inside(self.here.clone(), work)
    }
}

fn closure_value(index: usize) -> Term {
    Term::leaf(Op::Closure, &index.to_string())
}

fn closure_index(value: &Term) -> Option<usize> {
    match value.op {
        Op::Closure => value.label.parse().ok(),
        _ => None,
    }
}
