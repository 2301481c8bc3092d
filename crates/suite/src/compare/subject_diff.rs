//! Whether a check whose subject reads differently is still about the same thing.
//!
//! The two subjects are laid over each other, and each place where they differ is judged by itself.
//! So a rename that the code explains does not cover for an input that was swapped beside it.

use std::fmt;

use sprag_grammars::testing::{Builtin, Op, READ_OUTS};
use sprag_syntax::suite::view::{Call, Pair};
use sprag_syntax::suite::{Term, build};

use super::edit::TestEdit;
use super::means::{
    goes_through_items, is_converted, is_other_patience, is_same_means, patches_same_name,
    reads_same_key,
};
use super::predicate;
use super::preparation::{hands_over, is_another_object};
use super::stated::{Inputs, inputs, keeps_data, literals, own_values, value_of};
use super::value_diff::value_change;
use crate::impact::words::{self, Word, WordChange};
use crate::model::value::{
    bounds, is_absent, is_computed, is_of_a_stand_in, is_stand_in, is_type, positional, spine,
    without_await,
};

/// Two subjects of different shapes are searched this far for a call that both make.
const MAX_CALLS: usize = 8;

/// From best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum SubjectChange {
    /// The same but for renamed code, or for how the test prepares.
    #[default]
    Harmless,
    /// What the change of the code calls for.
    Follows,
    /// A value in a stand-in or in an earlier step is another, and nothing explains it.
    OtherSetup,
    /// Something else is looked at, and nothing explains it.
    OtherSubject,
    /// An input is another, and nothing explains it.
    OtherInput,
    /// A stand-in took the place of the code.
    StandIn,
}

impl SubjectChange {
    pub fn follows_if(is_called_for: bool) -> Self {
        if is_called_for {
            Self::Follows
        } else {
            Self::OtherInput
        }
    }

    pub fn is_explained(self) -> bool {
        self <= Self::Follows
    }
}

/// The worst place in which two terms differ.
#[derive(Clone, Default)]
pub struct Difference {
    pub change: SubjectChange,
    pub old: Term,
    pub new: Term,
    /// Somewhere a condition asks for something else.
    pub is_in_condition: bool,
    /// Somewhere a condition lets less through.
    pub is_narrower: bool,
}

impl Difference {
    pub fn new(change: SubjectChange, old: &Term, new: &Term) -> Self {
        Self {
            change,
            old: old.clone(),
            new: new.clone(),
            ..Self::default()
        }
    }

    /// Of two expected values, with no regard to what explains it.
    pub fn of_values(old: &Term, new: &Term) -> Self {
        Self::new(SubjectChange::Follows, old, new)
    }

    pub fn is_explained(&self) -> bool {
        self.change.is_explained()
    }

    /// What it amounts to in a stand-in, or in a step before the call that is checked.
    fn in_setup(mut self) -> Self {
        if self.change == SubjectChange::OtherInput {
            self.change = SubjectChange::OtherSetup;
        }
        self
    }

    pub fn or_worse(self, other: Self) -> Self {
        Self {
            is_in_condition: self.is_in_condition || other.is_in_condition,
            is_narrower: self.is_narrower || other.is_narrower,
            ..if other.change > self.change {
                other
            } else {
                self
            }
        }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match super::quote::differing(&self.old, &self.new) {
            [Some(old), Some(new)] => write!(f, "that `{old}` became `{new}`"),
            [Some(old), None] => write!(f, "that `{old}` went"),
            [None, Some(new)] => write!(f, "that `{new}` came"),
            [None, None] => write!(f, "the difference"),
        }
    }
}

/// Where in a subject two terms differ.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Zone {
    /// In the last call, or in what is taken from its result.
    Result,
    /// In an argument of the last call.
    Input,
    /// In what that call is made on.
    Receiver,
    /// In an argument of an earlier call, or in a stand-in.
    Setup,
}

impl Zone {
    fn is_setup(self) -> bool {
        matches!(self, Self::Receiver | Self::Setup)
    }
}

