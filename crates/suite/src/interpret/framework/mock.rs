//! Stand-ins, and whether one has taken the place of what a check is about.

use rustc_hash::FxHashSet;
use sprag_grammars::testing::{ApiRole, Builtin, DOUBLE_SHAPES, Op};
use sprag_syntax::suite::view::Call;
use sprag_syntax::suite::{Label, Term};

use super::meaning;
use crate::interpret::Interpreter;
use crate::interpret::language::call::Invocation;
use crate::interpret::language::{callback, module};
use crate::model::claim::Claim;
use crate::model::value::{self, builtin, global, is_call_record, text};
use crate::model::{ConditionKind, PathCondition, Place};

#[derive(Clone)]
pub struct Mock {
    target: Target,
    place: Place,
}

#[derive(Clone, PartialEq)]
enum Target {
    /// The function or method of this name.
    Function(Label),
    /// The function of this name in a module, which is no method.
    OfModule(Label),
    /// All that is imported from this module.
    Module(Box<str>),
    /// The property of this name.
    Property(Label),
    /// This field was given a value, after this many steps.
    Field(Term, usize),
}

/// Notes what `call` replaces, and gives the stand-in if it makes one.
pub fn register(
    interp: &mut Interpreter,
    role: ApiRole,
    operands: &[Term],
    call: &Invocation,
) -> Option<Term> {
    let place = interp.place(call.code);
    match role {
        ApiRole::Mock => replace(interp, operands, &place),
        ApiRole::MockOrSpy if operands.len() > 2 => replace(interp, operands, &place),
        ApiRole::MockModule => replace_module(interp, operands, call),
        ApiRole::Stub => stub(interp, call.callee.owner(), &place),
        ApiRole::Double => return Some(stand_in(interp, call)),
        _ => {}
    }
    None
}

/// Which framework made it does not matter, nor how it is kept to an interface.
fn stand_in(interp: &mut Interpreter, call: &Invocation) -> Term {
    let made = callback::outside(interp, call);
    let is_answer = |it: &&Term| {
        it.as_pair()
            .is_none_or(|it| !DOUBLE_SHAPES.contains(&it.name()))
    };
    let arguments = made.as_call().map_or(&[][..], Call::arguments);
    let answers = arguments.iter().filter(is_answer).cloned();
    builtin(Builtin::StandIn, &value::list(answers.collect()))
}

/// Replaces `"module.name"`, or `owner, "name"`, or `owner, name=…`.
pub fn replace(interp: &mut Interpreter, operands: &[Term], place: &Place) {
    if value::named(operands, "wraps").is_some() {
        return;
    }
    let first_two = operands.iter().take(2);
    let mut ends = first_two.map(|it| it.as_binary().map_or(it, |joined| joined.right()));
    let path = ends.find(|operand| operand.op == Op::Text);
    let entries = match operands.first() {
        Some(map) if map.op == Op::Map => &map.parts[..],
        _ => &[],
    };
    let keys = value::keywords(operands).chain(value::keywords(entries));
    for name in path.into_iter().chain(keys.map(|pair| pair.key())) {
        let mut steps = name.label.rsplit('.');
        let name = steps.next().unwrap_or_default();
        let function = match steps.next() {
            Some(owner) if owner.starts_with(char::is_lowercase) => Target::OfModule(name.into()),
            _ => Target::Function(name.into()),
        };
        add(interp, function, place);
        add(interp, Target::Property(name.into()), place);
    }
}

fn add(interp: &mut Interpreter, target: Target, place: &Place) {
    // Each check is held against all of them, and a loop adds the same ones again and again.
    let (mocks, effects) = (&mut interp.trace.mocks, interp.trace.effects.steps());
    mocks.retain(|it| !matches!(it.target, Target::Field(_, then) if then < effects));
    if mocks.iter().all(|it| it.target != target) {
        let place = place.clone();
        mocks.push(Mock { target, place });
    }
}

fn stub(interp: &mut Interpreter, receiver: &Term, place: &Place) {
    let is_spy = |call: &Call| {
        matches!(
            meaning::role(interp, call.callee()),
            Some(ApiRole::Spy | ApiRole::MockOrSpy)
        )
    };
    match value::spine(receiver)
        .filter_map(Term::as_call)
        .find(is_spy)
    {
        Some(spy) => replace(interp, spy.arguments(), place),
        // Node keeps the controls of a stand-in under `.mock`.
        None if &*receiver.label == "mock" => {
            replace(interp, &[text(&receiver.owner().label)], place)
        }
        None => replace(interp, &[text(&receiver.label)], place),
    }
}

