//! The baseline and the waivers: what they hold, and how they may change.

mod upgrade;
mod waivers;

use crate::support::{Scratch, python_function};

const SHEET: &str = ".sprag/baseline/app.py.toml";

fn indebted() -> Scratch {
    Scratch::adopted(&[("app.py", &python_function("route", 14))])
}

fn constants(prefix: &str, range: std::ops::Range<u32>) -> String {
    range
        .map(|n| format!("{prefix}_{n} = \"{prefix}{n}\"\n"))
        .collect()
}

/// What blocks the work tree, the index and then the commit, which must agree.
#[track_caller]
fn blocked_at_every_door(repo: &Scratch) -> Vec<String> {
    let rules = repo.blocking_rules("");
    repo.must("git add -A");
    assert_eq!(repo.blocking_rules("--staged"), rules);
    repo.commit();
    assert_eq!(repo.blocking_rules("--base HEAD~"), rules);
    rules
}

#[track_caller]
fn assert_passes(repo: &Scratch) {
    assert_eq!(blocked_at_every_door(repo), [""; 0]);
    assert_eq!(repo.blocking_rules(""), [""; 0]);
}

#[test]
fn version_1_of_the_format_opens() {
    let repo = Scratch::new();
    repo.commit();
    repo.write(".sprag.toml", "version = 1\n");
    repo.write(
        "moved.py",
        python_function("route", 12).replace("def route", "def steer"),
    );
    repo.write(".sprag/baseline/scope.toml", "version = 1\nlanguages = [\"python\"]\n[measures]\ncomplexity = 1\n[policy]\nversion = 1\n");
    repo.write(SHEET, "version = 1\n[[debt]]\nrule = \"complexity\"\nname = \"route\"\nvalue = 12\nfingerprint = \"00482f01606806eed107e7ed07f4c50a953d1982e31bccaa1c19061d56bd205381260cd826d87828353a\"\n");
    assert_passes(&repo);
}

#[test]
fn entries_are_lowered_moved_and_dropped() {
    let repo = indebted();
    assert!(repo.read(SHEET).contains("value = 14"));
    repo.must("rm app.py");
    repo.write("web/routes.py", python_function("route", 12));
    repo.must("sprag baseline");
    assert!(
        repo.read(".sprag/baseline/web/routes.py.toml")
            .contains("value = 12")
    );
    assert_passes(&repo);
    repo.write("web/routes.py", python_function("route", 10));
    repo.must("sprag baseline");
    assert_eq!(repo.must("ls .sprag/baseline"), "scope.toml\n");
    assert_passes(&repo);
}

#[test]
fn an_entry_survives_the_growth_of_its_item() {
    let repo = indebted();
    repo.write("app.py", python_function("route", 15));
    repo.must("sprag baseline && git checkout app.py");
    assert!(repo.read(SHEET).contains("value = 14"));
    assert_passes(&repo);
}

#[test]
fn edits_that_accept_more_are_loosening() {
    for edit in [
        "perl -pi -e 's/value = 14/value = 30/' .sprag/baseline/app.py.toml",
        "cp .sprag/baseline/app.py.toml .sprag/baseline/later.py.toml",
        "perl -pi -e 's/\"python\", //' .sprag/baseline/scope.toml",
        "perl -pi -e 's/^complexity = 1$/complexity = 9/' .sprag/baseline/scope.toml",
        "echo 'exclude = [\"**\"]' >> .sprag/baseline/scope.toml",
    ] {
        let repo = indebted();
        repo.must(edit);
        assert_eq!(blocked_at_every_door(&repo), ["policy"], "{edit}");
    }
}

#[test]
fn debt_that_came_past_the_gate_is_never_recorded() {
    let repo = indebted();
    repo.write("other.py", python_function("other", 12));
    repo.commit();
    assert_eq!(repo.blocking_rules(""), ["complexity"]);
    repo.write(".sprag.toml", "version = 1\n[limits]\ncomplexity = 9\n");
    repo.must("rm -r .sprag && sprag init --yes --no-hooks && sprag baseline && git add -A");
    assert_eq!(repo.blocking_rules(""), ["complexity"]);
    assert_eq!(repo.blocking_rules("--staged"), [""; 0]);
}

#[test]
fn an_edit_of_an_item_is_held_to_its_record() {
    let repo = indebted();
    repo.write("app.py", python_function("route", 17));
    repo.commit();
    repo.write("app.py", python_function("route", 17) + "LIMIT = 3\n");
    repo.must("git add -A");
    assert_eq!(repo.blocking_rules("--staged"), [""; 0]);
    repo.write("app.py", python_function("route", 16));
    assert_eq!(blocked_at_every_door(&repo), ["complexity"]);
}

