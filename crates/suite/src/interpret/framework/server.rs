//! The requests that a mock server is told of, as in `nock(url).post("/orders", body).reply(201)`.
//!
//! Such a server refuses any other, so all that a request must match is checked.

use sprag_grammars::testing::{ApiRole, Builtin, Meaning, REQUEST_METHODS, ROUTES, TestVocabulary};
use sprag_syntax::suite::Term;

use super::mark::Link;
use crate::model::expectation::{ANY_NUMBER, Expectation};
use crate::model::value::{builtin, list, text};

/// What all its expectations count as calls of.
const REQUEST: &str = "request";
const EXACTLY: Meaning = "[a, a]";

pub fn is_stub(vocabulary: &TestVocabulary, chain: &[Link]) -> bool {
    let is_route = |it: &Link| ROUTES.contains(&it.name);
    let routes_alone =
        |it: &Link| vocabulary.link(it.name) == Some(ApiRole::Routes) && !it.arguments.is_empty();
    usual_count(vocabulary, chain).is_some() && chain.iter().any(is_route)
        || chain.iter().any(routes_alone)
}

/// `None` unless the chain starts from a server.
fn usual_count(vocabulary: &TestVocabulary, chain: &[Link]) -> Option<Meaning> {
    match vocabulary.link(chain.first()?.name)? {
        ApiRole::Server(count) => Some(count),
        _ => None,
    }
}

pub fn request(vocabulary: &TestVocabulary, chain: &[Link]) -> Option<Expectation> {
    if !is_stub(vocabulary, chain) {
        return None;
    }
    let is_answer = |name: &str| vocabulary.link(name) == Some(ApiRole::Serves);
    let (mut matchers, mut count) = (Vec::new(), None);
    for link in chain {
        matchers.extend(
            REQUEST_METHODS
                .contains(&link.name)
                .then(|| text(link.name)),
        );
        match vocabulary.link(link.name) {
            Some(ApiRole::Serves) => {}
            Some(ApiRole::Repeats(it)) => count = Some(Expectation::bounds(it, link.arguments)),
            Some(ApiRole::RecordsOwner) => {
                count = Some(Expectation::bounds(EXACTLY, link.arguments))
            }
            _ => matchers.extend(
                link.arguments
                    .iter()
                    .filter(|it| !is_named(it, is_answer))
                    .cloned(),
            ),
        }
    }
    let usual = usual_count(vocabulary, chain).unwrap_or(ANY_NUMBER);
    let bounds = count.unwrap_or_else(|| Expectation::bounds(usual, &[]));
    Expectation::new(REQUEST, builtin(Builtin::All, &list(matchers)), &bounds)
}

fn is_named(argument: &Term, is_name: impl Fn(&str) -> bool) -> bool {
    argument.as_pair().is_some_and(|it| is_name(it.name()))
}
