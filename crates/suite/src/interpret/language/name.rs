//! What a name stands for, by itself or as a member of something.

use sprag_grammars::testing::{ApiRole, ModuleSystem, Op};
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::Member;

use super::expression::eval;
use super::{module, object, package};
use crate::interpret::Interpreter;
use crate::interpret::framework::{chain, fixture, meaning};
use crate::model::value::{self, global};

pub fn variable(interp: &mut Interpreter, code: &Term) -> Term {
    match &*code.label {
        "_" => value::anything(),
        name => interp
            .lookup(name)
            .or_else(|| package::neighbour(interp, name))
            .unwrap_or_else(|| meaning::constant(interp, global(name))),
    }
}

pub fn member(interp: &mut Interpreter, code: Member) -> Term {
    let owner = eval(interp, code.owner());
    let value = field(
        interp,
        lent_to(interp, &owner).unwrap_or(&owner),
        code.name(),
    );
    match interp.vocabulary.link(code.name()) {
        Some(ApiRole::Property(_)) => chain::last_link(interp, &value, &code).unwrap_or(value),
        _ => value,
    }
}

pub fn field(interp: &mut Interpreter, owner: &Term, name: &str) -> Term {
    if let Some(defined) = defined_field(interp, owner, name) {
        return defined;
    }
    let imported = value::without_await(owner);
    if value::is_imported(imported) && !is_property(interp, name) {
        return module::step(interp, imported, name);
    }
    property(interp, owner, name)
}

/// Where a module is a file, a name such as `length` is never that of a module inside it.
fn is_property(interp: &Interpreter, name: &str) -> bool {
    interp.vocabulary.traits.modules == ModuleSystem::Files
        && interp.vocabulary.property(name).is_some()
}

/// `a` for `Path(a)`, where `a` is worked out and may be a path already.
fn lent_to<'t>(interp: &Interpreter, owner: &'t Term) -> Option<&'t Term> {
    let call = owner
        .as_call()
        .filter(|it| matches!(it.arguments(), [only] if !only.is_data))?;
    (meaning::role(interp, call.callee())? == ApiRole::Lends).then(|| call.first_argument())
}

fn property(interp: &Interpreter, owner: &Term, name: &str) -> Term {
    match interp.vocabulary.property(name) {
        Some(ApiRole::Means(meaning)) if owner.op != Op::Map && !chain::is_chain(interp, owner) => {
            meaning::value(meaning, std::slice::from_ref(owner))
        }
        _ if owner.op == Op::Symbol => meaning::constant(interp, value::member(owner, name)),
        _ => value::member(owner, name),
    }
}

fn defined_field(interp: &mut Interpreter, owner: &Term, name: &str) -> Option<Term> {
    if is_self(owner) {
        let assigned = interp.trace.given.get(&format!(".{name}"));
        let declared = || interp.scopes.member(interp.trace.home, name).cloned();
        return assigned.or_else(declared);
    }
    if fixture::is_context(owner) {
        return fixture::from_context(interp, name);
    }
    object::get(interp, owner, name)
}

pub fn is_self(value: &Term) -> bool {
    value.is(Op::Symbol, "self") || value.is(Op::Symbol, "cls")
}
