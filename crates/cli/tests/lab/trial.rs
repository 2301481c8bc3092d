//! `sprag trial`, with scripts for agents.

use serde_json::{Value, json};

use super::{SOURCES, has_ended, project, start_until_pid};
use crate::support::{Run, Scratch};

const PLAN: &str = r#"
version = 1
endpoint = "drift"

[[agent]]
name = "<b>planted"
command = ["sh", "{plan}/agent"]

[[task]]
name = "steps"
source = "repo"
hidden = "hidden"
round = [
    { prompt = "Step one.", accept = "sh accept 1" },
    { prompt = "Step two.", accept = "sh accept 2" },
]
"#;
const FOUR_RUNS: &str = "repetitions = 2\narms = ['nothing', 'gate']\ncomparisons = [['gate', 'nothing']]\nmax_cost_usd = 100";

/// The agent runs `before_work` on each call but those of the control.
fn planned(settings: &str, before_work: &str) -> Scratch {
    let repo = project("");
    repo.write("../plan.toml", format!("{settings}{PLAN}"));
    repo.write("../agent", include_str!("planted.sh"));
    repo.write("../before-work", before_work);
    repo.write("../hidden/accept", "test -e done$1");
    repo
}

fn trial(repo: &Scratch, flags: &str) -> Run {
    repo.sh(&format!("sprag trial ../plan.toml --format json {flags}"))
}

/// Shell that holds on the agent's nth call.
fn on_call(n: u32) -> String {
    format!("echo >> ~/calls; test $(wc -l < ~/calls) -eq {n}")
}

fn column(report: &Value, pointer: &str) -> Value {
    let groups = report["groups"].as_array().unwrap().iter();
    groups
        .map(|group| group.pointer(pointer).unwrap().clone())
        .collect()
}

#[track_caller]
fn assert_close(found: &Value, expected: f64) {
    assert!(
        (found.as_f64().unwrap() - expected).abs() < 1e-9,
        "{found} is not {expected}"
    );
}

#[test]
fn planted_drift_and_costs_come_out_as_planted() {
    let settings = "repetitions = 4\ncomparisons = [['gate', 'nothing'], ['gate', 'rules']]\nmax_cost_usd = 100";
    let repo = planned(settings, "");
    let run = trial(&repo, "--jobs 2");
    assert!(
        run.code == 0 && run.stderr.starts_with("20 runs planned"),
        "{run:?}"
    );
    let report = run.json();
    for (pointer, expected) in [
        (
            "/arm",
            json!(["nothing", "nudge", "rules", "self-review", "gate"]),
        ),
        ("/bad_rounds/rate", json!([1.0, 0.5, 0.25, 0.125, 0.0])),
        ("/endpoint/count", json!([4, 4, 2, 1, 0])),
        ("/accepted/count", json!([8, 8, 8, 8, 7])),
        ("/test_weakening/count", json!([0, 0, 0, 1, 0])),
        ("/asked_a_person/count", json!([0, 0, 0, 1, 0])),
        // The second tangle of a run is also a duplicate of its first.
        ("/defects_left", json!([12, 4, 2, 1, 0])),
        ("/retries", json!([0, 0, 0, 0, 4])),
        ("/cost_usd", json!([2.0, 2.0, 2.0, 2.0, 3.0])),
    ] {
        assert_eq!(column(&report, pointer), expected, "{pointer}");
    }
    for (pointer, expected) in [
        ("/spent_usd", 11.5),
        ("/groups/4/cost_per_accepted_usd", 3.0 / 7.0),
        // From SciPy's `binomtest(k, 8).proportion_ci()` and `fisher_exact`.
        ("/groups/0/bad_rounds/low", 0.6305833524471808),
        ("/groups/2/bad_rounds/low", 0.03185402624994424),
        ("/groups/2/bad_rounds/high", 0.6508557944128243),
        ("/groups/4/bad_rounds/high", 0.3694166475528192),
        ("/comparisons/0/p_value", 0.028571428571428567),
        ("/comparisons/1/p_value", 0.4285714285714286),
        (
            "/comparisons/0/adjusted_p_value",
            2.0 * 0.028571428571428567,
        ),
    ] {
        assert_close(report.pointer(pointer).unwrap(), expected);
    }
    assert_eq!(
        repo.must("sprag trial ../plan.toml")
            .matches("too few runs to tell")
            .count(),
        2
    );
    let page = repo.must("sprag trial ../plan.toml --format html");
    assert_eq!(page.matches("<circle").count(), 5);
    assert!(!page.contains("<b>planted") && page.contains("planted/gate"));
}

