//! Stand-ins, and whether one has taken the place of what a check is about.

use rustc_hash::FxHashSet;
use sprag_grammars::testing::{ApiRole, Builtin, DOUBLE_SHAPES, Op};
use sprag_syntax::suite::Term;

use super::call::Call;
use super::{Interpreter, callback, meaning, module};
use crate::model::claim::Claim;
use crate::model::value::{self, builtin, text};
use crate::model::{ConditionKind, PathCondition, Place};

#[derive(Clone)]
pub struct Mock {
    target: Target,
    place: Place,
}

#[derive(Clone)]
enum Target {
    /// The function or method of this name.
    Function(Box<str>),
    /// All that is imported from this module.
    Module(Box<str>),
    /// The property of this name.
    Property(Box<str>),
    /// This field was given a value, after this many effects.
    Field(Term, usize),
}

pub fn register(
    m: &mut Interpreter,
    word: ApiRole,
    operands: &[Term],
    call: &Call,
) -> Option<Term> {
    let place = m.place(call.code);
    match word {
        ApiRole::Mock => replace(m, operands, place),
        ApiRole::MockModule => replace_module(m, operands, call),
        ApiRole::Stub => stub(m, call.callee.part(0), place),
        _ => {}
    }
    // Which framework made it does not matter, nor how it is kept to an interface.
    let answers = |it: &&Term| it.op != Op::Pair || !DOUBLE_SHAPES.contains(&&*it.part(0).label);
    let given =
        |made: Term| value::list(made.parts.iter().skip(1).filter(answers).cloned().collect());
    (word == ApiRole::Double).then(|| builtin(Builtin::StandIn, &given(callback::outside(m, call))))
}

/// Replaces `"module.name"`, or `owner, "name"`, or `owner, name=…`.
pub fn replace(m: &mut Interpreter, operands: &[Term], place: Place) {
    if value::named(operands, "wraps").is_some() {
        return;
    }
    let ends = operands.iter().take(2).map(|operand| {
        if operand.op == Op::Binary {
            operand.part(1)
        } else {
            operand
        }
    });
    let path = ends.into_iter().find(|operand| operand.op == Op::Text);
    let pairs = operands.iter().chain(
        operands
            .first()
            .into_iter()
            .filter(|it| it.op == Op::Map)
            .flat_map(|map| &map.parts),
    );
    let keys = pairs
        .filter(|operand| operand.op == Op::Pair)
        .map(|pair| pair.part(0));
    for name in path.into_iter().chain(keys) {
        let name = name.label.rsplit('.').next().unwrap_or_default();
        add(
            m,
            [Target::Function(name.into()), Target::Property(name.into())],
            &place,
        );
    }
}

fn add(m: &mut Interpreter, targets: [Target; 2], place: &Place) {
    m.trace.mocks.extend(targets.map(|target| Mock {
        target,
        place: place.clone(),
    }));
}

fn stub(m: &mut Interpreter, receiver: &Term, place: Place) {
    let is_spy = |link: &&Term| matches!(meaning::of(m, link.part(0)), Some((ApiRole::Spy, _)));
    let operands = match value::spine(receiver).find(is_spy) {
        Some(spy) => spy.parts[1..].to_vec(),
        None => vec![text(&receiver.label)],
    };
    replace(m, &operands, place);
}

fn replace_module(m: &mut Interpreter, operands: &[Term], call: &Call) {
    let options = operands.get(1).cloned().unwrap_or_default();
    let made = callback::release(m, &options, call.code);
    let exports = made.walk().find(|part| part.op == Op::Map);
    let exports = exports.map(|map| value::entry(map, "namedExports").unwrap_or(map));
    let place = m.place(call.code);
    match exports {
        Some(exports) => replace(m, &exports.parts, place),
        None => m.trace.mocks.push(Mock {
            target: Target::Module(module::identity(m, call.first())),
            place,
        }),
    }
}

/// Notes that `field`, of this name, was assigned.
pub fn overwrite(m: &mut Interpreter, field: Term, name: &str, code: &Term) {
    let is_module = &*field.part(0).label == "modules";
    let targets = [
        if is_module {
            Target::Module(module::identity(m, &text(name)))
        } else {
            Target::Function(name.into())
        },
        Target::Field(field, m.trace.effects.len()),
    ];
    add(m, targets, &m.place(code));
}

pub fn guard_for(m: &Interpreter, claim: &Claim, assertion: &Term) -> Option<PathCondition> {
    // That a stand-in was called says something about its caller.
    if m.trace.mocks.is_empty() || matches!(&*claim.subject.label, "calls" | "arguments") {
        return None;
    }
    let subject = Subject::of(m, &claim.subject);
    let is_assertion = |target: &Target| matches!(target, Target::Function(name) if *name == assertion.part(0).label);
    let mut mocks = m.trace.mocks.iter();
    let mock =
        mocks.find(|mock| is_assertion(&mock.target) || subject.is_hidden(m, &mock.target))?;
    Some(PathCondition {
        kind: ConditionKind::Mocked,
        condition: value::global("the real subject"),
        written: 0,
        place: mock.place.clone(),
    })
}

/// What a check is about, worked out once for all the stand-ins.
struct Subject<'t> {
    term: &'t Term,
    callees: Vec<&'t Term>,
    /// The names of its callees, and of the methods that the test has called on its owner.
    names: FxHashSet<&'t str>,
}

impl<'t> Subject<'t> {
    fn of(m: &'t Interpreter, term: &'t Term) -> Self {
        let own: Vec<_> = callees(term.walk()).collect();
        let acts = callees(m.trace.effects.iter())
            .filter(|callee| callee.op == Op::Member && callee.part(0) == term.part(0));
        let names = own.iter().copied().chain(acts).map(|it| &*it.label);
        Self {
            names: names.collect(),
            callees: own,
            term,
        }
    }

    fn is_hidden(&self, m: &Interpreter, target: &Target) -> bool {
        match target {
            Target::Function(name) => {
                self.names.contains(&**name) || self.term.is(Op::Symbol, name)
            }
            Target::Property(name) => self.term.is(Op::Member, name),
            Target::Module(identity) => self
                .callees
                .iter()
                .any(|callee| callee.op == Op::Symbol && module::identity(m, callee) == *identity),
            Target::Field(field, effects) => {
                m.trace.effects.len() == *effects && [field, field.part(0)].contains(&self.term)
            }
        }
    }
}

fn callees<'t>(terms: impl Iterator<Item = &'t Term>) -> impl Iterator<Item = &'t Term> {
    terms
        .filter(|term| term.op == Op::Call)
        .map(|call| call.part(0))
}
