//! The tests that a file defines, before any of them runs.

use sprag_grammars::testing::{ApiRole, Op};
use sprag_syntax::suite::{Term, lower_text, mix};

use super::Interpreter;
use super::mark::{self, Mark};
use super::scope::ScopeId;
use crate::model::value::text;
use crate::model::{PathCondition, Place};

#[derive(Default)]
pub struct Plan {
    pub cases: Vec<Case>,
    /// The groups that are being defined, outermost first.
    pub titles: Vec<String>,
    /// The hooks of the innermost of them.
    pub hooks: Vec<Term>,
    pub is_running: bool,
}

#[derive(Clone)]
pub struct Case {
    pub name: String,
    pub place: Place,
    pub function: Term,
    pub arguments: Vec<Term>,
    pub marks: Vec<Mark>,
    pub conditions: Vec<PathCondition>,
    pub hooks: Vec<Term>,
    pub home: ScopeId,
    pub setup_hash: u64,
    pub is_example: bool,
}

/// Equal for two cases that run alike, if the code around them is the same.
pub fn identity(m: &Interpreter, case: &Case) -> u64 {
    let code = m
        .function(&case.function)
        .map_or(0, |function| function.code.hash);
    let of_mark = |mark: &Mark| {
        let terms = mark.arguments.iter().chain([&mark.condition]);
        terms
            .map(|term| term.hash)
            .fold(text(&format!("{:?}", mark.word)).hash, mix)
    };
    let conditions = case.conditions.iter().map(|guard| guard.condition.hash);
    let arguments = case.arguments.iter().map(|argument| argument.hash);
    let parts = case
        .marks
        .iter()
        .map(of_mark)
        .chain(conditions)
        .chain(arguments);
    parts
        .chain([code, case.setup_hash])
        .fold(text(&case.name).hash, mix)
}

pub fn add<'m>(m: &'m mut Interpreter, title: &str, function: &Term, place: Place) -> &'m mut Case {
    let titles = m.plan.titles.iter().map(String::as_str).chain([title]);
    let closure = m.closure(function);
    let case = Case {
        name: titles.collect::<Vec<_>>().join(" > "),
        place,
        function: function.clone(),
        arguments: Vec::new(),
        marks: closure
            .map(|closure| closure.marks.clone())
            .unwrap_or_default(),
        conditions: m.trace.active_guards(),
        hooks: Vec::new(),
        home: m.here.scope,
        setup_hash: m.trace.history_before(None),
        is_example: false,
    };
    m.plan.cases.push_mut(case)
}

pub fn add_function(m: &mut Interpreter, name: &str, function: &Term) {
    let Some(closure) = m.function(function).cloned() else {
        return;
    };
    let line = *closure.code.lines.start();
    let place = Place {
        source: closure.position.source,
        lines: line..=line,
    };
    let titles = closure
        .position
        .inline_modules
        .iter()
        .map(|module| &**module)
        .chain([name]);
    add(m, &titles.collect::<Vec<_>>().join("::"), function, place).conditions = closure.conditions;
}

/// Plans a function whose marks make it a test.
pub fn declare(m: &mut Interpreter, name: &str, function: &Term) {
    let goes_by_name = m.vocabulary.traits.test_prefix.is_some();
    let is_test =
        |mark: &Mark| mark.word == ApiRole::Test || mark.word == ApiRole::Row && !goes_by_name;
    if !m.plan.is_running
        && m.function(function)
            .is_some_and(|function| function.marks.iter().any(is_test))
    {
        // A macro may have been given the name.
        let given = m.lookup(name).filter(|_| name.starts_with('$'));
        add_function(
            m,
            given
                .as_ref()
                .filter(|given| given.op == Op::Symbol)
                .map_or(name, |given| &given.label),
            function,
        );
    }
}

pub fn example(m: &mut Interpreter, code: &Term) {
    let place = m.place(code);
    let marks: Vec<_> = code
        .parts
        .iter()
        .map(|flag| Term::leaf(Op::Name, flag.label.split('-').next().unwrap_or_default()))
        .flat_map(|flag| mark::read(m, &flag, &place))
        .collect();
    let is_known = |flag: &Term| {
        ["rust", "edition"]
            .iter()
            .any(|known| flag.label.starts_with(known))
    };
    let is_code = code.parts.is_empty() || !marks.is_empty() || code.parts.iter().any(is_known);
    if !is_code || m.settled.contains(&code.hash) {
        return;
    }
    let entry = if code.label.contains("fn main") {
        "main()"
    } else {
        ""
    };
    let whole = lower_text(
        place.source.language,
        &format!("fn example() {{\n{}\n{entry}}}", code.label),
        *code.lines.start(),
    );
    let position = super::Position {
        scope: 0,
        ..m.here.clone()
    };
    let function = m.inside(position, |m| m.close(whole.part(0), Vec::new()));
    let case = add(m, "documentation example", &function, place);
    (case.marks, case.conditions, case.is_example) = (marks, Vec::new(), true);
}
