//! Stand-ins, and whether one has taken the place of what a check is about.

use sprag_grammars::testing::{Op, Word};
use sprag_syntax::suite::Term;

use super::call::{self, Call};
use super::{Machine, meaning, module};
use crate::checks::claim::Claim;
use crate::checks::model::{Guard, Obstacle, Place};
use crate::checks::value::{self, builtin, text};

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
    /// This field was given this value.
    Field(Term, Term),
}

pub fn register(m: &mut Machine, word: Word, operands: &[Term], call: &Call) -> Option<Term> {
    let place = m.place(call.code);
    match word {
        Word::Mock => replace(m, operands, place),
        Word::MockModule => replace_module(m, operands, call),
        Word::Stub => stub(m, &operands[0], place),
        _ => {}
    }
    (word == Word::Double).then(|| builtin("stand-in", &call::outside(m, call)))
}

/// Replaces `"module.name"`, or `owner, "name"`, or `owner, name=…`.
pub fn replace(m: &mut Machine, operands: &[Term], place: Place) {
    if value::named(operands, "wraps").is_some() {
        return;
    }
    let path = operands
        .iter()
        .take(2)
        .find(|operand| operand.op == Op::Text);
    let keys = operands
        .iter()
        .filter(|operand| operand.op == Op::Pair)
        .map(|pair| pair.part(0));
    for name in path.into_iter().chain(keys) {
        let name = name.label.rsplit('.').next().unwrap_or_default();
        m.trace.mocks.push(Mock {
            target: Target::Function(name.into()),
            place: place.clone(),
        });
    }
}

fn stub(m: &mut Machine, receiver: &Term, place: Place) {
    let is_spy = |link: &&Term| matches!(meaning::of(m, link.part(0)), Some((Word::Spy, _)));
    let operands = match value::spine(receiver).find(is_spy) {
        Some(spy) => spy.parts[1..].to_vec(),
        None => vec![text(&receiver.label)],
    };
    replace(m, &operands, place);
}

fn replace_module(m: &mut Machine, operands: &[Term], call: &Call) {
    let options = operands.get(1).cloned().unwrap_or_default();
    let made = call::release(m, &options, call.code);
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

/// Notes `owner.name = value`.
pub fn overwrite(m: &mut Machine, owner: &Term, name: &str, value: &Term, code: &Term) {
    let targets = [
        Target::Function(name.into()),
        Target::Field(value::member(owner, name), value.clone()),
    ];
    let place = m.place(code);
    m.trace.mocks.extend(targets.map(|target| Mock {
        target,
        place: place.clone(),
    }));
}

pub fn guard_for(m: &Machine, claim: &Claim) -> Option<Guard> {
    // That a stand-in was called says something about its caller.
    let is_about_calls = matches!(&*claim.subject.label, "calls" | "arguments");
    let mut mocks = m.trace.mocks.iter().filter(|_| !is_about_calls);
    let mock = mocks.find(|mock| hides(m, &mock.target, claim))?;
    Some(Guard {
        obstacle: Obstacle::Mocked,
        condition: value::global("the real subject"),
        written: 0,
        place: mock.place.clone(),
    })
}

fn hides(m: &Machine, target: &Target, claim: &Claim) -> bool {
    let calls = claim.subject.walk().filter(|part| part.op == Op::Call);
    let mut callees = calls.map(|call| call.part(0));
    match target {
        Target::Function(name) => {
            callees.any(|callee| callee.label == *name) || claim.subject.is(Op::Symbol, name)
        }
        Target::Module(identity) => callees
            .any(|callee| callee.op == Op::Symbol && module::identity(m, callee) == *identity),
        Target::Field(field, value) => claim.subject == *field && claim.expected == *value,
    }
}
