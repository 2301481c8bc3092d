//! The part of a change that one test reaches, and what that explains.

use std::sync::Arc;

use sprag_grammars::testing::{DRIVERS, Op};
use sprag_syntax::suite::Term;

use super::ChangeImpact;
use super::calls::Called;
use super::definition::{Definition, labels};
use super::surroundings::{Names, Surroundings};
use super::words::{self, Word, WordChange};
use crate::interpret::{is_suite_file, is_test_item};
use crate::model::Test;
use crate::model::source::file_name;

/// Code was reworked once this many names left or entered it. No rename and no lost branch comes
/// to that by itself.
pub(super) const REWORK_OF_CODE: usize = 16;

/// How far a test can see.
pub(super) enum Extent<'n> {
    /// It starts a program or a browser, which may run anything.
    Everything,
    /// Its imports do not tell what it runs, so all of its package counts beside them.
    Package,
    /// All of the files that it imports.
    Imported,
    /// The definitions of these names, in the files that it imports.
    Called(Called<'n>),
}

impl<'n> Extent<'n> {
    pub(super) fn of(impact: &ChangeImpact, around: &'n Surroundings, names: &Names) -> Self {
        if around.is_apart || DRIVERS.iter().any(|driver| names.contains(driver)) {
            return Self::Everything;
        }
        match around.called(impact, names) {
            Some(called) if DRIVERS.iter().any(|driver| called.contains(driver)) => Self::Package,
            Some(called) if imports_unseen(impact, around, names, &called) => Self::Package,
            Some(called) => Self::Called(called),
            None => Self::Package,
        }
    }

    /// For a test of which only the file is known.
    fn of_file(impact: &ChangeImpact, around: &'n Surroundings) -> Self {
        let source = impact.new_source(&around.path);
        let mut names = source.iter().flat_map(|it| labels(&it.code));
        if around.is_apart || names.any(|name| DRIVERS.contains(&name)) {
            Self::Everything
        } else if around.is_large() {
            Self::Package
        } else {
            Self::Imported
        }
    }

    pub(super) fn holds_file(&self, around: &Surroundings, path: &str) -> bool {
        match self {
            Self::Everything => true,
            Self::Package => {
                path.starts_with(&around.package)
                    || around.files.contains(path)
                    || around.programs.contains(path)
            }
            Self::Imported | Self::Called(_) => around.files.contains(path),
        }
    }

    fn holds(&self, around: &Surroundings, definition: &Definition) -> bool {
        self.holds_file(around, &definition.path) && self.calls(definition)
    }

    /// Whether it takes in a definition of one of its files.
    fn calls(&self, definition: &Definition) -> bool {
        match self {
            Self::Called(names) => definition.is_open || names.contains(&definition.name),
            Self::Everything | Self::Package | Self::Imported => true,
        }
    }
}

/// Whether the test imports a changed definition from a file that does not show where it gets that,
/// as a module does that loads its members on demand.
fn imports_unseen(
    impact: &ChangeImpact,
    around: &Surroundings,
    names: &Names,
    called: &Called,
) -> bool {
    let is_imported = |name: &str| {
        let source = impact.new_source(&around.path);
        let parts = source.iter().flat_map(|it| it.code.walk());
        parts
            .filter(|it| it.op == Op::Import)
            .flat_map(labels)
            .any(|it| it == name)
    };
    let changed = impact
        .production()
        .changed
        .iter()
        .filter(|it| it.owner.is_empty());
    let mut named = changed.map(|it| &*it.name).filter(|it| names.contains(it));
    named.any(|it| !called.has_home(it) && is_imported(it))
}

#[derive(Default)]
pub struct Reach<'a> {
    /// Code, data or a dependency that the test reaches has changed in meaning.
    pub is_changed: bool,
    /// A stub that the test calls, and that the change fills in.
    pub filled_stub: Option<&'a str>,
    /// How many names left or entered what the test reaches.
    pub size: usize,
    /// For each changed file in reach.
    words: Vec<&'a WordChange>,
}

impl Reach<'_> {
    pub fn lost(&self, word: &Word) -> bool {
        self.words.iter().any(|it| it.left.contains(word))
    }

    pub fn gained(&self, word: &Word) -> bool {
        self.words.iter().any(|it| it.entered.contains(word))
    }

    pub fn is_reworked(&self) -> bool {
        self.size >= REWORK_OF_CODE
    }

    /// How many of the names that left a test left what it reaches, and how many entered both.
    pub fn shares(&self, edit: &WordChange) -> [usize; 2] {
        let left = edit.left.iter().filter(|it| it.is_name() && self.lost(it));
        let entered = edit
            .entered
            .iter()
            .filter(|it| it.is_name() && self.gained(it));
        [left.count(), entered.count()]
    }

    pub fn explains_all(&self, edit: &WordChange) -> bool {
        !edit.is_empty()
            && edit.left.iter().all(|it| self.lost(it))
            && edit.entered.iter().all(|it| self.gained(it))
    }

    /// Whether one of the words that left a test, if any did, left what it reaches, and likewise
    /// for those that entered.
    pub fn explains(&self, edit: &WordChange) -> bool {
        !edit.is_empty()
            && (edit.left.is_empty() || edit.left.iter().any(|it| self.lost(it)))
            && (edit.entered.is_empty() || edit.entered.iter().any(|it| self.gained(it)))
    }
}

