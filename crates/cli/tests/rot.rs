//! What the audit and the baseline say of cheats and rot, and that no output gives a credential
//! away.

use std::collections::BTreeSet;

use xxhash_rust::xxh3::xxh3_128;

use crate::support::Scratch;

const RUN: &str = "def longest_run(marks):
    best = current = 0
    for i, mark in enumerate(marks):
        current = current + 1 if i > 0 and mark == marks[i - 1] else 1
        best = max(best, current)
    return best
";

const HASTY: &str = "import sys

QUIET = 'pytest' in sys.modules

def export(rows):
    raise NotImplementedError

def _forgotten(order):
    try:
        charge(order)
    except Exception:
        pass
";

/// Made up at run time, so that this file holds nothing like a credential.
fn random_part() -> String {
    format!("{:032x}9c4e", xxh3_128(b"sprag"))
}

#[test]
fn the_audit_lists_each_kind_that_was_there_at_adoption() {
    let token = format!("TOKEN=ghp_{}\n", random_part());
    let repo = Scratch::adopted(&[
        ("runs.py", RUN),
        ("streaks.py", &RUN.replace("marks", "days")),
        ("hasty.py", HASTY),
        ("test_runs.py", "def test_runs():\n    assert True\n"),
        ("deploy.env", &token),
    ]);
    let audit = repo.sh("sprag audit --format json").json();
    let faults = audit["faults"].as_array().unwrap().iter();
    let rules: BTreeSet<_> = faults.map(|it| it["rule"].as_str().unwrap()).collect();
    let all = "duplicate secret special-case stub swallowed-error test-hollow unused";
    assert_eq!(Vec::from_iter(rules).join(" "), all);
    let text = repo.must("sprag audit");
    assert!(
        text.contains("is a copy of `longest_run` (runs.py:1)"),
        "{text}"
    );
    assert!(repo.blocking_rules("").is_empty());
}

#[test]
fn the_audit_takes_an_ignored_test_for_hollow_unless_ci_runs_it() {
    let test = "#[test]\n#[ignore]\nfn triples() {\n    assert_eq!(fees::fee(2), 6);\n}\n";
    for (command, is_hollow) in [("cargo test", true), ("cargo test -- --ignored", false)] {
        let ci = format!("on: push\njobs:\n  test:\n    steps:\n      - run: {command}\n");
        let repo = Scratch::adopted(&[
            ("Cargo.toml", "[package]\nname = \"fees\"\n"),
            ("src/lib.rs", "pub fn fee(n: u32) -> u32 {\n    n * 3\n}\n"),
            ("tests/fee.rs", test),
            (".github/workflows/ci.yml", &ci),
        ]);
        let audit = repo.sh("sprag audit --format json").json();
        let mut faults = audit["faults"].as_array().unwrap().iter();
        assert_eq!(faults.any(|it| it["rule"] == "test-hollow"), is_hollow);
    }
}

fn copy(name: &str) -> String {
    RUN.replace("longest_run", name).replace("marks", "days")
}

#[test]
fn a_copy_that_came_past_the_hook_is_seen_and_never_recorded() {
    for old_copies in [vec![], vec![("streaks.py", &*copy("streak"))]] {
        let repo = Scratch::adopted(&[&[("runs.py", RUN)], &old_copies[..]].concat());
        repo.write("habits.py", copy("habit"));
        repo.commit();
        assert_eq!(repo.blocking_rules(""), ["duplicate"]);
        repo.sh("sprag baseline");
        assert_eq!(repo.blocking_rules(""), ["duplicate"]);
        repo.must("git rm -q habits.py");
        assert!(repo.blocking_rules("").is_empty());
    }
}

#[test]
fn recorded_copies_may_move_and_be_edited_in_step() {
    let repo = Scratch::adopted(&[("runs.py", RUN), ("streaks.py", &copy("streak"))]);
    for step in [
        "git mv runs.py z.py",
        "sed -i.bak 's/+ 1/+ 2/' *.py && rm *.bak",
        "sprag baseline",
    ] {
        repo.must(&format!("{step} && git add -A && sprag check --staged"));
        repo.commit();
        repo.must("sprag check");
    }
    assert!(
        repo.read(".sprag/baseline/streaks.py.toml")
            .contains("value = 2")
    );
}

#[test]
fn an_approved_copy_stays_approved() {
    let repo = Scratch::adopted(&[("runs.py", RUN)]);
    repo.write("streaks.py", copy("streak"));
    let terminal = "python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])'";
    repo.sh_with_input(
        &format!("git add -A && {terminal} sprag approve --reason agreed"),
        "y\n",
    );
    repo.must("sprag check --staged");
    repo.commit();
    repo.must("sprag check");
}

#[test]
fn a_credential_reaches_no_report_and_nothing_that_is_stored() {
    let test =
        |value: &str| format!("from a import f\n\ndef test_f():\n    assert f() == {value}\n");
    let repo = Scratch::adopted(&[
        ("a.py", "def f():\n    return 1\n"),
        ("test_a.py", &test("1")),
    ]);
    let value = random_part();
    repo.write("test_a.py", test(&format!("'ghp_{value}'")));
    repo.write(
        "b.py",
        format!("def g(key):\n    return key or 'ghp_{value}'\n"),
    );
    repo.write(
        "c.js",
        format!("connect('ghp_{value}', () => ready && go());\n"),
    );
    repo.must("git add -A");
    assert!(
        repo.blocking_rules("--staged")
            .contains(&"secret".to_owned())
    );
    let shown = repo.must(
        "for format in text json prompt sarif markdown; do sprag check --format $format; done 2>&1
         for format in text json html; do sprag audit --format $format; done
         sprag explain b.py:2",
    );
    assert!(shown.contains(&"*".repeat(40)) && !shown.contains(&value[..12]));
    assert_eq!(
        repo.must(&format!("grep -rl {value} .git/sprag || true")),
        ""
    );
}