pub struct SubjectDiff<'e, 'a>(pub &'e TestEdit<'a>);

impl SubjectDiff<'_, '_> {
    pub fn subject(&self, old: &Term, new: &Term) -> Difference {
        let mut difference = self.compare(old, new, Zone::Result);
        // The receiver of `mock.assert_finished()` was built from what is expected of it.
        if old.op == Op::Builtin && old.label.starts_with('.') && old.label == new.label {
            difference.change = difference.change.min(SubjectChange::Follows);
        }
        difference
    }

    pub fn compare(&self, old: &Term, new: &Term, zone: Zone) -> Difference {
        let (old, new) = (without_await(old), without_await(new));
        if covers(new, old) {
            return Difference::default();
        }
        if zone == Zone::Input && is_of_a_stand_in(old) {
            return self.compare(old, new, Zone::Setup).in_setup();
        }
        let key = (old.hash, new.hash, zone);
        if let Some(known) = self.0.differences.borrow().get(&key) {
            return known.clone();
        }
        let found =
            predicate::compare(self, old, new, zone).unwrap_or_else(|| self.align(old, new, zone));
        self.0.differences.borrow_mut().insert(key, found.clone());
        found
    }

    fn align(&self, old: &Term, new: &Term, zone: Zone) -> Difference {
        if zone == Zone::Receiver && is_rebuilt(old, new) || is_same_means(old, new) {
            return Difference::default();
        }
        if patches_same_name(old, new) {
            return Difference::new(SubjectChange::Follows, old, new);
        }
        let Some(head) = self.head(old, new, zone) else {
            return self.replaced(old, new, zone);
        };
        Difference::new(head, old, new).or_worse(self.inside(old, new, zone))
    }

    /// Compares the parts of two terms of one shape.
    fn inside(&self, old: &Term, new: &Term, zone: Zone) -> Difference {
        if let (Some(old), Some(new)) = (old.as_call(), new.as_call()) {
            self.call(old, new, zone)
        } else if old.op == Op::Symbol || new.op == Op::Symbol {
            Difference::default()
        } else if is_fake(old) && !(zone == Zone::Result && old.is_builtin(Builtin::Function)) {
            self.items(&old.parts, &new.parts, Zone::Setup, false)
                .in_setup()
        } else if matches!(old.op, Op::Map | Op::List) {
            self.items(&old.parts, &new.parts, zone, false)
        } else {
            self.zipped(&old.parts, &new.parts, zone)
        }
    }

    /// What it amounts to that two terms are named as they are, if they are of one shape.
    fn head(&self, old: &Term, new: &Term, zone: Zone) -> Option<SubjectChange> {
        if !have_one_shape(old, new) {
            return None;
        }
        if old.op == Op::Closure || self.is_same_name(old, new) {
            return Some(SubjectChange::Harmless);
        }
        let names = WordChange::between(words::in_label(old), words::in_label(new));
        let is_followed = is_respelled(old, new)
            || old.op == Op::Map && zone != Zone::Result
            || self.0.reach().explains(&names);
        is_followed.then_some(SubjectChange::Follows)
    }

    fn is_same_name(&self, old: &Term, new: &Term) -> bool {
        let production = || self.0.production();
        let is_default = |side: &Term| side.op == Op::Symbol && side.owner().op == Op::Text;
        old.label == new.label
            || production().renamed(&old.label, &new.label)
            || self.0.impact.moves().explain(old, new)
            || is_default(new) && production().gained("default")
            || is_default(old) && production().lost("default")
    }

    pub fn zipped(&self, old: &[Term], new: &[Term], zone: Zone) -> Difference {
        let differences = old
            .iter()
            .zip(new)
            .map(|(old, new)| self.compare(old, new, zone));
        differences.fold(Difference::default(), Difference::or_worse)
    }

