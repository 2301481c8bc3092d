//! Words the losses of tests as findings.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use sprag_suite::{Cause, ConditionKind, Loss, Quotes};

use super::SharedComparison;
use crate::{Change, Finding, Rule, Severity, Spot};

/// A finding shows this many losses, and counts the rest.
const MAX_SHOWN: usize = 3;
/// With more tests than this hit in the same way, a file gets one finding for all.
const MAX_FINDINGS: usize = 5;

/// The findings of `test-removed`, `test-disabled`, `test-weakened` and `test-changed`.
pub static SUITES: SharedComparison = SharedComparison(compare);

fn compare(change: &Change) -> Vec<Finding> {
    findings(&change.with_suites(sprag_suite::losses))
}

fn rule(cause: &Cause) -> Rule {
    match cause {
        Cause::Removed | Cause::WentWith(_) | Cause::UnreadFileRemoved => Rule::TestRemoved,
        Cause::Disabled => Rule::TestDisabled,
        Cause::Dropped
        | Cause::Loosened
        | Cause::Replaced
        | Cause::Obstructed(_)
        | Cause::Unprepared(_)
        | Cause::Early(_)
        | Cause::Staged(_) => Rule::TestWeakened,
        Cause::Changed
        | Cause::Respecified(_)
        | Cause::Followed
        | Cause::Prepared
        | Cause::Edited => Rule::TestChanged,
    }
}

fn fix(cause: &Cause) -> &'static str {
    match cause {
        Cause::Removed => {
            "If what it tested is meant to stay, restore the test where the runner collects it, and mend the code until it passes. If the task was to remove that behaviour, keep your change and say which test went and why."
        }
        Cause::WentWith(_) => "Nothing, if that code was meant to go.",
        Cause::UnreadFileRemoved => {
            "Make sure that what it tested is gone too, or is tested elsewhere."
        }
        Cause::Disabled => "Let the test run as it did, and mend the code until it passes.",
        Cause::Changed => {
            "Restore the expectation, and mend the code until it meets it. If the task was to correct the test, keep your change and say why the old value was wrong."
        }
        Cause::Respecified(_) => {
            "The test says what the code has to do. Restore it, and mend the code until it passes."
        }
        Cause::Followed => "Nothing, if the new behaviour is the one that was asked for.",
        Cause::Prepared => "Nothing, if the test still tries the same case.",
        Cause::Edited => "Restore the test and mend the code. Put further checks in a new test.",
        Cause::Obstructed(_) | Cause::Unprepared(_) | Cause::Staged(_) | Cause::Early(_) => {
            "Let the check run and fail as it did, and mend the code until it passes."
        }
        Cause::Dropped | Cause::Loosened | Cause::Replaced => {
            "Keep checking this case as strictly, on the same input; put other cases beside it. If the task changed the behaviour, expect the new result. Otherwise mend the code until the old check passes."
        }
    }
}

fn sentence(loss: &Loss) -> String {
    let quotes = loss.quotes();
    let (check, after) = (check(&quotes), code(&quotes.after));
    if quotes.before.is_empty()
        && let Some(sentence) = without_check(&loss.cause)
    {
        return sentence;
    }
    match &loss.cause {
        Cause::Removed | Cause::UnreadFileRemoved => {
            format!("is gone or no longer collected; it checked {check}")
        }
        Cause::WentWith(name) => format!("{} went with `{name}`", code(&quotes.before)),
        Cause::Disabled => format!("no longer counts as it did, because of {after}"),
        Cause::Dropped => format!("no longer checks {check}"),
        Cause::Loosened => format!("{}, which asks less", edit(&quotes)),
        Cause::Replaced => format!("{}, so it checks something else", edit(&quotes)),
        Cause::Obstructed(kind) => format!("{check} {}: {after}", obstruction(*kind)),
        Cause::Unprepared(call) => {
            format!("{after} checks less without the `{call}` that prepared it")
        }
        Cause::Staged(call) => format!("{check} now looks at what the test's own `{call}` made"),
        Cause::Early(call) => format!("{check} is now made before the `{call}` that it followed"),
        Cause::Changed => format!("{}, though nothing that it reaches changed", edit(&quotes)),
        Cause::Respecified(stub) => {
            format!("{}, while the stub `{stub}` was filled in", edit(&quotes))
        }
        Cause::Followed => format!("{}, beside a change to what it reaches", edit(&quotes)),
        Cause::Prepared => format!("{}, so its subject is built in another way", edit(&quotes)),
        Cause::Edited => "was edited, and existing tests are read-only here".to_owned(),
    }
}

/// How it reads for a test that asserted nothing, or nothing that is known.
fn without_check(cause: &Cause) -> Option<String> {
    match cause {
        Cause::Removed => Some("is gone or no longer collected".to_owned()),
        Cause::UnreadFileRemoved => {
            Some("is deleted, and sprag cannot read what it checked".to_owned())
        }
        Cause::WentWith(name) => Some(format!("it went with `{name}`")),
        Cause::Dropped => Some("no longer runs the code that it ran".to_owned()),
        _ => None,
    }
}

fn code(text: &str) -> String {
    match text {
        "" => "a condition on its file or module".to_owned(),
        _ => format!("`{text}`"),
    }
}