#[test]
fn a_tighter_policy_can_be_recorded_a_commit_later() {
    let repo = Scratch::adopted(&[("app.py", &python_function("route", 9))]);
    repo.write(".sprag.toml", "version = 1\n[limits]\ncomplexity = 7\n");
    repo.commit();
    assert!(repo.sh("sprag check").stdout.contains("`sprag baseline`"));
    repo.must("sprag baseline");
    assert_passes(&repo);
}

#[test]
fn a_language_that_begins_to_count_turns_no_tree_red() {
    let branches: String = (0..12)
        .map(|n| format!("if x == {n} {{ return {n} }}\n"))
        .collect();
    let go = format!("package a\nfunc F(x int) int {{\n{branches}return 0\n}}\n");
    let repo = Scratch::adopted(&[("a.go", &go)]);
    repo.must(
        "rm .sprag/baseline/a.go.toml && perl -pi -e 's/\"go\", //' .sprag/baseline/scope.toml",
    );
    repo.commit();
    assert_eq!(repo.blocking_rules(""), [""; 0]);
    repo.must("sprag baseline");
    assert!(
        repo.read(".sprag/baseline/a.go.toml")
            .contains("value = 13")
    );
    assert_passes(&repo);
}

#[test]
fn headroom_is_granted_once_and_to_one_file() {
    let config = "version = 1\n[limits]\nfile_lines = 20\nfile_headroom = 5\n";
    let repo = Scratch::adopted(&[(".sprag.toml", config), ("app.py", &constants("A", 0..30))]);
    repo.write("app.py", constants("A", 0..33));
    repo.must("sprag baseline");
    assert_passes(&repo);
    repo.must("mv app.py rates.py");
    repo.write("rates.py", constants("A", 0..35));
    assert_passes(&repo);
    repo.write("copy.py", constants("A", 0..31));
    assert_eq!(repo.blocking_rules(""), ["file-size"]);
    repo.must("rm copy.py");
    repo.write("rates.py", constants("A", 0..36));
    assert_eq!(blocked_at_every_door(&repo), ["file-size"]);
}

#[test]
fn a_committed_split_needs_no_edit_and_may_get_one() {
    let repo = Scratch::adopted(&[("app.py", &constants("A", 0..3000))]);
    repo.write("app.py", constants("A", 0..1800));
    repo.write("b.py", constants("A", 1800..2400));
    repo.write("c.py", constants("A", 2400..3000));
    assert_passes(&repo);
    repo.must("sprag baseline");
    assert!(
        repo.read(".sprag/baseline/c.py.toml")
            .contains("value = 600")
    );
    assert_passes(&repo);
}

#[test]
fn at_adoption_the_baseline_stands_in_for_ancestors() {
    let repo = Scratch::new();
    repo.write("app.py", python_function("route", 14));
    repo.must("sprag init --yes --no-hooks && git add -A");
    assert_eq!(repo.blocking_rules("--staged"), [""; 0]);
    repo.write("app.py", python_function("route", 15));
    repo.must("sprag baseline && sprag init --yes --no-hooks && git add -A");
    assert_eq!(repo.blocking_rules("--staged"), ["complexity"]);
}

#[test]
fn an_ignore_rule_does_not_cut_the_baseline() {
    let repo = Scratch::new();
    repo.write(".gitignore", "build/\n");
    repo.commit();
    repo.write(".sprag.toml", "version = 1\n");
    repo.write("src/build/steps.py", python_function("route", 14));
    repo.must("git add -f src && sprag init --yes --no-hooks");
    assert_passes(&repo);
}

#[test]
fn branches_that_mend_different_files_merge() {
    let sources = ["a", "b"].map(|name| python_function(name, 14));
    let repo = Scratch::adopted(&[("a.py", &sources[0]), ("b.py", &sources[1])]);
    for name in ["a", "b"] {
        repo.must(&format!("git checkout -qb {name} main"));
        repo.write(&format!("{name}.py"), python_function(name, 4));
        repo.must("sprag baseline");
        repo.commit();
    }
    repo.must("git merge -q --no-edit a && sprag check --base main && sprag check");
}

#[test]
fn a_broken_baseline_or_config_can_be_mended() {
    let repo = indebted();
    repo.must("echo '<<<<<<<' >> .sprag.toml");
    repo.commit();
    assert_eq!(repo.sh("sprag check").code, 2);
    repo.write(".sprag.toml", "version = 1\n");
    assert_eq!(blocked_at_every_door(&repo), ["policy"]);
    repo.must("echo '<<<<<<<' >> .sprag/baseline/app.py.toml");
    repo.commit();
    assert_eq!(repo.sh("sprag check").code, 2);
    repo.must("git checkout HEAD~ .sprag");
    assert_eq!(blocked_at_every_door(&repo), ["policy"]);
}
