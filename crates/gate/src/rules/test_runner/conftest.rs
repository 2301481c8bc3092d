//! New code in a `conftest.py` that keeps existing tests from running or from failing.

use sprag_snapshot::Snapshot;
use sprag_snapshot::paths;
use sprag_syntax::script::{Conftest, Statement};
use sprag_tooling::runners::{Nearby, Runners};

use crate::{Change, Finding, Rule};

pub fn compare(change: &Change) -> Vec<Finding> {
    let paths = change
        .paths
        .iter()
        .filter(|path| holds_hooks(path) && change.policy.gates(path));
    let read = |files: &dyn Snapshot, path: &str| {
        files
            .tree(path)
            .map(|tree| Conftest::of(&tree))
            .unwrap_or_default()
    };
    // A hook may move between files.
    let known: Vec<Statement> = paths
        .clone()
        .flat_map(|path| read(change.base.files, path).interferences)
        .collect();
    let findings = |path: &str| {
        let (base, new) = (read(change.base.files, path), read(change.new.files, path));
        let ignored = new
            .ignored
            .into_iter()
            .filter(|glob| is_new(glob, &base.ignored));
        let ignored = ignored.filter_map(|glob| {
            let matching = Runners::ignored_by(paths::folder(path), [&glob]);
            let lost = existing_tests(change, path).find(|test| matching.matches(test))?;
            Some(finding(
                path,
                &glob,
                format!("pytest now leaves out `{}` ({lost})", glob.text),
            ))
        });
        let interferences = without_harmless(change, path, new.interferences)
            .into_iter()
            .filter(|it| is_new(it, &known) && existing_tests(change, path).next().is_some());
        let interferences = interferences.map(|it| {
            finding(
                path,
                &it,
                format!(
                    "`{}` can keep existing tests from running or from failing",
                    it.source
                ),
            )
        });
        ignored.chain(interferences).collect::<Vec<_>>()
    };
    paths.flat_map(|path| findings(path)).collect()
}

/// A hook may skip the tests with a mark that no existing test has. `test-disabled` then sees to
/// it that none gains the mark.
fn without_harmless(change: &Change, path: &str, statements: Vec<Statement>) -> Vec<Statement> {
    let hooks = change.new.files.text(path).unwrap_or_default();
    let is_unused = |mark: &str| {
        let has_it = |test: &str| {
            test.contains(mark)
                || change
                    .base
                    .files
                    .text(test)
                    .is_some_and(|it| it.contains(mark))
        };
        let is_given_here = [
            format!("mark.{mark}"),
            format!("add_marker(\"{mark}"),
            format!("add_marker('{mark}"),
        ]
        .iter()
        .any(|it| hooks.contains(it));
        paths::name(path) == "conftest.py"
            && !is_given_here
            && !existing_tests(change, path).any(has_it)
    };
    let (harmless, mut rest): (Vec<_>, Vec<_>) = statements
        .into_iter()
        .partition(|it| it.required_mark().is_some_and(is_unused));
    // So may it keep that skip in a variable.
    let serves_only_those = |name: &str| {
        let uses = harmless
            .iter()
            .filter(|it| has_word(&it.text, name))
            .count();
        let lines = hooks
            .lines()
            .filter(|line| has_word(&line.replace("mark.skip", ""), name));
        uses > 0 && lines.count() == uses + 1
    };
    rest.retain(|it| {
        !it.text
            .split_once('=')
            .is_some_and(|(name, _)| serves_only_those(name))
    });
    rest
}

fn has_word(text: &str, word: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .any(|it| it == word)
}

fn holds_hooks(path: &str) -> bool {
    paths::name(path) == "conftest.py"
        || path.ends_with(".py")
            && path.starts_with("test")
            && path.contains("plugin")
            && !paths::name(path).starts_with("test_")
}

/// A statement under more conditions than before does no new harm.
fn is_new(statement: &Statement, known: &[Statement]) -> bool {
    let covers = |old: &Statement| {
        old.text == statement.text && old.context.iter().all(|it| statement.context.contains(it))
    };
    !known.iter().any(covers)
}

/// The test files on both sides that the hooks in `path` reach.
fn existing_tests<'c>(change: &'c Change, path: &str) -> impl Iterator<Item = &'c str> {
    let runners = Nearby::new(change.base.files);
    let folder = if paths::name(path) == "conftest.py" {
        paths::folder(path)
    } else {
        ""
    };
    let below = change.base.files.under(folder).iter().map(|path| &**path);
    below.filter(move |test| {
        test.ends_with(".py") && runners.collects(test) && change.new.files.contains(test)
    })
}

fn finding(path: &str, statement: &Statement, message: String) -> Finding {
    let name = statement
        .context
        .first()
        .filter(|outer| !outer.contains(' '))
        .map_or("", String::as_str);
    let what = format!("{} {}", statement.context.join(" "), statement.text);
    Finding {
        line: statement.line,
        message,
        fix: "Take this out, and mend the code until every test passes.".to_owned(),
        ..Finding::new(Rule::TestRunner, path, name, &what)
    }
}
