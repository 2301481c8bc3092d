//! What a mock is told beforehand to expect, as in gomock's `store.EXPECT().Put("a").Times(2)`.

use sprag_grammars::testing::{ApiRole, Op};
use sprag_syntax::suite::Term;

use super::assertion::record;
use super::mark::{Link, links};
use super::meaning;
use crate::interpret::Interpreter;
use crate::interpret::language::call::Invocation;
use crate::model::expectation::Expectation;

/// Notes each expectation that `call` completes, or puts in order.
pub fn note(interp: &mut Interpreter, call: &Invocation) {
    if !call.is_dropped || !interp.vocabulary.traits.has_strict_mocks {
        return;
    }
    let whole = [call.term()];
    let is_order = meaning::role(interp, &call.callee) == Some(ApiRole::Orders);
    for chain in if is_order {
        &call.arguments
    } else {
        &whole[..]
    } {
        if let Some(expectation) = read(interp, &links(chain)) {
            record(interp, expectation.claim(), call.code).is_incidental = true;
        }
    }
}

fn read(interp: &Interpreter, chain: &[Link]) -> Option<Expectation> {
    let role = |link: &Link| interp.vocabulary.link(link.name);
    let opens = |link: &Link| matches!(role(link), Some(ApiRole::Records | ApiRole::Names));
    let [opening, later @ ..] = &chain[chain.iter().position(opens)?..] else {
        return None;
    };
    let (method, arguments, usual) = match (opening.arguments, later) {
        ([], [method, ..]) => (method.name, method.arguments, "[1, 1]"),
        // Nothing need ever ask whether such a one was met.
        ([name, arguments @ ..], [_, ..]) if name.op == Op::Text => {
            (&*name.label, arguments, "[0, _]")
        }
        _ => return None,
    };
    let stated = later.iter().rev().find_map(|link| match role(link)? {
        ApiRole::Repeats(bounds) => Some(meaning::value(bounds, link.arguments)),
        _ => None,
    });
    let bounds: Term = stated.unwrap_or_else(|| meaning::value(usual, &[]));
    Expectation::new(method, arguments, &bounds)
}
