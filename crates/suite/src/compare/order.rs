//! A check that is now made before the step whose outcome it checked.

use sprag_grammars::testing::{Builtin, Op};
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::Call;

use super::edit::TestEdit;
use super::means::is_idle;
use super::preparation::{Fault, Unprepared};
use super::rework::Rework;
use super::subject_diff::SubjectChange;
use crate::model::value::{is_call_record, is_of_a_stand_in, spine};
use crate::model::{Check, Test};

pub fn too_early<'t>(tests @ [old, new]: [&'t Test; 2], edit: &TestEdit) -> Option<Unprepared<'t>> {
    if old.body == new.body {
        return None;
    }
    let found = old.own_checks().find_map(|was| {
        let now = last_of_its_subject(was, tests)?;
        let (earlier, later) = new.effects.split_at(moment(new, now)?);
        let step = last_step(old, was).filter(|it| later.contains(it) && !earlier.contains(it))?;
        Some(Unprepared {
            old: was,
            new: now,
            fault: Fault::Early(step.callee().label.to_string()),
        })
    });
    found.filter(|_| !Rework(edit).excuses(SubjectChange::OtherSetup))
}

/// `None` if the new test has fewer such checks, since it is then not known which one stayed.
fn last_of_its_subject<'t>(check: &Check, tests: [&'t Test; 2]) -> Option<&'t Check> {
    let is_alike = |it: &&Check| it.claim.subject == check.claim.subject;
    let [before, after] = tests.map(|it| Vec::from_iter(it.own_checks().filter(is_alike)));
    after
        .last()
        .copied()
        .filter(|_| after.len() >= before.len())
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

/// The last call before `check` that was given its object. Any call may reach a stand-in.
fn last_step<'t>(test: &'t Test, check: &Check) -> Option<Call<'t>> {
    let subject = &check.claim.subject;
    let is_object = |it: &&Term| it.op == Op::Call || it.is_builtin(Builtin::StandIn);
    let object = spine(query(check).map_or(subject, |it| &it.parts[0])).find(is_object);
    let bears_on_it =
        |step: &Term| is_call_record(subject) || object.is_some_and(|it| step.contains(it));
    let is_question = |step: &Term| match query(check) {
        Some(_) => test.own_checks().any(|it| it.claim.has_side_with(step)),
        None => check.claim.has_side_with(step),
    };
    let earlier = test.effects[..moment(test, check)?].iter();
    let calls = earlier.filter_map(Term::as_call);
    let mut acts = calls.filter(|it| !is_idle(*it) && !is_of_a_stand_in(it));
    acts.rfind(|it| bears_on_it(it) && !is_question(it))
}
