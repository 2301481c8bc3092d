//! Joins two policies into the stricter of both.

use super::{AlsoUpdate, Approval, Globs, Layer, Pattern, Policy, TestScope, Tests};
use crate::Rule;

impl Policy {
    /// This policy with everything that `new` tightens, and nothing that it loosens.
    pub fn tightened_by(&self, new: &Self) -> Self {
        if self == new {
            return self.clone();
        }
        let severity = |&rule: &Rule| (rule, self.severity(rule).max(new.severity(rule)));
        Self {
            limits: self.limits.strictest(new.limits),
            severity: Rule::ALL.iter().map(severity).collect(),
            tests: Tests {
                command: self.tests.command_tightened_by(&new.tests),
                timeout_seconds: new.tests.timeout_seconds,
                read_only: self.tests.read_only || new.tests.read_only,
                scopes: join(&self.tests.scopes, &new.tests.scopes, TestScope::implies),
            },
            approval: Approval {
                venue: self.approval.venue.min(new.approval.venue),
            },
            layers: join(&self.layers, &new.layers, Layer::implies),
            also_update: join(&self.also_update, &new.also_update, AlsoUpdate::implies),
            patterns: join(&self.patterns, &new.patterns, Pattern::implies),
            joined: [self.parts(), new.parts()].concat(),
            ..self.clone()
        }
    }
}

/// The entries of both, but none that another makes redundant, so that no fault is told twice.
fn join<T: Clone>(base: &[T], new: &[T], implies: fn(&T, &T) -> bool) -> Vec<T> {
    let needed = |entry: &&T, others: &[T]| !others.iter().any(|other| implies(other, entry));
    let mut joined: Vec<T> = base
        .iter()
        .filter(|entry| needed(entry, new))
        .cloned()
        .collect();
    let added: Vec<T> = new
        .iter()
        .filter(|entry| needed(entry, &joined))
        .cloned()
        .collect();
    joined.extend(added);
    joined
}

impl Tests {
    fn command_tightened_by(&self, new: &Self) -> Option<String> {
        match (&self.command, &new.command) {
            (Some(old), Some(new)) if runs_all_of(new, old) => Some(new.clone()),
            (old, new) => old.clone().or_else(|| new.clone()),
        }
    }
}

/// Whether `new` is `old`, spelled otherwise or with more commands that must pass after it.
pub(crate) fn runs_all_of(new: &str, old: &str) -> bool {
    let words = |command| shlex::split(command).unwrap_or_else(|| vec![command.to_owned()]);
    let (new_words, old_words) = (words(new), words(old));
    match new_words.strip_prefix(&old_words[..]) {
        Some([]) => true,
        Some([joint, rest @ ..]) => {
            let lets_off = |word: &String| word != "&&" && word.contains(['|', ';', '&']);
            joint == "&&" && !rest.iter().any(lets_off) && !new.trim().contains('\n')
        }
        None => false,
    }
}

impl TestScope {
    fn implies(&self, other: &Self) -> bool {
        runs_all_of(&self.command, &other.command) && self.paths.covers(&other.paths)
    }
}

impl Layer {
    fn implies(&self, other: &Self) -> bool {
        other
            .packages
            .iter()
            .all(|name| self.packages.contains(name))
            && self.from.covers(&other.from)
            && self.forbid.covers(&other.forbid)
    }
}

impl AlsoUpdate {
    fn implies(&self, other: &Self) -> bool {
        self.when.covers(&other.when) && other.require.covers(&self.require)
    }
}

impl Pattern {
    fn implies(&self, other: &Self) -> bool {
        self.finds_all_of(other) && self.place().covers(&other.place())
    }

    /// Whether it finds whatever `other` does in a file that both apply to.
    pub(crate) fn finds_all_of(&self, other: &Self) -> bool {
        self.code() == other.code()
            && self
                .language
                .is_none_or(|language| other.language == Some(language))
    }

    pub(crate) fn place(&self) -> Globs {
        let everywhere = || Globs::new(["**"]).unwrap_or_default();
        self.paths.clone().unwrap_or_else(everywhere)
    }
}
