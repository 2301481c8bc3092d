//! A check that reads as it did, after a preparation that no longer does.

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_grammars::testing::{ApiRole, Op, TestVocabulary};
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::View;

use super::edit::TestEdit;
use super::pool::Item;
use super::quote::is_in_own_test;
use super::stated::keeps_data;
use super::subject_diff::{Difference, SubjectChange};
use crate::model::value::{is_computed, named, spine, without_await};
use crate::model::{Check, Test};

pub struct Unprepared<'t> {
    pub old: &'t Check,
    pub new: &'t Check,
    /// What the test used to do to the subject.
    pub action: &'t Term,
}

/// A check that reads as it did, though a step that fed its subject is gone.
pub fn unprepared<'t>(old: &'t Test, new: &'t Test) -> Option<Unprepared<'t>> {
    let [before, after] = [old, new].map(steps);
    let count = |steps: &Steps, it: &Term| steps.get(&it.hash).map_or(0, |it| it.1);
    // A method that came may do the work of one that went.
    let fresh = after.iter().filter(|(step, _)| !before.contains_key(step));
    let reworked = FxHashSet::from_iter(fresh.map(|(_, (object, _))| *object));
    let is_rarer = |action: &&Term| {
        receiver(action).is_some_and(|it| !reworked.contains(&it.hash))
            && target(action).is_some_and(|it| count(&after, it) < count(&before, it))
    };
    let mut gone = old.effects.iter().filter(is_rarer);
    gone.find_map(|action| {
        let was = fed_check(old, action).filter(|_| !is_read(action, old))?;
        Some(Unprepared {
            old: was,
            new: new.checks.iter().find(|it| it.claim == was.claim)?,
            action,
        })
    })
}

/// For each method or field of an object that a test uses: the object, and how often.
type Steps = FxHashMap<u64, (u64, usize)>;

fn steps(test: &Test) -> Steps {
    let mut steps = Steps::default();
    for action in &test.effects {
        if let Some((target, object)) = target(action).zip(object_of(action)) {
            steps.entry(target.hash).or_insert((object.hash, 0)).1 += 1;
        }
    }
    steps
}

/// A call that fed the subject of a check, or a stand-in, and that is now given other inputs.
pub fn swapped<'t>(
    [old, new]: [&'t Test; 2],
    edit: &TestEdit,
) -> Option<(Unprepared<'t>, Difference)> {
    if old.effects.len() != new.effects.len() {
        return None;
    }
    let kept: FxHashSet<_> = new.effects.iter().map(|it| it.hash).collect();
    let pairs = old.effects.iter().zip(&new.effects);
    let mut edited =
        pairs.filter(|(was, now)| target(was) == target(now) && !kept.contains(&was.hash));
    edited.find_map(|(action, now)| {
        let (old, difference) = match canned(old, action).zip(canned(new, now)) {
            Some((before, after)) => (
                later_checks(old, action).next()?,
                edit.difference_in_answers(before, after),
            ),
            None => (fed_check(old, action)?, edit.difference(action, now)),
        };
        let new = new.checks.iter().find(|it| it.claim == old.claim)?;
        let is_swapped = !difference.is_explained() && !edit.excuses(SubjectChange::OtherSetup);
        is_swapped.then_some((Unprepared { old, new, action }, difference))
    })
}

fn fed_check<'t>(test: &'t Test, action: &Term) -> Option<&'t Check> {
    let receiver = receiver(action)?;
    later_checks(test, action).find(|it| is_taken_from(&it.claim.subject, receiver))
}

fn later_checks<'t>(test: &'t Test, action: &Term) -> impl Iterator<Item = &'t Check> + use<'t> {
    let before = test.effects.iter().take_while(|it| *it != action).count();
    let checks = test.checks.iter();
    checks.filter(move |it| !it.is_incidental && it.effects_before > before)
}

/// The data that `action` has a stand-in answer with.
fn canned<'t>(test: &Test, action: &'t Term) -> Option<&'t Term> {
    let call = action.as_call()?;
    let vocabulary = TestVocabulary::of(test.place.source.language);
    let answer = match vocabulary.method(&call.callee().label) {
        Some(ApiRole::Stub) => Some(call.first_argument()),
        _ => named(call.arguments(), "return_value"),
    };
    answer.filter(|it| it.is_data)
}

/// Whether the same assertion is about all the same values, and the test itself gives the
/// checked call no others.
pub fn is_prepared_further(old: &Item, new: &Item) -> bool {
    let (before, after) = (old.claim(), new.claim());
    before.is(after.relation, after.holds)
        && (before.expected == after.expected || is_computed(&before.expected))
        && keeps_data(&before.expected, &after.expected)
        && keeps_data(&before.subject, &after.subject)
        && (old.test.body == new.test.body
            || is_in_own_test(old.test, old.check)
                && is_asked_alike(&before.subject, &after.subject))
}

/// Whether the two differ only in the object that their last method is called on.
fn is_asked_alike(old: &Term, new: &Term) -> bool {
    let (old, new) = (without_await(old), without_await(new));
    let is_same = |(old, new): (&Term, &Term)| old == new || is_asked_alike(old, new);
    let methods = old
        .as_call()
        .zip(new.as_call())
        .filter(|it| it.0.callee().op == Op::Member);
    match methods {
        Some((old, new)) => {
            old.callee().label == new.callee().label && old.arguments() == new.arguments()
        }
        None => {
            old.is(new.op, &new.label)
                && !old.is_data
                && old.parts.len() == new.parts.len()
                && std::iter::zip(&old.parts, &new.parts).all(is_same)
        }
    }
}

/// The method that `action` calls, or the field that it sets.
pub fn target(action: &Term) -> Option<&Term> {
    match action.view() {
        View::Call(call) => Some(call.callee()),
        View::Assign(assignment) => Some(assignment.target()),
        _ => None,
    }
}

fn object_of(action: &Term) -> Option<&Term> {
    let owner = without_await(target(action)?.as_member()?.owner());
    matches!(owner.op, Op::Call | Op::Map).then_some(owner)
}

/// The object that `action` hands something to.
fn receiver(action: &Term) -> Option<&Term> {
    let is_lookup = target(action).is_some_and(|it| it.is(Op::Member, "get"));
    object_of(action).filter(|_| action.parts.len() > 1 && !is_lookup)
}

fn is_taken_from(subject: &Term, object: &Term) -> bool {
    spine(subject).any(|link| link == object)
}

/// A call whose result is used is a question, not a preparation.
fn is_read(action: &Term, test: &Test) -> bool {
    let checks = test.checks.iter().filter(|check| !check.is_incidental);
    let sides = checks.flat_map(|check| [&check.claim.subject, &check.claim.expected]);
    let others = test.effects.iter().filter(|effect| *effect != action);
    let conditions = test.checks.iter().flat_map(|it| &it.conditions);
    let mut uses = sides
        .chain(others)
        .chain(conditions.map(|it| &it.condition));
    uses.any(|term| term.contains(action))
}
