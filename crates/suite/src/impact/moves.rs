//! The names of the modules and folders that a change has moved.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use sprag_grammars::testing::Op;
use sprag_graph::Side;
use sprag_syntax::suite::Term;

use super::words::names_in_text;
use crate::Change;
use crate::interpret::is_suite_file;

/// In bytes. A longer text is no path.
const MAX_PATH: usize = 200;

/// The names in the paths of the production files that went, and in those of the ones that came.
pub struct Moves([FxHashSet<Box<str>>; 2]);

impl Moves {
    pub fn of(change: &Change) -> Self {
        let paths = change.sources();
        let only_in = |side: &Side, other: &Side| {
            let is_own = |it: &&Arc<str>| !other.files.contains(it) && !is_suite_file(side, it);
            let names = paths.iter().filter(is_own).flat_map(|it| names_in_text(it));
            names.map(Box::from).collect()
        };
        Self([
            only_in(change.base, change.new),
            only_in(change.new, change.base),
        ])
    }

    /// Whether two names or paths differ in just such names.
    pub fn explain(&self, old: &Term, new: &Term) -> bool {
        let [went, came] = &self.0;
        let trades = |own: &str, other: &str, moved: &FxHashSet<Box<str>>| {
            let is_lone = |name: &&str| names_in_text(other).all(|it| it != *name);
            let mut lone = names_in_text(own).filter(is_lone).peekable();
            !moved.is_empty() && lone.peek().is_some() && lone.all(|it| moved.contains(it))
        };
        may_be_a_path(old)
            && may_be_a_path(new)
            && trades(&old.label, &new.label, went)
            && trades(&new.label, &old.label, came)
    }
}

fn may_be_a_path(value: &Term) -> bool {
    match value.op {
        Op::Text => value.label.len() < MAX_PATH && value.label.contains(['.', '/']),
        op => op == Op::Symbol,
    }
}
