//! Testing Library's ways to find an element.

use sprag_grammars::testing::{Op, TESTING_LIBRARY};
use sprag_syntax::suite::{Term, build};

/// Whether `value` rests on something that is imported from a module with `name` in its own.
pub fn comes_from(value: &Term, name: &str) -> bool {
    let mut symbols = value.walk().of_kind(Op::Symbol);
    symbols.any(|it| it.owner().op == Op::Text && it.owner().label.contains(name))
}

/// `getByText(…)` for a `findByText(…)` that has been awaited, which only has more patience.
pub fn once_found(query: &Term) -> Option<Term> {
    let call = query.as_call()?;
    let callee = call.callee();
    let by = callee.label.strip_prefix("find")?;
    if !by.trim_start_matches("All").starts_with("By") || !comes_from(callee, TESTING_LIBRARY) {
        return None;
    }
    let callee = Term::new(callee.op, &format!("get{by}"), callee.parts.to_vec());
    Some(build::call(callee, call.arguments()))
}
