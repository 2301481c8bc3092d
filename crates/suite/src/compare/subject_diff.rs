//! Whether a check whose subject reads differently is still about the same thing.

use sprag_grammars::testing::Op;
use sprag_syntax::suite::Term;

use crate::impact::production::ProductionDiff;
use crate::model::Test;
use crate::model::value::{bounds, is_drawn, is_stand_in, spine, without_await};

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SubjectChange {
    /// The same but for renamed code, or for how the test prepares.
    Harmless,
    /// What a change of the code's interface would call for.
    Follows,
    /// Other inputs, or another subject.
    Lost,
}

/// Where in a subject two terms differ.
#[derive(Clone, Copy, PartialEq)]
enum Zone {
    /// In the last call, or in what is taken from its result.
    Result,
    /// In an argument of the last call.
    Input,
    /// In what that call is made on.
    Receiver,
    /// In an argument of an earlier call.
    Setup,
}

impl Zone {
    /// What a difference here amounts to when the code's change does not call for it.
    fn unexplained(self) -> SubjectChange {
        if self == Self::Setup {
            SubjectChange::Harmless
        } else {
            SubjectChange::Lost
        }
    }
}

impl SubjectChange {
    fn follows_if(is_called_for: bool) -> Self {
        if is_called_for {
            Self::Follows
        } else {
            Self::Lost
        }
    }
}

pub struct SubjectDiff<'p> {
    pub production: &'p ProductionDiff,
    /// Before and after.
    pub tests: [&'p Test; 2],
}

