//! `match` and `switch`, as branches one inside the other.

use sprag_grammars::testing::{Op, Operator};
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::{Arm, Match};

use super::binding::destructure;
use super::expression::eval;
use super::flow::branch;
use crate::interpret::Interpreter;
use crate::interpret::trace::Extent;
use crate::model::value::{self, boolean};

pub fn matching(interp: &mut Interpreter, code: Match) -> Term {
    let subject = eval(interp, code.subject());
    let (exits, mut all): (_, Vec<_>) = (interp.trace.exits.len(), code.arms().collect());
    // Wherever it is written, the default is tried last.
    all.sort_by_key(|arm| !arm.pattern().exists() && !arm.condition().exists());
    let value = interp.nested(|interp| match interp.trace.effort.is_as_written() {
        true => side_by_side(interp, &subject, &all),
        false => arms(interp, &subject, &all, code.is_exhaustive()),
    });
    if interp.vocabulary.traits.break_ends_arm {
        interp.trace.jump.take_if(|jump| *jump == Extent::Break);
        let own = exits.min(interp.trace.exits.len())..;
        let breaks = interp
            .trace
            .exits
            .extract_if(own, |it| it.0 == Extent::Break);
        breaks.for_each(drop);
    }
    value
}

/// Each arm as a branch of its own, so that no number of them nests.
fn side_by_side(interp: &mut Interpreter, subject: &Term, all: &[Arm]) -> Term {
    let mut values = Vec::new();
    for &arm in all {
        let own = arm_test(interp, subject, arm);
        let test = value::binary(Operator::And, value::global("no earlier arm fits"), own);
        values.push(branch(
            interp,
            &test,
            &arm,
            |it| body(it, arm),
            |_| Term::default(),
        ));
    }
    value::list(values)
}

fn body(interp: &mut Interpreter, arm: Arm) -> Term {
    eval(
        interp,
        &Term::plain(Op::Sequence, arm.statements().to_vec()),
    )
}

fn arms(interp: &mut Interpreter, subject: &Term, remaining: &[Arm], is_exhaustive: bool) -> Term {
    let Some((&arm, rest)) = remaining.split_first() else {
        return Term::default();
    };
    if !interp.trace.effort.step() {
        return Term::default();
    }
    let mut test = arm_test(interp, subject, arm);
    if is_exhaustive && rest.is_empty() {
        test = boolean(true);
    }
    interp.trace.effort.depth += 1;
    let others = |interp: &mut Interpreter| arms(interp, subject, rest, is_exhaustive);
    let value = branch(interp, &test, &arm, |it| body(it, arm), others);
    interp.trace.effort.depth -= 1;
    value
}

/// What must hold for `arm` to be taken, if no earlier one is.
fn arm_test(interp: &mut Interpreter, subject: &Term, arm: Arm) -> Term {
    let fits = arm
        .pattern()
        .exists()
        .then(|| fits(interp, subject, arm.pattern()));
    let condition = eval(interp, arm.condition());
    match (fits, condition.exists()) {
        (Some(fits), true) => value::binary(Operator::And, fits, condition),
        (Some(fits), false) => fits,
        (None, true) => condition,
        (None, false) => boolean(true),
    }
}

fn fits(interp: &mut Interpreter, subject: &Term, pattern: &Term) -> Term {
    if interp.vocabulary.traits.has_patterns {
        return value::binary(
            Operator::Fits,
            subject.clone(),
            destructure(interp, pattern, subject),
        );
    }
    let operator = if pattern.op == Op::List {
        Operator::In
    } else {
        Operator::Fits
    };
    value::binary(operator, subject.clone(), eval(interp, pattern))
}
