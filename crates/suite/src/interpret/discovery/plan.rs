//! The tests that a file defines, before any of them runs.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_grammars::testing::{ApiRole, Op};
use sprag_syntax::suite::view::Example;
use sprag_syntax::suite::{Label, Term, lower_piece};

use super::prepared::Preparations;
use crate::interpret::framework::mark::{self, Mark};
use crate::interpret::scope::ScopeId;
use crate::interpret::{Interpreter, Position};

use crate::model::{PathCondition, Place};

#[derive(Default)]
pub struct Plan {
    pub cases: Vec<Case>,
    /// The groups that are being defined, outermost first.
    pub titles: Vec<String>,
    /// The hooks of the innermost of them.
    pub hooks: Vec<Hook>,
    pub is_running: bool,
    /// Of the test whose body is running.
    pub file: Option<Arc<str>>,
    /// The helpers of other files that have spent their budget, by their code.
    pub costly: FxHashSet<u64>,
    /// What the latest hooks and fixtures did.
    pub prepared: Preparations,
    /// Whether a run leaves out the tests with these labels, once that has been asked.
    pub deselected: FxHashMap<String, bool>,
}

/// What runs around each test.
#[derive(Clone)]
pub struct Hook {
    /// A function, or the name of a fixture.
    pub function: Term,
    pub is_teardown: bool,
}

impl Hook {
    pub fn before(function: Term) -> Self {
        Self {
            function,
            is_teardown: false,
        }
    }

    /// `None` unless `role` is that of a hook.
    pub fn in_role(role: ApiRole, function: &Term) -> Option<Self> {
        matches!(role, ApiRole::Hook | ApiRole::Teardown).then(|| Self {
            function: function.clone(),
            is_teardown: role == ApiRole::Teardown,
        })
    }
}

#[derive(Clone)]
pub struct Case {
    pub name: String,
    pub place: Place,
    pub function: Term,
    pub arguments: Vec<Term>,
    pub marks: Vec<Mark>,
    pub conditions: Vec<PathCondition>,
    pub hooks: Vec<Hook>,
    /// Where its class, or else its file, defines names.
    pub home: ScopeId,
    pub setup_hash: u64,
    /// Stands for what its classes hold beside tests.
    pub members_hash: u64,
    pub is_example: bool,
}

impl Case {
    /// Of its function.
    pub fn code(&self, interp: &Interpreter) -> Term {
        let function = interp.function(&self.function);
        function.map(|it| it.code.clone()).unwrap_or_default()
    }
}

impl Plan {
    /// Gives the cases from `first` on what the group, class or file around them sets.
    pub fn surround(
        &mut self,
        first: usize,
        marks: &[Mark],
        conditions: &[PathCondition],
        hooks: &[Hook],
    ) {
        for case in &mut self.cases[first..] {
            case.marks.extend_from_slice(marks);
            case.conditions.extend_from_slice(conditions);
            case.hooks.splice(0..0, hooks.iter().cloned());
        }
    }

    /// A mark that keeps all other tests from running.
    pub fn focus(&self) -> Option<&Mark> {
        let mut cases = self.cases.iter();
        cases.find_map(|case| mark::find(&case.marks, ApiRole::Focus))
    }
}

pub fn add<'i>(
    interp: &'i mut Interpreter,
    title: &str,
    function: &Term,
    place: Place,
) -> &'i mut Case {
    let titles = interp.plan.titles.iter().map(String::as_str).chain([title]);
    let marks = interp.closure(function).map(|it| it.marks.clone());
    let case = Case {
        name: titles.collect::<Vec<_>>().join(" > "),
        place,
        function: function.clone(),
        arguments: Vec::new(),
        marks: marks.unwrap_or_default(),
        conditions: interp.trace.all_conditions(),
        hooks: Vec::new(),
        home: interp.here.scope,
        setup_hash: interp.trace.effects.history_before(None),
        members_hash: 0,
        is_example: false,
    };
    interp.plan.cases.push_mut(case)
}

pub fn add_function<'i>(
    interp: &'i mut Interpreter,
    name: &str,
    function: &Term,
) -> Option<&'i mut Case> {
    let closure = interp.function(function)?.clone();
    let place = Place {
        source: closure.position.source,
        lines: closure.code.lines(),
    };
    let modules = closure.position.inline_modules.iter().map(|it| &**it);
    let title = Vec::from_iter(modules.chain([name])).join("::");
    let case = add(interp, &title, function, place.first_line());
    case.conditions = closure.conditions;
    Some(case)
}

/// Plans a function whose marks make it a test.
pub fn declare(interp: &mut Interpreter, name: &str, function: &Term) {
    let goes_by_name = interp.vocabulary.traits.finds_tests_by_name();
    let makes_test =
        |mark: &Mark| mark.role == ApiRole::Test || mark.role == ApiRole::Row && !goes_by_name;
    let is_test = interp
        .function(function)
        .is_some_and(|it| it.marks.iter().any(makes_test));
    if is_test && !interp.plan.is_running {
        add_function(interp, &given_name(interp, name), function);
    }
}

/// The name that a macro was given for `$name`, or else `name` itself.
fn given_name(interp: &Interpreter, name: &str) -> Label {
    match interp.lookup(name) {
        Some(given) if name.starts_with('$') && given.op == Op::Symbol => given.label.clone(),
        _ => name.into(),
    }
}

/// Plans an example in documentation, unless its flags say that it is no code.
pub fn example(interp: &mut Interpreter, code: Example) {
    let (place, flags) = (interp.place(&code), code.flags());
    let marks: Vec<_> = flags
        .iter()
        .map(|flag| Term::leaf(Op::Name, flag.label.split('-').next().unwrap_or_default()))
        .flat_map(|flag| mark::read(interp, &flag, &place))
        .collect();
    let is_known = |flag: &Term| {
        ["rust", "edition"]
            .iter()
            .any(|it| flag.label.starts_with(it))
    };
    let is_code = flags.is_empty() || !marks.is_empty() || flags.iter().any(is_known);
    if !is_code || interp.settled.contains(&code.hash) {
        return;
    }
    let entry = if code.label.contains("fn main") {
        "main()"
    } else {
        ""
    };
    let text = format!("fn example() {{\n{}\n{entry}}}", code.label);
    let wrapper = lower_piece(place.source.language, &text, *code.lines().start());
    let position = Position {
        scope: 0,
        ..interp.here.clone()
    };

    let function = interp.inside(position, |interp| interp.close(&wrapper, Vec::new()));
    let case = add(interp, "documentation example", &function, place);
    (case.marks, case.conditions, case.is_example) = (marks, Vec::new(), true);
}
