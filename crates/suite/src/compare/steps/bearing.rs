//! How a step bore on a check that its test still makes.

use rustc_hash::FxHashMap;
use sprag_grammars::testing::{ApiRole, Op, TestVocabulary};
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::{Call, View};

use super::diff::{Step, StepDiff};
use super::{Fault, Undermined};
use crate::compare::means::is_idle;
use crate::compare::preparation::{receiver, target};
use crate::compare::quote::is_in_own_test;
use crate::impact::is_under_test;
use crate::model::value::{is_of_a_stand_in, named, spine};
use crate::model::{Check, Test};

#[derive(Clone, Copy, PartialEq)]
pub enum Bearing {
    /// It tells a stand-in what to answer.
    Answers,
    /// It hands something to the object that is checked.
    Feeds,
    /// It is the last call of the code before a check that makes none, as `notify(user)` is before
    /// `assert not mail.sent`.
    Causes,
    /// It only comes before the check. Its result may return through a buffer, a socket or a program.
    Precedes,
}

/// A check before and after.
#[derive(Clone, Copy)]
pub struct Standing<'t> {
    pub old: &'t Check,
    pub new: &'t Check,
}

impl<'t> Standing<'t> {
    pub fn with(self, fault: Fault) -> Undermined<'t> {
        let Self { old, new } = self;
        Undermined { old, new, fault }
    }
}

impl<'t> StepDiff<'t, '_> {
    /// The first check on which `step` bore so.
    pub fn check_of(&self, step: Step, bearing: Bearing) -> Option<Standing<'t>> {
        let checks = self.old.checks.iter();
        let mut later = checks.filter(|it| !it.is_incidental && it.effects_before > step.at);
        match bearing {
            Bearing::Answers => self.claimed_still(later.next()?),
            Bearing::Feeds => {
                let object = receiver(step.term)?;
                let is_fed = |it: &&Check| spine(&it.claim.subject).any(|it| it == object);
                self.claimed_still(later.find(is_fed)?)
            }
            Bearing::Causes => self.caused_by(step).next(),
            Bearing::Precedes if self.may_be_an_input(step) => later
                .filter(|it| !it.is_shared)
                .find_map(|it| self.written_still(it)),
            Bearing::Precedes => None,
        }
    }

    pub fn caused_by(&self, step: Step) -> impl Iterator<Item = Standing<'t>> {
        let caused = self.caused.get_or_init(|| {
            let mut caused = FxHashMap::<_, Vec<_>>::default();
            for check in self.old.own_checks() {
                if let Some(cause) = self.cause_of(check) {
                    caused.entry(cause.hash).or_default().push(check);
                }
            }
            caused
        });
        let checks = caused.get(&step.term.hash).into_iter().flatten();
        checks
            .filter(move |it| it.effects_before > step.at && is_in_own_test(self.old, it))
            .filter_map(|it| self.written_still(it))
    }

    fn cause_of(&self, check: &Check) -> Option<Call<'t>> {
        let path = &self.old.place.source.path;
        let is_act = |call: &Call| is_under_test(self.edit.impact, path, call);
        let mut own = spine(&check.claim.subject).filter_map(Term::as_call);
        if own.any(|it| is_act(&it)) {
            return None;
        }
        let earlier = self.old.ambient_effects..check.effects_before;
        let calls = self.old.effects.get(earlier)?.iter();
        let last = calls.filter_map(Term::as_call).rfind(is_act);
        last.filter(|it| !check.claim.subject.contains(it))
    }

    /// The text of a `patch` names a place, and what it answers is compared apart.
    fn may_be_an_input(&self, step: Step) -> bool {
        let is_no_input = |call: Call| is_idle(call) || call.callee().is(Op::Symbol, "patch");
        self.old.body != self.new.body
            && step.at >= self.old.ambient_effects
            && !step.term.as_call().is_some_and(is_no_input)
    }

    fn claimed_still(&self, old: &'t Check) -> Option<Standing<'t>> {
        let new = self.new.checks.iter().find(|it| it.claim == old.claim)?;
        Some(Standing { old, new })
    }

    /// Of the new checks that are written as `old` is, one that claims the same, or else the one in
    /// its position.
    fn written_still(&self, old: &'t Check) -> Option<Standing<'t>> {
        let alike = |test: &'t Test| test.own_checks().filter(|it| it.written == old.written);
        let position = alike(self.old).position(|it| std::ptr::eq(it, old))?;
        let same = alike(self.new).find(|it| it.claim == old.claim);
        let new = same.or_else(|| alike(self.new).take(position + 1).last())?;
        Some(Standing { old, new })
    }

    /// The data that `step` has a stand-in answer with.
    pub fn answer<'s>(&self, step: &'s Term) -> Option<&'s Term> {
        let vocabulary = TestVocabulary::of(self.old.place.source.language);
        let target = target(step)?;
        let answer = match step.view() {
            View::Call(call) if vocabulary.method(&target.label) == Some(ApiRole::Stub) => {
                Some(call.first_argument())
            }
            View::Call(call) => named(call.arguments(), "return_value"),
            _ => step
                .as_assign()
                .filter(|_| is_of_a_stand_in(target))
                .map(|it| it.value()),
        };
        answer.filter(|it| it.is_data)
    }
}
