//! The values that code tells from all others.

use sprag_grammars::testing::{Op, Operator};
use sprag_syntax::suite::Term;

/// Each text and number that `code` compares something with. One of a single character is
/// everywhere by chance.
pub fn of(code: &Term) -> impl Iterator<Item = &str> {
    let values = code.walk().flat_map(compared);
    let stated = values.filter(|it| matches!(it.op, Op::Text | Op::Number));
    stated.map(|it| &*it.label).filter(|it| it.len() > 1)
}

fn compared(part: &Term) -> Vec<&Term> {
    if let Some(arm) = part.as_arm() {
        return arm.pattern().walk().collect();
    }
    let sides = part
        .sides_of(Operator::Equal)
        .or(part.sides_of(Operator::NotEqual));
    sides.map_or(Vec::new(), |(left, right)| vec![left, right])
}
