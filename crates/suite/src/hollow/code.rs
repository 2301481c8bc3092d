//! What the code of a test shows as it is written, whatever its helpers do.

use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;
use sprag_grammars::signs::PRINTS;
use sprag_grammars::testing::{ANY_ERROR, ApiRole, ModuleSystem, Op, TestVocabulary};
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::{Call, Function, View};

use crate::model::Place;
use crate::model::source::Source;

const MOST_PLAIN_STATEMENTS: usize = 12;

pub struct Code<'c> {
    pub function: Function<'c>,
    pub vocabulary: &'static TestVocabulary,
    pub source: &'c Source,
}

fn names(pattern: &Term) -> impl Iterator<Item = &str> {
    pattern
        .walk()
        .filter(|it| it.op == Op::Name)
        .map(|it| &*it.label)
}

impl<'c> Code<'c> {
    /// The statements of the body, without the blocks that hold them.
    fn statements(&self) -> Vec<&'c Term> {
        fn flat(code: &Term) -> Vec<&Term> {
            match code.op {
                Op::Sequence | Op::Block => code.parts.iter().flat_map(flat).collect(),
                _ => Vec::from_iter(Some(code.without_statement()).filter(|it| it.exists())),
            }
        }
        flat(self.function.body())
    }

    /// Whether it is `self`, or the runner's context such as Go's `t`.
    fn is_context(&self, name: &Term) -> bool {
        let is_parameter = || names(self.function.parameter_list()).any(|it| *it == *name.label);
        name.is(Op::Name, "self")
            || name.op == Op::Name && !self.vocabulary.traits.has_fixtures && is_parameter()
    }

    /// What a name, or a member of a name, means to the framework.
    fn role(&self, code: &Term) -> Option<ApiRole> {
        let owner = code.as_member().map(|it| it.owner());
        let owners = match owner {
            Some(owner) if self.is_context(owner) => vec![Some("context"), Some("self")],
            _ => vec![owner.map(|it| &*it.label)],
        };
        owners
            .into_iter()
            .find_map(|it| self.vocabulary.function(it, &code.label))
    }

    /// Whether it names nothing but its own variables and the framework, so that it cannot reach
    /// the code under test. A type, an import and a fixture can each be what it tests.
    pub fn is_self_contained(&self) -> bool {
        let body = self.function.body();
        let patterns = body.walk().filter_map(|part| match part.view() {
            View::Let(it) => Some(it.pattern()),
            View::For(it) => Some(it.pattern()),
            View::Function(it) => Some(it.parameter_list()),
            _ => None,
        });
        let own = patterns.flat_map(names).filter(|it| *it != "self");
        let own = own
            .filter(|it| !it.starts_with(char::is_uppercase))
            .collect();
        let mut fixtures = names(self.function.parameter_list()).filter(|it| *it != "self");
        !(self.vocabulary.traits.has_fixtures && fixtures.next().is_some())
            && self.keeps_to(body, &own)
            && !self.names_a_type()
    }

    /// Whether it is a word of the framework or the standard library that reaches no other code.
    fn is_known(&self, name: &Term) -> bool {
        match self.role(name) {
            Some(role) => !matches!(
                role,
                ApiRole::Mock
                    | ApiRole::MockModule
                    | ApiRole::Member
                    | ApiRole::Assigns
                    | ApiRole::Lends
                    | ApiRole::Executes(_)
            ),
            None => prints(name),
        }
    }

    /// In Rust, the code under test can give a plain value methods.
    fn may_be_an_extension(&self, call: &Term) -> bool {
        let method = call.as_call().and_then(|it| it.callee().as_member());
        self.vocabulary.traits.modules == ModuleSystem::ModuleTree
            && method.is_some_and(|it| self.vocabulary.method(it.name()).is_none())
    }

    /// Whether it has enough logic of its own to be trying something out.
    pub fn is_elaborate(&self) -> bool {
        let mut parts = self.function.body().walk();
        self.statements().len() > MOST_PLAIN_STATEMENTS
            || parts.any(|it| matches!(it.op, Op::If | Op::For | Op::While | Op::Match))
    }

    fn keeps_to(&self, code: &Term, own: &FxHashSet<&str>) -> bool {
        match code.op {
            Op::Name => own.contains(&*code.label) || self.is_known(code),
            Op::Member if self.is_known(code) => code.owner().parts.is_empty(),
            _ if may_reach_out(code) || self.may_be_an_extension(code) => false,
            _ => code.parts.iter().all(|part| self.keeps_to(part, own)),
        }
    }

    /// Types are not lowered, and a compiler may be what checks them.
    fn names_a_type(&self) -> bool {
        self.lines().any(|line| {
            let code = line.split("//").next().unwrap_or_default().trim();
            let mut marks = [": ", "<", " as ", " satisfies ", "&"].iter();
            let is_typed = |mark: &&str| {
                code.split(mark)
                    .skip(1)
                    .any(|it| it.starts_with(char::is_uppercase))
            };
            line.contains("@ts-")
                || ["type ", "var ", "use "]
                    .iter()
                    .any(|it| code.starts_with(it))
                || marks.any(is_typed)
        })
    }

    /// Whether it has the compiler check that some code is refused.
    pub fn expects_a_type_error(&self) -> bool {
        self.lines().any(|it| it.contains("@ts-expect-error"))
    }

    /// Those below its head.
    fn lines(&self) -> impl Iterator<Item = &str> {
        let own = self
            .source
            .text
            .lines()
            .take(*self.function.lines().end() as usize);
        own.skip(*self.function.lines().start() as usize)
    }

    pub fn returns_at_once(&self) -> bool {
        let first = self.statements().first().and_then(|it| it.as_return());
        first.is_some_and(|it| !it.value().exists())
    }

    pub fn asserts_a_constant(&self) -> bool {
        self.statements()
            .iter()
            .any(|it| self.is_constant_assertion(it))
    }

    fn is_constant_assertion(&self, code: &Term) -> bool {
        let asserts =
            |it: &Term| matches!(self.role(it), Some(ApiRole::Asserts(_) | ApiRole::Expect));
        let calls = || code.walk().filter_map(Term::as_call);
        let mut arguments = calls().flat_map(|it| it.arguments());
        code.op == Op::Call
            && calls().any(|it| asserts(it.callee()) && it.first_argument().exists())
            && arguments.all(|it| it.is_data || self.is_context(it))
    }

    /// Whether it has `expect(a === b)` as a statement, which asserts nothing without a matcher.
    pub fn forgets_a_matcher(&self) -> bool {
        let mut calls = self.statements().into_iter().filter_map(Term::as_call);
        calls
            .any(|it| it.callee().op == Op::Name && self.role(it.callee()) == Some(ApiRole::Expect))
    }

    /// Whether it keeps what a call gives in a variable that it never reads.
    pub fn drops_a_result(&self) -> bool {
        let body = self.function.body();
        let mut bindings = self.statements().into_iter().filter_map(Term::as_let);
        bindings.any(|it| {
            let name = it.pattern();
            name.op == Op::Name
                && it.value().walk().any(|part| part.op == Op::Call)
                && body.walk().filter(|part| *part == name).count() == 1
        })
    }

    /// Whether each call is inside a `try` that takes every error and does nothing about it.
    pub fn catches_all_it_runs(&self) -> bool {
        let acts = |code: &Term| {
            code.walk().any(|it| match it.as_call() {
                Some(call) => !prints(call.callee()) && !self.is_constant_assertion(it),
                None => matches!(it.op, Op::Throw | Op::Assign),
            })
        };
        let is_muffled = |attempt: &&Term| {
            let clauses = attempt.as_try().map_or(&[][..], |it| it.clauses());
            let mut caught = clauses
                .iter()
                .filter_map(Term::as_catch)
                .map(|it| it.error_type());
            caught.any(|it| !it.exists() || ANY_ERROR[..2].contains(&&*it.label))
                && !clauses.iter().any(acts)
        };
        let (muffled, others): (Vec<_>, Vec<_>) =
            self.statements().into_iter().partition(is_muffled);
        !muffled.is_empty() && !others.into_iter().any(acts)
    }

    /// Whether it is a method that only skips, in a class that may inherit a test of its name.
    pub fn may_waive_an_inherited_test(&self) -> bool {
        let is_a_suite = |base: &Term| {
            base.exists() && !base.label.ends_with("TestCase") && !base.is(Op::Name, "object")
        };
        let mut classes = self.source.code.walk().filter_map(Term::as_class);
        let acts = self.statements().into_iter().filter(|it| !it.is_data);
        acts.count() <= 1
            && classes.any(|it| {
                it.lines().contains(self.function.lines().start())
                    && it.bases().parts.iter().any(is_a_suite)
            })
    }

    /// Whether a handler of the test itself stands on these lines, and `check` is not a part of it.
    pub fn has_handler_on(&self, lines: &RangeInclusive<u32>, check: &Place) -> bool {
        let parts = self.function.body().walk();
        parts
            .filter(|it| it.lines() == *lines)
            .any(|it| match it.view() {
                View::Try(_) => true,
                View::With(with) => names_suppress(with.context()),
                View::Call(call) => self.catches(call, check),
                _ => false,
            })
    }

    fn catches(&self, call: Call, check: &Place) -> bool {
        let mut in_handler = call.first_argument().walk().filter_map(Term::as_call);
        match &*call.callee().label {
            "catch" => !in_handler.any(|it| it.lines() == check.lines && !prints(it.callee())),
            name => name == "catch_unwind",
        }
    }

    /// Code that is given the runner's context may fail the test by itself.
    pub fn hands_its_context_on(&self) -> bool {
        let calls = self.function.body().walk().filter_map(Term::as_call);
        let mut foreign = calls.filter(|it| self.role(it.callee()).is_none());
        foreign.any(|it| {
            it.arguments()
                .iter()
                .any(|argument| self.is_context(argument))
        })
    }

    /// Whether `place` is in a helper or below a statement of the body, where the interpreter
    /// may have taken a condition for settled that is not.
    pub fn is_in_a_branch(&self, place: &Place) -> bool {
        let line = place.lines.start();
        let is_around = |it: &Term| it.lines().start() < line && line <= it.lines().end();
        let is_own = self
            .statements()
            .iter()
            .any(|it| it.op == Op::Call && it.lines() == place.lines);
        let mut functions = place.source.code.walk().filter(|it| it.op == Op::Function);
        let is_in_helper = functions
            .any(|it| is_around(it) && !it.lines().contains(self.function.lines().start()));
        let mut branches = self
            .function
            .walk()
            .filter(|it| it.op == Op::If && it.lines().end() < line);
        let may_have_left = branches.any(|it| it.walk().any(|it| it.op == Op::Return));
        may_have_left || !is_own && (is_around(self.function.term()) || is_in_helper)
    }
}

