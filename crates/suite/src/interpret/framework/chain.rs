//! Assertions that are chains, such as `expect(a).not.toBe(b)`.

use sprag_grammars::testing::{ApiRole, Builtin, IN_PROCESS, Op, Operator};
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::View;

use super::assertion::assert;
use super::foreign::foreign;
use super::mark::{Link, links};
use super::meaning;
use super::queries::comes_from;
use super::throwing::{does_not_throw, outcome, throws_when_called};
use crate::interpret::Interpreter;
use crate::interpret::language::call::Invocation;
use crate::interpret::language::function::invoke;
use crate::interpret::language::promise::if_awaited;
use crate::model::value;

/// Where `chain` starts, as `expect(subject)` or `subject.should`, and that subject.
fn start_of<'t>(interp: &Interpreter, chain: &'t Term) -> Option<(&'t Term, &'t Term)> {
    if !interp.vocabulary.traits.has_assertion_chains {
        return None;
    }
    value::spine(chain).find_map(|link| {
        let (role, subject) = match link.view() {
            View::Call(call) => (meaning::role(interp, call.callee()), call.first_argument()),
            View::Member(member) => (interp.vocabulary.link(member.name()), member.owner()),
            _ => return None,
        };
        (role == Some(ApiRole::Expect)).then_some((link, subject))
    })
}

pub fn is_chain(interp: &Interpreter, term: &Term) -> bool {
    start_of(interp, term).is_some()
}

pub fn last_call(interp: &mut Interpreter, call: &Invocation) -> Option<Term> {
    start_of(interp, &call.callee)?;
    last_link(interp, &call.term(), call.code)
}

/// Asserts the last link of a chain such as `expect(a).not.toBe(b)`, if `term` is one.
pub fn last_link(interp: &mut Interpreter, term: &Term, code: &Term) -> Option<Term> {
    let (start, subject) = start_of(interp, term)?;
    let all = links(term);
    let own = all.get(links(start).len()..)?;
    let (last, before) = own.split_last()?;
    match interp.vocabulary.link(last.name) {
        Some(ApiRole::Meets(holds)) => {
            super::matcher::apply(
                interp,
                start.as_call()?,
                last.arguments.first()?,
                holds,
                code,
            );
        }
        Some(ApiRole::Tunes) => {}
        _ => assert_links(interp, [start, subject], (before, last), code),
    }
    Some(term.clone())
}

/// Asserts the `last` link after `start`, as the others say.
fn assert_links(
    interp: &mut Interpreter,
    [start, subject]: [&Term; 2],
    (before, last): (&[Link], &Link),
    code: &Term,
) {
    let has = |role| {
        let mut own = before.iter().chain([last]);
        own.any(|it| interp.vocabulary.link(it.name) == Some(role))
    };
    let (holds, rejects) = (!has(ApiRole::Not), has(ApiRole::Rejects));
    let is_polled = start
        .as_call()
        .is_some_and(|it| &*it.callee().label == "poll");
    let waits = has(ApiRole::Resolves) || is_polled;
    let is_async = waits || rejects || is_web_first(interp, start, last);
    let is_dropped = is_async && interp.trace.dropped.is_identical(code);
    if_awaited(interp, is_dropped, code, |interp| {
        let subject = match rejects {
            true => rejection(interp, subject, last, code),
            false => resolution(interp, subject, waits, code),
        };
        matcher(interp, &narrowed(subject, before), last, holds, code)
    });
}

/// The error of `promise`, unless the `last` link asks for the failure itself.
fn rejection(interp: &mut Interpreter, promise: &Term, last: &Link, code: &Term) -> Term {
    match interp.vocabulary.link(last.name) {
        Some(ApiRole::Throws | ApiRole::Rejects) => promise.clone(),
        _ => throws_when_called(interp, promise, &[], code),
    }
}

fn resolution(interp: &mut Interpreter, subject: &Term, waits: bool, code: &Term) -> Term {
    match waits {
        true => Term::plain(Op::Await, vec![outcome(interp, subject, code)]),
        false => subject.clone(),
    }
}

/// Playwright's own matchers wait, and so must be awaited. Testing Library's of the same names look
/// at an element that is already there.
fn is_web_first(interp: &Interpreter, start: &Term, last: &Link) -> bool {
    let is_plain = (start.as_call()).is_some_and(|it| &*it.callee().label == "expect");
    let is_in_process = || is_plain && IN_PROCESS.iter().any(|it| comes_from(start, it));
    match interp.vocabulary.link(last.name) {
        Some(ApiRole::Awaits(_)) => comes_from(start, "playwright") || !is_in_process(),
        Some(_) => false,
        None => comes_from(start, "playwright"),
    }
}

/// In Chai, the links after `property(name)` are about that property.
fn narrowed(subject: Term, links: &[Link]) -> Term {
    let properties = links.iter().filter(|link| link.name == "property");
    let names = properties.filter_map(|link| link.arguments.first());
    names.fold(subject, |owner, name| value::index(&owner, name))
}

fn matcher(
    interp: &mut Interpreter,
    subject: &Term,
    link: &Link,
    holds: bool,
    code: &Term,
) -> Term {
    let operands = [std::slice::from_ref(subject), link.arguments].concat();
    if let Some(own) = interp.extensions.get(link.name).cloned()
        && interp.is_function(&own)
    {
        let verdict = invoke(interp, &own, &operands, None);
        return assert(interp, &value::member(&verdict, "pass"), holds, code);
    }
    match (interp.vocabulary.link(link.name), holds) {
        (Some(ApiRole::Asserts(it) | ApiRole::Awaits(it) | ApiRole::Property(it)), _) => assert(
            interp,
            &complete(meaning::value(it, &operands)),
            holds,
            code,
        ),
        (Some(ApiRole::Exists), true) => assert(interp, subject, true, code),
        (Some(ApiRole::Exists), false) => {
            assert(interp, &meaning::value("a == None", &operands), true, code)
        }
        (Some(ApiRole::Throws | ApiRole::Rejects), true) => {
            let failing = subject.operand_of(Builtin::Error).unwrap_or(subject);
            throws_when_called(interp, failing, link.arguments, code)
        }
        (Some(ApiRole::Throws), false) => {
            does_not_throw(interp, subject, link.arguments.first(), code)
        }
        _ => foreign(interp, link.name, &operands, holds, code),
    }
}

/// Without a last clause whose operand was not given.
fn complete(test: Term) -> Term {
    match test.sides_of(Operator::And) {
        Some((first, last)) if !last.parts.get(1).is_some_and(Term::exists) => first.clone(),
        _ => test,
    }
}