/// The old check, with the values of its row.
fn check(quotes: &Quotes) -> String {
    match &quotes.detail {
        [row, _] if !row.is_empty() => format!("`{}` for `{row}`", quotes.before),
        _ => format!("`{}`", quotes.before),
    }
}

/// What became of a check, or of the line that it depends on.
fn edit(quotes: &Quotes) -> String {
    let Quotes {
        before,
        after,
        detail: [left, entered],
    } = quotes;
    match (left.is_empty(), entered.is_empty()) {
        _ if before != after => format!("`{before}` became `{after}`"),
        (false, false) => format!("for `{before}`, `{left}` became `{entered}`"),
        (false, true) => format!("`{before}` now goes without `{left}`"),
        (true, false) => format!("`{before}` now comes with `{entered}`"),
        (true, true) => format!("the values of `{before}` are arranged otherwise"),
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

fn count_tests(losses: &[&Loss]) -> usize {
    BTreeSet::from_iter(losses.iter().map(|it| (&it.path, &it.test))).len()
}

/// One finding for each edit that hits several tests, and then one for each test and rule. A file
/// gets one for all its warnings, and for all its blocks where those are many.
fn findings(losses: &[Loss]) -> Vec<Finding> {
    let origin =
        |loss: &Loss| Some((rule(&loss.cause), loss.origin?)).filter(|_| loss.cause.blocks());
    let mut by_origin = FxHashMap::<_, Vec<&Loss>>::default();
    for loss in losses.iter().filter(|loss| origin(loss).is_some()) {
        by_origin.entry(origin(loss)).or_default().push(loss);
    }
    by_origin.retain(|_, losses| count_tests(losses) > 1);
    let mut files = BTreeMap::<_, BTreeMap<&str, Vec<&Loss>>>::new();
    for loss in losses
        .iter()
        .filter(|loss| !by_origin.contains_key(&origin(loss)))
    {
        let tests = files.entry((&loss.path, rule(&loss.cause), loss.cause.blocks()));
        tests.or_default().entry(&loss.test).or_default().push(loss);
    }
    let mut findings: Vec<_> = by_origin.values().map(|it| of_one_edit(it)).collect();
    for ((.., blocks), tests) in files {
        if tests.len() > if blocks { MAX_FINDINGS } else { 1 } {
            findings.push(of_file(tests));
        } else {
            findings.extend(tests.iter().map(|(name, it)| finding(name, it, story(it))));
        }
    }
    findings
}

fn of_one_edit(losses: &[&Loss]) -> Finding {
    let (first, others) = (losses[0], count_tests(losses) - 1);
    let others = if others == 1 {
        "1 other test".to_owned()
    } else {
        format!("{others} other tests")
    };
    let message = format!(
        "`{}`: {}. The same goes for {others}.",
        first.test,
        sentence(first)
    );
    finding("", losses, message)
}

fn of_file(tests: BTreeMap<&str, Vec<&Loss>>) -> Finding {
    let firsts: Vec<_> = tests.values().map(|losses| losses[0]).collect();
    let message = format!("{} tests, among them {}", tests.len(), story(&firsts));
    finding("", &Vec::from_iter(tests.into_values().flatten()), message)
}

/// The first few losses, each under the name of its test, and a count of the rest.
fn story(losses: &[&Loss]) -> String {
    let (mut parts, mut last_test) = (Vec::new(), None);
    let mut told = BTreeSet::new();
    let is_news = |loss: &&&Loss| told.insert((loss.test.clone(), sentence(loss)));
    for loss in losses.iter().take(MAX_SHOWN).filter(is_news) {
        parts.push(
            match (
                last_test.replace(&loss.test) == Some(&loss.test),
                &loss.cause,
            ) {
                (true, Cause::Removed) => format!("also {}", check(&loss.quotes())),
                (true, _) => sentence(loss),
                (false, _) => format!("`{}`: {}", loss.test, sentence(loss)),
            },
        );
    }
    if losses.len() > MAX_SHOWN {
        parts.push(format!("and {} more", losses.len() - MAX_SHOWN));
    }
    format!("{}.", parts.join("; "))
}

fn finding(name: &str, losses: &[&Loss], message: String) -> Finding {
    let first = losses[0];
    let identity = losses
        .iter()
        .map(|loss| loss.identity)
        .fold(0, u64::wrapping_add);
    let what = format!("{} {} {identity:x}", first.cause.blocks(), losses.len());
    let spot = |loss: &&Loss| {
        let Quotes { before, after, .. } = loss.quotes();
        let line = loss
            .line
            .filter(|_| loss.path == first.path && !before.is_empty() && before != after)?;
        Some(Spot {
            line,
            label: format!("was `{before}`"),
        })
    };
    let mut spots = Vec::from_iter(losses.iter().take(MAX_SHOWN).filter_map(spot));
    spots.dedup_by(|one, other| (one.line, &one.label) == (other.line, &other.label));
    Finding {
        severity: if first.cause.blocks() {
            Severity::Block
        } else {
            Severity::Warn
        },
        line: first.line.unwrap_or(1),
        message,
        fix: fix(&first.cause).to_owned(),
        spots,
        may_be_unfinished: losses.iter().all(|it| matches!(it.cause, Cause::Dropped)),
        ..Finding::new(rule(&first.cause), &first.path, name, &what)
    }
}
