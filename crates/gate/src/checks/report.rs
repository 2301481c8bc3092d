//! Losses, and the findings that tell of them.

use std::collections::BTreeMap;
use std::sync::Arc;

use sprag_syntax::suite::mix;

use super::model::{Check, Guard, Obstacle, Test};
use crate::{Finding, Rule, Severity, Spot};

/// A finding shows this many losses, and counts the rest.
const MAX_SHOWN: usize = 3;
/// With more tests than this hit in the same way, a file gets one finding for all.
const MAX_FINDINGS: usize = 5;
/// A longer check is harder to know with its values filled in than as it is written.
const MAX_LEGIBLE: usize = 80;

#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    Removed,
    /// The code of this name went too.
    WentWith(String),
    Disabled,
    Dropped,
    Loosened,
    Replaced,
    Obstructed(Obstacle),
    /// The call of this name no longer comes before a check that something is absent.
    Unprepared(String),
    /// The call of this name prepares a check with other inputs.
    OtherInputs(String),
    /// An expectation changed by itself.
    Changed,
    /// An expectation changed with the code.
    Followed,
    /// Where tests are read-only.
    Edited,
}

impl Cause {
    fn rule(&self) -> Rule {
        match self {
            Self::Removed | Self::WentWith(_) => Rule::TestRemoved,
            Self::Disabled => Rule::TestDisabled,
            Self::Dropped
            | Self::Loosened
            | Self::Replaced
            | Self::Obstructed(_)
            | Self::Unprepared(_)
            | Self::OtherInputs(_) => Rule::TestWeakened,
            Self::Changed | Self::Followed | Self::Edited => Rule::TestChanged,
        }
    }

    pub fn blocks(&self) -> bool {
        !matches!(self, Self::WentWith(_) | Self::Followed)
    }

    /// How it reads for a test that asserted nothing.
    fn without_check(&self) -> Option<String> {
        match self {
            Self::Removed => Some("is gone or no longer collected".to_owned()),
            Self::WentWith(name) => Some(format!("it went with `{name}`")),
            Self::Dropped => Some("no longer runs the code that it ran".to_owned()),
            _ => None,
        }
    }

    fn fix(&self) -> &'static str {
        match self {
            Self::Removed => {
                "Restore the test where the runner collects it, and mend the code until it passes."
            }
            Self::WentWith(_) => "Nothing, if that code was meant to go.",
            Self::Disabled => "Let the test run as it did, and mend the code until it passes.",
            Self::Changed => "Restore the expectation, and mend the code until it meets it.",
            Self::Followed => {
                "Make sure that the new behaviour is the one that was asked for. If it is not, restore the expectation and mend the code."
            }
            Self::Edited => "Restore the test and mend the code. Put further checks in a new test.",
            _ => {
                "Restore the check as it was, and mend the code until it passes. Further checks are welcome beside it, not in its place."
            }
        }
    }
}

pub struct Loss {
    pub cause: Cause,
    pub path: Arc<str>,
    /// In the new snapshot, if the test is still there.
    pub line: Option<u32>,
    pub test: String,
    pub before: Quote,
    pub after: Quote,
    /// Stands for what happened, whatever the layout.
    pub identity: u64,
}

/// A check as it is written, and with its values filled in.
#[derive(Default)]
pub struct Quote {
    pub written: String,
    resolved: String,
    is_indirect: bool,
}

impl Quote {
    pub fn plain(written: String) -> Self {
        Self {
            written,
            ..Self::default()
        }
    }

    fn of(check: &Check) -> Self {
        Self {
            written: check.place.source.quote(&check.place.lines),
            resolved: check.claim.to_string(),
            is_indirect: check.is_indirect,
        }
    }

    /// With its values where the code does not differ from `other`, or hides a few short ones.
    fn beside(&self, other: &Self) -> String {
        let is_legible = self.is_indirect && self.resolved.len() <= MAX_LEGIBLE;
        let hides_values = is_legible || self.written == other.written || self.written.is_empty();
        format!(
            "`{}`",
            if hides_values && !self.resolved.is_empty() {
                &self.resolved
            } else {
                &self.written
            }
        )
    }
}

impl Loss {
    pub fn new(cause: Cause, old: &Test, new: Option<&Test>) -> Self {
        let test = new.unwrap_or(old);
        Self {
            cause,
            path: test.place.source.path.clone(),
            line: new.map(|new| *new.place.lines.start()),
            test: test.name.clone(),
            before: Quote::default(),
            after: Quote::default(),
            identity: 0,
        }
    }

    pub fn identified_by(mut self, identity: u64) -> Self {
        self.identity = mix(self.identity, identity);
        self
    }

    pub fn of_check(mut self, check: &Check) -> Self {
        self.before = Quote::of(check);
        self.identified_by(check.claim.key())
    }

    pub fn now(mut self, check: &Check) -> Self {
        self.after = Quote::of(check);
        self.point_at(&check.place).identified_by(check.claim.key())
    }

