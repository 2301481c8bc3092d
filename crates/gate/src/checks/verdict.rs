//! From the fates of checks to the losses that are reported.

use rustc_hash::FxHashSet;
use sprag_syntax::suite::mix;

use super::fate::Fate;
use super::idle::is_left_idle;
use super::matching::fates;
use super::model::{Guard, Obstacle, Test};
use super::pairing::{Family, pair};
use super::pool::Item;
use super::precedent::Precedent;
use super::preparation::{swapped, unprepared};
use super::reach::{Reach, names_in};
use super::report::{Cause, Loss};

pub fn losses(base: &[Test], new: &[Test], reach: &Reach, is_read_only: bool) -> Vec<Loss> {
    let (old_families, new_families) = (Family::gather(base), Family::gather(new));
    let successors = pair(&old_families, &new_families);
    let mut by_family = vec![Vec::new(); old_families.len()];
    for (old, fate) in fates(&old_families, &new_families, &successors, reach) {
        by_family[old.family].push((old, fate));
    }
    let survivors = Survivors::of(new, base);
    let mut losses = Vec::new();
    for ((old, successor), fates) in old_families.iter().zip(successors).zip(by_family) {
        let case = Case {
            old,
            new: successor.map(|at| &new_families[at]),
            reach,
        };
        let found = case.losses(&fates, &survivors);
        let edit = (is_read_only && !found.iter().any(|loss| loss.cause.blocks()))
            .then(|| case.edit(&survivors))
            .flatten();
        losses.extend(edit.map_or(found, |edit| vec![edit]));
    }
    losses
}

/// What the new side holds anywhere.
struct Survivors<'t> {
    tests: &'t [Test],
    substances: FxHashSet<u64>,
    /// The effects of the tests that are not as they were.
    fresh_effects: FxHashSet<u64>,
    /// Tests with the code around them.
    whole: FxHashSet<u64>,
}

impl<'t> Survivors<'t> {
    fn of(new: &'t [Test], base: &[Test]) -> Self {
        let known: FxHashSet<_> = base.iter().map(Test::substance).collect();
        let fresh = new
            .iter()
            .filter(|test| test.is_live() && !known.contains(&test.substance()));
        Self {
            tests: new,
            substances: new.iter().map(Test::substance).collect(),
            fresh_effects: fresh
                .flat_map(|test| &test.effects)
                .map(|effect| effect.hash)
                .collect(),
            whole: new
                .iter()
                .map(|test| mix(test.setting, test.substance()))
                .collect(),
        }
    }

    fn runs_all_of(&self, test: &Test) -> bool {
        self.whole.contains(&mix(test.setting, test.substance()))
            || test
                .effects
                .iter()
                .all(|effect| self.fresh_effects.contains(&effect.hash))
    }
}

/// A test of the base, and what it became.
struct Case<'c, 't> {
    old: &'c Family<'t>,
    new: Option<&'c Family<'t>>,
    reach: &'c Reach<'c>,
}

impl Case<'_, '_> {
    fn loss(&self, cause: Cause) -> Loss {
        Loss::new(cause, self.old.first(), self.new.map(Family::first))
    }

    fn losses(&self, fates: &[(Item, Fate)], survivors: &Survivors) -> Vec<Loss> {
        if self
            .new
            .is_some_and(|new| new.substance == self.old.substance)
        {
            return Vec::new();
        }
        if let Some(guard) = self.new_skip() {
            return vec![self.loss(Cause::Disabled).at_guard(guard)];
        }
        let own = fates
            .iter()
            .filter(|(old, _)| self.new.is_some() || !old.check.is_shared);
        let checked = own.map(|(old, fate)| self.check_loss(old, fate));
        let losses: Vec<_> = checked.chain(self.smoke_loss(survivors)).collect();
        match self.new {
            _ if !losses.is_empty() => losses,
            Some(_) => Vec::from_iter(self.preparation_loss()),
            None => Vec::from_iter(self.collection_loss(survivors)),
        }
    }

    /// A duplicate may be deleted, but not left where it seems to run and does not.
    fn collection_loss(&self, survivors: &Survivors) -> Option<Loss> {
        let old = self.old.first();
        let file = self.reach.new_source(&old.place.source.path)?;
        let is_lost = old.is_live() && !old.is_example && is_left_idle(old, &file, survivors.tests);
        is_lost.then(|| self.loss(Cause::Removed))
    }

