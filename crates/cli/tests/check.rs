//! `sprag check`: what each door says, and what it does with bad input.

use crate::support::{Scratch, python_function};

fn with_a_god_function() -> Scratch {
    let repo = Scratch::adopted(&[("app.py", &python_function("route", 9))]);
    repo.write("app.py", python_function("route", 14));
    repo
}

#[test]
fn a_person_gets_a_diagnostic_and_an_agent_a_prompt() {
    let repo = with_a_god_function();
    let person = repo.sh("sprag check");
    assert_eq!(person.code, 1);
    for expected in [
        "error[complexity]",
        "app.py:1:1",
        "9 → 14, limit 10",
        "sprag approve",
    ] {
        assert!(person.stdout.contains(expected), "{expected}: {person:?}");
    }
    let agent = repo.sh("AI_AGENT=1 sprag check").stdout;
    assert!(agent.contains("1. app.py:1 [complexity] `route`: 9 → 14, limit 10"));
    assert!(agent.contains("Keep behaviour") && !agent.contains("approve"));
}

#[test]
fn the_report_names_its_root_base_and_files() {
    let repo = with_a_god_function();
    let report = repo.sh("sprag check --format json").json();
    let head = repo.must("git rev-parse --short=7 HEAD");
    assert_eq!(report["base"], format!("HEAD ({})", head.trim()));
    assert_eq!(report["root"], repo.must("pwd -P").trim());
    assert_eq!(
        (&report["files_read"], &report["verdict"]),
        (&1.into(), &"block".into())
    );
}

#[test]
fn a_finding_has_one_id_at_every_door() {
    let repo = with_a_god_function();
    let id = |flags: &str| {
        let report = repo
            .sh(&format!("sprag check --format json {flags}"))
            .json();
        report["findings"][0]["id"].as_str().unwrap().to_owned()
    };
    let in_tree = id("");
    repo.must("git add -A");
    assert_eq!(id("--staged"), in_tree);
    repo.commit();
    assert_eq!([id("--base HEAD~"), id("")], [in_tree.clone(), in_tree]);
}

#[test]
fn a_closed_pipe_keeps_the_verdict() {
    let repo = with_a_god_function();
    let line = "mkfifo ../gate; (cat ../gate; sprag check; echo $? > ../code) | \
                (exec <&-; : > ../gate); cat ../code";
    assert_eq!(repo.must(line), "1\n");
}

#[test]
fn what_cannot_be_judged_gives_exit_2_and_the_cause() {
    let faults = [
        ("echo 'limts = 1' >> .sprag.toml; sprag check", "limits"),
        ("sprag check --base nowhere", "nowhere"),
        ("sprag audit missing", "missing"),
        ("sprag explain app.py:900", "line 900"),
        ("sprag explain complexty", "complexity"),
        (
            "echo '[' >> .sprag/baseline/app.py.toml; sprag check",
            "baseline/app.py.toml",
        ),
        (
            "echo '[' >> .sprag/baseline/app.py.toml; git add -A; sprag check --staged",
            "app.py.toml",
        ),
        (
            "echo 'version = 2' > .sprag/baseline/scope.toml; sprag check",
            "upgrade sprag",
        ),
        (
            "mkdir .sprag/waivers; echo x > .sprag/waivers/a.toml; sprag check",
            "waivers/a.toml",
        ),
        ("cd ..; sprag check", "git repository"),
    ];
    for (line, cause) in faults {
        let run = Scratch::adopted(&[("app.py", &python_function("route", 12))]).sh(line);
        assert!(
            run.code == 2 && run.stderr.contains(cause),
            "{line}: {run:?}"
        );
    }
}

#[test]
fn a_range_is_judged_under_the_policy_of_its_target() {
    let repo = Scratch::adopted(&[]);
    repo.must("git checkout -qb topic");
    repo.write("app.py", python_function("route", 9));
    repo.commit();
    assert!(repo.blocking_rules("--base main").is_empty());
    repo.must("git checkout -q main");
    repo.write(".sprag.toml", "version = 1\n[limits]\ncomplexity = 8\n");
    repo.commit();
    repo.must("git checkout -q topic");
    assert_eq!(repo.blocking_rules("--base main"), ["complexity"]);
}

#[test]
fn without_a_config_the_defaults_judge_the_change_alone() {
    let repo = Scratch::new();
    repo.write("old.py", python_function("old", 20));
    repo.commit();
    assert!(repo.must("sprag check").contains("sprag init"));
    repo.write("new.py", python_function("new", 11));
    assert_eq!(repo.blocking_rules(""), ["complexity"]);
}

#[test]
fn explain_gives_a_score_decision_by_decision() {
    let repo = Scratch::new();
    repo.write("app.py", python_function("route", 3));
    let text = repo.must("sprag explain app.py:3");
    assert!(text.starts_with("route: complexity 3"), "{text}");
    assert!(text.contains("line 2") && text.contains("line 4"), "{text}");
}

/// `SPRAG_WRITE_DOCS=1 cargo test` writes the page.
#[test]
fn the_rules_page_is_what_explain_says() {
    let repo = Scratch::new();
    let mut page = "# Rules\n\n`sprag explain RULE` prints each of these.\n".to_owned();
    for rule in sprag_gate::Rule::ALL {
        let text = repo.must(&format!("sprag explain {rule}"));
        page += &text.replacen(&format!("{rule}: "), &format!("\n## {rule}\n\n"), 1);
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/rules.md");
    if std::env::var_os("SPRAG_WRITE_DOCS").is_some() {
        std::fs::write(path, &page).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == page,
        "docs/rules.md is stale"
    );
}

#[test]
fn a_base_that_is_no_commit_is_named_as_such() {
    let run = with_a_god_function().sh("sprag check --base HEAD:app.py");
    assert_eq!(run.code, 2);
    assert!(
        run.stderr.contains("it names a file or a folder"),
        "{run:?}"
    );
}
