//! Definitions of functions, classes and inline modules.

use sprag_grammars::testing::{OVERLOADS, Op};
use sprag_syntax::suite::view::{Class, Function, Module};
use sprag_syntax::suite::{Term, mix};

use super::expression::{eval, eval_all};
use super::{callback, module};
use crate::interpret::Interpreter;
use crate::interpret::discovery::{by_name, names};
use crate::interpret::framework::assertion::may_assert;
use crate::model::value;

/// A function may be used above its definition.
pub fn hoist(interp: &mut Interpreter, statements: &[Term]) {
    let functions = statements
        .iter()
        .filter_map(|it| it.unmarked().as_function());
    for code in functions.filter(|it| !it.name().is_empty()) {
        function(interp, code);
    }
}

pub fn function(interp: &mut Interpreter, code: Function) -> Term {
    // Tests that define other functions are no duplicates, though nothing is seen to call those.
    if interp.plan.is_running {
        interp.trace.effects.history = mix(interp.trace.effects.history, code.body().hash);
    }
    let closure = interp.close(&code, Vec::new());
    if !code.name().is_empty() {
        interp.bind(code.name(), closure.clone());
    }
    closure
}

pub fn class(interp: &mut Interpreter, code: Class) -> Term {
    let bases = match code.bases().op {
        Op::List | Op::Other => {
            let bases = code.bases().parts.iter().map(without_type_arguments);
            eval_all(interp, &Vec::from_iter(bases))
        }
        _ => Vec::new(),
    };
    let class = interp.nested(|interp| {
        if code.extended_type().exists() && is_inherent_or_comparison(code) {
            extend(interp, &code.label);
        }
        for base in &bases {
            if let Some(inherited) = interp.closure(base).map(|it| it.position.scope) {
                interp.scopes.include(interp.here.scope, inherited);
            }
        }
        eval(interp, code.body());
        let class = interp.close(&code, bases);
        offer_methods(interp, &class, code);
        class
    });
    if !code.extended_type().exists() {
        interp.bind(&code.label, class.clone());
    }
    class
}

/// `Base[Item]` has the members of `Base`.
fn without_type_arguments(base: &Term) -> Term {
    match base.op {
        Op::Index => base.parts[0].clone(),
        _ => base.clone(),
    }
}

/// Other interfaces add no method that the interpreter could tell a call of.
fn is_inherent_or_comparison(code: Class) -> bool {
    let is_comparison = |method: &Term| OVERLOADS.contains(&&*method.unmarked().label);
    !code.bases().exists() || code.body().parts.iter().any(is_comparison)
}

/// Gives the suite's type of this name the functions of the present scope.
fn extend(interp: &mut Interpreter, name: &str) {
    let of_type = interp.lookup(name).unwrap_or_default();
    if let Some(home) = interp.closure(&of_type).map(|it| it.position.scope) {
        interp.scopes.include(home, interp.here.scope);
        interp.bind("Self", of_type);
    }
}

/// Makes the methods that assert known by name. Those that the code under test calls, because
/// they implement something of its own, are run once here.
fn offer_methods(interp: &mut Interpreter, class: &Term, code: Class) {
    let is_called_back = is_called_back(interp, class, code);
    let mut methods = interp.scopes.entries(interp.here.scope);
    methods.retain(|(name, method)| is_asserting_helper(interp, name, method));
    for (name, method) in methods {
        if is_called_back {
            callback::release(interp, &method, &code);
        } else {
            interp.methods.insert(name, method);
        }
    }
    if code.extended_type().exists() && by_name::runs_methods(interp) {
        by_name::gather(interp, interp.here.scope);
    }
}

/// Other code calls the methods of a foreign interface that a test implements.
fn is_called_back(interp: &Interpreter, class: &Term, code: Class) -> bool {
    let base = interp.lookup(&code.bases().label);
    let is_own = base.is_some_and(|base| base.op == Op::Closure);
    let has_base = code.bases().exists() && *code.bases() != value::list(Vec::new());
    let is_foreign = has_base && !is_own && !by_name::is_test_class(interp, class);
    is_foreign && (code.extended_type().exists() || !interp.trace.stack.is_empty())
}

fn is_asserting_helper(interp: &Interpreter, name: &str, method: &Term) -> bool {
    !names::is_test_name(interp, name)
        && interp
            .function(method)
            .is_some_and(|it| may_assert(&it.code))
}

pub fn inline_module(interp: &mut Interpreter, code: Module) -> Term {
    let module = match code.body().exists() {
        true => Some(in_module(interp, code, |interp| {
            eval(interp, code.body());
            interp.close(&code, Vec::new())
        })),
        false => module::outlined(interp, &code.label),
    };
    if let Some(module) = module {
        interp.bind(&code.label, module);
    }
    Term::default()
}

pub fn in_module<T>(
    interp: &mut Interpreter,
    code: Module,
    work: impl FnOnce(&mut Interpreter) -> T,
) -> T {
    let mut position = interp.here.clone();
    position.inline_modules.push(code.label.clone());
    interp.inside(position, work)
}
