//! Objects of the suite's own classes: the rows of a table, page objects and the like.

use sprag_grammars::testing::{ApiRole, Op};
use sprag_syntax::suite::Term;

use super::call::{self, Call, parameter_name};
use super::{Closure, Interpreter, meaning};
use crate::model::value::{self, list, text};

/// What calling a class gives, unless it derives from code outside the suite.
pub fn create(m: &mut Interpreter, call: &Call) -> Option<Term> {
    if let Some(names) = named_fields(m, &call.callee) {
        return Some(record(&names, &call.arguments));
    }
    let is_own = |base: &Term| base.op != Op::Symbol || base.label.ends_with("Tuple");
    let class = m
        .closure(&call.callee)
        .filter(|class| class.code.op == Op::Class && call.callee.parts.iter().all(is_own))?
        .clone();
    if m.vocabulary.traits.has_boolean_conditions {
        return Some(list(call.arguments.clone()));
    }
    let object = m.inside(class.position.clone(), |m| {
        m.scopes.include(m.here.scope, class.position.scope);
        m.close(
            &Term::leaf(Op::Record, &class.code.label),
            call.arguments.clone(),
        )
    });
    let constructor = constructor(m, &class);
    let names = match constructor.as_ref().and_then(|it| m.function(it)) {
        Some(function) => function
            .code
            .part(0)
            .parts
            .iter()
            .map(parameter_name)
            .filter(|name| *name != "self")
            .map(text)
            .collect(),
        None => declared_fields(&class.code),
    };
    for pair in &record(&names, &call.arguments).parts {
        set(m, &object, &pair.part(0).label, pair.part(1).clone());
    }
    constructor.inspect(|it| drop(call::invoke(m, it, &call.arguments, Some(&object))));
    Some(object)
}

fn constructor(m: &Interpreter, class: &Closure) -> Option<Term> {
    let scopes = m.scopes.with_included(class.position.scope).into_iter();
    let mut members = scopes.flat_map(|scope| m.scopes.entries(scope));
    members.find_map(|(name, value)| {
        (m.vocabulary.global(&name) == Some(ApiRole::Constructor)).then_some(value)
    })
}

fn declared_fields(class: &Term) -> Vec<Term> {
    let statements = class
        .part(1)
        .parts
        .iter()
        .map(|statement| statement.part(0));
    statements
        .filter(|code| code.op == Op::Let)
        .map(|field| text(&field.part(0).label))
        .collect()
}

/// The fields of a type such as `namedtuple("Row", "a b")`.
fn named_fields(m: &Interpreter, of_type: &Term) -> Option<Vec<Term>> {
    let is_record = of_type.op == Op::Call
        && matches!(meaning::of(m, of_type.part(0)), Some((ApiRole::Record, _)));
    let names = is_record
        .then(|| of_type.part(2).walk())?
        .flat_map(|names| names.label.split([',', ' ']));
    Some(names.filter(|name| !name.is_empty()).map(text).collect())
}

fn record(names: &[Term], arguments: &[Term]) -> Term {
    let unnamed = names.iter().zip(value::positional(arguments));
    let unnamed =
        unnamed.map(|(name, value)| Term::plain(Op::Pair, vec![name.clone(), value.clone()]));
    let named = arguments.iter().filter(|argument| argument.op == Op::Pair);
    Term::plain(Op::Map, unnamed.chain(named.cloned()).collect())
}

/// A member of a class, a module or an object, or a method of a struct. A method knows its receiver.
pub fn get(m: &mut Interpreter, owner: &Term, name: &str) -> Option<Term> {
    let is_struct =
        owner.op == Op::Map && !owner.label.is_empty() && value::entry(owner, name).is_none();
    let is_derived = owner.op == Op::Call;
    let holder = match (is_struct, is_derived) {
        (true, _) => m.lookup(&owner.label)?,
        (_, true) => owner.part(0).clone(),
        _ => owner.clone(),
    };
    let holder = m
        .closure(&holder)
        .filter(|holder| holder.code.op != Op::Function)?;
    let member = m.scopes.member(holder.position.scope, name)?.clone();
    let has_receiver = owner.op != Op::Closure || holder.code.op == Op::Record;
    let Some(method) = m.function(&member).filter(|_| has_receiver).cloned() else {
        return Some(member).filter(|_| !is_derived);
    };
    Some(m.inside(method.position, |m| {
        m.bind("self", owner.clone());
        m.close(&method.code, Vec::new())
    }))
}

/// Whether `owner` is a class or an object of the suite, which then has the value.
pub fn set(m: &mut Interpreter, owner: &Term, name: &str, value: Term) -> bool {
    let holder = m
        .closure(owner)
        .filter(|holder| holder.code.op != Op::Function);
    let scope = holder.map(|holder| holder.position.scope);
    scope
        .inspect(|&scope| m.scopes.set(scope, name, value))
        .is_some()
}
