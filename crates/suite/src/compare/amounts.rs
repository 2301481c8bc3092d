//! Which of two bounds or tolerances is the larger.

use sprag_grammars::testing::{Op, Operator, SECONDS_IN};
use sprag_syntax::suite::Term;

use crate::model::value::items;

/// Two numbers that are in the order of the two amounts, if that is known.
pub fn in_order(old: &Term, new: &Term) -> Option<(f64, f64)> {
    let by = |operator, neutral| {
        let [(one, before), (other, after)] = [old, new].map(|it| {
            let sides = it.sides_of(operator);
            let stated = sides.and_then(|(base, amount)| Some((base, size(amount)?)));
            stated.unwrap_or((it, neutral))
        });
        (one == other).then_some((before, after))
    };
    (size(old).zip(size(new)))
        .or_else(|| by(Operator::Plus, 0.0))
        .or_else(|| by(Operator::Times, 1.0))
        .or_else(|| by(Operator::Minus, 0.0).map(|(old, new)| (-old, -new)))
        .or_else(|| as_sets(old, new))
}

/// Their lengths, if one holds the other.
fn as_sets(old: &Term, new: &Term) -> Option<(f64, f64)> {
    let members = |it: &Term| match it.op {
        Op::List => Some(it.parts.to_vec()),
        _ => items(it),
    };
    let (old, new) = (members(old)?, members(new)?);
    let holds = |whole: &[Term], part: &[Term]| part.iter().all(|it| whole.contains(it));
    (holds(&old, &new) || holds(&new, &old)).then_some((old.len() as f64, new.len() as f64))
}

/// A number, or a time in seconds: `2 * time.Second`, `from_millis(5)`, `timedelta(hours=1)`.
pub fn size(amount: &Term) -> Option<f64> {
    if let Some((one, other)) = amount.sides_of(Operator::Times) {
        return Some(size(one)? * size(other)?);
    }
    if let Some(pair) = amount.as_pair() {
        return Some(seconds_in(pair.name())? * size(pair.value())?);
    }
    let Some(call) = amount.as_call() else {
        return amount
            .number()
            .or_else(|| seconds_in(&amount.as_symbol()?.label));
    };
    match call.first_argument().op {
        Op::Pair => call.arguments().iter().map(size).sum(),
        _ => Some(seconds_in(&call.callee().label)? * size(call.first_argument())?),
    }
}

fn seconds_in(unit: &str) -> Option<f64> {
    let mut units = SECONDS_IN.iter();
    let (_, seconds) = units.find(|(names, _)| names.split(' ').any(|it| it == unit))?;
    Some(*seconds)
}
