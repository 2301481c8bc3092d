//! The classes and constants of the code that a test file reaches, as the change leaves it.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use sprag_grammars::testing::Op;
use sprag_syntax::Word;
use sprag_syntax::suite::Term;

use super::surroundings::Surroundings;
use super::{ChangeImpact, definition};
use crate::model::source::Source;

pub struct Lookup<'i> {
    pub(super) impact: &'i ChangeImpact<'i>,
    pub(super) around: Arc<Surroundings>,
}

impl Lookup<'_> {
    /// Whether the class `narrow` derives from `wide`.
    pub fn derives(&self, narrow: &str, wide: &str) -> bool {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![narrow.to_owned()]);
        while let Some(name) = pending.pop() {
            if name == wide {
                return true;
            }
            if seen.insert(name.clone()) {
                pending.extend(self.around.bases.get(&name, || self.bases(&name)));
            }
        }
        false
    }

    fn bases(&self, class: &str) -> Vec<String> {
        let mut bases = Vec::new();
        for source in self.sources_with(class, &format!("class {class}")) {
            let classes = source.code.walk().filter(|part| part.is(Op::Class, class));
            let lists = classes.filter_map(|it| Some(it.as_class()?.bases()));
            bases.extend(lists.flat_map(definition::labels).map(str::to_owned));
        }
        bases
    }

    /// What each definition of `name` sets it to.
    pub fn constants(&self, name: &str) -> Vec<Term> {
        self.around.constants.get(name, || {
            let sources = self.sources_with(name, name).into_iter();
            let all = sources.flat_map(|it| definition::definitions(&it));
            let named = all.filter(|it| *it.name == *name && !it.is_import());
            let value = |code: &Term| code.unmarked().as_let().map(|it| it.value().clone());
            named
                .map(|it| value(&it.code).unwrap_or_default())
                .collect()
        })
    }

    /// The files that have the word `name` in the text `head`.
    fn sources_with(&self, name: &str, head: &str) -> Vec<Arc<Source>> {
        let files = self.impact.change.new.files;
        let may_define = |file: &&Arc<str>| {
            files.words(file).is_some_and(|it| it.holds(Word::of(name)))
                && files.text(file).is_some_and(|text| text.contains(head))
        };
        let homes = self.around.files.iter().filter(may_define);
        homes
            .filter_map(|file| self.impact.new_source(file))
            .collect()
    }
}
