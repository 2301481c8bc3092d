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
        let is_named = matches!(value.op, Op::Member | Op::Symbol) && value.label == pattern.label;
        match pattern.op {
            Op::Name => self.binds(&pattern.label, value) || is_named && value.op == Op::Symbol,
            Op::Member => is_named && self.holds(pattern.owner(), value.owner()),
            Op::Call if value.op == Op::Builtin => {
                pattern.parts[0].is(Op::Name, &value.label)
                    && self.hold_all(&pattern.parts[1..], &value.parts)
            }
            Op::Text => matches!(value.op, Op::Text | Op::Regex) && value.label == pattern.label,
            op => value.is(op, &pattern.label) && self.hold_all(&pattern.parts, &value.parts),
        }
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

    /// A named argument is no operand, since a meaning would take it by its name.
    fn binds(&mut self, name: &str, value: &Term) -> bool {
        let at = OPERANDS.iter().position(|it| *it == name);
        let Some(at) = at.filter(|_| value.op != Op::Pair) else {
            return false;
        };
        self.operands[at] = value.clone();
        true
    }
}
