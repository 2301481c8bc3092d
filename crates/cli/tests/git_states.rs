//! The verdict is right in every state that git can be in.

mod cache;
mod checkouts;
mod commits;
mod configuration;
mod hiding;
mod replay;

use crate::support::{Scratch, python_function};

const NONE: [&str; 0] = [];
const HOOK: &str = "printf '#!/bin/sh\\nexec sprag check --staged\\n' > .git/hooks/pre-commit \
    && chmod +x .git/hooks/pre-commit && cp .git/hooks/pre-commit .git/hooks/pre-merge-commit";

/// A function over the default limit.
fn tangled(name: &str) -> String {
    python_function(name, 14)
}

fn plain(name: &str) -> String {
    python_function(name, 2)
}

/// Adopts sprag over one offender and two clean files, and installs the hooks.
fn adopt(repo: Scratch) -> Scratch {
    repo.write(".sprag.toml", "version = 1\n");
    repo.write("old/debt.py", tangled("debt"));
    repo.write("src/app.py", plain("app"));
    repo.write("src/lib.py", plain("lib"));
    repo.must("sprag baseline");
    repo.commit();
    repo.must(HOOK);
    repo
}

fn project() -> Scratch {
    adopt(Scratch::new())
}

/// Asserts that `line` fails for the complexity of a function.
#[track_caller]
fn refused(repo: &Scratch, line: &str) {
    let run = repo.sh(line);
    let said = format!("{}{}", run.stdout, run.stderr);
    assert!(
        run.code == 1 && said.contains("complexity"),
        "`{line}`: {run:?}"
    );
}

/// Asserts that `line` exits with 2, and gives its message.
#[track_caller]
fn cannot_judge(repo: &Scratch, line: &str) -> String {
    let run = repo.sh(line);
    assert_eq!(run.code, 2, "`{line}`: {run:?}");
    run.stderr
}

/// A bad edit of `src/app.py` blocks at every door, and a good one passes.
#[track_caller]
fn gates_both_ways(repo: &Scratch) {
    assert_eq!(repo.blocking_rules(""), NONE);
    repo.write("src/app.py", tangled("app"));
    assert_eq!(repo.blocking_rules(""), ["complexity"]);
    assert_eq!(repo.blocking_rules("--staged"), NONE);
    refused(repo, "git add src/app.py && git commit -qm bad");
    repo.must("git commit -qnm bad");
    assert_eq!(repo.blocking_rules("--base HEAD^"), ["complexity"]);
    repo.write("src/app.py", python_function("app", 3));
    assert_eq!(repo.blocking_rules(""), NONE);
    repo.must("git commit -qam good");
    assert_eq!(repo.blocking_rules("--base HEAD~2"), NONE);
}
