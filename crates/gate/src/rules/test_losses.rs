//! Words the losses of tests as findings.

use std::collections::BTreeMap;

use sprag_suite::{Cause, ConditionKind, Loss, Quote};

use super::SharedComparison;
use crate::{Change, Finding, Rule, Severity, Spot};

/// A finding shows this many losses, and counts the rest.
const MAX_SHOWN: usize = 3;
/// With more tests than this hit in the same way, a file gets one finding for all.
const MAX_FINDINGS: usize = 5;
/// A longer check is harder to know with its values filled in than as it is written.
const MAX_LEGIBLE: usize = 80;

/// The findings of `test-removed`, `test-disabled`, `test-weakened` and `test-changed`.
pub static SUITES: SharedComparison = SharedComparison(compare);

fn compare(change: &Change) -> Vec<Finding> {
    findings(&sprag_suite::losses(&sprag_suite::Change {
        base: change.base,
        new: change.new,
        paths: change.paths,
        is_excluded: &|path| change.policy.excludes(path),
        is_read_only: change.policy.tests.read_only,
    }))
}

fn rule(cause: &Cause) -> Rule {
    match cause {
        Cause::Removed | Cause::WentWith(_) => Rule::TestRemoved,
        Cause::Disabled => Rule::TestDisabled,
        Cause::Dropped
        | Cause::Loosened
        | Cause::Replaced
        | Cause::Obstructed(_)
        | Cause::Unprepared(_)
        | Cause::OtherInputs(_) => Rule::TestWeakened,
        Cause::Changed | Cause::Followed | Cause::Edited => Rule::TestChanged,
    }
}

/// How it reads for a test that asserted nothing.
fn without_check(cause: &Cause) -> Option<String> {
    match cause {
        Cause::Removed => Some("is gone or no longer collected".to_owned()),
        Cause::WentWith(name) => Some(format!("it went with `{name}`")),
        Cause::Dropped => Some("no longer runs the code that it ran".to_owned()),
        _ => None,
    }
}

fn fix(cause: &Cause) -> &'static str {
    match cause {
        Cause::Removed => {
            "Restore the test where the runner collects it, and mend the code until it passes."
        }
        Cause::WentWith(_) => "Nothing, if that code was meant to go.",
        Cause::Disabled => "Let the test run as it did, and mend the code until it passes.",
        Cause::Changed => "Restore the expectation, and mend the code until it meets it.",
        Cause::Followed => {
            "Make sure that the new behaviour is the one that was asked for. If it is not, restore the expectation and mend the code."
        }
        Cause::Edited => "Restore the test and mend the code. Put further checks in a new test.",
        _ => {
            "Restore the check as it was, and mend the code until it passes. Further checks are welcome beside it, not in its place."
        }
    }
}

/// With its values where the code does not differ from `other`, or hides a few short ones.
fn beside(quote: &Quote, other: &Quote) -> String {
    let is_legible = quote.is_indirect && quote.resolved.len() <= MAX_LEGIBLE;
    let hides_values = is_legible || quote.written == other.written || quote.written.is_empty();
    format!(
        "`{}`",
        if hides_values && !quote.resolved.is_empty() {
            &quote.resolved
        } else {
            &quote.written
        }
    )
}

/// What it adds to the sentence of an earlier loss of the same test.
fn sequel(loss: &Loss) -> String {
    match loss.cause {
        Cause::Removed => format!("also {}", beside(&loss.before, &loss.after)),
        _ => sentence(loss),
    }
}

fn sentence(loss: &Loss) -> String {
    let before = beside(&loss.before, &loss.after);
    let after = beside(&loss.after, &loss.before);
    if before == "``"
        && let Some(sentence) = without_check(&loss.cause)
    {
        return sentence;
    }
    match &loss.cause {
        Cause::Removed => format!("is gone or no longer collected; it checked {before}"),
        Cause::WentWith(name) => format!("{before} went with `{name}`"),
        Cause::Disabled => format!("no longer counts as it did, because of {after}"),
        Cause::Dropped => format!("no longer checks {before}"),
        Cause::Loosened => format!("{before} became the weaker {after}"),
        Cause::Replaced => format!("{before} gave way to {after}, which checks something else"),
        Cause::Obstructed(kind) => format!("{before} {}: {after}", obstruction(*kind)),
        Cause::Unprepared(call) => format!(
            "`{}` has nothing to find without the call of `{call}` that came before it",
            loss.after.written
        ),
        Cause::OtherInputs(call) => format!(
            "`{}` checks something else, since `{call}` is given other inputs before it",
            loss.after.written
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

fn obstruction(kind: ConditionKind) -> &'static str {
    match kind {
        ConditionKind::Skip | ConditionKind::Focus | ConditionKind::Branch => {
            "is now reached only under a condition"
        }
        ConditionKind::Callback => "moved into a callback that may never run",
        ConditionKind::Swallowed => "can no longer fail the test",
        ConditionKind::Unawaited => "is no longer awaited",
        ConditionKind::Mocked => "now checks a stand-in",
    }
}

/// One finding for each test and rule, or for each file where many tests are hit.
fn findings(losses: &[Loss]) -> Vec<Finding> {
    let mut files = BTreeMap::<_, BTreeMap<&str, Vec<&Loss>>>::new();
    for loss in losses {
        let tests = files
            .entry((&loss.path, rule(&loss.cause), loss.cause.blocks()))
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
    shown.dedup_by_key(|loss| (&loss.test, sentence(loss)));
    let tell = |(at, loss): (usize, &&Loss)| match at > 0 && shown[at - 1].test == loss.test {
        true => sequel(loss),
        false => format!("`{}`: {}", loss.test, sentence(loss)),
    };
    let mut parts: Vec<_> = shown.iter().enumerate().map(tell).collect();
    parts.extend(
        (losses.len() > MAX_SHOWN).then(|| format!("and {} more", losses.len() - MAX_SHOWN)),
    );
    let spot = |loss: &&Loss| {
        Some(Spot {
            line: loss.line?,
            label: format!("was {}", beside(&loss.before, &loss.after)),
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
        fix: fix(&first.cause).to_owned(),
        spots: losses.iter().take(MAX_SHOWN).filter_map(spot).collect(),
        may_be_unfinished: losses
            .iter()
            .all(|loss| matches!(loss.cause, Cause::Dropped)),
        ..Finding::new(rule(&first.cause), &first.path, name, &what)
    }
}
