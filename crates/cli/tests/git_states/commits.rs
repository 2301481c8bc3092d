//! Each way to make a commit, through git's own hooks.

use super::*;

#[test]
fn the_first_commit_is_judged_against_nothing() {
    let repo = Scratch::new();
    repo.must(HOOK);
    repo.write(".sprag.toml", "version = 1\n");
    repo.write("app.py", tangled("app"));
    assert_eq!(repo.blocking_rules(""), ["complexity"]);
    refused(&repo, "git add -A && git commit -qm first");
    repo.write("app.py", plain("app"));
    repo.must("git commit -qam first");
}

#[test]
fn a_detached_head_is_gated() {
    let repo = project();
    repo.must("git checkout -q --detach");
    gates_both_ways(&repo);
}

#[test]
fn only_what_is_being_committed_counts() {
    let repo = project();
    repo.write("src/app.py", tangled("app"));
    repo.write("src/lib.py", python_function("lib", 3));
    refused(&repo, "git commit -qam all");
    refused(&repo, "git commit -qm one -- src/app.py");
    repo.must("git add src/app.py && git commit -qm other -- src/lib.py");
    repo.write("src/app.py", plain("app"));
    refused(&repo, "git commit -qm 'mended on disk only'");
}

#[test]
fn a_file_that_is_only_announced_is_in_the_work_tree_but_not_the_commit() {
    let repo = project();
    repo.write("new/later.py", tangled("later"));
    repo.must("git add -N new && git commit -q --allow-empty -m nothing");
    assert_eq!(repo.blocking_rules(""), ["complexity"]);
    refused(&repo, "git commit -qam all");
}

#[test]
fn an_amendment_is_gated() {
    let repo = project();
    repo.must("git commit -q --amend -m reworded");
    repo.write("src/app.py", tangled("app"));
    refused(&repo, "git commit -qa --amend --no-edit");
}

/// Commits `content` at `path` on a new branch, past the hooks, and goes back to main.
fn branch(repo: &Scratch, name: &str, path: &str, content: &str) {
    repo.must(&format!("git checkout -qb {name}"));
    repo.write(path, content);
    repo.commit();
    repo.must("git checkout -q main");
}

#[test]
fn a_merge_answers_only_for_what_is_added_to_the_automatic_result() {
    let repo = project();
    branch(&repo, "side", "src/side.py", &tangled("side"));
    repo.write("src/lib.py", python_function("lib", 3));
    repo.commit();
    repo.must("git merge -q --no-edit side && git reset -q --hard HEAD^");
    repo.must("git merge -q --no-commit side");
    repo.write("src/app.py", tangled("app"));
    refused(&repo, "git commit -qam evil");
    repo.must("git checkout -q src/app.py && git commit -qm honest");
}

#[test]
fn an_octopus_merge_brings_in_every_branch() {
    let repo = project();
    for name in ["one", "two", "three"] {
        branch(&repo, name, &format!("src/{name}.py"), &tangled(name));
    }
    repo.must("git merge -q --no-ff --no-edit one two three && git reset -q --hard HEAD^");
    repo.must("git merge -q --no-ff --no-commit one two three");
    repo.write("src/two.py", python_function("two", 15));
    refused(&repo, "git commit -qam evil");
}

#[test]
fn a_conflict_may_be_resolved_to_either_parent_but_not_beyond() {
    let repo = project();
    branch(&repo, "side", "src/app.py", &python_function("app", 13));
    repo.write("src/app.py", plain("ours") + &python_function("app", 3));
    repo.commit();
    assert_eq!(repo.sh("git merge -q side").code, 1);
    assert!(cannot_judge(&repo, "sprag check --staged").contains("src/app.py is unmerged"));
    repo.write("src/app.py", python_function("app", 14));
    refused(&repo, "git commit -qam worse");
    repo.write("src/app.py", plain("ours") + &python_function("app", 13));
    repo.must("git commit -qam resolved");
}

#[test]
fn unrelated_histories_can_be_merged() {
    let repo = project();
    repo.must("git switch -q --orphan other");
    repo.write("imported.py", tangled("imported"));
    repo.commit();
    repo.must("git switch -q main && git merge -q --no-edit --allow-unrelated-histories other");
}

#[test]
fn a_rebase_in_progress_is_gated() {
    let repo = project();
    branch(&repo, "side", "src/side.py", &plain("side"));
    repo.commit();
    repo.must("GIT_SEQUENCE_EDITOR='sed -i.old s/^pick/edit/' git rebase -qi main side");
    gates_both_ways(&repo);
    repo.must("git rebase --continue");
}

#[test]
fn a_squash_merge_answers_for_all_that_it_brings() {
    let repo = project();
    branch(&repo, "side", "src/side.py", &tangled("side"));
    refused(
        &repo,
        "git merge -q --squash side && git commit -qm squashed",
    );
}
