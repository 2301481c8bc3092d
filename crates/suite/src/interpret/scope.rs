//! Names and their values.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use sprag_syntax::suite::{Label, Term, mix};

use crate::model::PathCondition;

pub type ScopeId = usize;

#[derive(Default)]
struct Scope {
    parent: Option<ScopeId>,
    values: FxHashMap<Label, Term>,
    /// Scopes all of whose names are seen here too.
    included: Vec<ScopeId>,
    opened_under: Conditions,
}

/// Stands for the path conditions at some time.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Conditions {
    count: usize,
    /// Stands for the innermost.
    last: u64,
}

impl Conditions {
    pub fn of(all: &[PathCondition]) -> Self {
        let key = |it: &PathCondition| mix(it.condition.hash, u64::from(*it.place.lines.start()));
        Self {
            count: all.len(),
            last: all.last().map_or(0, key),
        }
    }
}

/// Scope 0 is empty.
pub struct Scopes {
    all: Vec<Scope>,
    /// While a test runs: what it overwrote, so that the next starts afresh.
    pub journal: Option<Vec<Overwritten>>,
    /// Those before this one may serve many tests.
    kept: ScopeId,
}

/// A name with a value that it was given.
pub type Write = (ScopeId, Label, Term);

pub struct Writes(Vec<Write>);

type Overwritten = (ScopeId, Label, Option<Term>);

impl Default for Scopes {
    fn default() -> Self {
        Self {
            all: vec![Scope::default()],
            journal: None,
            kept: 0,
        }
    }
}

impl Scopes {
    pub fn open(&mut self, parent: Option<ScopeId>, opened_under: Conditions) -> ScopeId {
        self.all.push(Scope {
            parent,
            opened_under,
            ..Scope::default()
        });
        self.all.len() - 1
    }

    pub fn include(&mut self, scope: ScopeId, other: ScopeId) {
        self.all[scope].included.push(other);
    }

    /// How many of the `present` conditions stood when `scope` was opened. A closure can keep a
    /// scope beyond the end of those.
    pub fn conditions_at(&self, scope: ScopeId, present: &[PathCondition]) -> usize {
        let then = self.all[scope].opened_under;
        let still_stand = present.get(..then.count).map(Conditions::of) == Some(then);
        if still_stand { then.count } else { 0 }
    }

    pub fn own(&self, scope: ScopeId, name: &str) -> Option<&Term> {
        self.all[scope].values.get(name)
    }

    /// `scope`, then those that it includes, however indirectly.
    pub fn with_included(&self, scope: ScopeId) -> SmallVec<[ScopeId; 16]> {
        let (mut found, mut next) = (SmallVec::<[_; 16]>::from_slice(&[scope]), 0);
        while let Some(&scope) = found.get(next) {
            for other in &self.all[scope].included {
                if !found.contains(other) {
                    found.push(*other);
                }
            }
            next += 1;
        }
        found
    }

    /// The scope that gives `name` to `scope`, without looking outward.
    fn provider(&self, scope: ScopeId, name: &str) -> Option<ScopeId> {
        let has = |scope: &ScopeId| self.own(*scope, name).is_some();
        if has(&scope) {
            return Some(scope);
        }
        self.all[scope].included.first()?;
        self.with_included(scope).into_iter().find(has)
    }

    pub fn member(&self, scope: ScopeId, name: &str) -> Option<&Term> {
        self.own(self.provider(scope, name)?, name)
    }

    pub fn outward(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self.all[scope].parent)
    }

    pub fn owner(&self, scope: ScopeId, name: &str) -> Option<ScopeId> {
        self.outward(scope)
            .find_map(|scope| self.provider(scope, name))
    }

    pub fn lookup(&self, scope: ScopeId, name: &str) -> Option<&Term> {
        self.own(self.owner(scope, name)?, name)
    }

    /// In no order.
    pub fn values(&self, scope: ScopeId) -> impl Iterator<Item = (&Label, &Term)> {
        self.all[scope].values.iter()
    }

    /// Sorted by name.
    pub fn entries(&self, scope: ScopeId) -> Vec<(Label, Term)> {
        let mut entries: Vec<_> = self.all[scope].values.clone().into_iter().collect();
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        entries
    }

    pub fn set(&mut self, scope: ScopeId, name: &str, value: Term) {
        let earlier = self.all[scope].values.insert(name.into(), value);
        if let Some(journal) = &mut self.journal {
            journal.push((scope, name.into(), earlier));
        }
    }

    /// How many have been opened.
    pub fn count(&self) -> usize {
        self.all.len()
    }

    /// What the running test has set so far. The scopes from `first` on are its own, and simply
    /// stay as they are now.
    pub fn keep_writes(&mut self, first: ScopeId) -> Writes {
        let first = first.max(std::mem::replace(&mut self.kept, self.all.len()));
        if let Some(journal) = &mut self.journal {
            journal.retain(|(scope, ..)| *scope < first);
        }
        let names = self.journal.iter().flatten();
        let write = |(scope, name, _): &Overwritten| {
            Some((*scope, name.clone(), self.own(*scope, name)?.clone()))
        };
        Writes(names.filter_map(write).collect())
    }

    pub fn repeat(&mut self, writes: &Writes) {
        for (scope, name, value) in &writes.0 {
            self.set(*scope, name, value.clone());
        }
    }

    /// Gives the names that were set anew, since the journal had this length, their values of that
    /// time. Gives what they held instead.
    pub fn undo_since(&mut self, length: usize) -> Vec<Write> {
        let entries = self
            .journal
            .iter()
            .flat_map(|it| it.get(length..))
            .flatten();
        let mut seen = FxHashSet::default();
        let firsts = entries.filter(|(scope, name, _)| seen.insert((*scope, name)));
        let earlier =
            firsts.filter_map(|(scope, name, was)| Some((*scope, name.clone(), was.clone()?)));
        let earlier = Vec::from_iter(earlier);
        let undo = |(scope, name, was): Write| {
            let now = self.own(scope, &name).cloned().unwrap_or_default();
            self.set(scope, &name, was);
            (scope, name, now)
        };
        earlier.into_iter().map(undo).collect()
    }

    pub fn roll_back(&mut self) {
        for (scope, name, earlier) in self.journal.take().into_iter().flatten().rev() {
            let values = &mut self.all[scope].values;
            match earlier {
                Some(value) => values.insert(name, value),
                None => values.remove(&name),
            };
            // A file's tests open many thousands of scopes.
            if values.is_empty() {
                values.shrink_to_fit();
            }
        }
    }
}
