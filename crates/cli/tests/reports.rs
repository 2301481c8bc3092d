//! The formats for CI, and the base that its environment names.

use serde_json::json;

use crate::support::{Run, Scratch, python_function};

/// A name that would be a command, a property, markup and a mention if it were not kept as text.
const AWKWARD: &str = "a b,c\n::error::`<i>@x%.py";

/// A branch whose one commit adds a tangled function at `path`, and the commit before it.
fn regressed(path: &str) -> (Scratch, String) {
    let scratch = Scratch::adopted(&[]);
    let base = scratch.must("git rev-parse HEAD").trim().to_owned();
    scratch.must("git update-ref refs/remotes/origin/main HEAD && git switch -qc topic");
    scratch.write(path, python_function("grade", 12));
    scratch.commit();
    (scratch, base)
}

fn report(format: &str) -> (Scratch, Run) {
    let (scratch, _) = regressed(AWKWARD);
    let line = format!("GITHUB_STEP_SUMMARY=../summary sprag check --base main --format {format}");
    let run = scratch.sh(&line);
    assert_eq!(run.code, 1, "{run:?}");
    (scratch, run)
}

#[test]
fn github_gets_one_annotation_a_line_and_a_summary() {
    let (scratch, run) = report("github");
    let commands: Vec<_> = run
        .stdout
        .lines()
        .filter(|at| at.starts_with("::"))
        .collect();
    let opening =
        "::error file=a b%2Cc%0A%3A%3Aerror%3A%3A`<i>@x%25.py,line=1,title=sprag complexity";
    assert!(
        matches!(commands[..], [only] if only.starts_with(opening)),
        "{run:?}"
    );
    assert!(scratch.read("../summary").starts_with("## sprag: blocked"));
}

#[test]
fn gitlab_gets_a_code_quality_report() {
    let issues = report("gitlab").1.json();
    assert_eq!(issues[0]["check_name"], "complexity");
    assert_eq!(issues[0]["severity"], "blocker");
    assert_eq!(
        issues[0]["location"],
        json!({"path": AWKWARD, "lines": {"begin": 1}})
    );
}

#[test]
fn sarif_names_a_described_rule_and_an_encoded_path() {
    let log = report("sarif").1.json();
    let (result, driver) = (
        &log["runs"][0]["results"][0],
        &log["runs"][0]["tool"]["driver"],
    );
    let rules = driver["rules"].as_array().unwrap();
    assert!(rules.iter().any(|rule| rule["id"] == result["ruleId"]));
    let place = &result["locations"][0]["physicalLocation"];
    let uri = "a%20b%2Cc%0A%3A%3Aerror%3A%3A%60%3Ci%3E%40x%25.py";
    assert_eq!(place["artifactLocation"]["uri"], uri);
}

#[test]
fn markdown_keeps_a_path_inside_its_code_span() {
    let page = report("markdown").1.stdout;
    assert!(
        page.contains("at `` a b,c\\n::error::`<i>@x%.py:1 ``"),
        "{page}"
    );
}

#[test]
fn a_plain_check_in_ci_judges_the_range_of_its_event() {
    let scratch = Scratch::adopted(&[("test_a.py", "def test_a():\n    assert len([]) == 0\n")]);
    let before = scratch.commit();
    scratch.must("git update-ref refs/remotes/origin/main HEAD && git rm -q test_a.py");
    scratch.commit();
    assert_eq!(scratch.sh("sprag check").code, 0);
    let pushed = |tip: &str| json!({"before": tip, "repository": {"default_branch": "main"}});
    scratch.write("../push", pushed(&before).to_string());
    scratch.write("../forced", pushed(&"1".repeat(40)).to_string());
    let push = "GITHUB_ACTIONS=true GITHUB_EVENT_NAME=push GITHUB_EVENT_PATH=..";
    let pull = "GITHUB_ACTIONS=true GITHUB_EVENT_NAME=pull_request GITHUB_BASE_REF";
    for (variables, code) in [
        (format!("{pull}=main"), 1),
        (format!("{pull}=unfetched"), 2),
        (format!("{pull}=main GITHUB_WORKSPACE=/elsewhere"), 0),
        (format!("{push}/push GITHUB_REF_NAME=main"), 1),
        (format!("{push}/forced GITHUB_REF_NAME=topic"), 1),
        (format!("{push}/forced GITHUB_REF_NAME=main"), 2),
        (
            format!("GITLAB_CI=true CI_MERGE_REQUEST_DIFF_BASE_SHA={before}"),
            1,
        ),
    ] {
        let run = scratch.sh(&format!("{variables} sprag check"));
        assert_eq!(run.code, code, "{variables}: {run:?}");
    }
}

#[test]
fn a_base_from_the_environment_hides_nothing_and_doubles_nothing() {
    let (scratch, base) = regressed("grade.py");
    for base in [&base, "HEAD"] {
        let variables = format!("GITLAB_CI=true CI_MERGE_REQUEST_DIFF_BASE_SHA={base}");
        let run = scratch.sh(&format!("{variables} sprag check --format gitlab"));
        assert_eq!(run.json().as_array().unwrap().len(), 1, "{run:?}");
    }
}

#[test]
fn no_color_takes_the_colour_off_a_terminal() {
    let (scratch, _) = regressed("grade.py");
    let line = "TERM=xterm python3 -c 'import pty; pty.spawn([\"sprag\", \"check\"])'";
    assert!(scratch.must(line).contains('\u{1b}'));
    assert!(
        !scratch
            .must(&format!("NO_COLOR=1 {line}"))
            .contains('\u{1b}')
    );
}
