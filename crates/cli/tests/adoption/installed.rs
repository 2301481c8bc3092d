//! Installed packages that git does not ignore.

use crate::support::{Scratch, python_function};

#[test]
fn they_give_one_finding_at_each_door_until_they_are_ignored() {
    for (mark, code, line) in [
        (
            "web/node_modules/a/package.json",
            "node_modules/b/gyp.py",
            "node_modules/",
        ),
        ("env/pyvenv.cfg", "env/lib/site-packages/b.py", "/env/"),
    ] {
        let repo = Scratch::adopted(&[]);
        repo.write(mark, "");
        repo.write(code, python_function("theirs", 14));
        assert_eq!(repo.blocking_rules(""), ["policy"]);
        assert!(repo.sh("sprag check").stdout.contains(&format!("`{line}`")));
        repo.write("ours.py", python_function("ours", 12));
        repo.must("git add -A");
        assert_eq!(repo.blocking_rules("--staged"), ["complexity", "policy"]);
        repo.commit();
        assert_eq!(
            repo.blocking_rules("--base HEAD~"),
            ["complexity", "policy"]
        );
        repo.must("git reset -q HEAD~ && rm ours.py");
        repo.write(".gitignore", line);
        assert!(repo.blocking_rules("").is_empty());
    }
}

#[test]
fn init_neither_excludes_nor_records_them() {
    let repo = Scratch::new();
    repo.write("node_modules/b/gyp.py", python_function("theirs", 14));
    assert!(repo.must("sprag init --no-hooks").contains("to .gitignore"));
    assert!(!repo.read(".sprag.toml").contains("node_modules"));
    assert_eq!(repo.must("ls .sprag/baseline"), "scope.toml\n");
}

#[test]
fn the_fixture_of_a_test_is_no_installation() {
    let repo = Scratch::adopted(&[]);
    repo.write("tests/fixtures/node_modules/a/index.js", "");
    assert!(repo.blocking_rules("").is_empty());
}