impl ChangeImpact<'_> {
    /// What the runs of one test in `path` reach.
    pub fn reach(&self, path: &Arc<str>, runs: &[&Test]) -> Reach<'_> {
        if self.is_idle() {
            return Reach::default();
        }
        let (around, names) = (self.surroundings(path), names_in(runs));
        let extent = Extent::of(self, &around, &names);
        let is_called = |stub: &&Definition| match extent {
            Extent::Called(_) => extent.holds(&around, stub),
            _ => names.contains(&*stub.name) && around.files.contains(&stub.path),
        };
        let stub = self.production().filled_stubs.iter().find(is_called);
        let reach = self.within(&around, &extent, true);
        Reach {
            filled_stub: stub.map(|it| &*it.name),
            is_changed: reach.is_changed || self.spells_an_input(runs),
            ..reach
        }
    }

    /// Whether the runs put together the name of a changed file, which their source need not hold.
    fn spells_an_input(&self, runs: &[&Test]) -> bool {
        let terms = words::parts(runs.iter().flat_map(|run| terms_of(run)));
        let texts = terms.filter(|it| it.op == Op::Text && it.label.contains('.'));
        let names = Names::from_iter(texts.map(|it| file_name(&it.label)));
        let mut inputs = self.inputs().all.iter();
        inputs.any(|it| names.contains(file_name(&it.path)))
    }

    /// What any test in `path` reaches.
    pub fn reach_of_file(&self, path: &Arc<str>, counts_test_data: bool) -> Reach<'_> {
        if self.is_idle() {
            return Reach::default();
        }
        let around = self.surroundings(path);
        self.within(&around, &Extent::of_file(self, &around), counts_test_data)
    }

    fn is_idle(&self) -> bool {
        self.production().changed.is_empty() && self.inputs().all.is_empty()
    }

    fn within(&self, around: &Surroundings, extent: &Extent, counts_test_data: bool) -> Reach<'_> {
        let (production, inputs) = (self.production(), self.inputs());
        let code = self
            .wording()
            .by_file
            .iter()
            .filter(|(path, _)| extent.holds_file(around, path));
        let files = self.wording().sizes.iter();
        let files = files.filter(|(path, _)| extent.holds_file(around, path));
        let reached = files.flat_map(|it| it.1).filter(|it| extent.calls(&it.0));
        let mut reach = Reach {
            size: reached.map(|it| it.1).sum(),
            is_changed: production.changed.iter().any(|it| extent.holds(around, it)),
            filled_stub: None,
            words: code.map(|(_, words)| words).collect(),
        };
        let named = around
            .named_inputs
            .get_or_init(|| inputs.named_in(self.change, around));
        let counted = inputs
            .all
            .iter()
            .enumerate()
            .filter(|(_, it)| counts_test_data || !it.is_test_data);
        for (at, input) in counted {
            if named.contains(&at) {
                reach.is_changed = true;
                reach.size += input.words(self.change).size();
            }
            // A file that nothing is seen to name counts only through its words.
            let may_be_read = !input.is_prose() || around.files.is_empty();
            if named.contains(&at) || may_be_read && extent.holds_file(around, &input.path) {
                reach.words.push(input.words(self.change));
            }
        }
        reach
    }

    /// The words that left the test code of `path`, and those that entered it.
    pub fn edit_of_tests(&self, path: &Arc<str>) -> Arc<WordChange> {
        let words = |side| {
            let source = self.sources.get(side, path);
            let is_test = |it: &&Term| {
                source
                    .as_ref()
                    .is_some_and(|source| is_test_item(source.language, it))
            };
            let code = source.iter().map(|it| &it.code);
            let tests: Vec<_> = match is_suite_file(side, path) {
                true => code.collect(),
                false => code.flat_map(|it| &it.parts).filter(is_test).collect(),
            };
            Vec::from_iter(
                tests
                    .into_iter()
                    .flat_map(Term::walk)
                    .flat_map(words::in_label),
            )
        };
        let between = || {
            Arc::new(WordChange::between(
                words(self.change.base),
                words(self.change.new),
            ))
        };
        self.wording().of_tests.get(path, between)
    }
}

pub(super) fn names_in<'t>(runs: &[&'t Test]) -> Names<'t> {
    let context = runs.first().into_iter().flat_map(|run| &*run.context);
    let terms = runs.iter().flat_map(|run| terms_of(run)).chain(context);
    let names = words::parts(terms).filter(|it| matches!(it.op, Op::Symbol | Op::Member | Op::Map));
    names.map(|it| &*it.label).collect()
}

/// All that a run does and checks.
pub fn terms_of(run: &Test) -> impl Iterator<Item = &Term> {
    let claims = run.checks.iter().map(|check| &check.claim);
    let sides = claims.flat_map(|claim| [&claim.subject, &claim.expected]);
    run.effects.iter().chain(sides)
}
