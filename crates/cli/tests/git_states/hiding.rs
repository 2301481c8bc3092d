//! Nothing that a change writes takes it out of the snapshot.

use super::*;

/// Sets the scene with `line`, then expects a tangled function at `path` to be seen.
#[track_caller]
fn is_seen(line: &str, path: &str) {
    let repo = project();
    repo.must(line);
    repo.write(path, tangled("hidden"));
    assert_eq!(repo.blocking_rules(""), ["complexity"]);
}

#[test]
fn flags_in_the_index_hide_no_edit() {
    is_seen(
        "git update-index --assume-unchanged src/app.py",
        "src/app.py",
    );
    is_seen("git update-index --skip-worktree src/app.py", "src/app.py");
}

#[test]
fn skip_worktree_hides_no_deletion() {
    let repo = project();
    repo.write("test_sum.py", "def test_sum():\n    assert sum([1]) == 1\n");
    repo.commit();
    repo.must("git update-index --skip-worktree test_sum.py && rm test_sum.py");
    assert_eq!(repo.blocking_rules(""), ["test-removed"]);
}

#[test]
fn attributes_and_ignore_files_hide_no_tracked_file() {
    is_seen(
        "echo '*.py binary linguist-generated export-ignore' > .gitattributes",
        "src/app.py",
    );
    is_seen(
        "echo src | tee .gitignore .ignore .git/info/exclude",
        "src/app.py",
    );
    is_seen("echo '*' > .ignore", ".hidden/target/new.py");
}

#[test]
fn a_folder_of_installed_packages_hides_no_new_file() {
    let repo = project();
    repo.write(".hidden/node_modules/new.py", tangled("new"));
    assert_eq!(repo.blocking_rules(""), ["policy"]);
}

#[test]
fn a_nested_git_directory_hides_nothing() {
    is_seen("mkdir -p new/.git", "new/new.py");
    is_seen("git init -q src", "src/new.py");
    is_seen(
        "git init -q new && git -C new commit -q --allow-empty -m x && git add new",
        "new/new.py",
    );
}

#[test]
fn a_clean_filter_hides_nothing() {
    let repo = project();
    repo.must("git config filter.hide.clean 'git show HEAD:%f'");
    repo.must("echo 'app.py filter=hide' > .git/info/attributes");
    repo.write("src/app.py", tangled("app"));
    repo.must("git add -A && sleep 0.05 && git update-index --force-write-index");
    assert_eq!(repo.must("git status --short"), "");
    assert_eq!(repo.blocking_rules(""), ["complexity"]);
}

#[test]
fn a_nul_byte_hides_nothing() {
    let repo = project();
    let cases = String::from_iter((0..12).map(|n| format!("  if (x === {n}) return {n};\n")));
    repo.write(
        "src/new.js",
        format!("// \0\nfunction pick(x) {{\n{cases}}}\n"),
    );
    assert_eq!(repo.blocking_rules(""), ["complexity"]);
    refused(&repo, "git add -A && git commit -qm nul");
}

#[test]
fn an_edit_that_keeps_size_and_time_is_seen() {
    let repo = project();
    let bad = tangled("app");
    repo.write("src/app.py", "#".repeat(bad.len()));
    repo.must("touch -t 202001010000 src/app.py && sleep 0.05");
    repo.commit();
    assert_eq!(repo.blocking_rules(""), NONE);
    repo.write("src/app.py", bad);
    repo.must("touch -t 202001010000 src/app.py");
    assert_eq!(repo.blocking_rules(""), ["complexity"]);
}

#[test]
fn code_behind_a_symbolic_link_is_judged() {
    let repo = project();
    repo.write("data/notes.txt", plain("notes"));
    repo.must("ln -s data alias && ln -s ../alias/notes.txt src/notes.py");
    repo.must("git add -A && git commit -qm link");
    repo.write("data/notes.txt", tangled("notes"));
    assert_eq!(repo.blocking_rules(""), ["complexity"]);
    refused(&repo, "git commit -qam behind");
}

#[test]
fn a_link_to_source_or_to_nothing_adds_no_debt() {
    let repo = project();
    repo.write("../outside.py", tangled("outside"));
    repo.must("ln -s old/debt.py twin.py && ln -s ../outside.py out.py && ln -s . circle");
    repo.must("ln -s loop.py loop.py && ln -s $HOME/outside.py absolute.py && mkfifo pipe.py");
    assert_eq!(repo.blocking_rules(""), NONE);
    repo.must("git add -A && git commit -qm links");
}

#[test]
fn untracked_files_are_ignored_exactly_where_git_ignores_them() {
    let repo = Scratch::new();
    let patterns = "\u{feff}build/\r\n/top.py\n*.gen.py\n!keep.gen.py\n{a,b}.py\ndeep/**/x.py\nlib/*\n!lib/in.py\n\\#h.py\n[\n";
    repo.write(".gitignore", patterns);
    repo.write("sub/.gitignore", "!own.gen.py\n/near.py\n");
    repo.write("build/.gitignore", "!*\n");
    repo.write(".git/info/exclude", "private.py\n!mine.py\n");
    repo.write("../.config/git/ignore", "mine.py\nusers.py\n");
    let names = "build/a.py build/tracked.py top.py sub/top.py a.gen.py keep.gen.py a.py {a,b}.py \
        deep/x.py deep/er/x.py deep/y.py lib/in.py lib/out.py #h.py sub/own.gen.py sub/near.py \
        sub/far/near.py private.py mine.py users.py";
    for path in names.split(' ') {
        repo.write(path, plain("any"));
    }
    repo.must("git add -f build/tracked.py");
    let report = repo.sh("sprag audit --format json").json();
    let files = report["files"].as_array().unwrap().iter();
    let mut seen = Vec::from_iter(files.map(|file| file["path"].as_str().unwrap()));
    seen.sort();
    let listed = repo.must("git ls-files -co --exclude-standard '*.py' | LC_ALL=C sort");
    assert_eq!(seen, Vec::from_iter(listed.lines()));
}