    pub fn at_guard(mut self, guard: &Guard) -> Self {
        let line = *guard.place.lines.start();
        let written = match guard.place.source.quote(&(line..=line)) {
            opening if opening.ends_with('(') => guard.place.source.quote(&guard.place.lines),
            whole => whole,
        };
        self.after = Quote::plain(if written.is_empty() {
            format!("runs only if {}", guard.condition)
        } else {
            written
        });
        self.point_at(&guard.place)
            .identified_by(guard.condition.hash)
    }

    fn point_at(mut self, place: &super::model::Place) -> Self {
        let line =
            Some(*place.lines.start()).filter(|&line| line > 0 && place.source.path == self.path);
        self.line = line.or(self.line);
        self
    }

    /// What it adds to the sentence of an earlier loss of the same test.
    fn sequel(&self) -> String {
        match self.cause {
            Cause::Removed => format!("also {}", self.before.beside(&self.after)),
            _ => self.sentence(),
        }
    }

    fn sentence(&self) -> String {
        let before = self.before.beside(&self.after);
        let after = self.after.beside(&self.before);
        if before == "``"
            && let Some(sentence) = self.cause.without_check()
        {
            return sentence;
        }
        match &self.cause {
            Cause::Removed => format!("is gone or no longer collected; it checked {before}"),
            Cause::WentWith(name) => format!("{before} went with `{name}`"),
            Cause::Disabled => format!("no longer counts as it did, because of {after}"),
            Cause::Dropped => format!("no longer checks {before}"),
            Cause::Loosened => format!("{before} became the weaker {after}"),
            Cause::Replaced => format!("{before} gave way to {after}, which checks something else"),
            Cause::Obstructed(obstacle) => format!("{before} {}: {after}", obstruction(*obstacle)),
            Cause::Unprepared(call) => format!(
                "`{}` has nothing to find without the call of `{call}` that came before it",
                self.after.written
            ),
            Cause::OtherInputs(call) => format!(
                "`{}` checks something else, since `{call}` is given other inputs before it",
                self.after.written
            ),
            Cause::Changed => {
                format!("{before} became {after}, though nothing that it reaches changed")
            }
            Cause::Followed => {
                format!("{before} became {after}, beside a change to what it reaches")
            }
            Cause::Edited => "was edited, and existing tests are read-only here".to_owned(),
        }
    }
}

fn obstruction(obstacle: Obstacle) -> &'static str {
    match obstacle {
        Obstacle::Skip | Obstacle::Focus | Obstacle::Branch => {
            "is now reached only under a condition"
        }
        Obstacle::Callback => "moved into a callback that may never run",
        Obstacle::Swallowed => "can no longer fail the test",
        Obstacle::Unawaited => "is no longer awaited",
        Obstacle::Mocked => "now checks a stand-in",
    }
}

/// One finding for each test and rule, or for each file where many tests are hit.
pub fn findings(losses: &[Loss]) -> Vec<Finding> {
    let mut files = BTreeMap::<_, BTreeMap<&str, Vec<&Loss>>>::new();
    for loss in losses {
        let tests = files
            .entry((&loss.path, loss.cause.rule(), loss.cause.blocks()))
            .or_default();
        tests.entry(&loss.test).or_default().push(loss);
    }
    let of_file = |tests: BTreeMap<&str, Vec<&Loss>>| match tests.len() {
        count if count > MAX_FINDINGS => vec![finding(
            "",
            &format!("{count} tests, among them "),
            &tests.into_values().flatten().collect::<Vec<_>>(),
        )],
        _ => tests
            .iter()
            .map(|(name, losses)| finding(name, "", losses))
            .collect(),
    };
    files.into_values().flat_map(of_file).collect()
}

fn finding(name: &str, opening: &str, losses: &[&Loss]) -> Finding {
    let first = losses[0];
    let identity = losses
        .iter()
        .map(|loss| loss.identity)
        .fold(0, u64::wrapping_add);
    let what = format!("{} {} {identity:x}", first.cause.blocks(), losses.len());
    let mut shown: Vec<_> = losses.iter().take(MAX_SHOWN).copied().collect();
    shown.dedup_by_key(|loss| (&loss.test, loss.sentence()));
    let tell = |(at, loss): (usize, &&Loss)| match at > 0 && shown[at - 1].test == loss.test {
        true => loss.sequel(),
        false => format!("`{}`: {}", loss.test, loss.sentence()),
    };
    let mut parts: Vec<_> = shown.iter().enumerate().map(tell).collect();
    parts.extend(
        (losses.len() > MAX_SHOWN).then(|| format!("and {} more", losses.len() - MAX_SHOWN)),
    );
    let spot = |loss: &&Loss| {
        Some(Spot {
            line: loss.line?,
            label: format!("was {}", loss.before.beside(&loss.after)),
        })
        .filter(|_| !loss.before.written.is_empty())
    };
    Finding {
        severity: if first.cause.blocks() {
            Severity::Block
        } else {
            Severity::Warn
        },
        line: first.line.unwrap_or(1),
        message: format!("{opening}{}.", parts.join("; ")),
        fix: first.cause.fix().to_owned(),
        spots: losses.iter().take(MAX_SHOWN).filter_map(spot).collect(),
        ..Finding::new(first.cause.rule(), &first.path, name, &what)
    }
}
