//! What a test is given by name: the values of its row, its fixtures and the fields of `self`.

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_syntax::suite::{Label, Term};

/// The values of fixtures, and the fields of `self`.
pub type Made = FxHashMap<String, Term>;

#[derive(Clone, Default)]
pub struct Given {
    row: FxHashMap<String, Term>,
    /// These hide the row's.
    made: Made,
    /// The names that were looked for in the row, found or not.
    asked: FxHashSet<Label>,
}

impl Given {
    pub fn of_row(values: impl IntoIterator<Item = (String, Term)>) -> Self {
        Self {
            row: values.into_iter().collect(),
            ..Self::default()
        }
    }

    pub fn get(&mut self, name: &str) -> Option<Term> {
        if let Some(value) = self.made.get(name) {
            return Some(value.clone());
        }
        self.asked.insert(name.into());
        self.row.get(name).cloned()
    }

    pub fn set(&mut self, name: &str, value: Term) {
        self.made.insert(name.to_owned(), value);
    }

    pub fn take(&mut self, name: &str) -> Option<Term> {
        self.made.remove(name)
    }

    pub fn made(&self) -> Made {
        self.made.clone()
    }

    /// Takes back what was set anew since it had made the `earlier` values.
    pub fn restore(&mut self, earlier: Made) {
        self.made.extend(earlier);
    }

    pub fn is_in_row(&self, name: &str) -> bool {
        self.row.contains_key(name)
    }

    /// Whether the row of `other` holds a name that was looked for here.
    pub fn depends_on_row_of(&self, other: &Self) -> bool {
        other.row.keys().any(|it| self.asked.contains(&**it))
    }

    pub fn take_row_from(&mut self, other: Self) {
        self.row = other.row;
    }
}
