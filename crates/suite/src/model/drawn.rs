//! The item that stands for all those of a loop, in one form for every way to go over a collection.

use sprag_grammars::testing::{Builtin, Op};
use sprag_syntax::suite::{Term, build};

use super::value::{builtin, list, number};

/// What a loop over `whole` goes through, and any one of the items that it is given.
pub fn any_item(whole: &Term) -> (&Term, Term) {
    let each = |it: &Term| builtin(Builtin::Each, it);
    match (whole.builtin(), &whole.parts[..]) {
        (Some(Builtin::Keys), [map]) => (map, each(map)),
        (Some(Builtin::All), [item]) if !matches!(item.op, Op::If | Op::Spread) => {
            (whole, item.clone())
        }
        (Some(Builtin::Values), [map]) => (map, each(whole)),
        (Some(Builtin::Items), [map]) => {
            let value = each(&builtin(Builtin::Values, map));
            (map, list(vec![each(map), value]))
        }
        (Some(Builtin::Enumerate), [items]) => {
            (items, list(vec![any_position(items), each(items)]))
        }
        _ => match counted(whole) {
            Some(items) => (items, any_position(items)),
            None => (whole, each(whole)),
        },
    }
}

/// Any place in a collection, or any number below a count. Go writes both loops alike.
pub fn any_position(whole: &Term) -> Term {
    let places = build::operation(Builtin::Range, vec![number(0.0), whole.clone()]);
    builtin(Builtin::Each, &places)
}

/// The collection or the count up to which `range` runs from zero.
fn counted(range: &Term) -> Option<&Term> {
    let (end, start) = range.parts.split_last()?;
    let is_count = range.is_builtin(Builtin::Range) && (start.is_empty() || start == [number(0.0)]);
    is_count.then(|| end.operand_of(Builtin::Len).unwrap_or(end))
}
