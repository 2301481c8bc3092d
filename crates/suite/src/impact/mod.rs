//! What a change did to the code and data that a test reaches.

mod calls;
pub mod definition;
mod inputs;
mod moves;
mod pins;
pub mod production;
mod reach;
pub mod selection;
mod surroundings;
pub mod unchanged;
mod units;
mod wording;
pub mod words;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_grammars::testing::Op;
use sprag_syntax::Word;
use sprag_syntax::suite::Term;

pub use self::calls::is_under_test;
use self::inputs::Inputs;
pub use self::inputs::{is_prose, is_test_data};
use self::moves::Moves;
use self::production::ProductionDiff;
pub use self::reach::{Reach, terms_of};
use self::surroundings::Surroundings;
pub use self::units::Removals;
use self::units::Units;
use self::wording::Wording;
use crate::Change;
use crate::interpret::tests_of;
use crate::model::source::{Source, SourceCache};
use crate::model::{Place, Test};

/// Works out nothing until it is asked, which is only once a check is lost or changed.
pub struct ChangeImpact<'a> {
    change: &'a Change<'a>,
    sources: &'a SourceCache,
    production: OnceLock<ProductionDiff>,
    inputs: OnceLock<Inputs>,
    moves: OnceLock<Moves>,
    units: OnceLock<Units>,
    wording: OnceLock<Wording>,
    surroundings: Mutex<FxHashMap<Arc<str>, Arc<Surroundings>>>,
}

impl<'a> ChangeImpact<'a> {
    pub fn new(change: &'a Change<'a>, sources: &'a SourceCache) -> Self {
        Self {
            change,
            sources,
            production: OnceLock::new(),
            inputs: OnceLock::new(),
            moves: OnceLock::new(),
            units: OnceLock::new(),
            wording: OnceLock::new(),
            surroundings: Mutex::default(),
        }
    }

    pub fn production(&self) -> &ProductionDiff {
        self.production
            .get_or_init(|| ProductionDiff::of(self.change, self.sources))
    }

    pub fn moves(&self) -> &Moves {
        self.moves.get_or_init(|| Moves::of(self.change))
    }

    /// All the tests that `path` had, but for the examples that are as they were.
    pub fn base_tests(&self, path: &str) -> Vec<Test> {
        let settled = selection::settled_examples(self.change, self.sources, path);
        tests_of(self.change.base, self.sources, path, &settled)
    }

    fn wording(&self) -> &Wording {
        self.wording.get_or_init(|| Wording::of(self.production()))
    }

    fn inputs(&self) -> &Inputs {
        self.inputs.get_or_init(|| Inputs::of(self.change))
    }

    fn units(&self) -> &Units {
        self.units
            .get_or_init(|| Units::of(self.change, self.production()))
    }

    fn surroundings(&self, path: &Arc<str>) -> Arc<Surroundings> {
        let lock = || {
            self.surroundings
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        if let Some(known) = lock().get(path) {
            return known.clone();
        }
        let found = Arc::new(Surroundings::of(self.change, path));
        lock().entry(path.clone()).or_insert(found).clone()
    }

    /// Whether the code that `path` reaches derives the class `narrow` from `wide`.
    pub fn derives(&self, path: &Arc<str>, narrow: &str, wide: &str) -> bool {
        let around = self.surroundings(path);
        let (mut seen, mut pending) = (FxHashSet::default(), vec![narrow.to_owned()]);
        while let Some(name) = pending.pop() {
            if name == wide {
                return true;
            }
            if seen.insert(name.clone()) {
                pending.extend(around.bases.get(&name, || self.bases(&around, &name)));
            }
        }
        false
    }

    fn bases(&self, around: &Surroundings, class: &str) -> Vec<String> {
        let mut bases = Vec::new();
        for source in self.sources_with(around, class, &format!("class {class}")) {
            let classes = source.code.walk().filter(|part| part.is(Op::Class, class));
            let lists = classes.filter_map(|it| Some(it.as_class()?.bases()));
            bases.extend(lists.flat_map(definition::labels).map(str::to_owned));
        }
        bases
    }

    /// What each definition of `name` in the code that `path` reaches sets it to.
    pub fn constants(&self, path: &Arc<str>, name: &str) -> Vec<Term> {
        let around = self.surroundings(path);
        around.constants.get(name, || {
            let sources = self.sources_with(&around, name, name).into_iter();
            let all = sources.flat_map(|it| definition::definitions(&it));
            let named = all.filter(|it| *it.name == *name && !it.is_import());
            let value = |code: &Term| code.unmarked().as_let().map(|it| it.value().clone());
            named
                .map(|it| value(&it.code).unwrap_or_default())
                .collect()
        })
    }

    /// The files in reach that have the word `name` in the text `head`, as the change leaves them.
    fn sources_with(&self, around: &Surroundings, name: &str, head: &str) -> Vec<Arc<Source>> {
        let files = self.change.new.files;
        let may_define = |file: &&Arc<str>| {
            files.words(file).is_some_and(|it| it.holds(Word::of(name)))
                && files.text(file).is_some_and(|text| text.contains(head))
        };
        let homes = around.files.iter().filter(may_define);
        homes.filter_map(|file| self.new_source(file)).collect()
    }

    pub fn touches(&self, path: &str) -> bool {
        self.change.touches(path)
    }

    /// `place` with all the code of its file. Of a Go helper's file, only parts have been read.
    pub fn in_whole_base(&self, place: &Place) -> Place {
        let whole = self.sources.get(self.change.base, &place.source.path);
        Place {
            source: whole.unwrap_or_else(|| place.source.clone()),
            lines: place.lines.clone(),
        }
    }

    /// The file as the change leaves it.
    pub fn new_source(&self, path: &str) -> Option<Arc<Source>> {
        self.sources.get(self.change.new, path)
    }
}
