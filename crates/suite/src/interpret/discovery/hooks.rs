//! What runs before a test: its hooks, and the fixtures that it takes.

use sprag_grammars::testing::{ApiRole, Op};
use sprag_syntax::suite::Term;

use super::plan::{Case, Hook};
use super::prepared::{Start, once};
use crate::interpret::Interpreter;
use crate::interpret::framework::fixture;
use crate::interpret::framework::mark::{self, Mark};
use crate::interpret::language::function::{invoke, named_parameters, parameter_name};
use crate::interpret::language::teardown;

/// Brings a fresh trace to where the body of `case` starts, and gives the closures made on the way.
pub fn prepare(interp: &mut Interpreter, case: &Case, marks: &[Mark]) -> Vec<usize> {
    let run_hooks = |interp: &mut Interpreter| closures_made(interp, |it| run(it, case, marks));
    let parameters = fixture_parameters(interp, case);
    let start = Start::of(&interp.trace, case, marks);
    let Some(start) = start.filter(|_| case.hooks.len() + parameters.len() > 0) else {
        return run_hooks(interp);
    };
    if parameters.is_empty() {
        return once(interp, start, run_hooks);
    }
    once(interp, start.taking(&parameters), |interp| {
        let mut closures = once(interp, start, run_hooks);
        closures.extend(closures_made(interp, |it| supply(it, &parameters)));
        closures
    })
}

fn closures_made(interp: &mut Interpreter, work: impl FnOnce(&mut Interpreter)) -> Vec<usize> {
    let first = interp.closures.len();
    work(interp);
    (first..interp.closures.len()).collect()
}

/// The parameters of `case` that only a fixture can fill.
fn fixture_parameters(interp: &Interpreter, case: &Case) -> Vec<Term> {
    match interp.function_code(&case.function) {
        Some(code) if interp.vocabulary.traits.has_fixtures && case.arguments.is_empty() => {
            let is_open = |it: &&Term| !interp.trace.given.is_in_row(parameter_name(it));
            let open = named_parameters(code.parameters()).filter(is_open);
            open.cloned().collect()
        }
        _ => Vec::new(),
    }
}

/// Runs their fixtures, whose values the test then finds ready.
fn supply(interp: &mut Interpreter, parameters: &[Term]) {
    // Stands for whichever test asks, so that a fixture's checks count as a helper's.
    interp.trace.stack.push(Term::default());
    for parameter in parameters {
        fixture::supplied(interp, parameter);
    }
    interp.trace.stack.pop();
}

/// Runs the hooks, and the fixtures that the test does not take as parameters.
fn run(interp: &mut Interpreter, case: &Case, marks: &[Mark]) {
    mark::on_entry(interp, marks);
    let uses = marks.iter().filter(|mark| mark.role == ApiRole::Uses);
    let used = uses
        .flat_map(|mark| &mark.arguments)
        .cloned()
        .map(Hook::before);
    let is_ambient = |hook: &&Hook| is_of_another_file(interp, &hook.function, case);
    let ambient = case.hooks.iter().take_while(is_ambient).count();
    for (at, hook) in case.hooks.iter().cloned().chain(used).enumerate() {
        run_one(interp, &hook);
        interp.trace.jump = None;
        if at < ambient {
            interp.trace.effects.ambient = interp.trace.effects.all.len();
        }
    }
    for check in &mut interp.trace.checks {
        check.is_shared = true;
    }
}

/// As an automatic fixture of a `conftest.py` is.
fn is_of_another_file(interp: &Interpreter, hook: &Term, case: &Case) -> bool {
    let function = fixture::find_fixture(interp, &hook.label).unwrap_or_default();
    let home = interp
        .function(&function)
        .map(|it| &it.position.source.path);
    home.is_some_and(|it| *it != case.place.source.path)
}

fn run_one(interp: &mut Interpreter, hook: &Hook) -> Term {
    let call = |it: &mut Interpreter| invoke(it, &hook.function, &[fixture::context()], None);
    match hook.function.op {
        Op::Closure if hook.is_teardown => teardown::after_the_test(interp, call),
        Op::Closure => call(interp),
        _ => fixture::fixture(interp, &hook.function.label),
    }
}
