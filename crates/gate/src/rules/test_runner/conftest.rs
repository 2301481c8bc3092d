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
        let interferences = new
            .interferences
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
