//! Chooses the pieces to extract.

use sprag_grammars::roles::Role;

use super::Metric;
use super::pieces::{Piece, Subject};
use crate::Node;
use crate::measures::cases;

/// More steps than this are no longer a next step.
const MOST_STEPS: usize = 5;
/// The arms of one `match` are a single step, up to this many.
const MOST_ARMS: usize = 200;

/// The pieces in source order, and the value that they leave.
pub(super) fn best<'t>(subject: &Subject<'t>, allowed: u32, limit: u32) -> (Vec<Piece<'t>>, u32) {
    let candidates = subject.pieces(limit);
    let openings = [Some(Vec::new()), flattening(subject, limit)];
    let plans = openings.into_iter().flatten().map(|mut plan| {
        for _ in 0..MOST_STEPS {
            let step = next_step(subject, &plan, &candidates, allowed);
            let Some(step) = step else { break };
            plan.push(step);
        }
        plan.sort_by_key(|piece| piece.first.index());
        let left = left_by(subject, &plan);
        (plan, left)
    });
    let best = plans.min_by_key(|(plan, left)| (allowed.max(*left), plan.len()));
    best.unwrap_or_default()
}

/// The piece that comes closest to `allowed`; of those that get there, the plainest even split.
fn next_step<'t>(
    subject: &Subject,
    plan: &[Piece],
    candidates: &[Piece<'t>],
    allowed: u32,
) -> Option<Piece<'t>> {
    let now = left_by(subject, plan);
    let free = candidates
        .iter()
        .filter(|piece| !plan.iter().any(|it| it.overlaps(piece)));
    let useful = free.filter(|piece| now > allowed && saving(subject, piece) > 0);
    let rank = |piece: &&Piece| {
        let left = now.saturating_sub(saving(subject, piece));
        let larger_half = left.max(piece.weight + 1);
        let size = piece.nodes().len();
        (
            left.max(allowed),
            piece.checks,
            larger_half,
            left,
            piece.first != piece.last,
            size,
        )
    };
    useful.min_by_key(rank).copied()
}

fn saving(subject: &Subject, piece: &Piece) -> u32 {
    let call = u32::from(subject.metric == Metric::Lines && !piece.is_expression);
    piece.weight.saturating_sub(piece.checks + call)
}

fn left_by(subject: &Subject, plan: &[Piece]) -> u32 {
    let saved: u32 = plan.iter().map(|piece| saving(subject, piece)).sum();
    let matches = plan.iter().filter_map(|piece| arms_around(piece.first));
    let mut matches: Vec<_> = matches
        .filter(|_| subject.metric == Metric::Complexity)
        .collect();
    matches.sort_by_key(|arms| arms.index());
    matches.dedup();
    let flattened = matches
        .into_iter()
        .map(|arms| flattening_saves(subject, plan, arms));
    subject.value.saturating_sub(saved + flattened.sum::<u32>())
}

fn arms_around(node: Node<'_>) -> Option<Node<'_>> {
    let mut outward = node.ancestors().take_while(|up| !up.is(Role::Function));
    outward.find(|up| up.is(Role::Arms))
}

/// A `match` that the plan leaves flat counts one, however many arms it has.
fn flattening_saves(subject: &Subject, plan: &[Piece], arms: Node) -> u32 {
    let inside = plan
        .iter()
        .filter(|piece| arms.indices().contains(&piece.first.index()));
    let moved: u32 = inside.map(|piece| saving(subject, piece)).sum();
    let decisions = subject.marks_in(arms.indices()).len() as u32;
    let own = (cases::arm_values(arms).count() as u32).saturating_sub(1);
    let plain = |value| {
        cases::is_single_expression(value) || plan.iter().any(|piece| piece_fills(piece, value))
    };
    let flat = decisions == moved + own && cases::arm_values(arms).all(plain);
    if flat { own.saturating_sub(1) } else { 0 }
}

fn piece_fills(piece: &Piece, value: Node) -> bool {
    let mut parts = value.named_children();
    value.indices().contains(&piece.first.index())
        && parts.all(|part| piece.nodes().contains(&part.index()))
}

/// The arms to extract so that the heaviest `match` becomes flat.
fn flattening<'t>(subject: &Subject<'t>, limit: u32) -> Option<Vec<Piece<'t>>> {
    let weight = |node: Node| subject.marks_in(node.indices()).len();
    let matches = subject.node.subtree().filter(|node| node.is(Role::Arms));
    let arms = matches.max_by_key(|&arms| weight(arms))?;
    let values = cases::arm_values(arms);
    let busy = values.filter(|&value| weight(value) > 0 || !cases::is_single_expression(value));
    let piece = |value| {
        subject
            .piece(value, value, true)
            .filter(|it| it.weight < limit)
    };
    let plan: Vec<_> = busy.map(piece).collect::<Option<_>>()?;
    (plan.len() <= MOST_ARMS && weight(arms) > 0).then_some(plan)
}
