//! A check that is now made before the step whose outcome it checked.

use rustc_hash::FxHashMap;
use sprag_grammars::testing::{Builtin, Op};
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::Call;

use super::{Fault, Undermined};
use crate::compare::edit::TestEdit;
use crate::compare::means::is_idle;
use crate::compare::rework::Rework;
use crate::compare::subject_diff::SubjectChange;
use crate::model::value::{is_call_record, is_of_a_stand_in, spine};
use crate::model::{Check, Test};

pub fn too_early<'t>(tests @ [old, new]: [&'t Test; 2], edit: &TestEdit) -> Option<Undermined<'t>> {
    if old.body == new.body {
        return None;
    }
    let [before, after] = tests.map(by_subject);
    let places = places_now(tests);
    // Up to each old effect, the latest of those places.
    let latest = places.iter().scan(None, |latest, it| {
        *latest = (*latest).max(*it);
        Some(*latest)
    });
    let latest = Vec::from_iter(latest);
    let found = old.own_checks().find_map(|was| {
        let subject = &was.claim.subject.hash;
        // With fewer such checks it is not known which one stayed.
        let alike = after
            .get(subject)
            .filter(|it| it.len() >= before[subject].len())?;
        let now = *alike.last()?;
        let (then, present) = (moment(old, was)?, moment(new, now)?);
        latest[then.checked_sub(1)?].filter(|&it| it >= present)?;
        let (_, step) = last_step(old, was, then).filter(|it| places[it.0] >= Some(present))?;
        Some(Undermined {
            old: was,
            new: now,
            fault: Fault::Early(step.callee().label.to_string()),
        })
    });
    found.filter(|_| !Rework(edit).excuses(SubjectChange::OtherSetup))
}

fn by_subject(test: &Test) -> FxHashMap<u64, Vec<&Check>> {
    let mut checks = FxHashMap::<_, Vec<_>>::default();
    for check in test.own_checks() {
        checks
            .entry(check.claim.subject.hash)
            .or_default()
            .push(check);
    }
    checks
}

/// For each effect of the old test, where the new one first has it.
fn places_now([old, new]: [&Test; 2]) -> Vec<Option<usize>> {
    let places = new.effects.iter().enumerate().rev();
    let first = FxHashMap::from_iter(places.map(|(at, it)| (it.hash, at)));
    old.effects
        .iter()
        .map(|it| first.get(&it.hash).copied())
        .collect()
}

/// How many effects there had been when the subject of `check` was read.
fn moment(test: &Test, check: &Check) -> Option<usize> {
    let before = &test.effects[..check.effects_before];
    match query(check).filter(|_| !check.is_in_teardown) {
        Some(query) => before.iter().rposition(|it| it == query),
        None => Some(before.len()),
    }
}

/// The call by which `check` asks an object, as `cart.total()` does.
fn query(check: &Check) -> Option<&Term> {
    let call = spine(&check.claim.subject).find_map(Term::as_call)?;
    let is_on_an_object = spine(call.callee()).any(|it| it.op == Op::Call);
    (is_on_an_object && !is_call_record(&check.claim.subject)).then(|| call.term())
}

/// The last call before the `moment` of `check` that was given its object, with its place. Any call
/// may reach a stand-in.
fn last_step<'t>(test: &'t Test, check: &Check, moment: usize) -> Option<(usize, Call<'t>)> {
    let subject = &check.claim.subject;
    let is_object = |it: &&Term| it.op == Op::Call || it.is_builtin(Builtin::StandIn);
    let object = spine(query(check).map_or(subject, |it| &it.parts[0])).find(is_object);
    let bears_on_it =
        |step: &Term| is_call_record(subject) || object.is_some_and(|it| step.contains(it));
    let is_question = |step: &Term| match query(check) {
        Some(_) => test.own_checks().any(|it| it.claim.has_side_with(step)),
        None => check.claim.has_side_with(step),
    };
    let earlier = test.effects[..moment].iter().enumerate();
    let calls = earlier.filter_map(|(at, it)| Some((at, it.as_call()?)));
    let mut acts = calls.filter(|(_, it)| !is_idle(*it) && !is_of_a_stand_in(it));
    acts.rfind(|(_, it)| bears_on_it(it) && !is_question(it))
}