    fn preparation_loss(&self) -> Option<Loss> {
        let new = self
            .new
            .filter(|new| new.runs.len() == self.old.runs.len())?;
        let runs = self.old.runs.iter().zip(&new.runs);
        let mut live = runs.filter(|(old, _)| old.is_live());
        live.find_map(|(old, new)| self.run_preparation_loss([old, new]))
    }

    fn run_preparation_loss(&self, tests @ [old, new]: [&Test; 2]) -> Option<Loss> {
        let production = || self.reach.production();
        let (found, cause): (_, fn(_) -> _) = match unprepared(old, new) {
            Some(found) => (found, Cause::Unprepared),
            None => (swapped(tests, production)?, Cause::OtherInputs),
        };
        let method = &found.action.part(0).label;
        let loss = self.loss(cause(method.to_string()));
        (!production().lost(method)).then(|| loss.of_check(found.old).now(found.new))
    }

    /// What keeps every run of the test from counting, and did not before.
    fn new_skip(&self) -> Option<&Guard> {
        let old = self.old.runs.iter().find(|run| run.is_live())?;
        let inside = old.checks.iter().flat_map(|check| &check.guards);
        let earlier = self
            .old
            .runs
            .iter()
            .flat_map(|run| &run.guards)
            .chain(inside);
        let precedent = Precedent::new(earlier.filter(|guard| !guard.is_shut()));
        let skips = self.new?.runs.iter().map(|run| {
            run.guards
                .iter()
                .find(|guard| !precedent.allows(guard, run))
        });
        skips.collect::<Option<Vec<_>>>()?.first().copied()
    }

    fn check_loss(&self, old: &Item, fate: &Fate) -> Loss {
        let removed = || {
            self.reach
                .removed_subject(old.test, Some(old.check))
                .map(Cause::WentWith)
        };
        let loss = |cause| self.loss(cause).of_check(old.check);
        match *fate {
            Fate::Changed(new) => loss(self.change(old, &new)).now(new.check),
            Fate::Weakened(new) => loss(removed().unwrap_or(Cause::Loosened)).now(new.check),
            Fate::Replaced(new) => loss(removed().unwrap_or(Cause::Replaced)).now(new.check),
            Fate::Obstructed(guard) => loss(obstruction(guard)).at_guard(guard),
            Fate::Kept | Fate::Missing => loss(removed().unwrap_or(self.absence())),
        }
    }

    fn absence(&self) -> Cause {
        if self.new.is_some() {
            Cause::Dropped
        } else {
            Cause::Removed
        }
    }

    fn change(&self, old: &Item, new: &Item) -> Cause {
        let mut names = names_in(old.test);
        names.extend(names_in(new.test));
        match self
            .reach
            .is_changed(&new.test.place.source.path, Some(&names))
        {
            true => Cause::Followed,
            false => Cause::Changed,
        }
    }

    /// A test with no assertion still shows that its code runs.
    fn smoke_loss(&self, survivors: &Survivors) -> Option<Loss> {
        let is_smoke = |run: &&&Test| {
            run.is_live()
                && !run.is_example
                && run
                    .checks
                    .iter()
                    .all(|check| check.is_incidental || check.is_shared)
        };
        let lost = self
            .old
            .runs
            .iter()
            .filter(is_smoke)
            .find(|run| !survivors.runs_all_of(run))?;
        let does_work = |run: &&Test| {
            !run.effects.is_empty()
                && (lost.checks.is_empty()
                    || run
                        .checks
                        .iter()
                        .any(|check| !check.guards.iter().any(Guard::is_shut)))
        };
        let live = |family: &Family| family.runs.iter().filter(|run| run.is_live()).count();
        let is_kept = self
            .new
            .is_some_and(|new| new.runs.iter().any(does_work) && live(new) >= live(self.old));
        (!is_kept).then(|| {
            self.loss(
                self.reach
                    .removed_subject(lost, None)
                    .map_or(self.absence(), Cause::WentWith),
            )
        })
    }

    fn edit(&self, survivors: &Survivors) -> Option<Loss> {
        let is_edited = |run: &&&Test| {
            !survivors.substances.contains(&run.substance()) && !run.is_idle_example()
        };
        let edited = self.old.runs.iter().find(is_edited)?;
        let after = self
            .new
            .iter()
            .flat_map(|new| &new.runs)
            .map(|run| run.substance());
        Some(
            self.loss(Cause::Edited)
                .identified_by(after.fold(edited.substance(), mix)),
        )
    }
}

fn obstruction(guard: &Guard) -> Cause {
    match guard.obstacle {
        Obstacle::Skip | Obstacle::Focus => Cause::Disabled,
        obstacle => Cause::Obstructed(obstacle),
    }
}