    fn call(&self, old: Call, new: Call, zone: Zone) -> Difference {
        if let Some((old, new)) = as_functions(old, new) {
            return self.compare(&old, &new, zone);
        }
        let is_last = matches!(zone, Zone::Result | Zone::Input);
        let mut callee = match is_last {
            true => self.last_callee(old.callee(), new.callee(), zone),
            false => self.compare(old.callee(), new.callee(), zone),
        };
        if takes_data(&old) {
            callee = callee.in_setup();
        }
        if [old, new].into_iter().all(|it| keeps_zone(it, zone)) {
            return callee.or_worse(self.items(old.arguments(), new.arguments(), zone, false));
        }
        let zone = if is_last { Zone::Input } else { Zone::Setup };
        callee.or_worse(self.arguments(old, new, zone))
    }

    fn last_callee(&self, old: &Term, new: &Term, zone: Zone) -> Difference {
        if old.op != Op::Member || !new.is(Op::Member, &old.label) {
            self.compare(old, new, zone)
        } else if is_on_a_result(old, new) {
            self.compare(old.owner(), new.owner(), zone)
        } else {
            self.receiver(old.owner(), new.owner())
        }
    }

    /// An object may be built in other steps, but not from fewer values.
    fn receiver(&self, old: &Term, new: &Term) -> Difference {
        let difference = self.compare(old, new, Zone::Receiver);
        if is_another_object(self.0.tests[1].first(), old, new) {
            return difference.or_worse(Difference::new(SubjectChange::OtherSubject, old, new));
        }
        if difference.change > SubjectChange::Harmless
            || old == new
            || self.is_made_otherwise(old, new)
        {
            return difference;
        }
        let given = Inputs::of(new);
        let is_lost = |item: &&Term| {
            !given.keep(value_of(item))
                && !hands_over(self.0.tests[1].first(), value_of(item), new)
                && !self.has_left_the_code(item)
        };
        match own_values(old).into_iter().find(is_lost) {
            Some(item) => Difference::new(SubjectChange::OtherSetup, item, Term::nothing()),
            None => difference,
        }
    }

    /// Whether the values that went into `old` tell nothing about those that `new` needs.
    fn is_made_otherwise(&self, old: &Term, new: &Term) -> bool {
        let mut callees = spine(old).filter_map(Term::as_call).map(Call::callee);
        is_stand_in(old)
            || is_same_means(old, new)
            || callees.any(|it| self.0.production().signatures().is_new(&it.label))
    }

    fn has_left_the_code(&self, item: &Term) -> bool {
        let key = item.as_pair().map(|pair| pair.name());
        key.is_some_and(|key| self.0.production().lost(key)) || self.0.names_a_removed_unit(item)
    }

    fn arguments(&self, old: Call, new: Call, zone: Zone) -> Difference {
        let mut difference = self.items(old.arguments(), new.arguments(), zone, true);
        let production = self.0.production();
        let follows_signature =
            || production.signatures().is_new(&old.callee().label) && self.keeps_inputs(old, new);
        let moved_into_helper = new.arguments().is_empty()
            && zone == Zone::Setup
            && production.gained(&new.callee().label);
        if !difference.is_explained() && (moved_into_helper || follows_signature()) {
            difference.change = SubjectChange::Follows;
        }
        difference
    }

    /// No value took the place of another, however the arguments were rearranged.
    fn keeps_inputs(&self, old: Call, new: Call) -> bool {
        keeps_data(&old, &new)
            || old.arguments().len() > new.arguments().len() && keeps_data(&new, &old)
    }

    /// Compares the items of two lists, the entries of two maps or the arguments of two calls.
    fn items(&self, old: &[Term], new: &[Term], zone: Zone, are_arguments: bool) -> Difference {
        let judge = |pair: (Option<&Term>, Option<&Term>)| match pair {
            (Some(old), Some(new)) => self.item(old, new, zone),
            (Some(old), None) => {
                Difference::new(self.removed(old, zone, are_arguments), old, Term::nothing())
            }
            (None, Some(new)) => {
                Difference::new(self.added(new, zone, are_arguments), Term::nothing(), new)
            }
            (None, None) => Difference::default(),
        };
        let differences = super::alignment::align(old, new).into_iter().map(judge);
        differences.fold(Difference::default(), Difference::or_worse)
    }