fn replace_module(interp: &mut Interpreter, operands: &[Term], call: &Invocation) {
    let factory = operands.get(1).unwrap_or(Term::nothing());
    let made = callback::release(interp, factory, call.code);
    let place = interp.place(call.code);
    match made.walk().find(|part| part.op == Op::Map) {
        Some(map) => {
            let exports = value::entry(map, "namedExports").unwrap_or(map);
            replace(interp, &exports.parts, &place);
        }
        None => add(
            interp,
            Target::Module(module::identity(interp, call.first())),
            &place,
        ),
    }
}

/// Notes that `field`, of this name, was assigned.
pub fn overwrite(interp: &mut Interpreter, field: Term, name: &str, code: &Term) {
    let replaced = match &*field.owner().label {
        "modules" => Target::Module(module::identity(interp, &text(name))),
        _ => Target::Function(name.into()),
    };
    let place = interp.place(code);
    add(interp, replaced, &place);
    add(
        interp,
        Target::Field(field, interp.trace.effects.steps()),
        &place,
    );
}

/// What a stand-in puts in the way of `claim`, by replacing its subject or its assertion.
pub fn condition_for(interp: &Interpreter, claim: &Claim, code: &Term) -> Option<PathCondition> {
    // That a stand-in was called says something about its caller.
    if interp.trace.mocks.is_empty() || is_call_record(&claim.subject) {
        return None;
    }
    let subject = Subject::of(&claim.subject);
    let assertion = code.as_call().map(|it| &it.callee().label);
    let hides = |mock: &&Mock| {
        matches!(&mock.target, Target::Function(name) | Target::OfModule(name) if Some(name) == assertion)
            || subject.is_hidden(interp, &mock.target)
    };
    let place = interp.trace.mocks.iter().find(hides)?.place.clone();
    Some(PathCondition::new(
        ConditionKind::Mocked,
        global("the real subject"),
        place,
    ))
}

/// What a check is about, worked out once for all the stand-ins.
struct Subject<'t> {
    term: &'t Term,
    callees: Vec<&'t Term>,
    /// The names of its callees.
    names: FxHashSet<&'t str>,
}

impl<'t> Subject<'t> {
    fn of(term: &'t Term) -> Self {
        let own: Vec<_> = callees(term.walk().of_kind(Op::Call)).collect();
        Self {
            names: own.iter().map(|it| &*it.label).collect(),
            callees: own,
            term,
        }
    }

    fn is_hidden(&self, interp: &Interpreter, target: &Target) -> bool {
        match target {
            Target::Function(name) => self.uses(interp, name),
            Target::OfModule(name) => self.uses(interp, name) && !self.has_as_method(name),
            Target::Property(name) => self.term.is(Op::Member, name),
            Target::Module(identity) => self.calls_into(interp, identity),
            Target::Field(field, effects) => {
                interp.trace.effects.steps() == *effects
                    && [field, field.owner()].contains(&self.term)
            }
        }
    }

    fn uses(&self, interp: &Interpreter, function: &str) -> bool {
        let owner = self.term.parts.first().unwrap_or(Term::nothing());
        self.names.contains(function)
            || interp.trace.effects.has_called(owner, function)
            || self.term.is(Op::Symbol, function)
    }

    /// Whether it calls `name` only on a class, or on an object that one has just made.
    fn has_as_method(&self, name: &str) -> bool {
        let is_of_a_class = |owner: &Term| {
            let maker = owner.as_call().map_or(owner, |it| it.callee());
            maker.op == Op::Symbol && maker.label.starts_with(char::is_uppercase)
        };
        let mut namesakes = self
            .callees
            .iter()
            .filter(|it| *it.label == *name)
            .peekable();
        match namesakes.peek() {
            Some(_) => namesakes.all(|it| is_of_a_class(it.owner())),
            None => is_of_a_class(self.term.owner()),
        }
    }

    fn calls_into(&self, interp: &Interpreter, module: &str) -> bool {
        let mut symbols = self.callees.iter().filter(|it| it.op == Op::Symbol);
        symbols.any(|callee| *module::identity(interp, callee) == *module)
    }
}

fn callees<'t>(terms: impl Iterator<Item = &'t Term>) -> impl Iterator<Item = &'t Term> {
    terms.filter_map(Term::as_call).map(Call::callee)
}
