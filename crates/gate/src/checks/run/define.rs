//! Definitions: functions, classes, inline modules, and the marks on them.

use sprag_grammars::testing::{Op, Word};
use sprag_syntax::suite::Term;

use super::call::{self, Call};
use super::expression::{eval, eval_all};
use super::mark::{self, Mark};
use super::{Machine, collect, flow, meaning, plan};
use crate::checks::model::Obstacle;
use crate::checks::value::global;

/// A function or a type may be used above its definition.
pub fn hoist(m: &mut Machine, block: &Term) {
    let items = block.parts.iter().map(|item| {
        if item.op == Op::Marked {
            item.part(1)
        } else {
            item
        }
    });
    for item in items.filter(|item| item.op == Op::Function && !item.label.is_empty()) {
        function(m, item);
    }
}

pub fn function(m: &mut Machine, code: &Term) -> Term {
    let closure = m.close(code, Vec::new());
    if !code.label.is_empty() {
        m.bind(&code.label, closure.clone());
    }
    closure
}

pub fn class(m: &mut Machine, code: &Term) -> Term {
    let is_extension = code.part(2).exists();
    let bases = match code.part(0).op {
        Op::List | Op::Other => eval_all(m, &code.part(0).parts),
        _ => Vec::new(),
    };
    let class = m.nested(|m| {
        let inherited: Vec<_> = bases
            .iter()
            .filter_map(|base| Some(m.closure(base)?.position.scope))
            .collect();
        inherited
            .into_iter()
            .for_each(|base| m.scopes.include(m.here.scope, base));
        eval(m, code.part(1));
        let class = m.close(code, bases);
        offer_methods(m, &class, code);
        class
    });
    if !is_extension {
        m.bind(&code.label, class.clone());
    }
    class
}

/// Makes the methods that assert known by name. Those that the code under test calls, because
/// they implement something of its own, are run once here.
fn offer_methods(m: &mut Machine, class: &Term, code: &Term) {
    let is_extension = code.part(2).exists();
    let is_called_back = code.part(0).exists()
        && !collect::is_test_class(m, class)
        && (is_extension || !m.trace.stack.is_empty());
    let mut methods = m.scopes.entries(m.here.scope);
    methods.retain(|(name, method)| is_asserting_helper(m, name, method));
    for (name, method) in methods {
        if is_called_back {
            call::release(m, &method, code);
        } else {
            m.methods.insert(name, method);
        }
    }
    if is_extension {
        collect::gather(m, m.here.scope);
    }
}

fn is_asserting_helper(m: &Machine, name: &str, method: &Term) -> bool {
    !collect::is_test_name(m, name)
        && m.function(method)
            .is_some_and(|method| may_assert(&method.code))
}

fn may_assert(code: &Term) -> bool {
    const SIGNS: [&str; 7] = [
        "assert", "expect", "require", "raises", "Fatal", "Errorf", "Equal",
    ];
    let mut names = code
        .walk()
        .filter(|part| matches!(part.op, Op::Name | Op::Member));
    names.any(|name| {
        SIGNS.iter().any(|sign| name.label.starts_with(sign)) && !name.is(Op::Member, "expect")
    })
}

pub fn inline_module(m: &mut Machine, code: &Term) -> Term {
    if !code.part(0).exists() {
        return Term::default();
    }
    let module = in_module(m, code, |m| {
        eval(m, code.part(0));
        m.close(code, Vec::new())
    });
    m.bind(&code.label, module);
    Term::default()
}

pub fn in_module<T>(m: &mut Machine, code: &Term, work: impl FnOnce(&mut Machine) -> T) -> T {
    let mut position = m.here.clone();
    position.inline_modules.push(code.label.clone());
    m.inside(position, work)
}

/// `name! { … }` around statements or items.
pub fn wrapped(m: &mut Machine, callee: &Term, code: &Term) -> Term {
    let body = |m: &mut Machine| flow::sequence(m, code.part(1));
    if matches!(meaning::of(m, callee), Some((Word::Runs, _))) {
        return body(m);
    }
    let guard = m.guard(Obstacle::Branch, global(&code.part(0).label), code);
    flow::under(m, guard, body)
}

pub fn marked(m: &mut Machine, code: &Term) -> Term {
    let item = code.part(1);
    if !matches!(item.op, Op::Function | Op::Class) {
        return conditionally(m, code, |m| eval(m, item));
    }
    let decorators: Vec<_> = code
        .part(0)
        .parts
        .iter()
        .map(|written| (decorator(m, written), written))
        .collect();
    let mut value = conditionally(m, code, |m| eval(m, item));
    for (decorator, written) in decorators.iter().rev() {
        value = decorate(m, value, decorator, written);
    }
    if !item.part(2).exists() || item.op == Op::Function {
        m.bind(&item.label, value.clone());
    }
    plan::declare(m, &item.label, &value);
    Term::default()
}

/// Does `work` under the conditions that the marks of `code` set.
pub fn conditionally(
    m: &mut Machine,
    code: &Term,
    work: impl FnOnce(&mut Machine) -> Term,
) -> Term {
    let is_condition =
        |written: &&Term| m.dialect.word("@", &written.part(0).label) == Some(Word::SkipUnless);
    let written: Vec<_> = code.part(0).parts.iter().filter(is_condition).collect();
    let marks: Vec<Mark> = written
        .into_iter()
        .flat_map(|written| {
            let value = decorator(m, written);
            mark::read(m, &value, &m.place(written))
        })
        .collect();
    let depth = m.trace.guards.len();
    m.trace.guards.extend(marks.iter().filter_map(Mark::guard));
    let value = work(m);
    m.trace.guards.truncate(depth);
    value
}

/// The value of a decorator. Only one that the suite defines is called.
fn decorator(m: &mut Machine, written: &Term) -> Term {
    if written.op != Op::Call {
        return eval(m, written);
    }
    // An attribute's name is no variable's, though it may be an import's.
    let callee = Some(eval(m, written.part(0)))
        .filter(|callee| !m.dialect.habits.is_typed || callee.op == Op::Symbol);
    let callee = callee.unwrap_or_else(|| global(&written.part(0).label));
    let arguments = eval_all(m, &written.parts[1..]);
    match m.function(&callee) {
        Some(_) => call::invoke(m, &callee, &arguments, None),
        None => Call {
            code: written,
            callee,
            arguments,
            is_dropped: false,
        }
        .term(),
    }
}

fn decorate(m: &mut Machine, item: Term, decorator: &Term, written: &Term) -> Term {
    if m.function(decorator).is_some() {
        let wrapper = call::invoke(m, decorator, std::slice::from_ref(&item), None);
        let marks = m
            .closure(&item)
            .filter(|_| wrapper.label != item.label)
            .map(|item| item.marks.clone());
        mark::attach(m, &wrapper, marks.unwrap_or_default());
        return if m.closure(&wrapper).is_some() {
            wrapper
        } else {
            item
        };
    }
    let marks = mark::read(m, decorator, &m.place(written));
    // Such as a route, which hands the function to the code under test.
    let registers = value_is_local(decorator) && marks.is_empty() && !m.dialect.habits.is_typed;
    if registers {
        let call = Call {
            code: written,
            callee: decorator.clone(),
            arguments: vec![item.clone()],
            is_dropped: true,
        };
        call::outside(m, &call);
    }
    mark::attach(m, &item, marks);
    item
}

fn value_is_local(decorator: &Term) -> bool {
    crate::checks::value::spine(decorator).any(|link| link.op == Op::Member)
}