    fn item(&self, old: &Term, new: &Term, zone: Zone) -> Difference {
        let values = || self.compare(value_of(old), value_of(new), zone);
        let (Some(before), Some(after)) = (old.as_pair(), new.as_pair()) else {
            return values();
        };
        if is_other_patience(before, after) {
            return Difference::default();
        }
        if self.is_same_key(before, after) {
            return values();
        }
        let change = match self
            .0
            .reach()
            .explains(&WordChange::of_terms(before.key(), after.key()))
        {
            true => SubjectChange::Follows,
            false => self
                .removed(old, zone, false)
                .max(self.added(new, zone, false)),
        };
        Difference::new(change, old, new)
    }

    fn is_same_key(&self, old: Pair, new: Pair) -> bool {
        let (before, after) = (old.name(), new.name());
        old.key() == new.key()
            || is_same_means(old.key(), new.key())
            || old.key().op == Op::Text && Word::of(before) == Word::of(after)
            || self.0.production().renamed(before, after)
            || self.0.production().signatures().renamed(before, after)
    }

    fn removed(&self, old: &Term, zone: Zone, is_argument: bool) -> SubjectChange {
        let is_listed_value = !is_argument && old.op != Op::Pair && old.is_data;
        if zone.is_setup() && !is_listed_value {
            SubjectChange::Harmless
        } else if self.has_left_the_code(old) {
            SubjectChange::Follows
        } else {
            SubjectChange::OtherInput
        }
    }

    fn added(&self, new: &Term, zone: Zone, is_argument: bool) -> SubjectChange {
        let is_listed = !is_argument && new.op != Op::Pair;
        let words = words::in_terms([new]);
        if says_nothing(self.0, new, is_argument)
            || zone.is_setup() && !is_listed
            || self.0.asks_about(&words)
        {
            return SubjectChange::Harmless;
        }
        let has_entered = || {
            words
                .iter()
                .any(|it| it.is_name() && self.0.reach().gained(it))
        };
        SubjectChange::follows_if(!is_further_input(new, is_argument) || has_entered())
    }

    /// One term stands where a different one stood.
    fn replaced(&self, old: &Term, new: &Term, zone: Zone) -> Difference {
        if matches!(zone, Zone::Result | Zone::Receiver) && is_mock(new) && !is_stand_in(old) {
            return Difference::new(SubjectChange::StandIn, old, new);
        }
        if zone == Zone::Result {
            return self.result(old, new);
        }
        Difference::new(value_change(self.0, old, new, zone), old, new)
    }

    /// Something else is taken from the result, or the result comes another way.
    fn result(&self, old: &Term, new: &Term) -> Difference {
        let shared = self.shared_call(old, new);
        let is_followed = reads_same_key(old, new)
            || wraps(new, old) && self.leads_to(new, old)
            || wraps(old, new) && self.leads_to(old, new)
            || self.explains_result(old, new, shared.as_ref().map(|(calls, _)| *calls));
        let change = if is_followed {
            SubjectChange::Follows
        } else {
            SubjectChange::OtherSubject
        };
        Difference::new(change, old, new).or_worse(shared.map(|(_, it)| it).unwrap_or_default())
    }

    /// The words of a call that both make explain nothing about what is taken from it.
    fn explains_result(&self, old: &Term, new: &Term, shared: Option<[&Term; 2]>) -> bool {
        let edit = WordChange::of_sets(&self.0.words_in(old), &self.0.words_in(new));
        let Some([before, after]) = shared.map(|calls| calls.map(|it| self.0.words_in(it))) else {
            let is_lost = |link: &Term| {
                !link.label.is_empty()
                    && self.0.production().lost(&link.label)
                    && self.0.heir_of(&link.label).is_none()
            };
            return keeps_data(old, new)
                && (spine(old).any(is_lost) || self.0.explains_subject(&edit));
        };
        self.0.explains_subject(&edit.without(&before, &after))
    }

