//! The budgets of one test, or of a file's top level.
//!
//! Spending one never ends in a verdict: the test is read again in less detail, as
//! [`floor`](super::floor) describes.

use rustc_hash::FxHashSet;
use sprag_syntax::suite::Term;

use super::distance::Distance;
use crate::model::Budget;

const MAX_STEPS: u64 = 200_000;
/// What each row of a table adds to that.
const STEPS_PER_ROW: u64 = 2_000;
/// What each function adds when it first runs, since a test with many subtests is long, not costly.
const STEPS_PER_FUNCTION: u64 = 5_000;
/// Rows are then no longer multiplied, so what remains is the length of the tables.
const MAX_STEPS_ROW_BY_ROW: u64 = 5 * MAX_STEPS;
/// Reading code as it is written takes a few steps for each term, so this bounds only a fault.
const MAX_STEPS_AS_WRITTEN: u64 = 10 * MAX_STEPS;
const MAX_DEPTH: u32 = 200;

/// How closely a test is read, from most to least.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Detail {
    #[default]
    Full,
    /// No range is spelled out, since one of them is too long.
    WholeRanges,
    /// What lies far from the test's file is read as written.
    NearHelpers,
    /// Each row of a loop or a table runs once, with a symbol for the rows of the others.
    RowByRow,
    /// Each loop, table and helper runs once, on symbols.
    AsWritten,
}

impl Detail {
    fn after_a_stop(self, has_rows: bool) -> Self {
        match has_rows && self < Self::RowByRow {
            true => Self::RowByRow,
            false => Self::AsWritten,
        }
    }
}

/// What has been spelled out so far, which less detail would read otherwise.
#[derive(Clone, Default)]
pub struct Spelled {
    pub has_range: bool,
    pub has_loop: bool,
}

#[derive(Clone, Default)]
pub struct Effort {
    pub detail: Detail,
    pub steps: u64,
    /// How many rows share the steps.
    pub rows: u64,
    pub depth: u32,
    pub distance: Distance,
    /// How many spelled-out loops and tables stand around the present statement.
    pub loops: u32,
    /// How many more times it runs because of the ranges among them.
    pub repeats: usize,
    pub spelled: Spelled,
    /// Row by row: the items of each loop that has run outside any row, by their hash.
    pub known_loops: FxHashSet<u64>,
    /// Row by row: a row is running, so the other tables give their symbol.
    pub is_in_row: bool,
    /// As written: how many loops stand around the present statement.
    pub nesting: u32,
    pub spent: Vec<Budget>,
    /// Nothing more is evaluated.
    pub is_stopped: bool,
    /// The functions that have run or wait to, by their code and line.
    entered: FxHashSet<(u64, u32)>,
    /// As written: the functions that wait.
    pub deferred: Vec<Term>,
}

impl Effort {
    pub fn at(detail: Detail) -> Self {
        Self {
            detail,
            ..Self::default()
        }
    }

    /// Of the present statement.
    pub fn detail_here(&self) -> Detail {
        match self.detail >= Detail::NearHelpers && self.distance.is_far() {
            true => Detail::AsWritten,
            false => self.detail,
        }
    }

    pub fn is_as_written(&self) -> bool {
        self.detail_here() == Detail::AsWritten
    }

    /// Notes that `function` runs, and says whether that is for the first time.
    pub fn enter(&mut self, function: &Term) -> bool {
        self.entered
            .insert((function.hash, *function.lines().start()))
    }

    pub fn has_entered(&self, function: &Term) -> bool {
        self.entered
            .contains(&(function.hash, *function.lines().start()))
    }

    /// Whether there is room for one more step.
    pub fn step(&mut self) -> bool {
        let added = STEPS_PER_ROW * self.rows + STEPS_PER_FUNCTION * self.entered.len() as u64;
        let most = match self.detail {
            Detail::Full | Detail::WholeRanges | Detail::NearHelpers => MAX_STEPS + added,
            Detail::RowByRow => MAX_STEPS_ROW_BY_ROW + added,
            Detail::AsWritten => MAX_STEPS_AS_WRITTEN,
        };
        self.steps += 1;
        if self.steps > most {
            self.spend(Budget::Steps);
        }
        if self.detail < Detail::NearHelpers && self.distance.step() {
            self.spend(Budget::Helper);
        }
        if self.depth > MAX_DEPTH {
            self.spend(Budget::Depth);
        }
        !self.is_stopped
    }

    pub fn spend(&mut self, budget: Budget) {
        if !self.spent.contains(&budget) {
            self.spent.push(budget);
        }
        self.is_stopped |= budget != Budget::Range;
    }

    /// Counts the work of `other` as done here too.
    pub fn add(&mut self, other: &Self) {
        self.steps += other.steps;
        self.spelled.has_range |= other.spelled.has_range;
        self.spelled.has_loop |= other.spelled.has_loop;
        self.entered.extend(&other.entered);
    }

    /// The detail that this code can be read in.
    pub fn affordable(&self) -> Detail {
        let has_rows = self.spelled.has_loop || self.rows > 1 || self.spent.contains(&Budget::Rows);
        if self.detail < Detail::NearHelpers && self.spent.contains(&Budget::Helper) {
            Detail::NearHelpers
        } else if self.is_stopped {
            self.detail.after_a_stop(has_rows)
        } else if self.spent.is_empty() {
            self.detail
        } else {
            self.detail.max(Detail::WholeRanges)
        }
    }

    /// A fresh start in less detail, if that would read the code otherwise.
    pub fn retry(&self) -> Option<Self> {
        let detail = self.affordable();
        (detail > self.detail && (self.is_stopped || self.spelled.has_range)).then(|| Self {
            spent: self.spent.clone(),
            ..Self::at(detail)
        })
    }
}
