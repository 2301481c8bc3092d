//! Assertions that are chains, such as `expect(a).not.toBe(b)`.

use sprag_grammars::testing::{ApiRole, Op};
use sprag_syntax::suite::Term;

use super::assertion::{assert, does_not_throw, foreign, if_awaited, outcome, throws_when_called};
use super::mark::{Link, links};
use super::{Interpreter, call, meaning};
use crate::model::value;

/// The subject of `expect(subject).…` or `subject.should.…`.
fn subject_of<'t>(m: &Interpreter, chain: &'t Term) -> Option<(&'t Term, &'t Term)> {
    value::spine(chain).find_map(|link| match link.op {
        Op::Call => matches!(meaning::of(m, link.part(0)), Some((ApiRole::Expect, _)))
            .then(|| (link, link.part(1))),
        Op::Member => {
            (m.vocabulary.link(&link.label) == Some(ApiRole::Expect)).then(|| (link, link.part(0)))
        }
        _ => None,
    })
}

pub fn is_chain(m: &Interpreter, term: &Term) -> bool {
    m.vocabulary.link("not").is_some() && subject_of(m, term).is_some()
}

/// Asserts the last link of a chain such as `expect(a).not.toBe(b)`, if `term` is one.
pub fn last_link(m: &mut Interpreter, term: &Term, code: &Term) -> Option<Term> {
    m.vocabulary.link("not")?;
    let (start, subject) = subject_of(m, term).filter(|(start, _)| !start.is_identical(term))?;
    let all = links(term);
    let (last, before) = all.get(links(start).len()..)?.split_last()?;
    let has = |word| {
        before
            .iter()
            .chain([last])
            .any(|link| m.vocabulary.link(link.name) == Some(word))
    };
    let (holds, resolves, rejects) = (
        !has(ApiRole::Not),
        has(ApiRole::Resolves),
        has(ApiRole::Rejects),
    );
    let is_polled = start.part(0).is(Op::Member, "poll") || start.part(0).is(Op::Symbol, "poll");
    let is_async = resolves || rejects || is_polled || is_web_first(m, start, last);
    let is_dropped = is_async && m.trace.dropped.is_identical(code);
    if_awaited(m, is_dropped, code, |m| {
        let subject = match rejects {
            true => rejection(m, subject, last, code),
            false => resolution(m, subject, resolves || is_polled, code),
        };
        matcher(m, &narrowed(subject, before), last, holds, code)
    });
    Some(term.clone())
}

/// The error of `promise`, unless the `last` link asks for the failure itself.
fn rejection(m: &mut Interpreter, promise: &Term, last: &Link, code: &Term) -> Term {
    match m.vocabulary.link(last.name) {
        Some(ApiRole::Throws | ApiRole::Rejects) => promise.clone(),
        _ => throws_when_called(m, promise, &[], code),
    }
}

fn resolution(m: &mut Interpreter, subject: &Term, waits: bool, code: &Term) -> Term {
    match waits {
        true => Term::plain(Op::Await, vec![outcome(m, subject, code)]),
        false => subject.clone(),
    }
}

/// Playwright's own matchers wait, and so must be awaited.
fn is_web_first(m: &Interpreter, start: &Term, last: &Link) -> bool {
    match m.vocabulary.link(last.name) {
        Some(word) => matches!(word, ApiRole::Awaits(_)),
        None => start
            .walk()
            .any(|part| part.op == Op::Text && part.label.contains("playwright")),
    }
}

/// In Chai, the links after `property(name)` are about that property.
fn narrowed(subject: Term, links: &[Link]) -> Term {
    let names = links
        .iter()
        .filter(|link| link.name == "property")
        .filter_map(|link| link.arguments.first());
    names.fold(subject, |owner, name| value::index(&owner, name))
}

fn matcher(m: &mut Interpreter, subject: &Term, link: &Link, holds: bool, code: &Term) -> Term {
    let operands = [std::slice::from_ref(subject), link.arguments].concat();
    if let Some(own) = m
        .provided
        .get(link.name)
        .filter(|own| m.function(own).is_some())
        .cloned()
    {
        let verdict = call::invoke(m, &own, &operands, None);
        return assert(m, &value::member(&verdict, "pass"), holds, code);
    }
    let failed = if subject.is(Op::Builtin, "error") {
        subject.part(0)
    } else {
        subject
    };
    match (m.vocabulary.link(link.name), holds) {
        (
            Some(ApiRole::Asserts(meaning) | ApiRole::Awaits(meaning) | ApiRole::Property(meaning)),
            _,
        ) => assert(
            m,
            &complete(meaning::value(meaning, &operands)),
            holds,
            code,
        ),
        (Some(ApiRole::Throws | ApiRole::Rejects), true) => {
            throws_when_called(m, failed, link.arguments, code)
        }
        (Some(ApiRole::Throws), false) => does_not_throw(m, subject, code),
        _ => foreign(m, link.name, &operands, holds, code),
    }
}

/// Without a last clause whose operand was not given.
fn complete(condition: Term) -> Term {
    let is_partial = condition.is(Op::Binary, "and") && !condition.part(1).part(1).exists();
    if is_partial {
        condition.part(0).clone()
    } else {
        condition
    }
}
