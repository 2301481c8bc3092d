//! Applies a language's [`synonyms`] to the outermost part of a value.

use sprag_grammars::testing::{Op, synonyms};
use sprag_syntax::Family;
use sprag_syntax::suite::Term;

use crate::model::meaning;
use crate::model::value::without_await;

const OPERANDS: [&str; 3] = ["a", "b", "c"];

/// `None` if `value` is no pattern's.
pub fn plainer(family: Family, value: &Term) -> Option<Term> {
    if !matches!(value.op, Op::Call | Op::List | Op::Member | Op::Text) {
        return None;
    }
    synonyms(family).iter().find_map(|(pattern, plain)| {
        let mut found = Match {
            family,
            operands: Default::default(),
        };
        let pattern = meaning::parsed(pattern);
        let fits = found.fits(pattern.as_function()?.body(), value);
        fits.then(|| meaning::value(plain, &found.operands))
    })
}

struct Match {
    family: Family,
    operands: [Term; OPERANDS.len()],
}

impl Match {
    fn fits(&mut self, pattern: &Term, value: &Term) -> bool {
        if let Some(at) = OPERANDS.iter().position(|it| pattern.is(Op::Name, it)) {
            self.operands[at] = value.clone();
            // A meaning would take a named argument by its name.
            return value.op != Op::Pair;
        }
        let (label, parts) = match pattern.as_call() {
            Some(call) if value.op == Op::Builtin => (&call.callee().label, call.arguments()),
            _ => (&pattern.label, &pattern.parts[..]),
        };
        is_of_its_kind(pattern, value)
            && *label == value.label
            && (pattern.op == Op::Name || self.hold_all(parts, &value.parts))
    }

    /// A part of a pattern also takes what comes to it.
    fn holds(&mut self, pattern: &Term, part: &Term) -> bool {
        let part = without_await(part);
        self.fits(pattern, part)
            || pattern.op == Op::Call
                && plainer(self.family, part).is_some_and(|it| self.fits(pattern, &it))
    }

    fn hold_all(&mut self, patterns: &[Term], parts: &[Term]) -> bool {
        patterns.len() == parts.len()
            && std::iter::zip(patterns, parts).all(|(pattern, part)| self.holds(pattern, part))
    }
}

fn is_of_its_kind(pattern: &Term, value: &Term) -> bool {
    pattern.op == value.op
        || matches!(
            (pattern.op, value.op),
            (Op::Name | Op::Member, Op::Symbol) | (Op::Call, Op::Builtin) | (Op::Text, Op::Regex)
        )
}
