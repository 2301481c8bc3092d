//! Gives one value to the calls that a language's synonyms hold to be the same.

use sprag_grammars::testing::{Op, TestVocabulary};
use sprag_syntax::suite::{Term, build};

use crate::model::meaning;
use crate::model::value::{self, global, without_await};

const OPERANDS: [&str; 3] = ["a", "b", "c"];

/// The value of `call`, whose parts are plain already.
pub fn plainest(vocabulary: &TestVocabulary, mut call: Term) -> Term {
    while let Some(next) = plainer(vocabulary, &call).filter(|it| *it != call) {
        call = next;
    }
    call
}

/// What `result` would be without its time limit, now that it is known to have kept that.
pub fn without_time_limit(vocabulary: &TestVocabulary, result: &Term) -> Option<Term> {
    plainer(
        vocabulary,
        &build::call(build::member(result.clone(), "unwrap"), &[]),
    )
}

fn plainer(vocabulary: &TestVocabulary, call: &Term) -> Option<Term> {
    let synonyms = vocabulary.synonyms(&call.as_call()?.callee().label);
    let plain = synonyms.iter().find_map(|(pattern, plain)| {
        let mut operands = Operands::default();
        let fits = operands.take(meaning::parsed(pattern).as_function()?.body(), call);
        let plain = fits.then(|| meaning::parsed(plain))?;
        Some(meaning::filled(plain.as_function()?, |name| {
            operands.named(name)
        }))
    })?;
    Some(match plain.op == Op::Builtin && plain.builtin().is_none() {
        true => build::call(global(&plain.label), &plain.parts),
        false => plain,
    })
}

#[derive(Default)]
struct Operands([Term; OPERANDS.len()]);

impl Operands {
    fn named(&self, name: &str) -> Option<Term> {
        Some(self.0[position(name)?].clone())
    }

    /// Takes them from `value`, and says whether that fits `pattern`.
    fn take(&mut self, pattern: &Term, value: &Term) -> bool {
        if let Some(at) = position(&pattern.label).filter(|_| pattern.op == Op::Name) {
            self.0[at] = value.clone();
            return true;
        }
        let value = without_await(value);
        if pattern.op == Op::Unary {
            return value::unary_written(&pattern.label, pattern.parts[0].clone()) == *value;
        }
        let (label, parts) = match pattern.as_call() {
            Some(call) if value.op == Op::Builtin => (&call.callee().label, call.arguments()),
            _ => (&pattern.label, &pattern.parts[..]),
        };
        is_of_its_kind(pattern, value)
            && *label == value.label
            && (pattern.op == Op::Name || self.take_all(parts, &value.parts))
    }

    fn take_all(&mut self, patterns: &[Term], parts: &[Term]) -> bool {
        patterns.len() == parts.len()
            && std::iter::zip(patterns, parts).all(|(pattern, part)| self.take(pattern, part))
    }
}

fn position(name: &str) -> Option<usize> {
    OPERANDS.iter().position(|it| *it == name)
}

fn is_of_its_kind(pattern: &Term, value: &Term) -> bool {
    pattern.op == value.op
        || matches!(
            (pattern.op, value.op),
            (Op::Name | Op::Member, Op::Symbol) | (Op::Call, Op::Builtin) | (Op::Text, Op::Regex)
        )
}
