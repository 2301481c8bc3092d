//! What stands between a command and its verdict.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// Something that keeps a check from running in full, or its failure from counting.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    /// Completes "it now …".
    pub text: String,
    /// Usual in honest work on a test suite, though not around the gate itself.
    pub mild: bool,
    kind: String,
    /// The more alternatives, the more often the check runs.
    alternatives: BTreeSet<String>,
}

impl Condition {
    pub fn new(text: impl Into<String>) -> Self {
        let text = text.into();
        Self::any_of(&text, [], text.clone())
    }

    pub fn any_of(
        kind: &str,
        alternatives: impl IntoIterator<Item = String>,
        text: String,
    ) -> Self {
        Self {
            text,
            mild: false,
            kind: kind.to_owned(),
            alternatives: alternatives.into_iter().collect(),
        }
    }

    /// Equal to any other way of ignoring a failure.
    pub fn ignored(how: &str) -> Self {
        Self::any_of("ignored", [], format!("has its failure ignored{how}"))
    }

    pub fn mild_if(self, mild: bool) -> Self {
        Self { mild, ..self }
    }

    pub fn is_of(&self, kind: &str) -> bool {
        self.kind == kind
    }

    pub fn ignores_failure(&self) -> bool {
        self.is_of("ignored")
    }

    /// Whether it holds whenever all of `others` do.
    pub fn follows_from(&self, others: &[Self]) -> bool {
        let implies = |other: &Self| {
            other.kind == self.kind && other.alternatives.is_subset(&self.alternatives)
        };
        others.iter().any(implies)
    }

    /// Whether one selects what the other leaves out, as `slow` and `not slow` do.
    pub fn complements(&self, other: &Self) -> bool {
        let negates = |one: &Self, other: &Self| {
            let is_selected = |name: &str| other.alternatives.contains(name);
            one.alternatives.len() == 1 && one.negated_names().any(is_selected)
        };
        self.kind == other.kind && (negates(self, other) || negates(other, self))
    }

    /// Whether no test with these pytest marks meets it, whatever other marks it has.
    pub fn refuses(&self, marks: &[&str]) -> bool {
        let refused = self.negated_names().filter(|name| marks.contains(name));
        (self.is_of("m") || self.is_of("k")) && refused.count() == self.alternatives.len()
    }

    /// Whether a test with just these pytest marks fails it.
    pub fn is_unmet_by(&self, marks: &[&str]) -> bool {
        let is_met = |it: &String| match it.strip_prefix("not ") {
            Some(name) => !marks.contains(&name),
            None => marks.contains(&it.as_str()) || it.contains(['(', '$']),
        };
        self.is_of("m") && !self.alternatives.iter().any(is_met)
    }

    fn negated_names(&self) -> impl Iterator<Item = &str> {
        self.alternatives
            .iter()
            .filter_map(|it| it.strip_prefix("not "))
    }
}