/// Whether it imports types from other code, and works on several at its top level.
pub fn checks_types(source: &Source) -> bool {
    let count = |start| {
        source
            .text
            .lines()
            .filter(|it| it.starts_with(start))
            .count()
    };
    count("import type ") > 0 && count("type ") > 1
}

fn names_suppress(context: &Term) -> bool {
    context.walk().any(|it| &*it.label == "suppress")
}

/// Whether it names other code in some way that is no plain name, or fails the test outright.
fn may_reach_out(code: &Term) -> bool {
    use Op::*;
    let is_for_mocks = code.op == Import && matches!(&*code.label, "unittest.mock" | "mock");
    !is_for_mocks && matches!(code.op, Import | Namespace | Other | Class | Marked | Throw)
        || code.op == Map && !code.label.is_empty()
}

fn prints(callee: &Term) -> bool {
    PRINTS.split(' ').any(|it| *it == *callee.label)
}

/// Whether all that it does is fail, to tell whoever runs it that something is missing.
pub fn only_fails(code: &Code) -> bool {
    let fails = |call: Call| {
        matches!(
            code.role(call.callee()),
            Some(ApiRole::Fail | ApiRole::Panics)
        )
    };
    matches!(code.statements()[..], [only] if only.op == Op::Throw || only.as_call().is_some_and(fails))
}
