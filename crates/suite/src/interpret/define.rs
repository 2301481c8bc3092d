//! Definitions: functions, classes, inline modules, and the marks on them.

use sprag_grammars::testing::{ApiRole, Op};
use sprag_syntax::suite::{Term, expand, mix};

use super::call::{self, Call};
use super::expression::{eval, eval_all};
use super::mark::{self, Mark};
use super::{Interpreter, callback, collect, fixture, flow, meaning, plan};
use crate::model::ConditionKind;
use crate::model::value::global;

/// Bounds a macro that calls itself, in depth and in steps for each call.
const MAX_EXPANSIONS: usize = 12;
const COST_OF_EXPANDING: u32 = 100;

/// A function or a type may be used above its definition.
pub fn hoist(m: &mut Interpreter, block: &Term) {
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

pub fn function(m: &mut Interpreter, code: &Term) -> Term {
    // Tests that define other functions are no duplicates, though nothing is seen to call those.
    if m.plan.is_running {
        m.trace.history = mix(m.trace.history, code.part(1).hash);
    }
    let closure = m.close(code, Vec::new());
    if !code.label.is_empty() {
        m.bind(&code.label, closure.clone());
    }
    closure
}

pub fn class(m: &mut Interpreter, code: &Term) -> Term {
    let is_extension = code.part(2).exists();
    let bases = match code.part(0).op {
        Op::List | Op::Other => eval_all(m, &code.part(0).parts),
        _ => Vec::new(),
    };
    let extended = m
        .lookup(&code.label)
        .filter(|_| is_extension && !code.part(0).exists());
    let class = m.nested(|m| {
        extended.inspect(|of_type| extend(m, of_type));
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

/// Gives a type of the suite the functions of the present scope.
fn extend(m: &mut Interpreter, of_type: &Term) {
    if let Some(home) = m.closure(of_type).map(|class| class.position.scope) {
        m.scopes.include(home, m.here.scope);
        m.bind("Self", of_type.clone());
    }
}

/// Makes the methods that assert known by name. Those that the code under test calls, because
/// they implement something of its own, are run once here.
fn offer_methods(m: &mut Interpreter, class: &Term, code: &Term) {
    let is_extension = code.part(2).exists();
    let is_called_back = is_called_back(m, class, code);
    let mut methods = m.scopes.entries(m.here.scope);
    methods.retain(|(name, method)| is_asserting_helper(m, name, method));
    for (name, method) in methods {
        if is_called_back {
            callback::release(m, &method, code);
        } else {
            m.methods.insert(name, method);
        }
    }
    if is_extension && collect::runs_methods(m) {
        collect::gather(m, m.here.scope);
    }
}

/// Other code calls the methods of a foreign interface that a test implements.
fn is_called_back(m: &Interpreter, class: &Term, code: &Term) -> bool {
    let is_own = m
        .lookup(&code.part(0).label)
        .is_some_and(|base| base.op == Op::Closure);
    let is_foreign = code.part(0).exists() && !is_own && !collect::is_test_class(m, class);
    is_foreign && (code.part(2).exists() || !m.trace.stack.is_empty())
}

fn is_asserting_helper(m: &Interpreter, name: &str, method: &Term) -> bool {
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

pub fn inline_module(m: &mut Interpreter, code: &Term) -> Term {
    if !code.part(0).exists() {
        super::module::outlined(m, &code.label)
            .into_iter()
            .for_each(|module| m.bind(&code.label, module));
        return Term::default();
    }
    let module = in_module(m, code, |m| {
        eval(m, code.part(0));
        m.close(code, Vec::new())
    });
    m.bind(&code.label, module);
    Term::default()
}

pub fn in_module<T>(
    m: &mut Interpreter,
    code: &Term,
    work: impl FnOnce(&mut Interpreter) -> T,
) -> T {
    let mut position = m.here.clone();
    position.inline_modules.push(code.label.clone());
    m.inside(position, work)
}

/// A macro that wraps code decides whether that runs, and one with rules is expanded.
pub fn macro_call(m: &mut Interpreter, callee: &Term, code: &Term) -> Option<Term> {
    if code.parts.len() == 2 && code.part(1).op == Op::Block {
        return Some(wrapped(m, callee, code));
    }
    let rules = m.function(callee)?.code.part(3);
    let tokens = Some(code.part(0).part(0))
        .filter(|tokens| tokens.exists() && m.trace.stack.len() < MAX_EXPANSIONS)?;
    let expansion = expand(rules, tokens, *code.lines.start())?;
    m.trace.stack.push(expansion.clone());
    m.trace.effort.steps += COST_OF_EXPANDING;
    let value = eval(m, &expansion);
    m.trace.stack.pop();
    Some(value)
}

fn wrapped(m: &mut Interpreter, callee: &Term, code: &Term) -> Term {
    let body = |m: &mut Interpreter| flow::sequence(m, code.part(1));
    if matches!(meaning::of(m, callee), Some((ApiRole::Runs, _))) {
        return body(m);
    }
    let guard = m.guard(ConditionKind::Branch, global(&code.part(0).label), code);
    flow::under(m, guard, body)
}

pub fn marked(m: &mut Interpreter, code: &Term) -> Term {
    let item = code.part(1);
    if !matches!(item.op, Op::Function | Op::Class) {
        return conditionally(m, code, |m| marked_value(m, item));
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
    fixture::bind_alias(m, &value);
    plan::declare(m, &item.label, &value);
    Term::default()
}

/// A row that is built only under a condition stands for a list of unknown length.
fn marked_value(m: &mut Interpreter, item: &Term) -> Term {
    let value = eval(m, item);
    let guard = m.trace.conditions.last().filter(|guard| {
        guard.kind == ConditionKind::Skip && matches!(item.op, Op::List | Op::Map | Op::Call)
    });
    match guard {
        Some(guard) => Term::new(Op::Builtin, "each", vec![guard.condition.clone(), value]),
        None => value,
    }
}

/// Does `work` under the conditions that the marks of `code` set.
pub fn conditionally(
    m: &mut Interpreter,
    code: &Term,
    work: impl FnOnce(&mut Interpreter) -> Term,
) -> Term {
    let is_condition =
        |written: &&Term| m.vocabulary.mark(&written.part(0).label) == Some(ApiRole::SkipUnless);
    let written: Vec<_> = code.part(0).parts.iter().filter(is_condition).collect();
    let marks: Vec<Mark> = written
        .into_iter()
        .flat_map(|written| {
            let value = decorator(m, written);
            mark::read(m, &value, &m.place(written))
        })
        .collect();
    let depth = m.trace.conditions.len();
    m.trace
        .conditions
        .extend(marks.iter().filter_map(Mark::guard));
    let value = work(m);
    m.trace.conditions.truncate(depth);
    value
}

/// The value of a decorator. Only one that the suite defines is called.
fn decorator(m: &mut Interpreter, written: &Term) -> Term {
    if written.op != Op::Call {
        return eval(m, written);
    }
    if let Some((ApiRole::Member, _)) = meaning::of(m, &global(&written.part(0).label)) {
        return eval(m, written);
    }
    // An attribute's name is no variable's, though it may be an import's.
    let callee = Some(eval(m, written.part(0)))
        .filter(|callee| !m.vocabulary.traits.has_boolean_conditions || callee.op == Op::Symbol);
    let callee = callee.unwrap_or_else(|| global(&written.part(0).label));
    let arguments = eval_all(m, &written.parts[1..]);
    match m.function(&callee) {
        Some(_) => call::invoke(m, &callee, &arguments, None),
        None => call::unbound(
            m,
            Call {
                code: written,
                callee,
                arguments,
                is_dropped: false,
            },
        )
        .term(),
    }
}

fn decorate(m: &mut Interpreter, item: Term, decorator: &Term, written: &Term) -> Term {
    if m.function(decorator).is_some() {
        let wrapper = call::invoke(m, decorator, std::slice::from_ref(&item), None);
        let marks = m
            .closure(&item)
            .filter(|_| wrapper.label != item.label)
            .map(|item| item.marks.clone());
        mark::attach(m, &wrapper, marks.unwrap_or_default());
        return if m.closure(&wrapper).is_some() || wrapper.is_data {
            wrapper
        } else {
            item
        };
    }
    let marks = mark::read(m, decorator, &m.place(written));
    // Such as a route, which hands the function to the code under test.
    let registers = value_is_local(decorator)
        && marks.is_empty()
        && !m.vocabulary.traits.has_boolean_conditions;
    if registers {
        let call = Call {
            code: written,
            callee: decorator.clone(),
            arguments: vec![item.clone()],
            is_dropped: true,
        };
        callback::outside(m, &call);
    }
    mark::attach(m, &item, marks);
    item
}

fn value_is_local(decorator: &Term) -> bool {
    crate::model::value::spine(decorator).any(|link| link.op == Op::Member)
}