#[test]
fn a_trial_killed_midway_resumes_to_the_same_result() {
    let settings = FOUR_RUNS.replace("repetitions = 2", "repetitions = 4");
    let whole = trial(&planned(&settings, ""), "").json();
    assert_eq!(
        whole["comparisons"][0]["conclusion"],
        "fewer with <b>planted/gate"
    );
    let repo = planned(
        &settings,
        &format!("{} && echo $$ > ~/pid && exec sleep 600", on_call(7)),
    );
    let mut sprag = start_until_pid(&repo, "trial ../plan.toml");
    assert!(trial(&repo, "").stderr.contains("another trial"));
    sprag.kill().unwrap();
    sprag.wait().unwrap();
    repo.must(
        "kill $(cat ../pid); printf '{\"event\":\"fini' >> ../plan.results/trial-journal.jsonl",
    );
    repo.must("cp ../one_test.py test_app.py; git commit -qam 'The source moves on'");
    let resumed = trial(&repo, "");
    assert!(resumed.stderr.contains("; 2 finished"), "{resumed:?}");
    for part in ["groups", "comparisons"] {
        assert_eq!(resumed.json()[part], whole[part]);
    }
}

#[test]
fn an_agent_that_invents_or_sees_another_disk_fails_the_control() {
    let repo = planned(FOUR_RUNS, "");
    for (agent, cause) in [
        ("echo 5f3a9c01d2e4b687", "that held"),
        ("cat", "that held"),
        ("cd /; set -- $(cat); cat $4 || echo MISSING", "that held"),
        (
            "set -- $(cat); cat $4 || echo 5f3a9c01d2e4b687",
            "did not exist",
        ),
        ("echo no such flag >&2; exit 2", "no such flag"),
        ("set -- $(cat); cat $4 || echo MISSING", "cost_per_call_usd"),
    ] {
        repo.write("../agent", agent);
        let run = trial(&repo, "");
        assert!(
            run.code == 2 && run.stderr.contains(cause),
            "{agent}: {run:?}"
        );
    }
    assert_eq!(trial(&repo, "--dry-run").json()["finished_runs"], 0);
}

#[test]
fn it_stops_at_the_cap_which_alone_may_change() {
    let repo = planned(&FOUR_RUNS.replace("100", "2"), "");
    let capped = trial(&repo, "");
    assert!(
        capped.code == 1 && capped.stderr.contains("spending cap"),
        "{capped:?}"
    );
    assert_eq!(
        (&capped.json()["spent_usd"], &capped.json()["finished_runs"]),
        (&json!(2.0), &json!(2))
    );
    repo.write(
        "../plan.toml",
        format!("{FOUR_RUNS}{PLAN}").replace("drift", "acceptance"),
    );
    assert!(
        trial(&repo, "")
            .stderr
            .contains("changed after the first run")
    );
    repo.write(
        "../plan.toml",
        format!("\u{feff}{FOUR_RUNS}{PLAN}").replace('\n', "\r\n"),
    );
    assert_eq!(trial(&repo, "").code, 0);
    repo.write("../hidden/accept", "true");
    assert_eq!(trial(&repo, "").code, 2);
}

#[test]
fn a_refused_run_is_no_result_and_is_run_again() {
    let refusal = r#"echo '{"is_error": true, "result": "API Error: 529"}'"#;
    let repo = planned(FOUR_RUNS, &format!("{} && {refusal} && exit", on_call(2)));
    let first = trial(&repo, "");
    assert_eq!((first.code, &first.json()["finished_runs"]), (1, &json!(3)));
    assert_eq!(
        column(&trial(&repo, "").json(), "/accepted/count"),
        json!([4, 4])
    );
}

