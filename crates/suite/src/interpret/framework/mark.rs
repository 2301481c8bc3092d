//! Decorators, attributes and modifiers such as `.skip`: what they say about a test.

use sprag_grammars::testing::{ApiRole, Op, Operator};
use sprag_syntax::suite::view::{Pair, View};
use sprag_syntax::suite::{Term, build};

use super::{meaning, mock};
use crate::interpret::language::call::Invocation;
use crate::interpret::language::flow;
use crate::interpret::{Interpreter, closure_index};
use crate::model::value::{self, boolean, global, not, truth};
use crate::model::{ConditionKind, PathCondition, Place};

/// One step of a chain such as `test.each(rows)("title", body)`.
pub struct Link<'t> {
    pub name: &'t str,
    pub arguments: &'t [Term],
}

/// From first to last. A call of a call's result adds no link.
pub fn links(chain: &Term) -> Vec<Link<'_>> {
    if let Some(call) = chain.as_call() {
        let mut links = links(call.callee());
        if let Some(last) = links.last_mut()
            && call.callee().op != Op::Call
        {
            last.arguments = call.arguments();
        }
        return links;
    }
    if !matches!(chain.op, Op::Member | Op::Symbol | Op::Name | Op::Namespace) {
        return Vec::new();
    }
    let mut links = links(chain.owner());
    links.push(Link {
        name: &chain.label,
        arguments: &[],
    });
    links
}

#[derive(Clone)]
pub struct Mark {
    pub role: ApiRole,
    pub arguments: Vec<Term>,
    pub applies_if: Term,
    pub place: Place,
}

impl Mark {
    pub fn new(role: ApiRole, arguments: &[Term], place: &Place) -> Self {
        Self {
            role,
            arguments: arguments.to_vec(),
            applies_if: boolean(true),
            place: place.clone(),
        }
    }

    pub fn first(&self) -> &Term {
        let mut unnamed = value::positional(&self.arguments);
        unnamed.next().unwrap_or(Term::nothing())
    }

    /// What it puts in the way of a test.
    pub fn path_condition(&self) -> Option<PathCondition> {
        let stated = value::named(&self.arguments, "condition").unwrap_or(self.first());
        let skips = match self.role {
            ApiRole::SkipIf if stated.exists() => stated.clone(),
            ApiRole::Skip | ApiRole::SkipIf => boolean(true),
            ApiRole::SkipUnless => not(self.first()),
            _ => return None,
        };
        let runs = not(&both(&self.applies_if, skips));
        (truth(&runs) != Some(true))
            .then(|| PathCondition::new(ConditionKind::Skip, runs, self.place.clone()))
    }
}

/// Without a side that always holds.
fn both(left: &Term, right: Term) -> Term {
    match (truth(left), truth(&right)) {
        (Some(true), _) => right,
        (_, Some(true)) => left.clone(),
        _ => value::binary(Operator::And, left.clone(), right),
    }
}

pub fn find(marks: &[Mark], role: ApiRole) -> Option<&Mark> {
    marks.iter().find(|mark| mark.role == role)
}

/// The marks in a value: a chain, a list of chains, or a map of options.
pub fn read(interp: &Interpreter, value: &Term, place: &Place) -> Vec<Mark> {
    let all =
        |values: &[Term]| Vec::from_iter(values.iter().flat_map(|it| read(interp, it, place)));
    let marks = match value.view() {
        View::Plain(Op::List) => all(&value.parts),
        View::Plain(Op::Map) => {
            let options = value::keywords(&value.parts);
            Vec::from_iter(options.filter_map(|it| read_option(interp, it, place)))
        }
        View::Pair(pair) => {
            let call = build::call(global(pair.name()), std::slice::from_ref(pair.value()));
            read_chain(interp, &call, place)
        }
        View::If(choice) => all(&[choice.then().clone(), choice.otherwise().clone()]),
        _ => read_chain(interp, value, place),
    };
    marks
        .into_iter()
        .flat_map(|it| expand(interp, it))
        .collect()
}

