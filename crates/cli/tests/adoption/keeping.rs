//! `init` and `uninstall` lose nothing that a person wrote.

use super::{assert_gated, listing, write_script};
use crate::support::{Scratch, python_function};

const HOOK: &str = ".git/hooks/pre-commit";

fn installed() -> Scratch {
    let scratch = Scratch::new();
    scratch.must("sprag init --yes");
    scratch
}

#[track_caller]
fn add_above(scratch: &Scratch, path: &str, line: &str, added: &str) {
    let text = scratch.read(path);
    assert!(text.contains(line), "{text}");
    scratch.write(path, text.replacen(line, &format!("{added}{line}"), 1));
}

#[test]
fn lines_added_to_the_shim_outlive_it() {
    let scratch = installed();
    let added = "# ours\nif true; then\n    echo linted >> ../ran\nfi\n";
    add_above(&scratch, HOOK, "exec sprag", added);
    let edited = scratch.read(HOOK);
    scratch.must("sprag init --yes");
    assert_eq!(scratch.read(HOOK), edited);
    assert_gated(&scratch);
    scratch.must("sprag uninstall && test -x .git/hooks/pre-commit");
    assert_eq!(scratch.read(HOOK), format!("#!/bin/sh\n{added}"));
}

#[test]
fn they_are_set_aside_where_an_earlier_hook_returns() {
    let scratch = Scratch::new();
    write_script(&scratch, HOOK, "#!/bin/sh\necho earlier\n");
    scratch.must("sprag init --yes");
    add_above(&scratch, HOOK, "exec sprag", "echo added\n");
    assert!(
        scratch
            .must("sprag uninstall")
            .contains("pre-commit.added-1")
    );
    assert_eq!(scratch.read(HOOK), "#!/bin/sh\necho earlier\n");
    assert_eq!(
        scratch.read(&format!("{HOOK}.added-1")),
        "#!/bin/sh\necho added\n"
    );
}

#[test]
fn a_shim_whose_own_lines_were_edited_is_named_and_left() {
    let scratch = installed();
    let edited = scratch.read(HOOK).replace("exec sprag", "lint && sprag");
    scratch.write(HOOK, &edited);
    let run = scratch.sh("sprag init --yes && sprag uninstall");
    assert!(run.code == 2 && run.stderr.contains("by hand"), "{run:?}");
    assert_eq!(scratch.read(HOOK), edited);
}

#[test]
fn lines_added_between_sprags_marks_outlive_them() {
    let scratch = Scratch::new();
    scratch.write(".husky/pre-commit", "lint\n");
    scratch.write("lefthook.yml", "pre-commit:\n  parallel: true\n");
    scratch.write("CLAUDE.md", "# Ours\n");
    scratch.must("sprag init --yes");
    let additions = [
        (
            ".husky/pre-commit",
            "# sprag:end",
            "format\n",
            "format\nlint\n",
        ),
        (
            "lefthook.yml",
            "  # sprag:end",
            "# why\n",
            "pre-commit:\n# why\n  parallel: true\n",
        ),
        (
            "CLAUDE.md",
            "- Run `sprag",
            "- Be kind.\n",
            "# Ours\n- Be kind.\n",
        ),
    ];
    for (path, line, added, _) in additions {
        add_above(&scratch, path, line, added);
    }
    add_above(&scratch, ".git/info/exclude", "# sprag:end", "/notes\n");
    scratch.write(".sprag.toml", "version = 1\n[limits]\ncomplexity = 7\n");
    scratch.must("sprag init --yes && sprag uninstall && git check-ignore notes");
    for (path, _, _, left) in additions {
        assert_eq!(scratch.read(path), left);
    }
}

#[test]
fn an_agents_hook_that_also_runs_other_commands_is_named_and_left() {
    let scratch = installed();
    add_above(&scratch, ".claude/settings.json", "sprag hook", "lint && ");
    let edited = scratch.read(".claude/settings.json");
    let run = scratch.sh("sprag uninstall");
    assert!(run.code == 2 && run.stderr.contains("by hand"), "{run:?}");
    assert_eq!(scratch.read(".claude/settings.json"), edited);
}

#[test]
fn uninstalling_all_takes_only_what_sprag_wrote() {
    let scratch = Scratch::new();
    scratch.write(".github/workflows/sprag.yml", "name: ours\n");
    scratch.write(".sprag/notes.md", "ours\n");
    let before = listing(&scratch);
    scratch.write("old.py", python_function("old", 12));
    scratch.must("sprag init --yes --ci github && sprag init --ci gitlab && rm old.py");
    let said = scratch.must("sprag uninstall --all");
    assert!(said.contains("workflows/sprag.yml stays"), "{said}");
    assert_eq!(listing(&scratch), before);
}

#[test]
fn a_run_that_was_cut_short_is_finished_by_the_next() {
    let scratch = Scratch::new();
    for name in ["a", "tail", "zone"] {
        scratch.write(&format!("{name}.py"), python_function(name, 12));
    }
    // A folder in the place of a file stops the run there.
    let obstacle = ".sprag/baseline/tail.py.toml";
    let run = scratch.sh(&format!("mkdir -p {obstacle} && sprag init --yes"));
    assert_eq!(run.code, 2, "{run:?}");
    scratch.must(&format!("rmdir {obstacle} && sprag init --yes"));
    assert!(scratch.blocking_rules("").is_empty());
    let finished = listing(&scratch);
    scratch.must("sprag uninstall --all && sprag init --yes");
    assert_eq!(listing(&scratch), finished);
}