impl SubjectDiff<'_> {
    pub fn subject(&self, old: &Term, new: &Term) -> SubjectChange {
        let change = self.compare(old, new, Zone::Result, &mut 2_000);
        // The receiver of `mock.assert_finished()` was built from what is expected of it.
        let verifies =
            old.op == Op::Builtin && old.label.starts_with('.') && old.label == new.label;
        if verifies {
            change.min(SubjectChange::Follows)
        } else {
            change
        }
    }

    /// Whether `new` is `old`, passed to a constructor that the code has gained.
    pub fn constructs(&self, old: &Term, new: &Term) -> bool {
        new.op == Op::Call
            && new.parts[1..] == [old.clone()]
            && self.production.gained(&new.part(0).label)
    }

    /// A value that is written out and differs is a changed expectation, not a change.
    pub fn expectation(&self, old: &Term, new: &Term) -> SubjectChange {
        if old.is_data {
            SubjectChange::Lost
        } else {
            self.subject(old, new)
        }
    }

    fn compare(&self, old: &Term, new: &Term, zone: Zone, budget: &mut u32) -> SubjectChange {
        let (old, new) = (without_await(old), without_await(new));
        *budget = budget.saturating_sub(1);
        if *budget == 0 || covers(new, old) {
            return SubjectChange::Harmless;
        }
        match old.op {
            _ if !self.is_same_head(old, new) => self.replaced(old, new, zone),
            Op::Call => self.call(old, new, zone, budget),
            Op::Map => self.map(old, new, zone, budget),
            _ => self.other(old, new, zone, budget),
        }
    }

    fn is_same_name(&self, old: &Term, new: &Term) -> bool {
        let is_default = |side: &Term| side.op == Op::Symbol && side.part(0).op == Op::Text;
        old.label == new.label
            || self.production.renamed(&old.label, &new.label)
            || is_default(new) && self.production.gained("default")
            || is_default(old) && self.production.lost("default")
    }

    fn is_same_head(&self, old: &Term, new: &Term) -> bool {
        let is_name = |side: &Term| matches!(side.op, Op::Symbol | Op::Member);
        let is_same_kind = old.op == new.op || is_name(old) && is_name(new);
        is_same_kind && self.is_same_name(old, new) && !wraps(new, old)
    }

    fn other(&self, old: &Term, new: &Term, zone: Zone, budget: &mut u32) -> SubjectChange {
        if old.op == Op::Symbol {
            SubjectChange::Harmless
        } else if old.parts.len() == new.parts.len() {
            self.parts(&old.parts, &new.parts, zone, budget)
        } else {
            self.replaced(old, new, zone)
        }
    }

    fn parts(&self, old: &[Term], new: &[Term], zone: Zone, budget: &mut u32) -> SubjectChange {
        let changes = old
            .iter()
            .zip(new)
            .map(|(old, new)| self.compare(old, new, zone, budget));
        changes.max().unwrap_or(SubjectChange::Harmless)
    }

    fn call(&self, old: &Term, new: &Term, zone: Zone, budget: &mut u32) -> SubjectChange {
        if let Some((old, new)) = as_functions(old, new) {
            return self.call(&old, &new, zone, budget);
        }
        let (before, after) = (old.part(0), new.part(0));
        let is_same_method =
            before.op == Op::Member && after.op == Op::Member && before.label == after.label;
        let callee = match zone {
            Zone::Result if is_same_method => {
                self.compare(before.part(0), after.part(0), Zone::Receiver, budget)
            }
            _ => self.compare(before, after, zone, budget),
        };
        let zone = if matches!(zone, Zone::Result | Zone::Input) {
            Zone::Input
        } else {
            Zone::Setup
        };
        callee.max(self.arguments(old, new, zone, budget))
    }

    fn arguments(&self, old: &Term, new: &Term, zone: Zone, budget: &mut u32) -> SubjectChange {
        if is_reordered(old, new) {
            return SubjectChange::Harmless;
        }
        let before = argument_values(old);
        let after = without_fillers(argument_values(new), before.len());
        let change = if before.len() == after.len() {
            self.parts(&before, &after, zone, budget)
        } else {
            zone.unexplained()
        };
        let keeps_inputs =
            || keeps_data(old, new) || before.len() > after.len() && keeps_data(new, old);
        if self.may_want_others(old, after.get(before.len()..).unwrap_or_default())
            && keeps_inputs()
        {
            change.min(SubjectChange::Follows)
        } else {
            change
        }
    }

    /// Whether the callee's parameters changed, or its code did and it is now given some constants.
    fn may_want_others(&self, call: &Term, added: &[Term]) -> bool {
        let name = &call.part(0).label;
        let are_constants = !added.is_empty() && added.iter().all(|it| it.op == Op::Symbol);
        self.production.has_new_signature(name)
            || are_constants && self.production.changed.iter().any(|it| it.name == *name)
    }

    fn map(&self, old: &Term, new: &Term, zone: Zone, budget: &mut u32) -> SubjectChange {
        let is_same_key = |old: &Term, new: &Term| {
            old.part(0) == new.part(0)
                || self
                    .production
                    .renamed(&old.part(0).label, &new.part(0).label)
        };
        let unexplained = zone.unexplained();
        let entries = old.parts.iter().map(|pair| {
            match new.parts.iter().find(|other| is_same_key(pair, other)) {
                Some(other) => self.compare(pair.part(1), other.part(1), zone, budget),
                None if self.production.lost(&pair.part(0).label) => SubjectChange::Follows,
                None => unexplained,
            }
        });
        let grew =
            (new.parts.len() > old.parts.len()).then_some(unexplained.min(SubjectChange::Follows));
        entries.chain(grew).max().unwrap_or(SubjectChange::Harmless)
    }

    /// One term stands where a different one stood.
    fn replaced(&self, old: &Term, new: &Term, zone: Zone) -> SubjectChange {
        if old.is_data {
            self.data(old, new)
        } else if zone == Zone::Result {
            self.result(old, new)
        } else {
            preparation(old, new, zone)
        }
    }

    fn data(&self, old: &Term, new: &Term) -> SubjectChange {
        let is_quoted = old.op == Op::Text
            && (self.production.lost(&old.label) || self.production.gained(&new.label));
        let is_recast = old.op != new.op && keeps_data(old, new) && !is_drawn(new);
        let numbers = old.number().zip(new.number());
        let is_moved = numbers.is_some_and(|(old, new)| self.production.moved_limit(old, new));
        SubjectChange::follows_if(
            is_quoted || is_recast || is_moved || self.follows_setup(old, new),
        )
    }

    /// An input repeats a text that the test sets up, such as a route, and that text changed.
    fn follows_setup(&self, old: &Term, new: &Term) -> bool {
        let texts = |test: &'_ Test, input: &Term| -> Vec<Box<str>> {
            let is_setup = |effect: &&Term| {
                effect.op == Op::Assign
                    || effect
                        .parts
                        .iter()
                        .any(|part| part.is(Op::Builtin, "function"))
            };
            let parts = test.effects.iter().filter(is_setup).flat_map(Term::walk);
            let texts = parts.filter(|part| {
                part.op == Op::Text && !part.label.is_empty() && input.label.contains(&*part.label)
            });
            texts.map(|text| text.label.clone()).collect()
        };
        let are_texts = old.op == Op::Text && new.op == Op::Text;
        are_texts && {
            let (before, after) = (texts(self.tests[0], old), texts(self.tests[1], new));
            let mut gone = before.iter().filter(|text| !after.contains(text));
            gone.any(|gone| {
                after
                    .iter()
                    .any(|text| *old.label.replace(&**gone, text) == *new.label)
            })
        }
    }

    fn result(&self, old: &Term, new: &Term) -> SubjectChange {
        if wraps(new, old) {
            return SubjectChange::follows_if(self.leads_to(new, old));
        }
        if wraps(old, new) {
            return SubjectChange::follows_if(self.leads_to(old, new));
        }
        let is_lost = |link: &Term| !link.label.is_empty() && self.production.lost(&link.label);
        SubjectChange::follows_if(
            spine(old).any(is_lost) && keeps_data(old, new) && !is_stand_in(new),
        )
    }

    /// Whether `outer` only takes something out of `inner`.
    fn leads_to(&self, outer: &Term, inner: &Term) -> bool {
        let is_access = |link: &Term| {
            matches!(link.op, Op::Member | Op::Await)
                || link.label.starts_with("in ")
                || link.op == Op::Call && self.production.gained(&link.part(0).label)
                || link.op == Op::Call && link.parts == [inner.clone()]
        };
        spine(outer)
            .take_while(|link| *link != inner)
            .all(is_access)
    }
}