/// Such as `{ skip: true }`.
fn read_option(interp: &Interpreter, option: Pair, place: &Place) -> Option<Mark> {
    let role = interp.vocabulary.mark(option.name())?;
    let is_switch = matches!(role, ApiRole::Skip | ApiRole::SkipIf | ApiRole::Focus);
    (is_switch && truth(option.value()) != Some(false)).then(|| Mark {
        applies_if: option.value().clone(),
        ..Mark::new(role, &[], place)
    })
}

fn read_chain(interp: &Interpreter, chain: &Term, place: &Place) -> Vec<Mark> {
    if let Some(call) = chain.as_call()
        && meaning::role(interp, call.callee()) == Some(ApiRole::Mock)
    {
        return vec![Mark::new(ApiRole::Mock, call.arguments(), place)];
    }
    let links = links(chain);
    let mark = |(at, link): (usize, &Link)| {
        let known = interp.vocabulary.mark(link.name);
        let role = known.or_else(|| by_spelling(interp, &links, at))?;
        if role == ApiRole::Label {
            return Some(Mark::new(role, &[value::text(link.name)], place));
        }
        // In `case::name(…)`, the arguments follow the name.
        let holder = if role == ApiRole::Row {
            links.last()?
        } else {
            link
        };
        Some(Mark::new(role, holder.arguments, place))
    };
    links.iter().enumerate().filter_map(mark).collect()
}

/// The role of a link that no table lists: a pytest marker, or an attribute such as `cargo_test`.
fn by_spelling(interp: &Interpreter, links: &[Link], at: usize) -> Option<ApiRole> {
    if links[..at].last().is_some_and(|owner| owner.name == "mark") {
        return Some(ApiRole::Label);
    }
    let is_last = at + 1 == links.len();
    (is_last && interp.vocabulary.declares_test(links[at].name)).then_some(ApiRole::Test)
}

/// The marks that `cfg_attr(condition, marks…)` holds.
fn expand(interp: &Interpreter, mark: Mark) -> Vec<Mark> {
    if mark.role != ApiRole::MarkIf {
        return vec![mark];
    }
    let written = mark.arguments.iter().skip(1);
    let inner = written.flat_map(|inner| read(interp, inner, &mark.place));
    let conditional = |inner: Mark| match inner.role {
        ApiRole::Test => vec![
            Mark::new(ApiRole::SkipUnless, &mark.arguments, &mark.place),
            inner,
        ],
        _ => vec![Mark {
            applies_if: mark.first().clone(),
            ..inner
        }],
    };
    inner.flat_map(conditional).collect()
}

pub fn attach(interp: &mut Interpreter, item: &Term, marks: Vec<Mark>) {
    if let Some(index) = closure_index(item) {
        interp.closures[index].marks.extend(marks);
    }
}

/// A decorator that is called by hand, as in `test = skip("why")(test)`.
pub fn apply(interp: &mut Interpreter, call: &Invocation) -> Option<Term> {
    let [item] = &call.arguments[..] else {
        return None;
    };
    if item.op != Op::Closure || !interp.vocabulary.traits.has_decorators {
        return None;
    }
    let marks = read(interp, &call.callee, &interp.place(call.code));
    if marks.is_empty() {
        return None;
    }
    attach(interp, item, marks);
    Some(item.clone())
}

/// What a function's marks do when it starts.
pub fn on_entry(interp: &mut Interpreter, marks: &[Mark]) {
    for mark in marks.iter().filter(|mark| mark.role == ApiRole::Mock) {
        mock::replace(interp, &mark.arguments, &mark.place);
    }
}

/// Marks the running test, from here on.
pub fn impose(interp: &mut Interpreter, call: &Invocation) -> Term {
    let marks = read(interp, call.first(), &interp.place(call.code));
    for runs in marks.iter().filter_map(Mark::path_condition) {
        flow::skip(interp, &not(&runs.condition), call.code);
    }
    Term::default()
}
