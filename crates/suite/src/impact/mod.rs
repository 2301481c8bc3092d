//! What a change did to the code and data that a test reaches.

mod calls;
pub mod definition;
mod inputs;
mod lookup;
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

use rustc_hash::FxHashMap;

pub use self::calls::is_under_test;
use self::inputs::Inputs;
pub use self::inputs::{is_prose, is_test_data};
use self::lookup::Lookup;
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

    pub fn lookup(&self, path: &Arc<str>) -> Lookup<'_> {
        Lookup {
            impact: self,
            around: self.surroundings(path),
        }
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
