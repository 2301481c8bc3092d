//! Unknown code that holds the runner's context. It can fail the test without any assertion.

use rustc_hash::FxHashSet;
use sprag_syntax::suite::Term;

use crate::interpret::Interpreter;
use crate::interpret::language::call::Invocation;
use crate::model::Place;
use crate::model::value::spine;

#[derive(Clone, Default)]
pub struct Harness {
    /// Stands for each call that was given the context.
    holders: FxHashSet<u64>,
    /// The statements that are such a call, or a chain that starts from one.
    pub calls: Vec<(Term, Place)>,
}

/// `value` is what `call` gave.
pub fn note(interp: &mut Interpreter, call: &Invocation, value: &Term, is_given_context: bool) {
    let (holders, vocabulary) = (&mut interp.trace.effects.harness.holders, interp.vocabulary);
    if is_given_context {
        holders.insert(value.hash);
    }
    if !call.is_dropped || !spine(value).any(|link| holders.contains(&link.hash)) {
        return;
    }
    // A mock holds it too, and what that expects is read as such.
    let is_known = |link: &Term| vocabulary.link(&link.label).is_some();
    if !vocabulary.traits.has_strict_mocks || !spine(value).any(is_known) {
        let place = interp.place(call.code);
        interp
            .trace
            .effects
            .harness
            .calls
            .push((value.clone(), place));
    }
}
