//! A suite as the comparison sees it: tests, their checks, and what stands in their way.

mod builtin;
pub mod claim;
pub mod drawn;
pub mod expectation;
pub mod meaning;
pub mod package;
mod reading;
pub mod source;
pub mod value;

use std::fmt;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use sprag_grammars::testing::Op;
use sprag_syntax::suite::{Term, mix};

use self::claim::Claim;
use self::source::Source;
use self::value::{spine, truth};

/// One run of a test: a table has one for each row.
pub struct Test {
    pub place: Place,
    /// With the groups around it.
    pub name: String,
    pub is_example: bool,
    /// Stands for the body of its function, as it is written.
    pub body: u64,
    /// What decides whether it runs at all.
    pub conditions: Vec<PathCondition>,
    pub checks: Vec<Check>,
    /// The calls that it makes to code outside the suite, in order.
    pub effects: Vec<Term>,
    /// How many of the first come from the hooks of other files, which set the scene for any test.
    pub ambient_effects: usize,
    /// Those that are statements, and whose unknown code holds the runner's context and so can fail it.
    pub harness_calls: Vec<(Term, Place)>,
    pub caught: Vec<Caught>,
    /// Stands for what the code around it did before it was defined.
    pub setup_hash: u64,
    /// The calls that its file makes outside any test.
    pub context: Arc<[Term]>,
    /// The budgets that reading it, or its file's top level, has spent.
    pub spent: Vec<Budget>,
}

/// Some of a test's effects, whose errors it lets go.
#[derive(Clone)]
pub struct Caught {
    pub effects: Range<usize>,
    pub by: PathCondition,
}

/// A limit on the interpreter's work. A test that spends one is read in less detail.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Budget {
    Range,
    Helper,
    Rows,
    Steps,
    Depth,
}

impl fmt::Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Range => "a range is too long to spell out, so its ranges are compared whole",
            Self::Helper => "a helper takes too many steps, so its depths are read in less detail",
            Self::Rows => "its tables give too many rows, so they are not multiplied",
            Self::Steps => "it takes too many steps, so it is read in less detail",
            Self::Depth => "its calls nest too deeply, so it is read in less detail",
        })
    }
}

impl Test {
    /// The name under which the checks that a file makes outside any test are kept.
    pub const TOP_LEVEL: &str = "top level";

    pub fn is_top_level(&self) -> bool {
        self.name == Self::TOP_LEVEL && self.body == 0
    }

    pub fn is_live(&self) -> bool {
        !self.conditions.iter().any(PathCondition::is_never_true)
    }

    /// Its name without the groups around it.
    pub fn title(&self) -> &str {
        self.name
            .rsplit(['>', ':'])
            .next()
            .unwrap_or_default()
            .trim()
    }

    pub fn answers_to(&self, name: &Term) -> bool {
        name.op == Op::Text
            && (name.label.ends_with(self.title()) || self.name.contains(&*name.label))
    }

    /// Those that it means as checks, and that no hook makes for it.
    pub fn own_checks(&self) -> impl Iterator<Item = &Check> {
        let checks = self.checks.iter();
        checks.filter(|it| !it.is_incidental && !it.is_shared)
    }

    /// An example that asserts nothing is documentation, not a test.
    pub fn is_idle_example(&self) -> bool {
        self.is_example && self.checks.iter().all(|check| check.is_incidental)
    }

    /// Whether `check` is written twice, with no other call between that could sway it.
    pub fn repeats(&self, check: &Check) -> bool {
        let is_repeat =
            |it: &&Check| it.written == check.written && it.place.lines != check.place.lines;
        let mut repeats = self.checks.iter().filter(is_repeat);
        repeats.any(|repeat| check.is_next_to(repeat, self))
    }

    /// Whether `check` holds a state against what it was before the test did something else.
    pub fn checks_unchanged(&self, check: &Check) -> bool {
        let subject = &check.claim.subject;
        let effects = &self.effects[..check.effects_before.min(self.effects.len())];
        let call = spine(subject).find(|it| it.op == Op::Call);
        let mut since = effects.iter().skip_while(|it| Some(*it) != call);
        *subject == check.claim.expected && since.any(|it| !subject.contains(it))
    }

