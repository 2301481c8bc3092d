//! Test evidence, loop, rent and trial.

mod evidence;
mod fix_loop;
mod rent;
mod trial;

use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use crate::support::{Scratch, python_function};

const SOURCES: &str = env!("CARGO_MANIFEST_DIR");
const TWO_TESTS: &str = "from app import route\n\n\ndef test_one():\n    assert route(1) == 0\n\n\ndef test_two():\n    assert route(\"route1\") == 1\n";
const ONE_TEST: &str = "from app import route\n\n\ndef test_one():\n    assert route(1) == 0\n";

/// A clean repository with `config`. Beside it lie versions of its files for scripts to copy in.
fn project(config: &str) -> Scratch {
    let repo = Scratch::adopted(&[
        (".sprag.toml", &format!("version = 1\n{config}")),
        ("app.py", &python_function("route", 2)),
        ("test_app.py", TWO_TESTS),
    ]);
    repo.write("../tangled.py", python_function("route", 14));
    repo.write("../tidy.py", python_function("route", 3));
    repo.write("../one_test.py", ONE_TEST);
    repo
}

/// Starts `sprag` with these arguments, and waits until something has written a process id to
/// `../pid`.
fn start_until_pid(repo: &Scratch, arguments: &str) -> Child {
    let mut command = repo.command(&format!("exec sprag {arguments}"));
    // A killed sprag cannot remove its temporary folders.
    command.env("TMPDIR", repo.home.path());
    let child = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let started = Instant::now();
    while repo.sh("test -s ../pid").code != 0 {
        assert!(
            started.elapsed() < Duration::from_secs(300),
            "no pid was written"
        );
        std::thread::sleep(Duration::from_millis(50));
    }
    child
}

/// Whether the process in `../pid` has ended.
fn has_ended(repo: &Scratch) -> bool {
    let state = repo
        .sh(&format!("ps -o stat= -p {}", repo.read("../pid")))
        .stdout;
    state.trim().is_empty() || state.trim().starts_with('Z')
}