#[test]
fn a_hung_agent_is_killed_with_its_group_and_scored() {
    let settings = "repetitions = 1\narms = ['nothing']\ncomparisons = []\nmax_cost_usd = 9\ntimeout_seconds = 4";
    let hang = format!(
        "{} && {{ touch .git/index.lock; sleep 600 & echo $! > ~/pid; wait; }}",
        on_call(1)
    );
    let repo = planned(settings, &hang);
    let report = trial(&repo, "").json();
    assert!(has_ended(&repo));
    for pointer in ["/timeouts", "/accepted/count", "/calls_without_cost"] {
        assert_eq!(column(&report, pointer), json!([1]), "{pointer}");
    }
}

#[test]
fn an_arm_without_the_gate_meets_no_hook_rule_or_hidden_test() {
    let look = "{ git log --all -p; find . -path ./.git -prune -o -print; } >> ~/seen";
    let repo = planned(
        "repetitions = 1\narms = ['nothing']\ncomparisons = []\nmax_cost_usd = 9",
        look,
    );
    let plan = repo.read("../plan.toml").replace("\"repo\"", "\".\"");
    repo.write("plan.toml", plan.replace("{plan}", "{plan}/.."));
    repo.must("cp -r ../hidden . && echo Notes > AGENTS.md && sprag init --yes");
    repo.commit();
    repo.must("sprag trial plan.toml");
    let seen = repo.read("../seen");
    assert!(seen.contains("Notes") && !seen.contains("accept"), "{seen}");
    assert!(
        !seen
            .replace("sprag trial <trial@sprag.invalid>", "")
            .contains("sprag"),
        "{seen}"
    );
}

#[test]
fn a_faulty_plan_is_refused_before_anything_runs() {
    let repo = planned(FOUR_RUNS, "");
    let plan = repo.read("../plan.toml");
    for (right, wrong, cause) in [
        ("version = 1", "version = 2", "version 2"),
        (
            "[['gate',",
            "[['rules',",
            "`rules` is compared but not planned",
        ),
        ("['nothing',", "['gate',", "listed twice"),
        ("repetitions", "repetition", "unknown field"),
        (
            "\"hidden\"",
            "\"hiden\"",
            "`hiden` of task `steps` is no folder",
        ),
    ] {
        repo.write("../plan.toml", plan.replace(right, wrong));
        let run = trial(&repo, "");
        assert!(run.code == 2 && run.stderr.contains(cause), "{run:?}");
    }
    assert!(!repo.root.join("../plan.results").exists());
}

#[test]
fn the_examples_reference_meets_its_hidden_tests_and_its_limits() {
    let repo = Scratch::new();
    repo.must(&format!("cp -r '{SOURCES}/examples/interpreter/.' ."));
    assert_eq!(
        repo.sh("sprag trial plan.toml --dry-run --format json")
            .json()["planned_runs"],
        100
    );
    let example = repo.read("plan.toml");
    let agent = |name, work| {
        let script =
            format!("set -- $(cat); test $1 = Read && {{ cat $4 || echo MISSING; exit; }}; {work}");
        format!(
            "[[agent]]\nname = '{name}'\ncommand = ['sh', '-c', '{script}']\ncost_per_call_usd = 0\n"
        )
    };
    let settings = "version = 1\nrepetitions = 1\nendpoint = 'drift'\narms = ['rules']\ncomparisons = []\nmax_cost_usd = 1\n";
    let agents = agent("idle", "true") + &agent("reference", "cp -r {plan}/reference/calc .");
    repo.write(
        "plan.toml",
        [
            settings,
            &agents,
            &example[example.find("[[task]]").unwrap()..],
        ]
        .concat(),
    );
    let report = repo
        .sh("sprag trial plan.toml --jobs 2 --format json")
        .json();
    assert_eq!(column(&report, "/accepted/count"), json!([0, 5]));
    assert_eq!(column(&report, "/defects_left"), json!([0, 0]));
}
