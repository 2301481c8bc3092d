//! Checks that went because their test now expects something that rules them out, as a check of
//! the second item does once only one is expected. They share the outcome of the rewritten check.

use sprag_grammars::testing::Builtin;
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::Operation;

use super::outcome::CheckOutcome;
use super::pool::Item;
use super::strength::{self, Weight, is_absence, is_exact};
use crate::model::claim::Claim;
use crate::model::value::spine;

/// Of one run, only so many rewritten checks are looked at.
const MOST_REWRITTEN: usize = 64;

/// `outcomes` are in the order of the base.
pub fn follow<'t>(outcomes: &mut [(Item<'t>, CheckOutcome<'t>)]) {
    for run in outcomes.chunk_by_mut(|one, other| std::ptr::eq(one.0.test, other.0.test)) {
        let rewritten = run.iter().filter_map(Answer::of).take(MOST_REWRITTEN);
        let answers = Vec::from_iter(rewritten);
        for (old, outcome) in run.iter_mut().filter(|(_, it)| it.is_lost()) {
            if let Some(answer) = answers.iter().find(|it| it.rules_out(old)) {
                *outcome = answer.outcome.clone();
            }
        }
    }
}

/// The exact value that is now expected of the subject of an old check.
struct Answer<'t> {
    old: Item<'t>,
    claim: Claim,
    outcome: CheckOutcome<'t>,
}

impl<'t> Answer<'t> {
    fn of((old, outcome): &(Item<'t>, CheckOutcome<'t>)) -> Option<Self> {
        let CheckOutcome::Rewritten(new, _) = outcome else {
            return None;
        };
        let (before, after) = (old.claim(), new.claim());
        let claim = Claim::new(
            &before.subject,
            after.relation,
            after.holds,
            &after.expected,
        );
        let is_of_its_kind = before.subject.builtin() == after.subject.builtin();
        let is_another = || strength::weigh(before, &claim) == Weight::Changed;
        (is_of_its_kind && is_exact(after) && after.expected.is_data && is_another()).then(|| {
            Self {
                old: *old,
                claim,
                outcome: outcome.clone(),
            }
        })
    }

    fn rules_out(&self, other: &Item) -> bool {
        let claim = other.claim();
        let is_contradicted = || strength::relate(claim, &self.claim) == Some(Weight::Changed);
        other.check.is_next_to(self.old.check, other.test)
            && (self.leaves_no_room_for(claim) || is_contradicted())
    }

    /// Whether it counts fewer items or calls than `claim` looks at.
    fn leaves_no_room_for(&self, claim: &Claim) -> bool {
        let counter = self.claim.subject.as_operation();
        let Some((counter, count)) = counter.zip(self.claim.expected.number()) else {
            return false;
        };
        let is_ruled_out = |link: &Term| match count == 0.0 && !is_absence(claim) {
            true => {
                is_counted_by(counter, link)
                    || link.operand_of(Builtin::Arguments) == Some(counter.operand())
            }
            false => is_counted_by(counter, link.owner()) && position(link) >= Some(count),
        };
        spine(&claim.subject).any(is_ruled_out)
    }
}

/// Whether `list` holds the items or the calls that `counter` counts.
fn is_counted_by(counter: Operation, list: &Term) -> bool {
    match counter.builtin() {
        Some(Builtin::Len) => list == counter.operand(),
        Some(Builtin::Calls) => list.operand_of(Builtin::Log) == Some(counter.operand()),
        _ => false,
    }
}

fn position(item: &Term) -> Option<f64> {
    item.as_member()?.name().parse().ok()
}
