//! What a test has done to code outside the suite.

use std::ops::Range;

use rustc_hash::FxHashSet;
use sprag_grammars::testing::Op;
use sprag_syntax::suite::{Label, Term, mix};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::framework::harness::Harness;
use super::language::teardown;
use crate::model::Caught;
use crate::model::claim::Claim;
use crate::model::value::is_print;

/// Setting a field counts as calling a method of this name.
const UPDATE: &str = "=";

#[derive(Clone, Default)]
pub struct Effects {
    /// Calls and assignments, in order.
    pub all: Vec<Term>,
    /// How many of the first come from the hooks of other files.
    pub ambient: usize,
    prints: usize,
    /// Stands for those that prepare the next check.
    pub history: u64,
    /// Calls that may be no more than the subject of the next check.
    queries: Vec<Term>,
    /// Stands for each method that was called, with its receiver.
    methods: FxHashSet<u64>,
    /// The last of them, apart from those that only cleaned up after it.
    pub last: Term,
    pub harness: Harness,
    pub caught: Vec<Caught>,
    /// The variables whose values made checks, as a promise may, with the places of those.
    pub checked_in: Vec<(Label, Range<usize>)>,
    /// Whether a check waits for its task to be heeded.
    pub has_tasks: bool,
    /// Whether the present function has called Go's `recover`.
    pub has_recovered: bool,
    pub teardown: teardown::Pending,
}

impl Effects {
    pub fn after(history: u64) -> Self {
        Self {
            history,
            ..Self::default()
        }
    }

    pub fn has_called(&self, receiver: &Term, method: &str) -> bool {
        self.methods.contains(&method_key(receiver, method))
    }

    /// Notes that a field of `object` was set, which its other names do not show.
    pub fn note_update(&mut self, object: &Term) {
        self.methods.insert(method_key(object, UPDATE));
    }

    pub fn has_updated(&self, object: &Term) -> bool {
        self.has_called(object, UPDATE)
    }

    /// Lets what happened since there was this `history` prepare no later check.
    pub fn rewind(&mut self, history: u64) {
        self.queries.clear();
        self.history = history;
    }

    /// How many did more than print.
    pub fn steps(&self) -> usize {
        self.all.len() - self.prints
    }

    pub fn record(&mut self, effect: &Term, is_dropped: bool) {
        self.all.push(effect.clone());
        if is_print(effect) {
            self.prints += 1;
            return;
        }
        let is_query = matches!(&effect.parts[..], [head, arguments @ ..]
 if head.op == Op::Symbol && arguments.iter().all(|argument| argument.is_data));
        if is_query && !is_dropped {
            self.queries.push(effect.clone());
        } else {
            self.history = mix(self.history, effect.hash);
        }
        if let Some(method) = effect.as_call().and_then(|it| it.callee().as_member()) {
            self.methods
                .insert(method_key(method.owner(), method.name()));
        }
        self.last = effect.clone();
    }

    /// What happened before `claim`, other than working out its own sides.
    pub fn history_before(&mut self, claim: Option<&Claim>) -> u64 {
        if !self.queries.is_empty() {
            let sides = claim.iter().flat_map(|it| [&it.subject, &it.expected]);
            let is_query = |part: &&Term| part.parts.first().is_some_and(|it| it.op == Op::Symbol);
            let parts = sides
                .flat_map(|it| it.walk().of_kind(Op::Call))
                .filter(is_query);
            let own = FxHashSet::from_iter(parts.map(|it| it.hash));
            self.queries.retain(|query| !own.contains(&query.hash));
        }
        let others = self.queries.drain(..).map(|query| query.hash);
        self.history = others.fold(self.history, mix);
        self.history
    }
}

fn method_key(receiver: &Term, method: &str) -> u64 {
    xxh3_64_with_seed(method.as_bytes(), receiver.hash)
}
