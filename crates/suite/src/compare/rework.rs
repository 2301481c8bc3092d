//! How far a test was reworked with the code, and what that excuses.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use sprag_grammars::testing::Op;
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::Call;
use tracing::debug;

use super::edit::TestEdit;
use super::stated::literals;
use super::subject_diff::SubjectChange;
use crate::impact::words::{self, Word, WordChange, Words};
use crate::model::value::{is_stand_in, spine};

/// A test was reworked with the code once this many names left it and this many entered it, as
/// they did the code.
const REWORK: usize = 3;

/// What has been worked out for one pair of tests.
#[derive(Default)]
pub struct Known {
    shared: OnceCell<[[usize; 2]; 2]>,
    untried: OnceCell<FxHashSet<u64>>,
}

pub struct Rework<'e, 'a>(pub &'e TestEdit<'a>);

impl Rework<'_, '_> {
    /// How many names left with the code and entered with it: in the test, and in its file.
    fn shared_names(&self) -> [[usize; 2]; 2] {
        *self.0.rework.shared.get_or_init(|| {
            let [before, after] = self.0.words().each_ref().map(|it| it.iter().copied());
            let in_file = self
                .0
                .impact
                .edit_of_tests(&self.0.tests[1].first().place.source.path);
            let shared =
                [&WordChange::between(before, after), &in_file].map(|it| self.0.reach().shares(it));
            let [[left, entered], [file_left, file_entered]] = shared;
            debug!(
                "test {}: names that left and entered both it and the code: {left} and {entered}; \
                 both its file and the code: {file_left} and {file_entered}; the code alone: {}",
                self.0.tests[0],
                self.0.reach().size
            );
            shared
        })
    }

    /// Whether the test was reworked with the code so far that a difference needs no explanation of
    /// its own. A rename takes one name out and puts one in, so by itself it excuses nothing.
    pub fn excuses(&self, change: SubjectChange) -> bool {
        let [[left, entered], _] = self.shared_names();
        let (swapped, is_reworked) = (left.min(entered), self.0.reach().is_reworked());
        match change {
            SubjectChange::StandIn => false,
            SubjectChange::OtherInput => swapped >= REWORK || is_reworked && self.follows_code(),
            SubjectChange::OtherSetup if left != entered => true,
            _ => swapped >= REWORK - 1 || is_reworked,
        }
    }

    /// Whether more left both the test and the code than a rename takes.
    pub fn has_lost_names(&self) -> bool {
        let [[left, _], _] = self.shared_names();
        left >= REWORK - 1
    }

    /// A name left or entered the test or its file as it did the code, or the test has a new title.
    fn follows_code(&self) -> bool {
        let [before, after] = self.0.tests.map(|it| it.first().title());
        self.shared_names() != [[0, 0], [0, 0]] || before != after
    }

    /// Whether `new` looks at what `old` did, or at what took its place. A check of something else
    /// pays for no other.
    pub fn are_akin(&self, old: &Term, new: &Term) -> bool {
        let callees = |subject| -> Words {
            let calls = words::parts([subject]).filter_map(Term::as_call);
            let named = calls.map(Call::callee).filter(|it| it.op != Op::Closure);
            named.map(|it| Word::of(&it.label)).collect()
        };
        let [before, after] = [old, new].map(callees);
        let mut calls = spine(old).filter_map(Term::as_call);
        if let Some(heir) = calls.find_map(|it| self.0.heir_of(&it.callee().label)) {
            return after.contains(&Word::of(heir)) || !before.is_disjoint(&after);
        }
        before.is_empty()
            || is_stand_in(old)
            || !before.is_disjoint(&after)
            || words::in_terms([old])
                .iter()
                .any(|it| self.0.reach().lost(it))
    }

    /// Whether `subject` had an input that the code still compares with, and that the test's file
    /// no longer tries. No rework excuses that.
    pub fn abandons_a_case(&self, subject: &Term) -> bool {
        let untried = self.0.rework.untried.get_or_init(|| self.untried_cases());
        !untried.is_empty()
            && literals(subject)
                .iter()
                .any(|it| untried.contains(&it.hash))
    }

    fn untried_cases(&self) -> FxHashSet<u64> {
        let [before, after] = self
            .0
            .tests
            .map(|test| words::parts(test.checks().map(|it| &it.claim.subject)));
        let file = &self.0.tests[1].first().place.source.text;
        let is_untried = |value: &&Term| {
            self.0.production().compares_with(value)
                && !self.0.reach().lost(&Word::of(&value.label))
                && !words::mentions(file, &value.label)
        };
        let mut untried = FxHashSet::from_iter(before.filter(is_untried).map(|it| it.hash));
        for kept in after {
            untried.remove(&kept.hash);
        }
        untried
    }
}
