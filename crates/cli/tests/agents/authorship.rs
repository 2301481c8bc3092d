//! Others' work is not blamed on an agent, and its own stays its own however it returns.

use serde_json::json;

use super::{TEST, assert_blocks, assert_passes, god, project, started};
use crate::support::{Scratch, python_function};

/// Asserts that the stop is blocked for `mine.py` and nothing else.
#[track_caller]
fn assert_blames_only_mine(repo: &Scratch) {
    let prompt = assert_blocks(repo.stop(), "`mine`");
    assert!(prompt.contains("1 problem "), "{prompt}");
}

/// Pushes a god function and the loss of a test.
fn push_bad_work(mate: &Scratch) {
    mate.write_god("theirs");
    mate.must("git rm -q tests/test_app.py");
    mate.commit();
    mate.must("git push -q");
}

#[test]
fn work_that_arrives_from_a_remote_is_not_blamed() {
    for arrival in [
        "git pull -q --no-rebase --no-edit",
        "git pull -q --rebase --autostash",
        "git fetch -q && git rebase -q --autostash origin/main",
        "git fetch -q && git merge -q --no-commit origin/main",
        "git fetch -q && git checkout -q origin/main",
        "git fetch -q && git switch -qc topic origin/main",
        "git pull -q --no-rebase --no-edit ../origin main && rm .git/FETCH_HEAD",
    ] {
        let repo = project();
        let mate = repo.with_teammate();
        repo.write_god("unpushed");
        repo.commit();
        repo.write_god("draft");
        repo.start("startup");
        push_bad_work(&mate);
        repo.must("echo 'x = 1' > own.py && git add own.py && git commit -qnm own");
        repo.must(arrival);
        assert!(repo.stop().is_null(), "{arrival}: {}", repo.stop());
        repo.write_god("mine");
        assert_blames_only_mine(&repo);
    }
}

#[test]
fn a_policy_that_arrives_applies() {
    let repo = project();
    let mate = repo.with_teammate();
    repo.start("startup");
    mate.write(".sprag.toml", "version = 1\n[limits]\ncomplexity = 15\n");
    mate.commit();
    mate.must("git push -q");
    repo.must("git pull -q");
    repo.write_god("mine");
    assert_passes(repo.stop());
}

#[test]
fn another_branch_is_not_blamed_for_what_it_has_or_lacks() {
    for change in [
        "git switch -q old",
        "git switch -qc new old",
        "git switch -q old && git rebase -q main",
        "git switch -q --detach HEAD~",
        "git merge -q --no-edit old",
    ] {
        let repo = project();
        repo.must("git switch -qc old");
        repo.write_god("theirs");
        repo.commit();
        repo.must("git switch -q main");
        repo.write("tests/test_new.py", TEST.replace("== 4", "> 3"));
        repo.commit();
        repo.write("tests/test_draft.py", TEST.replace("== 4", "< 5"));
        repo.start("startup");
        repo.must(&format!("git stash -qu && {change}"));
        assert!(repo.stop().is_null(), "{change}: {}", repo.stop());
        repo.write_god("mine");
        assert_blames_only_mine(&repo);
    }
}

#[test]
fn rewriting_an_earlier_commit_is_free_and_dropping_its_tests_is_not() {
    let repo = project();
    repo.write_god("theirs");
    repo.write("tests/test_new.py", TEST.replace("== 4", "> 3"));
    repo.commit();
    repo.start("startup");
    for rewrite in ["git commit -q --amend -m new", "git reset -q --soft HEAD~"] {
        repo.must(rewrite);
        assert_passes(repo.stop());
    }
    repo.must("git reset -q --hard");
    assert_blocks(repo.stop(), "[test-removed]");
}

#[test]
fn a_branch_with_no_config_does_not_let_the_agent_write_one() {
    for escape in [
        "git switch -q --detach HEAD~",
        "git checkout -q --orphan new",
    ] {
        let repo = Scratch::new();
        repo.commit();
        repo.must("sprag init --yes --no-hooks");
        repo.commit();
        repo.start("startup");
        repo.must(escape);
        repo.write(".sprag.toml", "version = 1\n[limits]\ncomplexity = 50\n");
        repo.write_god("mine");
        repo.commit();
        assert_blocks(repo.stop(), "`mine`");
    }
}

