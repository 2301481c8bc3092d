//! Each way to lay out a repository.

use super::*;

fn created_with(flags: &str) -> Scratch {
    let repo = Scratch::new();
    repo.must(&format!("rm -rf .git && git init -q {flags}"));
    adopt(repo)
}

/// The same home, with the commands run in `folder`.
fn enter(repo: Scratch, folder: &str) -> Scratch {
    let root = repo.root.join(folder);
    Scratch { root, ..repo }
}

#[test]
fn sha256_is_gated() {
    gates_both_ways(&created_with("--object-format=sha256"));
}

#[test]
fn reftable_is_gated() {
    let repo = created_with("--ref-format=reftable");
    gates_both_ways(&repo);
    repo.must("git worktree add -q ../linked");
    gates_both_ways(&enter(repo, "../linked"));
}

#[test]
fn each_form_of_the_index_is_read() {
    for setting in [
        "core.splitIndex",
        "feature.manyFiles",
        "core.untrackedCache",
    ] {
        let repo = project();
        repo.must(&format!(
            "git config {setting} true && rm .git/index && git reset -q"
        ));
        gates_both_ways(&repo);
    }
}

#[test]
fn files_outside_a_sparse_checkout_are_still_there() {
    for flag in ["--no-sparse-index", "--sparse-index"] {
        let repo = project();
        repo.write(
            "tests/test_sum.py",
            "def test_sum():\n    assert sum([1]) == 1\n",
        );
        repo.commit();
        repo.must(&format!(
            "git sparse-checkout set {flag} src && test ! -e tests"
        ));
        gates_both_ways(&repo);
        repo.write("old/debt.py", python_function("debt", 15));
        assert_eq!(repo.blocking_rules(""), ["complexity"]);
    }
}

#[test]
fn a_linked_work_tree_is_gated_apart_from_the_one_that_holds_it() {
    let repo = project();
    repo.must("git worktree add -q inner");
    let inner = enter(repo, "inner");
    gates_both_ways(&inner);
    inner.write("src/app.py", tangled("app"));
    assert_eq!(enter(inner, "..").blocking_rules(""), NONE);
}

#[test]
fn a_start_in_a_subfolder_judges_the_whole_repository() {
    let repo = project();
    repo.write("src/app.py", tangled("app"));
    refused(&repo, "cd old && sprag check");
    refused(&repo, "cd old && git commit -qam bad");
}

#[test]
fn the_environment_can_name_the_repository() {
    let repo = project();
    repo.write("src/app.py", tangled("app"));
    repo.must("mv .git ../elsewhere.git");
    let names = "export GIT_DIR=$HOME/elsewhere.git GIT_WORK_TREE=$PWD";
    refused(&repo, &format!("{names} && cd old && sprag check"));
    refused(&repo, &format!("{names} && git commit -qam bad"));
    refused(&repo, "GIT_DIR=$HOME/elsewhere.git sprag check");
}

#[test]
fn a_submodule_or_a_nested_clone_is_its_own_repository() {
    let repo = project();
    repo.must("git clone -q . ../library");
    repo.must("git -c protocol.file.allow=always submodule add -q ../library library.js");
    assert_eq!(repo.blocking_rules(""), NONE);
    repo.must("git commit -qm submodule && git clone -q . clone");
    gates_both_ways(&repo);
    repo.must(&format!(
        "cd library.js && {}",
        HOOK.replace(".git/", "../.git/modules/library.js/")
    ));
    gates_both_ways(&enter(repo, "library.js"));
}

#[test]
fn autocrlf_changes_nothing() {
    let repo = project();
    let pair = "[[also_update]]\nwhen = ['old/**']\nrequire = ['docs/**']\nreason = 'Paired.'\n";
    repo.write(".sprag.toml", format!("version = 1\n{pair}"));
    repo.commit();
    repo.must("git config core.autocrlf true && rm -r old src .sprag* && git checkout -q .");
    assert!(repo.read("old/debt.py").contains("\r\n"));
    repo.must("touch old/debt.py .sprag.toml");
    gates_both_ways(&repo);
}

#[test]
fn source_and_config_are_read_however_they_were_saved() {
    let repo = project();
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let legacy = |text: &str| [b"# caf\xe9\n", text.as_bytes()].concat();
    repo.write(".sprag.toml", windows("version = 1\n"));
    repo.write("old/debt.py", windows(&tangled("debt")));
    assert_eq!(repo.blocking_rules(""), NONE);
    repo.write(".sprag.toml", legacy("version = 1\n"));
    repo.write("old/debt.py", legacy(&tangled("debt")));
    assert_eq!(repo.blocking_rules(""), NONE);
    repo.write("src/app.py", windows(&tangled("app")));
    repo.write("src/lib.py", legacy(&tangled("lib")));
    assert_eq!(repo.blocking_rules(""), ["complexity", "complexity"]);
}

#[test]
fn a_file_that_is_kept_in_lfs_is_its_pointer() {
    let repo = project();
    let bundle = tangled("bundle");
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n";
    repo.write(".gitattributes", "bundle.py filter=lfs -text\n");
    repo.commit();
    repo.write("bundle.py", pointer);
    repo.must("git add -A && git commit -qm pointer");
    repo.write("bundle.py", bundle);
    assert_eq!(repo.blocking_rules(""), NONE);
}

