//! Unknown code that holds the runner's context. It can fail the test without any assertion.

use rustc_hash::FxHashSet;
use sprag_syntax::suite::Term;

use crate::interpret::Interpreter;
use crate::model::value::spine;

#[derive(Clone, Default)]
pub struct Harness {
    /// Stands for each call that was given the context.
    holders: FxHashSet<u64>,
    /// The statements that are such a call, or a chain that starts from one.
    pub calls: Vec<Term>,
}

pub fn note(interp: &mut Interpreter, call: &Term, is_given_context: bool, is_statement: bool) {
    let (harness, vocabulary) = (&mut interp.trace.harness, interp.vocabulary);
    if is_given_context {
        harness.holders.insert(call.hash);
    }
    if !is_statement || harness.holders.is_empty() {
        return;
    }
    // A mock holds it too, and what that expects is read as such.
    let is_known = |link: &Term| vocabulary.link(&link.label).is_some();
    let is_of_a_mock = vocabulary.traits.has_strict_mocks && spine(call).any(is_known);
    if !is_of_a_mock && spine(call).any(|link| harness.holders.contains(&link.hash)) {
        harness.calls.push(call.clone());
    }
}
