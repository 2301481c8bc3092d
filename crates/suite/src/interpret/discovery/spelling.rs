//! Narrows a plan to the cases whose source holds certain words.

use std::ops::Range;

use sprag_syntax::{Word, Words};

use super::plan::Case;
use crate::interpret::Interpreter;

/// Keeps the cases that hold all the words of one of the `ways`. What stands outside any case, as a
/// helper or a table does, counts for each.
pub fn retain(interp: &mut Interpreter, ways: &[Vec<Word>]) {
    let source = interp.here.source.clone();
    let lines = Vec::from_iter(source.text.lines());
    let places = Vec::from_iter(interp.plan.cases.iter().map(|it| lines_of(interp, it)));
    let mut outside = lines.clone();
    for place in places.iter().flatten() {
        outside.get_mut(place.clone()).unwrap_or_default().fill("");
    }
    let shared = Words::of(&outside.join("\n"));
    let missing =
        |way: &Vec<Word>| Vec::from_iter(way.iter().copied().filter(|it| !shared.holds(*it)));
    let missing = Vec::from_iter(ways.iter().map(missing));
    let mut are_kept = places.into_iter().map(|place| {
        let own = place.and_then(|it| lines.get(it));
        own.map(|it| Words::of(&it.join("\n")))
            .is_none_or(|own| missing.iter().any(|way| own.holds_all(way.iter().copied())))
    });
    interp.plan.cases.retain(|_| are_kept.next() == Some(true));
}

/// Counted from 0. `None` if its function is written in another file.
fn lines_of(interp: &Interpreter, case: &Case) -> Option<Range<usize>> {
    let function = interp.function(&case.function)?;
    let lines = &function.code.lines();
    let first = (*lines.start() as usize).checked_sub(1)?;
    (function.position.source.path == interp.here.source.path)
        .then_some(first..*lines.end() as usize)
}
