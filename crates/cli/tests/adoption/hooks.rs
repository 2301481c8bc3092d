//! Git's hooks and their managers.

use super::{assert_gated, commit_function, listing, write_script};
use crate::support::{Scratch, python_function};

/// Installs twice, runs `between`, and sees that uninstalling gives back every byte.
#[track_caller]
fn round_trip(scratch: &Scratch, between: impl FnOnce()) {
    let before = listing(scratch);
    scratch.must("sprag init --yes");
    let installed = listing(scratch);
    assert!(
        scratch
            .must("sprag init --yes")
            .contains("No file had to change")
    );
    assert_eq!(listing(scratch), installed);
    between();
    scratch.must("rm -f grade_*.py; sprag uninstall --all && git add -A");
    assert_eq!(listing(scratch), before);
}

#[test]
fn the_first_commit_of_a_repository_is_gated() {
    let scratch = Scratch::new();
    round_trip(&scratch, || assert_gated(&scratch));
}

#[test]
fn an_earlier_hook_keeps_its_name_its_neighbours_and_its_veto() {
    let scratch = Scratch::new();
    let dispatcher = "#!/bin/sh\n\"$0.d/lint\" \"$(basename \"$0\")\"\n";
    write_script(&scratch, "tools/dispatch", dispatcher);
    let lint = "#!/bin/sh\necho \"$1\" >> ../ran\ntest ! -e ../veto\n";
    write_script(&scratch, ".git/hooks/pre-commit.d/lint", lint);
    scratch.must("ln -s ../../tools/dispatch .git/hooks/pre-commit");
    round_trip(&scratch, || {
        assert_gated(&scratch);
        assert_eq!(scratch.read("../ran"), "pre-commit\npre-commit\n");
        scratch.write("../veto", "");
        assert_eq!(commit_function(&scratch, 3).code, 1);
    });
}

#[test]
fn a_hook_written_over_the_shim_is_chained_and_the_older_one_is_not_lost() {
    let scratch = Scratch::new();
    for text in ["#!/bin/sh\necho one\n", "#!/bin/sh\necho two\n"] {
        write_script(&scratch, ".git/hooks/pre-commit", text);
        scratch.must("sprag init --yes");
    }
    scratch.must("sprag uninstall");
    assert!(scratch.read(".git/hooks/pre-commit").contains("two"));
    scratch.must("grep -r one .git/before-sprag");
}

#[test]
fn the_merge_hook_judges_the_index_too() {
    let scratch = Scratch::adopted(&[]);
    scratch.must("sprag init --yes");
    scratch.write("grade.py", python_function("grade", 12));
    let run = scratch.sh("git add -A && .git/hooks/pre-merge-commit");
    assert_eq!(run.code, 1, "{run:?}");
}

#[test]
fn a_missing_binary_refuses_the_commit_and_says_so() {
    let scratch = Scratch::new();
    scratch.must("mkdir '../my bin' ../git && ln -s \"$(command -v git)\" ../git/");
    scratch.must("cp \"$(command -v sprag)\" '../my bin' && '../my bin/sprag' init --yes");
    let commit = "git add -A && PATH=\"$HOME/git\" git commit -q --allow-empty -m step";
    scratch.must(commit);
    scratch.must("rm '../my bin/sprag'");
    let run = scratch.sh(commit);
    assert!(
        run.code != 0 && run.stderr.contains("sprag: not found"),
        "{run:?}"
    );
}

#[test]
fn a_linked_worktree_is_gated_and_a_branch_from_before_the_gate_is_not() {
    let mut scratch = Scratch::new();
    scratch.commit();
    scratch.must("git worktree add -q ../linked && git worktree add -q ../old");
    scratch.root = scratch.home.path().join("linked");
    scratch.must("sprag init --yes");
    assert_gated(&scratch);
    scratch.root = scratch.home.path().join("old");
    assert_eq!(commit_function(&scratch, 12).code, 0);
}

#[test]
fn a_hooks_folder_that_other_repositories_share_is_refused() {
    for scope in ["--global", "--local"] {
        let scratch = Scratch::new();
        scratch.must(&format!(
            "mkdir ../shared && git config {scope} core.hooksPath ~/shared"
        ));
        let run = scratch.sh("sprag init --yes");
        assert!(
            run.code == 2 && run.stderr.contains("core.hooksPath"),
            "{run:?}"
        );
        assert_eq!(scratch.must("ls ../shared"), "");
        assert!(
            scratch
                .read(".claude/settings.json")
                .contains("sprag hook claude")
        );
    }
}

#[test]
fn a_tracked_script_gains_a_line_before_it_can_exit() {
    let scratch = Scratch::new();
    write_script(&scratch, ".githooks/pre-commit", "#!/bin/sh\nexit 0");
    scratch.must("git config core.hooksPath .githooks");
    round_trip(&scratch, || {
        assert_gated(&scratch);
        assert_eq!(
            scratch
                .sh("git grep -F \"$(dirname \"$(command -v sprag)\")\"")
                .code,
            1
        );
    });
}

