//! Works out the commands that bring a function or a file within its limit.
//!
//! Each command is carried out on a [`Draft`] in memory, and the result is measured. So a command
//! that is advised is one that works, and its lines are those that the commands before it leave.

mod draft;
mod groups;
mod pieces;
mod table;

use sprag_syntax::measures::advice::Metric;
use sprag_syntax::measures::{Function, Outline};
use sprag_syntax::{Measures, Tree};

pub use self::draft::{Bounds, Draft, Identity, Step};
pub use self::pieces::ByHand;
use self::pieces::{Cut, Search};
pub use self::table::Table;

/// For one file. More would not fit a prompt; the next check gives the rest.
const MOST_STEPS: usize = 10;
const MOST_MOVES: usize = 3;
/// What a new function adds to its file, in logical lines, at most.
const OVERHEAD: u32 = 6;

pub fn value(function: &Function, metric: Metric) -> u32 {
    match metric {
        Metric::Complexity => function.complexity,
        Metric::Lines => function.lines,
    }
}

impl Draft<'_> {
    pub fn table(&self, function: &Function) -> Option<Table> {
        table::table(&self.tree, function)
    }

    /// Extracts until the function is at `allowed`. If commands do not get it there, it may give
    /// the lines to take out by hand. `file_allowed` is how long the file may be.
    pub fn shrink_function(
        &mut self,
        identity: &Identity,
        metric: Metric,
        allowed: u32,
        file_allowed: u32,
    ) -> Option<ByHand> {
        while self.steps.len() < MOST_STEPS {
            let tree = self.tree.clone();
            let outline = Outline::of(&tree);
            let function = identity.find(outline.functions())?;
            let now = value(function, metric);
            let excess = now.checked_sub(allowed).filter(|&it| it > 0)?;
            // A function can move to another file afterwards, and a method cannot.
            let is_crowded = outline.logical_lines().len() as u32 + OVERHEAD > file_allowed;
            let search = Search {
                draft: self,
                metric,
                excess,
                prefers_function: is_crowded || self.spare_methods == 0,
            };
            let found = search.run(&outline, &[function]);
            let helps = |measures: &Measures| {
                identity
                    .find(&measures.functions)
                    .is_some_and(|it| value(it, metric) < now)
            };
            let Some((tree, cut)) = found
                .cuts
                .into_iter()
                .find_map(|cut| Some((self.tried(&cut, helps)?, cut)))
            else {
                return found.by_hand.map(|it| it.1);
            };
            self.take(tree, cut);
        }
        None
    }

    /// The file after the cut, if the new function is within the bounds and the cut `helps`.
    fn tried(&self, cut: &Cut, helps: impl Fn(&Measures) -> bool) -> Option<Tree> {
        let tree = cut.tree(self)?;
        let (measures, name) = (Measures::of(&tree), self.next_name());
        let is_within = |it: &Function| {
            it.complexity <= self.bounds.complexity && it.lines <= self.bounds.function_lines
        };
        let is_sound = measures
            .functions
            .iter()
            .filter(|it| it.name.ends_with(&name))
            .all(is_within);
        (is_sound && helps(&measures)).then_some(tree)
    }

    fn take(&mut self, tree: Tree, cut: Cut) {
        self.spare_methods -= u32::from(cut.is_method);
        self.new_methods += u32::from(cut.is_method);
        self.record(tree, cut.step);
    }

    /// Moves declarations until the file is at `allowed`. It comes last, since it moves lines
    /// by a number that depends on the names.
    pub fn shrink_file(&mut self, allowed: u32) {
        while self.steps.len() < MOST_STEPS && self.loosen(allowed).is_some() {}
        for _ in 0..MOST_MOVES {
            let (now, tree) = (self.measures().lines, self.tree.clone());
            let best = (now > allowed).then(|| groups::Search::of(self, &tree).best(now - allowed));
            let Some((tree, step)) = best.flatten().filter(|it| Measures::of(&it.0).lines < now)
            else {
                return;
            };
            self.record(tree, step);
        }
    }

    /// Where too little can move, as in a file that is one class, makes a function that can.
    fn loosen(&mut self, allowed: u32) -> Option<()> {
        let (now, tree) = (self.measures().lines, self.tree.clone());
        let moved =
            groups::Search::of(self, &tree).best(now.checked_sub(allowed).filter(|&it| it > 0)?);
        let left = moved.map_or(now, |it| Measures::of(&it.0).lines);
        let excess = left.checked_sub(allowed).filter(|&it| {
            it > 0 && it <= self.bounds.function_lines && now - left < self.bounds.file_lines / 2
        })?;
        let outline = Outline::of(&tree);
        let functions = Vec::from_iter(
            outline
                .functions()
                .filter(|it| !it.top_level && !it.test_only && !it.name.contains("NAME_")),
        );
        let search = Search {
            draft: self,
            metric: Metric::Lines,
            excess,
            prefers_function: true,
        };
        let can_leave = |cut: Cut| {
            let tree = self.tried(&cut, |_| !cut.is_method)?;
            let lines = groups::Search::of(self, &tree).movable(&self.next_name())?;
            (Measures::of(&tree).lines < now + lines).then_some((tree, cut))
        };
        let (tree, cut) = search
            .run(&outline, &functions)
            .cuts
            .into_iter()
            .find_map(can_leave)?;
        self.take(tree, cut);
        Some(())
    }
}