    /// The last call in `old` with inputs that `new` makes too, and how the two differ.
    fn shared_call<'t>(&self, old: &'t Term, new: &'t Term) -> Option<([&'t Term; 2], Difference)> {
        let calls = Vec::from_iter(
            words::parts([new])
                .filter_map(Term::as_call)
                .take(MAX_CALLS),
        );
        let mut own = words::parts([old])
            .filter_map(Term::as_call)
            .filter(takes_data)
            .take(MAX_CALLS);
        own.find_map(|call| {
            let same = calls
                .iter()
                .filter(|it| self.is_same_name(call.callee(), it.callee()));
            let differences = same.map(|it| {
                (
                    [call.term(), it.term()],
                    self.arguments(call, *it, Zone::Input),
                )
            });
            differences.min_by_key(|(_, it)| it.change)
        })
    }

    /// Whether `outer` only takes something out of `inner`.
    fn leads_to(&self, outer: &Term, inner: &Term) -> bool {
        let is_access = |link: &Term| match link.as_call() {
            Some(call) => {
                self.0.production().gained(&call.callee().label)
                    || call.callee() == inner && call.arguments().is_empty()
            }
            None => {
                matches!(link.op, Op::Member | Op::Await)
                    || matches!(link.builtin(), Some(Builtin::InOk | Builtin::InErr))
            }
        };
        is_converted(outer, inner)
            || spine(outer)
                .take_while(|link| *link != inner)
                .all(is_access)
    }
}

/// A stand-in or a function of the test's own.
fn is_fake(value: &Term) -> bool {
    value.op == Op::Closure || matches!(value.builtin(), Some(Builtin::StandIn | Builtin::Function))
}

/// A plain value that a call or a list gains, as against a field or something that is worked out.
pub fn is_further_input(new: &Term, is_argument: bool) -> bool {
    new.is_data && !is_absent(value_of(new)) && (is_argument || new.op != Op::Pair)
}

/// Whether it is given only because the callee needs one.
fn says_nothing(test: &TestEdit, new: &Term, is_argument: bool) -> bool {
    is_filler(value_of(new)) || is_argument && is_zero(new) && test.has_fixed_arity()
}

/// A stand-in, or an object with nothing in it.
fn is_filler(argument: &Term) -> bool {
    let is_plain_object = argument
        .as_call()
        .is_some_and(|it| it.arguments().is_empty())
        && !is_computed(argument);
    is_fake(argument) || is_plain_object || argument.op == Op::Map && argument.parts.is_empty()
}

pub fn is_zero(value: &Term) -> bool {
    value.is(Op::Text, "") || value.number() == Some(0.0) || value.is(Op::Constant, "false")
}

/// The same field in another convention, or another position in the same list.
fn is_respelled(old: &Term, new: &Term) -> bool {
    let is_position = |it: &Term| it.label.parse::<isize>().is_ok();
    old.op == Op::Member
        && (is_position(old) && is_position(new) || Word::of(&old.label) == Word::of(&new.label))
}

fn have_one_shape(old: &Term, new: &Term) -> bool {
    let are_alike = match old.op {
        Op::Symbol | Op::Member => matches!(new.op, Op::Symbol | Op::Member),
        Op::Call | Op::Map | Op::List | Op::Closure => old.op == new.op,
        _ => new.is(old.op, &old.label) && old.parts.len() == new.parts.len(),
    };
    are_alike && !wraps(new, old) && !wraps(old, new)
}

/// Whether its arguments are parts of the value, and no inputs: the rule of a search, or fields,
/// which `Item(name="a")` has as `Item{Name: "a"}` does.
fn keeps_zone(call: Call, zone: Zone) -> bool {
    match zone {
        Zone::Result => goes_through_items(call),
        Zone::Input => is_type(call.callee()) && positional(call.arguments()).next().is_none(),
        Zone::Receiver | Zone::Setup => false,
    }
}

fn takes_data(call: &Call) -> bool {
    call.arguments().iter().any(|it| !literals(it).is_empty())
}

