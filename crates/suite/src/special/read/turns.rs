//! The values that a function hands out by turns: from a list while it ignores its inputs, or
//! behind a count of its calls.

use sprag_grammars::testing::{Op, Operator};
use sprag_syntax::suite::Term;

use super::{answer, outcome};
use crate::special::answers::{Answer, Ground};
use crate::special::literal::Names;

pub fn answers<'t>(body: &'t Term, inputs: &[&str], names: &Names<'t>) -> Vec<Answer> {
    let is_input = |it: &Term| it.op == Op::Name && inputs.contains(&&*it.label);
    let is_blind = !inputs.is_empty() && !body.walk().any(is_input);
    let mentions = body.walk().take_while(|_| is_blind);
    let values = mentions.flat_map(|it| names.resolved(it).walk());
    let items = values
        .filter(|it| it.op == Op::List)
        .flat_map(|it| &it.parts);
    let branches = body.walk().filter_map(Term::as_if);
    let counted = branches.filter(|it| counts_calls(body, it.condition()));
    let results = counted
        .flat_map(|it| it.then().walk())
        .filter_map(Term::as_return);
    let turn = |code| Answer {
        ground: Ground::Turn,
        ..answer(Vec::new(), outcome(code, names), code)
    };
    let turns = items.chain(results.map(|it| it.value())).map(turn);
    turns.filter(|it| it.outcome.literal().is_some()).collect()
}

/// Whether `condition` holds against a number what `body` adds one to, and does not itself declare.
fn counts_calls(body: &Term, condition: &Term) -> bool {
    let Some((counter, _)) = condition
        .sides_of(Operator::Equal)
        .filter(|it| it.1.op == Op::Number)
    else {
        return false;
    };
    let mut steps = body
        .parts
        .iter()
        .filter_map(|it| it.without_statement().as_assign());
    steps.any(|it| it.target() == counter && &*it.label == "+=")
        && !body
            .walk()
            .filter_map(Term::as_let)
            .any(|it| it.pattern() == counter)
}