#[test]
fn husky_gets_a_line_in_each_script_and_keeps_its_own_folder() {
    let scratch = Scratch::new();
    let runner = "#!/bin/sh\nsh -e \"$(dirname \"$0\")/../pre-commit\"\n";
    write_script(&scratch, ".husky/_/pre-commit", runner);
    scratch.write(".husky/pre-commit", "echo linted\n");
    scratch.must("git config core.hooksPath .husky/_");
    round_trip(&scratch, || {
        assert_gated(&scratch);
        assert_eq!(scratch.read(".husky/_/pre-commit"), runner);
        assert!(
            scratch
                .read(".husky/pre-merge-commit")
                .contains("sprag check")
        );
    });
}

#[test]
fn a_managers_config_gains_an_entry_in_its_own_layout() {
    let (lefthook, pre_commit) = ("call_lefthook", "# File generated by pre-commit");
    let cases = [
        (
            lefthook,
            "lefthook.yml",
            "# nothing yet\n",
            "\npre-commit:\n  commands:\n    sprag:\n",
        ),
        (
            lefthook,
            ".lefthook.yaml",
            "pre-commit:\n    jobs:\n    - run: a",
            "\n    commands:\n",
        ),
        (
            lefthook,
            "lefthook.yml",
            "\u{feff}pre-commit: # ours\r\n  commands:\r\n    a:\r\n      run: a\r\n",
            "\r\n    sprag:\r\n      run: sprag check --staged\r\n",
        ),
        (
            lefthook,
            "lefthook.toml",
            "[pre-commit]\npiped = true\n",
            "[pre-commit.commands.sprag]",
        ),
        (
            pre_commit,
            ".pre-commit-config.yaml",
            "repos:\n- repo: meta\n",
            "\n- repo: local\n",
        ),
        (
            pre_commit,
            ".pre-commit-config.yaml",
            "repos:\n  - repo: meta",
            "\n  - repo: local\n",
        ),
        (
            pre_commit,
            "prek.toml",
            "[[repos]]\nrepo = 'meta'\n",
            "id = \"sprag\"",
        ),
    ];
    for (hook, path, config, entry) in cases {
        let scratch = Scratch::new();
        write_script(&scratch, ".git/hooks/pre-commit", hook);
        scratch.write(path, config);
        round_trip(&scratch, || {
            assert!(scratch.read(path).contains(entry), "{}", scratch.read(path));
            assert_eq!(scratch.read(".git/hooks/pre-commit"), hook);
        });
    }
}

#[test]
fn a_config_that_cannot_be_edited_is_named_and_the_gate_still_runs() {
    let lefthook = ("#!/bin/sh\n# call_lefthook\n", "lefthook.yml");
    let legacy = "#!/bin/sh\n# File generated by pre-commit\nexec \"$0.legacy\"\n";
    let cases = [
        (lefthook, "pre-commit: [unclosed\n"),
        (
            (legacy, ".pre-commit-config.yaml"),
            "repos: [{repo: meta}]\n",
        ),
    ];
    for ((hook, path), config) in cases {
        let scratch = Scratch::new();
        write_script(&scratch, ".git/hooks/pre-commit", hook);
        scratch.write(path, config);
        let said = scratch.sh("sprag init --yes 2>&1").stdout;
        assert!(
            said.contains(&format!("{path} was left untouched")),
            "{said}"
        );
        assert_eq!(scratch.read(path), config);
        assert_gated(&scratch);
    }
}

#[test]
fn uninstall_spares_an_entry_that_was_added_beside_sprags() {
    let scratch = Scratch::new();
    scratch.write("lefthook.yml", "pre-commit:\n  parallel: true\n");
    scratch.must("sprag init --yes");
    let ours = "    lint:\n      run: lint\n    sprag:";
    let config = scratch.read("lefthook.yml").replacen("    sprag:", ours, 1);
    scratch.write("lefthook.yml", &config);
    let run = scratch.sh("sprag uninstall");
    assert!(
        run.code == 2 && run.stderr.contains("lefthook.yml"),
        "{run:?}"
    );
    assert_eq!(scratch.read("lefthook.yml"), config);
}

#[test]
fn the_rules_stand_once_in_linked_instruction_files() {
    let scratch = Scratch::new();
    scratch.write("AGENTS.md", "# Ours\r\n\r\nBe kind.");
    scratch.must("ln -s AGENTS.md CLAUDE.md");
    round_trip(&scratch, || {
        scratch.write(".sprag.toml", "version = 1\n[limits]\ncomplexity = 7\n");
        scratch.must("sprag init --yes && test -L CLAUDE.md");
        let text = scratch.read("AGENTS.md");
        assert_eq!(text.matches("sprag:begin").count(), 1);
        assert!(
            text.starts_with("# Ours\r\n") && text.contains("at most 7 "),
            "{text}"
        );
    });
}

#[test]
fn nothing_is_written_through_a_link_that_leaves_the_repository() {
    let scratch = Scratch::new();
    scratch.write("../notes.md", "mine\n");
    let run = scratch.sh("ln -s ../notes.md CLAUDE.md && sprag init --yes");
    assert!(run.code == 2 && run.stderr.contains("CLAUDE.md"), "{run:?}");
    assert_eq!(scratch.read("../notes.md"), "mine\n");
}
