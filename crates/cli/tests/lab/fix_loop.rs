//! `sprag loop`, with scripts for agents.

use serde_json::{Value, json};

use super::{SOURCES, has_ended, project};
use crate::support::Scratch;

/// Runs an agent that keeps its prompts and plays one of `rounds` on each call. Gives the exit
/// code and the report.
fn play(repo: &Scratch, flags: &str, rounds: &[&str]) -> (i32, Value) {
    let cases: String = (1..)
        .zip(rounds)
        .map(|(n, line)| format!("{n}) {line};;\n"))
        .collect();
    let script = format!(
        "echo >> ../calls; n=$(($(wc -l < ../calls))); cat > ../prompt$n\ncase $n in\n{cases}esac\n"
    );
    repo.write("../agent", script);
    let run = repo.sh(&format!("sprag loop --format json {flags} -- sh ../agent"));
    (run.code, run.json())
}

#[test]
fn hands_back_the_fix_prompt_until_the_tree_is_clean() {
    let repo = project("");
    let tangle = r#"cp ../tangled.py app.py; git commit -qam done; echo '{"total_cost_usd": 0.5}'"#;
    let mend = r#"cp ../tidy.py app.py; echo '{"total_cost_usd": 0.25}'; exit 9"#;
    let (code, report) = play(&repo, "--prompt '- Add $routes.'", &[tangle, mend]);
    assert_eq!(
        (code, &report["rounds"], &report["cost_usd"]),
        (0, &json!(2), &json!(0.75))
    );
    assert_eq!(repo.read("../prompt1"), "- Add $routes.");
    let fix = repo.read("../prompt2");
    assert!(
        fix.contains("[complexity] `route`") && fix.ends_with("- Add $routes."),
        "{fix}"
    );
    let rent = repo.sh("sprag rent --format json").json();
    assert_eq!(
        rent["loops"],
        json!({"runs": 1, "clean": 1, "rounds": 2, "cost_usd": 0.75})
    );
    assert_eq!(rent["rules"][0]["fixed"], 1);
}

#[test]
fn neither_a_looser_rule_nor_a_broken_one_gets_an_agent_out() {
    let repo = project("");
    repo.must("cp ../tangled.py app.py");
    let loosen = "printf '[limits]\\ncomplexity = 50\\n' >> .sprag.toml; git commit -qam looser";
    let (code, report) = play(&repo, "--max-rounds 3", &[loosen, "echo '[' > .sprag.toml"]);
    assert_eq!((code, &report["rounds"]), (1, &json!(3)));
    assert!(repo.read("../prompt1").contains("[complexity]"));
    let second = repo.read("../prompt2");
    assert!(second.contains("[complexity]") && second.contains("[policy]"));
    assert!(repo.read("../prompt3").contains(".sprag.toml"));
}

#[test]
fn runs_the_tests_itself_and_quotes_their_failure() {
    let repo =
        project("[tests]\ncommand = 'test -e mended || { echo expected $((1 + 1)); false; }'\n");
    let (code, report) = play(
        &repo,
        "--prompt Go",
        &["cp ../tidy.py app.py", "touch mended"],
    );
    assert_eq!((code, &report["rounds"]), (0, &json!(2)));
    assert!(repo.read("../prompt2").contains("> expected 2"));
}

#[test]
fn waits_for_a_person_once_only_requests_are_left() {
    let repo = project("[tests]\ncommand = 'echo $$ > log; false'\n");
    let ask = "cp ../one_test.py test_app.py; cp ../tangled.py app.py; git commit -qam work; sprag request --reason obsolete";
    let ask_again = "sprag request --reason 'no database here'";
    let (code, report) = play(
        &repo,
        "--prompt Go",
        &[ask, "cp ../tidy.py app.py", ask_again],
    );
    assert_eq!((code, &report["rounds"]), (3, &json!(3)), "{report}");
    assert_eq!(report["asked"].as_array().unwrap().len(), 2);
    assert!(!repo.read("../prompt2").contains("test-removed"));
}

#[test]
fn kills_a_hung_agent_with_its_group() {
    let repo = project("");
    let hang = "cp ../tangled.py app.py; sleep 600 & echo $! > ../pid; wait";
    assert_eq!(play(&repo, "--timeout 2 --max-rounds 1", &[hang]).0, 1);
    assert!(has_ended(&repo));
}

#[test]
fn says_why_it_could_not_run() {
    let repo = project("");
    for (line, cause) in [
        (
            "sprag loop -- no-such-agent",
            "cannot start `no-such-agent`",
        ),
        (
            "sprag loop -- sh -c 'echo API Error: 529; exit 1'",
            "refused",
        ),
        (
            "echo '[' > .sprag.toml; sprag loop --prompt Go -- touch ran",
            ".sprag.toml",
        ),
    ] {
        let run = repo.sh(line);
        assert!(run.code == 2 && run.stderr.contains(cause), "{run:?}");
    }
    assert!(!repo.root.join("ran").exists());
}

/// The driver takes its prompt from a script, so this puts the loop's prompt there.
const CLIENT_AGENT: &str = r#"
python3 -c 'import json, sys; print(json.dumps({"prompt": sys.stdin.read(), "turns": json.load(open("../turns.json"))}))' > ../script.json
python3 -B "$SOURCES/tools/clients/drive.py" claude "$CLIENT" . ../script.json --home .. | tee ../report.json
"#;

#[test]
#[ignore = "needs Claude Code; set SPRAG_TEST_CLAUDE"]
fn brings_the_real_client_from_a_blocked_tree_to_a_clean_one() {
    let client = std::env::var("SPRAG_TEST_CLAUDE").expect("SPRAG_TEST_CLAUDE names the client");
    let repo = project("");
    repo.must("cp ../tangled.py app.py");
    let turns = json!([{"tool": "Bash", "input": {"command": "cat ../tidy.py > app.py"}}, {"text": "Mended."}]);
    repo.write("../turns.json", turns.to_string());
    repo.write("../agent", CLIENT_AGENT);
    let mut command = repo.command("sprag loop --max-rounds 1 -- sh ../agent");
    command
        .env("SOURCES", SOURCES)
        .env("CLIENT", std::path::Path::new(SOURCES).join(client));
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let report: Value = repo.read("../report.json").parse().unwrap();
    assert!(
        report["requests"][0]["received"]
            .to_string()
            .contains("[complexity] `route`")
    );
    let rent = repo.sh("sprag rent --format json").json();
    assert_eq!(
        (&rent["rules"][0]["rule"], &rent["rules"][0]["fixed"]),
        (&json!("complexity"), &json!(1))
    );
    assert_eq!(
        rent["loops"]["cost_usd"],
        report["result"]["total_cost_usd"]
    );
}