/// Made up by the test, and no record of what the code did with it.
pub fn is_mock(value: &Term) -> bool {
    is_stand_in(value) && !is_record(value)
}

/// What a stand-in was called with, or a collection that the code may have filled.
fn is_record(value: &Term) -> bool {
    let is_log = |it: &Term| {
        matches!(
            it.builtin(),
            Some(
                Builtin::Calls
                    | Builtin::Arguments
                    | Builtin::Log
                    | Builtin::Changed
                    | Builtin::Parameter
            )
        )
    };
    let is_empty = |it: &Term| matches!(it.op, Op::List | Op::Map) && it.parts.is_empty();
    let is_made_up = is_of_a_stand_in(value);
    value
        .walk()
        .any(|it| is_log(it) || is_empty(it) && !is_made_up)
}

/// Whether two uses of a method are made on what is checked, as against an object that the test
/// builds. Only a call is a step in building one.
fn is_on_a_result(old: &Term, new: &Term) -> bool {
    let (before, after) = (old.owner(), new.owner());
    let reads_out = |method: &Term| method.op == Op::Member && READ_OUTS.contains(&&*method.label);
    reads_out(old)
        || after.as_call().is_some_and(|it| reads_out(it.callee()))
        || are_other_fields(before, after)
        || without_await(after).op != Op::Call && wraps(after, before)
}

/// Both pick fields out of one object, and not all the same ones.
pub fn are_other_fields(old: &Term, new: &Term) -> bool {
    let mut links = spine(old).zip(spine(new));
    let is_same_step = |(old, new): &(&Term, &Term)| {
        old.is(new.op, &new.label) && old.parts.get(1..) == new.parts.get(1..)
    };
    links
        .find(|it| !is_same_step(it))
        .is_some_and(|(old, new)| {
            (old.op, new.op) == (Op::Member, Op::Member) && old.owner() == new.owner()
        })
}

/// An object that is put together in other steps from the very same values.
fn is_rebuilt(old: &Term, new: &Term) -> bool {
    inputs(old) == inputs(new) && is_stand_in(old) == is_stand_in(new)
}

/// `a.f(b)` and `f(a, b)`, both written in the second way.
fn as_functions(old: Call, new: Call) -> Option<(Term, Term)> {
    let turned = |method: Call, function: Call| {
        let name = method.callee().as_member()?;
        let fits = function.callee().is(Op::Symbol, name.name())
            && function.arguments().len() == method.arguments().len() + 1;
        let arguments = [std::slice::from_ref(name.owner()), method.arguments()].concat();
        fits.then(|| build::call(function.callee().clone(), &arguments))
    };
    match turned(old, new) {
        Some(old) => Some((old, new.term().clone())),
        None => Some((old.term().clone(), turned(new, old)?)),
    }
}

/// Whether `new` takes every value that `old` took.
fn covers(new: &Term, old: &Term) -> bool {
    let is_by_type = new
        .as_if()
        .is_some_and(|it| it.condition().is_builtin(Builtin::Instance) && it.then() == old);
    old == new || is_by_type || is_wider(new, old)
}

/// Whether values are now drawn from a range that holds the old one, or from the whole type.
fn is_wider(new: &Term, old: &Term) -> bool {
    let is_whole_type = |it: Call| it.arguments().is_empty() && &*it.callee().label == "any";
    let holds = |(start, end)| bounds(new).is_some_and(|new| new.0 <= start && new.1 >= end);
    bounds(old).is_some_and(|old| new.as_call().is_some_and(is_whole_type) || holds(old))
}

/// Whether `outer` is worked out from `inner`. A symbol is only found in its module.
pub fn wraps(outer: &Term, inner: &Term) -> bool {
    let holds = |it: &Term| it == inner || it.op != Op::Symbol && it.parts.contains(inner);
    !inner.is_data
        && outer.op != Op::Symbol
        && (spine(outer).skip(1).any(|it| it == inner) || outer.parts.iter().any(holds))
}
