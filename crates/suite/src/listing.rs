//! What the interpreter made of a test file, in words.

use std::fmt::{self, Write};

use rustc_hash::FxHashSet;
use sprag_graph::Side;
use sprag_syntax::secrets;

use crate::interpret::tests_of;
use crate::model::source::SourceCache;
use crate::model::{Check, ConditionKind, PathCondition, Place, Test};

/// Of one table.
const MOST_ROWS_SHOWN: usize = 10;

/// What runs `path`, and its tests with their checks. With a `line`, only the test there.
/// `None` where there is no such test.
pub fn listing(side: &Side, path: &str, line: Option<u32>) -> Option<String> {
    if let Some(why) = side.graph.test_files().why_idle(path) {
        return Some(format!(
            "{path} is not guarded. It is idle because {why}.\n"
        ));
    }
    let runs = tests_of(side, &SourceCache::default(), path, &FxHashSet::default());
    let mut tests = Vec::from_iter(runs.chunk_by(|one, next| one.name == next.name));
    if let Some(line) = line {
        tests.retain(|rows| rows.iter().any(|run| covers(run, path, line)));
    }
    tests.first()?;
    let mut text = runners(side, path);
    for rows in tests {
        write_test(&mut text, rows, path).ok()?;
    }
    Some(secrets::hidden(&text).into_owned())
}

/// A test reaches from its first line to its last check, and takes in its helpers' checks.
fn covers(run: &Test, path: &str, line: u32) -> bool {
    let checks = run.checks.iter().map(|check| &check.place);
    let mut places = checks
        .chain([&run.place])
        .filter(|it| *it.source.path == *path);
    let own = run
        .checks
        .iter()
        .filter(|it| !it.is_indirect && !it.is_shared);
    let last = own.map(|check| *check.place.lines.end()).max();
    places.any(|place| place.lines.contains(&line))
        || (*run.place.lines.start()..=last.unwrap_or(0)).contains(&line)
}

fn runners(side: &Side, path: &str) -> String {
    let files = side.graph.test_files();
    let all = files.runs_of(path);
    let is_repeated = |run: &&String| all.iter().any(|it| it.starts_with(&format!("{run},")));
    let runs = Vec::from_iter(all.iter().filter(|it| !is_repeated(it)).cloned());
    match files.why_in_doubt(path) {
        Some(why) => format!("{path} has no known runner. It is guarded because {why}.\n"),
        None if runs.is_empty() => format!("{path} is guarded.\n"),
        None => format!("{path} is run by {}.\n", runs.join("; ")),
    }
}

fn write_test(text: &mut String, rows: &[Test], path: &str) -> fmt::Result {
    writeln!(text, "\n{} ({})", rows[0].name, at(&rows[0].place, path))?;
    for (number, run) in (1..).zip(rows).take(MOST_ROWS_SHOWN) {
        if rows.len() > 1 {
            writeln!(text, "  row {number} of {}", rows.len())?;
        }
        write_run(text, run, path)?;
    }
    Ok(())
}

fn write_run(text: &mut String, run: &Test, path: &str) -> fmt::Result {
    for budget in &run.spent {
        writeln!(text, "  {budget}")?;
    }
    for condition in &run.conditions {
        writeln!(text, "  {}", described(condition, path))?;
    }
    for check in &run.checks {
        write_check(text, check, path)?;
    }
    if run.checks.is_empty() {
        writeln!(
            text,
            "  asserts nothing, so it has to run its code on the same values"
        )?;
    }
    Ok(())
}

fn write_check(text: &mut String, check: &Check, path: &str) -> fmt::Result {
    let Check { place, claim, .. } = check;
    writeln!(
        text,
        "  {}: {}",
        at(place, path),
        place.source.quote(&place.lines)
    )?;
    match check.is_unknown {
        true => writeln!(
            text,
            "    is an unknown assertion, and only the same one is as strong"
        )?,
        false => writeln!(text, "    checks that {claim}")?,
    }
    for condition in &check.conditions {
        writeln!(text, "    {}", described(condition, path))?;
    }
    Ok(())
}

fn described(condition: &PathCondition, path: &str) -> String {
    let (term, place) = (&condition.condition, at(&condition.place, path));
    let what = match condition.kind {
        ConditionKind::Skip if condition.is_never_true() => "is skipped".to_owned(),
        ConditionKind::Skip | ConditionKind::Branch => format!("only if {term}"),
        ConditionKind::Focus => "is left out by a focus on another test".to_owned(),
        ConditionKind::Callback => "in a callback that may never run".to_owned(),
        ConditionKind::Swallowed => "but its failure is swallowed".to_owned(),
        ConditionKind::Unawaited => "but it is not awaited".to_owned(),
        ConditionKind::Mocked => "but its subject is a mock".to_owned(),
    };
    format!("{what} ({place})")
}

fn at(place: &Place, path: &str) -> String {
    match *place.lines.start() {
        0 => "the whole file".to_owned(),
        line if *place.source.path == *path => format!("line {line}"),
        line => format!("{}:{line}", place.source.path),
    }
}
