//! Objects of the suite's own classes: the rows of a table, page objects and the like.

use sprag_grammars::testing::{ApiRole, Op};
use sprag_syntax::suite::view::Class;
use sprag_syntax::suite::{Term, build};

use super::call::Invocation;
use super::function::{invoke, parameter_name};
use crate::interpret::framework::{meaning, overload};
use crate::interpret::scope::ScopeId;
use crate::interpret::{Closure, Interpreter};
use crate::model::value::{self, list, text};

/// What calling a class gives, unless it derives from code outside the suite.
pub fn create(interp: &mut Interpreter, call: &Invocation) -> Option<Term> {
    if let Some(names) = named_fields(interp, &call.callee) {
        return Some(record(&names, &call.arguments));
    }
    let class = interp.closure(&call.callee)?.clone();
    let code = class.code.as_class()?;
    let is_foreign = |base: &Term| base.op == Op::Symbol && !base.label.ends_with("Tuple");
    if call.callee.parts.iter().any(is_foreign) {
        return None;
    }
    if !interp.vocabulary.traits.has_constructors {
        // A tuple forgets its type, which matters only if that compares in its own way.
        let is_plain = overload::methods_of(interp, &call.callee).is_empty();
        return Some(if is_plain {
            list(call.arguments.clone())
        } else {
            call.term()
        });
    }
    let object = interp.inside(class.position.clone(), |interp| {
        interp
            .scopes
            .include(interp.here.scope, class.position.scope);
        interp.close(&Term::leaf(Op::Record, &code.label), call.arguments.clone())
    });
    let constructor = constructor(interp, &class).unwrap_or_default();
    let fields = record(&field_names(interp, code, &constructor), &call.arguments);
    for field in value::keywords(&fields.parts) {
        set(interp, &object, field.name(), field.value().clone());
    }
    invoke(interp, &constructor, &call.arguments, Some(&object));
    Some(object)
}

fn constructor(interp: &Interpreter, class: &Closure) -> Option<Term> {
    let scopes = interp.scopes.with_included(class.position.scope);
    let mut members = scopes.into_iter().flat_map(|it| interp.scopes.values(it));
    let constructs = |name: &str| interp.vocabulary.global(name) == Some(ApiRole::Constructor);
    Some(members.find(|(name, _)| constructs(name))?.1.clone())
}

/// The parameters of the constructor, or else the fields that the class declares.
fn field_names(interp: &Interpreter, class: Class, constructor: &Term) -> Vec<Term> {
    if let Some(function) = interp.function_code(constructor) {
        let names = function.parameters().iter().map(parameter_name);
        return names.filter(|name| *name != "self").map(text).collect();
    }
    let statements = class.body().parts.iter().filter_map(Term::as_statement);
    let fields = statements.filter_map(|it| it.expression().as_let());
    fields.map(|field| text(&field.pattern().label)).collect()
}

/// The fields of a type such as `namedtuple("Row", "a b")`.
fn named_fields(interp: &Interpreter, of_type: &Term) -> Option<Vec<Term>> {
    let made = of_type.as_call()?;
    if meaning::role(interp, made.callee())? != ApiRole::Record {
        return None;
    }
    let names = made.arguments().get(1).unwrap_or(Term::nothing());
    Some(listed_names(names).map(text).collect())
}

/// The names in `"a, b"`, `"a b"` or `["a", "b"]`.
pub fn listed_names(names: &Term) -> impl Iterator<Item = &str> {
    let words = names.walk().flat_map(|it| it.label.split([',', ' ']));
    words.filter(|name| !name.is_empty())
}

fn record(names: &[Term], arguments: &[Term]) -> Term {
    let unnamed = names.iter().zip(value::positional(arguments));
    let unnamed = unnamed.map(|(name, value)| build::pair(name.clone(), value.clone()));
    let named = value::keywords(arguments).map(|it| it.term().clone());
    Term::plain(Op::Map, unnamed.chain(named).collect())
}

/// A member of a class, a module or an object, or a method of a struct. A method knows its receiver.
pub fn get(interp: &mut Interpreter, owner: &Term, name: &str) -> Option<Term> {
    let holder = holder(interp, owner, name)?;
    let member = interp.scopes.member(members_of(interp, &holder)?, name)?;
    let is_instance = interp
        .closure(owner)
        .is_none_or(|it| it.code.op == Op::Record);
    match interp.function(member).cloned() {
        Some(method) if is_instance => Some(interp.inside(method.position, |interp| {
            interp.bind("self", owner.clone());
            interp.close(&method.code, Vec::new())
        })),
        // An object of a class with a foreign base may hold anything in its fields.
        _ if owner.op == Op::Call => None,
        _ => Some(member.clone()),
    }
}

/// What holds the member `name` of `owner`: its type, or itself.
fn holder(interp: &Interpreter, owner: &Term, name: &str) -> Option<Term> {
    if owner.op == Op::Map && !owner.label.is_empty() && value::entry(owner, name).is_none() {
        return interp.lookup(&owner.label);
    }
    Some(owner.as_call().map_or(owner, |it| it.callee()).clone())
}

fn members_of(interp: &Interpreter, holder: &Term) -> Option<ScopeId> {
    let holder = interp.closure(holder)?;
    (holder.code.op != Op::Function).then_some(holder.position.scope)
}

/// Whether `owner` is a class or an object of the suite, which then has the value.
pub fn set(interp: &mut Interpreter, owner: &Term, name: &str, value: Term) -> bool {
    let Some(scope) = members_of(interp, owner) else {
        return false;
    };
    interp.scopes.set(scope, name, value);
    true
}