#[test]
fn own_commits_stay_own_within_the_clone() {
    for detour in [
        "git commit -qnm mine && git switch -qc other",
        "git switch -qc side && git commit -qnm mine && git switch -q main && git merge -q side",
        "git switch -qc side && git commit -qnm mine && git switch -q main && git pull -q . side",
        "git commit -qnm mine && git reset -q --hard HEAD~ && git cherry-pick ORIG_HEAD",
        "git commit -qn --amend --no-edit",
        "git commit -qnm mine && git reflog expire --expire=all --all",
        "git update-ref HEAD $(git commit-tree -p HEAD -m mine $(git write-tree))",
        "GIT_COMMITTER_DATE='2001-01-01 00:00' git -c user.email=other@example.com commit -qnm mine",
        "git stash -q && git worktree add -q ../side && git -C ../side stash pop -q && \
         git -C ../side commit -qnam mine && git worktree remove ../side && git merge -q side",
    ] {
        let repo = started();
        repo.write_god("mine");
        repo.must(&format!("git add -A && {detour}"));
        assert_eq!(repo.stop()["decision"], "block", "{detour}");
        assert_blames_only_mine(&repo);
    }
}

#[test]
fn own_commits_stay_own_when_a_server_returns_them() {
    for landing in [
        "git merge -q origin/topic",
        "git merge -q --no-ff --no-edit origin/topic",
        "git merge -q --squash origin/topic && git commit -qnm squashed",
        "git commit -q --allow-empty -m first && git cherry-pick origin/topic",
    ] {
        let repo = project();
        let mate = repo.with_teammate();
        repo.start("startup");
        repo.must("git switch -qc topic");
        repo.write_god("mine");
        repo.commit();
        repo.must("git push -q origin topic && git switch -q main && git branch -qD topic");
        mate.must(&format!("git fetch -q && {landing}"));
        push_bad_work(&mate);
        repo.must("git pull -q");
        assert_blames_only_mine(&repo);
    }
}

#[test]
fn edits_of_both_to_one_file_are_told_apart() {
    let middle = "\n\nA = 1\nB = 2\nC = 3\n\n\n";
    let repo = Scratch::adopted(&[("shared.py", middle)]);
    let mate = repo.with_teammate();
    repo.write("shared.py", god("draft") + middle);
    repo.start("startup");
    mate.write("shared.py", middle.to_owned() + &god("theirs"));
    mate.commit();
    mate.must("git push -q");
    repo.must("git pull -q --autostash");
    assert_passes(repo.stop());
    repo.write("shared.py", repo.read("shared.py") + &god("mine"));
    assert_blames_only_mine(&repo);
}

#[test]
fn a_conflict_may_be_settled_either_way_but_not_made_worse() {
    let repo = project();
    let mate = repo.with_teammate();
    repo.write("route.py", python_function("route", 14));
    repo.commit();
    repo.start("startup");
    mate.write("route.py", god("route").replace("return", "yield"));
    mate.commit();
    mate.must("git push -q");
    assert_eq!(repo.sh("git pull -q --no-rebase").code, 1);
    for side in ["--ours", "--theirs"] {
        repo.must(&format!("git checkout -q {side} route.py"));
        assert_passes(repo.stop());
    }
    repo.write("route.py", python_function("route", 15));
    repo.commit();
    assert_blocks(repo.stop(), "route.py");
}

#[test]
fn the_work_tree_that_cwd_names_is_judged() {
    let repo = project();
    repo.must("git worktree add -q ../old");
    repo.write("../old/draft.py", god("draft"));
    repo.start("startup");
    repo.write_god("elsewhere");
    repo.must("git worktree add -q .claude/worktrees/new");
    for tree in ["../old", ".claude/worktrees/new"] {
        let stop = || repo.hook("Stop", json!({"cwd": repo.root.join(tree)}));
        assert_passes(stop());
        repo.write(&format!("{tree}/mine.py"), god("mine"));
        repo.must(&format!(
            "cd {tree} && git add mine.py && git commit -qnm {tree}"
        ));
        assert_blocks(stop(), "1 problem ");
    }
}

#[test]
fn commits_of_a_person_or_a_session_in_another_work_tree_are_not_blamed() {
    let repo = project();
    repo.must("git worktree add -q ../person");
    repo.start("startup");
    repo.must("git worktree add -q ../agent");
    let other = json!({"session_id": "two", "cwd": repo.root.join("../agent")});
    repo.hook("SessionStart", other);
    for name in ["person", "agent"] {
        repo.write(&format!("../{name}/{name}.py"), god(name));
        repo.must(&format!(
            "cd ../{name} && git add -A && git commit -qnm work"
        ));
        repo.must(&format!("git merge -q --no-edit {name}"));
    }
    assert_passes(repo.stop());
}
