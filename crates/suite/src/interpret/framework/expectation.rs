//! What a mock is told beforehand to expect, as in gomock's `store.EXPECT().Put("a").Times(2)`.

use sprag_grammars::testing::{ApiRole, Meaning, Op};
use sprag_syntax::suite::Term;

use super::assertion::record;
use super::mark::{Link, links};
use super::{meaning, server};
use crate::interpret::Interpreter;
use crate::interpret::language::call::Invocation;
use crate::model::expectation::{ANY_NUMBER, Expectation};
use crate::model::value::{anything, list};

/// As in mockall's `store.expect_put()`.
const METHOD_PREFIX: &str = "expect_";
/// As in its `Store::open_context().expect()`.
const CONTEXT_SUFFIX: &str = "_context";
const ONCE: Meaning = "[1, 1]";

/// Notes the expectation that `call` makes, in place of what its chain had said so far.
pub fn note(interp: &mut Interpreter, call: &Term, code: &Term) {
    let mut all = std::iter::successors(Some(call), |it| it.parts.first());
    if !all.any(|it| interp.vocabulary.link(&it.label).is_some()) {
        return;
    }
    let claim_of = |chain: &Term| {
        let chain = links(chain);
        let has_mocks = interp.vocabulary.traits.has_strict_mocks;
        let of_mock = || has_mocks.then(|| read(interp, &chain))?;
        Some(
            server::request(interp.vocabulary, &chain)
                .or_else(of_mock)?
                .claim(),
        )
    };
    let Some(claim) = claim_of(call) else {
        return;
    };
    let so_far = call.as_call().and_then(|it| claim_of(it.callee().owner()));
    let mut checks = interp.trace.checks.iter();
    let earlier = so_far.and_then(|claim| checks.rposition(|it| it.claim == claim));
    record(interp, claim, code).is_incidental = true;
    if let Some(at) = earlier {
        interp.trace.checks.swap_remove(at);
    }
}

/// Whether `call` is mockall's `context.expect()` or wiremock's `expect(1)`, which unwrap nothing.
pub fn opens(interp: &Interpreter, call: &Invocation) -> bool {
    interp.vocabulary.link(&call.callee.label) == Some(ApiRole::RecordsOwner)
        && (call.arguments.is_empty() || server::is_stub(interp.vocabulary, &links(&call.callee)))
}

fn read(interp: &Interpreter, chain: &[Link]) -> Option<Expectation> {
    let mut openings = (0..chain.len()).filter_map(|at| opened(interp, &chain[at..]));
    let (method, arguments, usual) = openings.next()?;
    let stated = chain
        .iter()
        .rev()
        .find_map(|link| match role(interp, link)? {
            ApiRole::Repeats(bounds) => Some(Expectation::bounds(bounds, link.arguments)),
            _ => None,
        });
    let bounds = stated.unwrap_or_else(|| meaning::value(usual, &[]));
    Expectation::new(method, arguments, &bounds)
}

/// The method that `chain` starts by naming, its arguments, and how often it comes if that is unsaid.
fn opened<'t>(interp: &Interpreter, chain: &[Link<'t>]) -> Option<(&'t str, Term, Meaning)> {
    let (first, next) = (chain.first()?, chain.get(1));
    match (role(interp, first), first.arguments) {
        (Some(ApiRole::Records), []) => Some((next?.name, list(next?.arguments.to_vec()), ONCE)),
        (Some(ApiRole::Names), [name, arguments @ ..]) if name.op == Op::Text => {
            Some((&name.label, list(arguments.to_vec()), ANY_NUMBER))
        }
        (None, []) => {
            let method = match role(interp, next?)? {
                ApiRole::RecordsOwner if next?.arguments.is_empty() => {
                    first.name.trim_end_matches(CONTEXT_SUFFIX)
                }
                _ => first.name.strip_prefix(METHOD_PREFIX)?,
            };
            let mut links = chain.iter();
            let taken = links.find(|it| role(interp, it) == Some(ApiRole::Takes));
            let arguments = taken.map_or_else(anything, |it| list(it.arguments.to_vec()));
            Some((method, arguments, ANY_NUMBER))
        }
        _ => None,
    }
}

fn role(interp: &Interpreter, link: &Link) -> Option<ApiRole> {
    interp.vocabulary.link(link.name)
}