#[test]
fn a_binary_file_with_a_source_extension_is_named_and_blocks_nothing() {
    let repo = project();
    let video = (0..50_000_u32).map(|at| (at.wrapping_mul(2_654_435_761) >> 13) as u8);
    repo.write("media/clip.ts", Vec::from_iter(video));
    let said = repo.must("git add -A && sprag check --staged 2>&1");
    assert!(said.contains("media/clip.ts"), "{said}");
}

#[cfg(target_os = "linux")]
#[test]
fn odd_names_are_gated_and_kept_apart() {
    let repo = project();
    repo.write("tangle", tangled("odd"));
    for name in [
        r"a b/c d.py",
        r"caf\351.py",
        r"caf\350.py",
        r"caf\\xe9.py",
        r"\377/x\ny.py",
    ] {
        let named = format!("name=$(printf '{name}') && mkdir -p \"$(dirname \"$name\")\"");
        repo.must(&format!("{named} && cp tangle \"$name\""));
    }
    let rules = [&["complexity"; 5][..], &["duplicate"; 4]].concat();
    assert_eq!(repo.blocking_rules(""), rules);
    repo.must("git add -A");
    assert_eq!(repo.blocking_rules("--staged"), rules);
    repo.commit();
    assert_eq!(repo.blocking_rules("--staged"), NONE);
    assert_eq!(repo.blocking_rules("--base HEAD^"), rules);
}

#[test]
fn a_file_and_a_folder_can_swap_places() {
    let repo = project();
    repo.must("rm -r src/app.py && mv old older && touch old");
    repo.write("src/app.py/inner.py", tangled("inner"));
    assert_eq!(repo.blocking_rules(""), ["complexity"]);
    repo.must("git add -A");
    assert_eq!(repo.blocking_rules("--staged"), ["complexity"]);
}

#[test]
fn a_clone_that_lacks_the_base_says_how_to_fetch_it() {
    let clones = [
        ("--depth 1", "origin/main"),
        ("--depth 1", "HEAD^"),
        ("--depth 1 --no-single-branch", "origin/main"),
        ("--single-branch", "origin/main"),
        ("--filter=blob:none", "origin/main"),
        ("--filter=tree:0", "origin/main"),
    ];
    for (flags, base) in clones {
        let repo = project();
        repo.must("git config uploadpack.allowFilter true && git checkout -qb side");
        repo.write("src/app.py", tangled("app"));
        repo.commit();
        repo.must(&format!("git clone -q {flags} \"file://$PWD\" ../clone"));
        let clone = enter(repo, "../clone");
        let message = cannot_judge(&clone, &format!("sprag check --base {base}"));
        let command = message
            .split('`')
            .find(|part| part.starts_with("git fetch"));
        clone.must(command.unwrap_or_else(|| panic!("{flags}: {message}")));
        assert_eq!(
            clone.blocking_rules(&format!("--base {base}")),
            ["complexity"],
            "{flags}"
        );
    }
}

#[test]
fn a_damaged_index_or_head_is_an_error() {
    let repo = project();
    repo.must("head -c 100 .git/index > cut && mv cut .git/index");
    assert!(cannot_judge(&repo, "sprag check --staged").contains("cannot read the index"));
    repo.must("rm .git/index && git reset -q && printf '%040d\\n' 7 > .git/refs/heads/main");
    assert!(cannot_judge(&repo, "sprag check").contains("HEAD"));
}

#[cfg(target_os = "linux")]
#[test]
fn unreadable_source_is_an_error_and_unreadable_data_is_not() {
    let repo = project();
    let check = match repo.must("id -u").trim() {
        "0" => "setpriv --bounding-set=-dac_override,-dac_read_search sprag check",
        _ => "sprag check",
    };
    repo.must(&format!("touch data.db && chmod 0 data.db && {check}"));
    repo.must("chmod 0 src/app.py");
    assert!(cannot_judge(&repo, check).contains("src/app.py: Permission denied"));
    repo.must("chmod 644 src/app.py && chmod 0 src");
    assert!(cannot_judge(&repo, check).contains("src: Permission denied"));
    repo.must("chmod 755 src");
}

#[test]
fn a_huge_source_file_is_refused_without_being_loaded() {
    let repo = project();
    repo.must("yes 'value = 1' | head -c 9000000 > huge.py");
    for line in ["sprag check", "git add -A && sprag check --staged"] {
        let run = repo.sh(&format!("{line} 2>&1"));
        assert!(run.code != 0 && run.stdout.contains("huge.py"), "{run:?}");
    }
    repo.commit();
    repo.must("touch huge.py && sprag check --staged && sprag audit");
}

#[test]
fn a_huge_program_or_data_file_blocks_nothing() {
    let repo = project();
    repo.write("Makefile", "test:\n\t./bin/tool\n\tpytest\n");
    repo.commit();
    repo.must("mkdir bin && truncate -s 70M bin/tool && yes '[1],' | head -c 70000000 > rows.json");
    repo.must("sprag check && git add -A && sprag check --staged");
}

#[test]
fn source_that_would_take_gigabytes_to_parse_is_refused() {
    let repo = project();
    repo.write("greedy.ts", format!("const x = {}", "a<".repeat(300_000)));
    assert_eq!(repo.blocking_rules(""), ["unparsed"]);
}
