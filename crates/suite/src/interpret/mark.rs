//! Decorators, attributes and modifiers such as `.skip`: what they say about a test.

use sprag_grammars::testing::{ApiRole, Op, Operator};
use sprag_syntax::suite::Term;

use super::call::Call;
use super::{Interpreter, closure_index, flow, meaning, mock};
use crate::model::value::{self, boolean, global, not};
use crate::model::{ConditionKind, PathCondition, Place};

/// One step of a chain such as `test.each(rows)("title", body)`.
pub struct Link<'t> {
    pub name: &'t str,
    pub arguments: &'t [Term],
}

/// From first to last. A call of a call's result adds no link.
pub fn links(chain: &Term) -> Vec<Link<'_>> {
    let continues = matches!(chain.op, Op::Call | Op::Member | Op::Symbol);
    let mut links = chain
        .parts
        .first()
        .filter(|_| continues)
        .map(links)
        .unwrap_or_default();
    match (chain.op, links.last_mut()) {
        (Op::Call, Some(last)) if chain.part(0).op != Op::Call => {
            last.arguments = &chain.parts[1..]
        }
        (Op::Member | Op::Symbol | Op::Name | Op::Namespace, _) => links.push(Link {
            name: &chain.label,
            arguments: &[],
        }),
        _ => {}
    }
    links
}

#[derive(Clone)]
pub struct Mark {
    pub word: ApiRole,
    pub arguments: Vec<Term>,
    /// When it applies.
    pub condition: Term,
    pub place: Place,
}

impl Mark {
    fn new(word: ApiRole, arguments: &[Term], place: &Place) -> Self {
        Self {
            word,
            arguments: arguments.to_vec(),
            condition: boolean(true),
            place: place.clone(),
        }
    }

    pub fn first(&self) -> &Term {
        value::positional(&self.arguments)
            .next()
            .unwrap_or(Term::nothing())
    }

    /// What it puts in the way of a test.
    pub fn guard(&self) -> Option<PathCondition> {
        let stated = value::named(&self.arguments, "condition")
            .or(Some(self.first()).filter(|first| first.exists()));
        let skips = match self.word {
            ApiRole::Skip => boolean(true),
            ApiRole::SkipIf => stated.cloned().unwrap_or(boolean(true)),
            ApiRole::SkipUnless => not(self.first()),
            _ => return None,
        };
        let condition = not(
            &match (value::truth(&self.condition), value::truth(&skips)) {
                (Some(true), _) => skips,
                (_, Some(true)) => self.condition.clone(),
                _ => value::binary(Operator::And, self.condition.clone(), skips),
            },
        );
        let guard = PathCondition {
            kind: ConditionKind::Skip,
            condition,
            written: 0,
            place: self.place.clone(),
        };
        (value::truth(&guard.condition) != Some(true)).then_some(guard)
    }
}

pub fn find(marks: &[Mark], word: ApiRole) -> Option<&Mark> {
    marks.iter().find(|mark| mark.word == word)
}

/// The marks in a value: a chain, a list of chains, or a map of options.
pub fn read(m: &Interpreter, value: &Term, place: &Place) -> Vec<Mark> {
    let marks = match value.op {
        Op::List => value
            .parts
            .iter()
            .flat_map(|part| read(m, part, place))
            .collect(),
        Op::Map => value
            .parts
            .iter()
            .filter_map(|option| read_option(m, option, place))
            .collect(),
        Op::Pair => read_chain(
            m,
            &Term::plain(
                Op::Call,
                vec![global(&value.part(0).label), value.part(1).clone()],
            ),
            place,
        ),
        Op::If => value.parts[1..]
            .iter()
            .flat_map(|part| read(m, part, place))
            .collect(),
        _ => read_chain(m, value, place),
    };
    marks
        .into_iter()
        .flat_map(|mark: Mark| expand(m, mark))
        .collect()
}

fn read_option(m: &Interpreter, option: &Term, place: &Place) -> Option<Mark> {
    let mut mark = Mark::new(m.vocabulary.mark(&option.part(0).label)?, &[], place);
    mark.condition = option.part(1).clone();
    let is_switch = matches!(mark.word, ApiRole::Skip | ApiRole::SkipIf | ApiRole::Focus);
    (is_switch && value::truth(&mark.condition) != Some(false)).then_some(mark)
}

fn read_chain(m: &Interpreter, chain: &Term, place: &Place) -> Vec<Mark> {
    if let Some((word @ ApiRole::Mock, _)) = meaning::of(m, chain.part(0)) {
        return vec![Mark::new(word, &chain.parts[1..], place)];
    }
    let links = links(chain);
    let mark = |(at, link): (usize, &Link)| {
        let word = m
            .vocabulary
            .mark(link.name)
            .or_else(|| deselected(m, &links[..at], link))?;
        // In `case::name(…)`, the arguments follow the name.
        let holder = if word == ApiRole::Row {
            links.last()?
        } else {
            link
        };
        Some(Mark::new(word, holder.arguments, place))
    };
    links.iter().enumerate().filter_map(mark).collect()
}

/// A custom pytest mark skips a test where the project's settings leave it out.
fn deselected(m: &Interpreter, before: &[Link], link: &Link) -> Option<ApiRole> {
    const SETTINGS: [&str; 4] = ["pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini"];
    before.last().filter(|owner| owner.name == "mark")?;
    let mut settings = SETTINGS.iter().filter_map(|path| m.side.files.text(path));
    let filter = format!("not {}", link.name);
    let applies = |line: &str| line.contains(&filter) && !line.contains("deselect with");
    settings
        .any(|text| text.lines().any(applies))
        .then_some(ApiRole::Skip)
}

fn expand(m: &Interpreter, mark: Mark) -> Vec<Mark> {
    if mark.word != ApiRole::MarkIf {
        return vec![mark];
    }
    let inner = mark
        .arguments
        .iter()
        .skip(1)
        .flat_map(|inner| read(m, inner, &mark.place));
    let conditional = |inner: Mark| match inner.word {
        ApiRole::Test => vec![
            Mark::new(ApiRole::SkipUnless, &mark.arguments, &mark.place),
            inner,
        ],
        _ => vec![Mark {
            condition: mark.first().clone(),
            ..inner
        }],
    };
    inner.flat_map(conditional).collect()
}

pub fn attach(m: &mut Interpreter, item: &Term, marks: Vec<Mark>) {
    if let Some(index) = closure_index(item) {
        m.closures[index].marks.extend(marks);
    }
}

/// A decorator that is called by hand, as in `test = skip("why")(test)`.
pub fn apply(m: &mut Interpreter, call: &Call) -> Option<Term> {
    let is_decoration = call.arguments.len() == 1
        && m.closure(call.first()).is_some()
        && m.vocabulary.traits.has_fixtures;
    let marks = is_decoration.then(|| read(m, &call.callee, &m.place(call.code)))?;
    (!marks.is_empty()).then(|| attach(m, call.first(), marks))?;
    Some(call.first().clone())
}

/// What a function's marks do when it starts.
pub fn on_entry(m: &mut Interpreter, marks: &[Mark]) {
    for mark in marks.iter().filter(|mark| mark.word == ApiRole::Mock) {
        mock::replace(m, &mark.arguments, mark.place.clone());
    }
}

/// Marks the running test, from here on.
pub fn impose(m: &mut Interpreter, call: &Call) -> Term {
    let marks = read(m, call.first(), &m.place(call.code));
    for guard in marks.iter().filter_map(Mark::guard) {
        flow::skip(m, &not(&guard.condition), call.code);
    }
    Term::default()
}