    /// The claims that the assertion of `check` makes at once, its own among them.
    pub fn claims_with(&self, check: &Check) -> impl Iterator<Item = &Claim> {
        let is_part =
            move |it: &&Check| it.history == check.history && it.place.lines == check.place.lines;
        self.checks.iter().filter(is_part).map(|it| &it.claim)
    }

    /// What lets an error of `call` go, where that is first made.
    pub fn handler_of(&self, call: &Term) -> Option<&PathCondition> {
        let at = self.effects.iter().position(|it| it == call)?;
        let caught = self.caught.iter().find(|it| it.effects.contains(&at));
        caught.map(|it| &it.by)
    }

    /// Equal for tests that do and check the same, whatever their names, layout and place.
    pub fn content_hash(&self) -> u64 {
        let effects = self.effects.iter().map(|effect| effect.hash);
        let checks = self.checks.iter().map(Check::key);
        effects
            .chain(checks)
            .chain(self.conditions.iter().map(PathCondition::key))
            .chain(self.caught.iter().map(|it| it.effects.start as u64))
            .fold(0, mix)
    }
}

#[derive(Clone)]
pub struct Check {
    pub claim: Claim,
    /// Beside those of its test.
    pub conditions: Vec<PathCondition>,
    /// Stands for what the test did before it.
    pub history: u64,
    pub effects_before: usize,
    pub place: Place,
    /// Stands for the assertion as it is written.
    pub written: u64,
    /// Both its sides are written alike. Two that only read alike may be taken at different times.
    pub has_one_side: bool,
    /// It follows from a call such as `unwrap`, which no one need have meant as a check.
    pub is_incidental: bool,
    /// No table says what its assertion means.
    pub is_unknown: bool,
    /// A hook makes it, around other tests too.
    pub is_shared: bool,
    /// It is made after the test's own steps, wherever it is written.
    pub is_in_teardown: bool,
    /// Its source does not show its values, which come from a table or a caller.
    pub is_indirect: bool,
}

impl Check {
    /// Whether `test` does nothing between the two but read their sides.
    pub fn is_next_to(&self, other: &Self, test: &Test) -> bool {
        let is_read = |it| self.claim.has_side_with(it) || other.claim.has_side_with(it);
        let (one, other) = (self.effects_before, other.effects_before);
        test.effects[one.min(other)..one.max(other)]
            .iter()
            .all(is_read)
    }

    /// Stands for what it asks, when, and under which conditions.
    fn key(&self) -> u64 {
        let traits = [self.claim.subject.op == Op::Await, self.has_one_side].map(u64::from);
        let conditions = self.conditions.iter().map(PathCondition::key);
        conditions
            .chain(traits)
            .fold(mix(self.claim.key(), self.effects_before as u64), mix)
    }
}

#[derive(Clone)]
pub struct Place {
    pub source: Arc<Source>,
    pub lines: RangeInclusive<u32>,
}

impl Place {
    pub fn first_line(self) -> Self {
        let line = *self.lines.start();
        Self {
            lines: line..=line,
            ..self
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ConditionKind {
    Skip,
    Focus,
    Branch,
    /// In a function that other code may or may not call.
    Callback,
    Swallowed,
    Unawaited,
    Mocked,
}

/// A check can fail its test only if all its path conditions hold.
#[derive(Clone)]
pub struct PathCondition {
    pub kind: ConditionKind,
    pub condition: Term,
    /// Stands for a condition as it is written, or for the call that was given the callback.
    pub written: u64,
    pub place: Place,
}

impl PathCondition {
    pub fn new(kind: ConditionKind, condition: Term, place: Place) -> Self {
        Self {
            kind,
            condition,
            written: 0,
            place,
        }
    }

    pub fn is_never_true(&self) -> bool {
        truth(&self.condition) == Some(false)
    }

    fn key(&self) -> u64 {
        mix(self.kind as u64, self.condition.hash)
    }
}