/// What a check's subject is made from reads differently.
fn preparation(old: &Term, new: &Term, zone: Zone) -> SubjectChange {
    match zone {
        Zone::Receiver if is_stand_in(new) && !is_stand_in(old) => SubjectChange::Lost,
        Zone::Input if new.is_data || wraps(new, old) => SubjectChange::Follows,
        _ => SubjectChange::Harmless,
    }
}

/// `a.f(b)` and `f(a, b)`, both written in the second way.
fn as_functions(old: &Term, new: &Term) -> Option<(Term, Term)> {
    let turned = |method: &Term, function: &Term| {
        let fits = method.part(0).op == Op::Member
            && function.part(0).is(Op::Symbol, &method.part(0).label)
            && function.parts.len() == method.parts.len() + 1;
        let head = [function.part(0).clone(), method.part(0).part(0).clone()];
        fits.then(|| Term::plain(Op::Call, [&head[..], &method.parts[1..]].concat()))
    };
    turned(old, new)
        .map(|old| (old, new.clone()))
        .or_else(|| Some((old.clone(), turned(new, old)?)))
}

fn argument_values(call: &Term) -> Vec<Term> {
    let value = |argument: &Term| match argument.op {
        Op::Pair => argument.part(1).clone(),
        _ => argument.clone(),
    };
    call.parts.iter().skip(1).map(value).collect()
}

fn without_fillers(mut arguments: Vec<Term>, least: usize) -> Vec<Term> {
    while arguments.len() > least && arguments.pop_if(|last| is_filler(last)).is_some() {}
    arguments
}

/// An argument that is given only because a type asks for one.
fn is_filler(argument: &Term) -> bool {
    let inner = if argument.is(Op::Builtin, "stand-in") {
        argument.part(0)
    } else {
        argument
    };
    inner.parts.is_empty() && (inner.op == Op::Map || !inner.is_identical(argument))
}

/// The same named arguments, in any order.
fn is_reordered(old: &Term, new: &Term) -> bool {
    let is_kept = |argument: &Term| argument.op == Op::Pair && new.parts.contains(argument);
    old.parts.len() == new.parts.len() && old.parts[1..].iter().all(is_kept)
}

/// Whether `new` takes every value that `old` took.
fn covers(new: &Term, old: &Term) -> bool {
    old == new || is_by_type(new, old) || is_wider(new, old)
}

/// Whether `choice` is `value` for one type of result, and something else for another.
fn is_by_type(choice: &Term, value: &Term) -> bool {
    choice.op == Op::If && choice.part(0).is(Op::Builtin, "instance") && choice.part(1) == value
}

/// Whether values are now drawn from a range that holds the old one, or from the whole type.
fn is_wider(new: &Term, old: &Term) -> bool {
    let is_whole_type = new.op == Op::Call && new.parts.len() == 1 && &*new.part(0).label == "any";
    let holds = |(start, end)| bounds(new).is_some_and(|new| new.0 <= start && new.1 >= end);
    bounds(old).is_some_and(|old| is_whole_type || holds(old))
}

fn wraps(outer: &Term, inner: &Term) -> bool {
    !inner.is_data && outer.parts.iter().any(|part| part.contains(inner))
}

/// Every number and text in `old` is in `new` too.
fn keeps_data(old: &Term, new: &Term) -> bool {
    fn data(term: &Term, depth: u32, found: &mut Vec<u64>) {
        found.extend(matches!(term.op, Op::Text | Op::Number).then_some(term.hash));
        let skipped = if term.op == Op::Symbol || depth == 0 {
            usize::MAX
        } else {
            usize::from(term.op == Op::Pair)
        };
        term.parts
            .iter()
            .skip(skipped)
            .for_each(|part| data(part, depth - 1, found));
    }
    let (mut before, mut after) = (Vec::new(), Vec::new());
    data(old, 7, &mut before);
    data(new, 9, &mut after);
    before.iter().all(|datum| after.contains(datum))
}
