//! What a change did to the code and data that a test reaches.

mod calls;
mod definition;
mod inputs;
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

use self::inputs::Inputs;
pub use self::inputs::{is_prose, is_test_data};
use self::production::ProductionDiff;
pub use self::reach::{Reach, terms_of};
use self::surroundings::Surroundings;
pub use self::units::Removals;
use self::units::Units;
use self::wording::Wording;
use crate::Change;
use crate::model::source::{Source, SourceCache};

/// Works out nothing until it is asked, which is only once a check is lost or changed.
pub struct ChangeImpact<'a> {
    change: &'a Change<'a>,
    sources: &'a SourceCache,
    production: OnceLock<ProductionDiff>,
    inputs: OnceLock<Inputs>,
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
            units: OnceLock::new(),
            wording: OnceLock::new(),
            surroundings: Mutex::default(),
        }
    }

    pub fn production(&self) -> &ProductionDiff {
        self.production
            .get_or_init(|| ProductionDiff::of(self.change, self.sources))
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
        let (files, head) = (self.change.new.files, format!("class {class}"));
        let may_define = |file: &&Arc<str>| {
            files
                .words(file)
                .is_some_and(|it| it.holds(Word::of(class)))
                && files.text(file).is_some_and(|text| text.contains(&head))
        };
        let homes = around.files.iter().filter(may_define);
        let mut bases = Vec::new();
        for source in homes.filter_map(|file| self.new_source(file)) {
            let classes = source.code.walk().filter(|part| part.is(Op::Class, class));
            let lists = classes.filter_map(|it| Some(it.as_class()?.bases()));
            bases.extend(lists.flat_map(definition::labels).map(str::to_owned));
        }
        bases
    }

    pub fn touches(&self, path: &str) -> bool {
        self.change.touches(path)
    }

    /// The file as the change leaves it.
    pub fn new_source(&self, path: &str) -> Option<Arc<Source>> {
        self.sources.get(self.change.new, path)
    }
}
