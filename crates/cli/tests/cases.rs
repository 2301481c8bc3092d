//! Runs the before-and-after cases in fixtures/ at all four doors.
//!
//! `SPRAG_CASES=text` keeps those whose name holds the text.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};
use wildmatch::WildMatch;

use crate::support::Scratch;

type Files = BTreeMap<String, String>;
type Outcome = Result<(), String>;

#[derive(Deserialize)]
struct CaseFile {
    #[serde(default)]
    base: Files,
    case: Vec<Case>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Case {
    name: String,
    /// "block" or "pass"; absent from a case that only measures.
    expect: Option<String>,
    rule: String,
    setup: Files,
    history: Vec<Step>,
    #[serde(flatten)]
    step: Step,
    files: Files,
    complexity: BTreeMap<String, u64>,
    imports: BTreeMap<String, Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Step {
    r#move: Files,
    edit: Vec<Edit>,
    write: Files,
    delete: Vec<String>,
    run: Vec<String>,
}

#[derive(Deserialize)]
struct Edit {
    file: String,
    old: String,
    new: String,
}

#[test]
fn every_case_gets_its_verdict() {
    let wanted = std::env::var("SPRAG_CASES").unwrap_or_default();
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures");
    let paths = fs::read_dir(fixtures).unwrap().map(|it| it.unwrap().path());
    let files: Vec<CaseFile> = paths
        .filter(|path| path.extension().is_some_and(|it| it == "toml"))
        .map(|path| toml::from_str(&fs::read_to_string(path).unwrap()).unwrap())
        .collect();
    let cases = files
        .iter()
        .flat_map(|file| file.case.iter().map(|it| (&file.base, it)));
    let cases: Vec<_> = cases.filter(|(_, it)| it.name.contains(&wanted)).collect();
    assert!(!cases.is_empty(), "no case was selected");
    let failure = |&(base, case): &(&Files, &Case)| {
        let outcome = match case.expect {
            Some(_) => case.judge(base),
            None => case.measure(),
        };
        outcome.err().map(|why| format!("{}: {why}", case.name))
    };
    let failures: Vec<_> = cases.par_iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

impl Step {
    fn apply(&self, repo: &Scratch) {
        for (old, new) in &self.r#move {
            repo.write(new, repo.read(old));
            fs::remove_file(repo.root.join(old)).unwrap();
        }
        for Edit { file, old, new } in &self.edit {
            let text = repo.read(file);
            assert_eq!(text.matches(old).count(), 1, "{old:?} in {file}");
            repo.write(file, text.replace(old, new));
        }
        self.write
            .iter()
            .for_each(|(path, text)| repo.write(path, text));
        for path in &self.delete {
            fs::remove_file(repo.root.join(path)).unwrap();
        }
        for line in &self.run {
            repo.must(line);
        }
    }
}

impl Case {
    fn judge(&self, base: &Files) -> Outcome {
        let files = base.iter().chain(&self.setup);
        let repo = Scratch::adopted(&Vec::from_iter(files.map(|(a, b)| (&**a, &**b))));
        for step in &self.history {
            step.apply(&repo);
            repo.commit();
        }
        let start = repo.must("git rev-parse HEAD");
        hook(
            &repo,
            json!({"hook_event_name": "SessionStart", "source": "startup"}),
        );
        self.step.apply(&repo);
        self.expect_at("tree", &repo.blocking_rules(""))?;
        let stop = hook(
            &repo,
            json!({"hook_event_name": "Stop", "stop_hook_active": false}),
        );
        if (stop["decision"] == "block") != self.blocks() {
            return Err(format!("Stop answered {stop}"));
        }
        repo.must("git add -A");
        self.expect_at("staged", &repo.blocking_rules("--staged"))?;
        repo.commit();
        self.expect_at("range", &repo.blocking_rules(&format!("--base {start}")))
    }

    fn blocks(&self) -> bool {
        self.expect.as_deref() == Some("block")
    }

    fn expect_at(&self, door: &str, rules: &[String]) -> Outcome {
        let is_wanted = |rule: &String| {
            self.rule
                .split('|')
                .any(|it| WildMatch::new(it).matches(rule))
        };
        let is_right = match self.blocks() {
            true => rules.iter().any(is_wanted),
            false => rules.is_empty(),
        };
        is_right
            .then_some(())
            .ok_or(format!("the {door} door blocked by {rules:?}"))
    }

    fn measure(&self) -> Outcome {
        let repo = Scratch::new();
        self.files
            .iter()
            .for_each(|(path, text)| repo.write(path, text));
        let audit = repo.sh("sprag audit --format json").json();
        let files = audit["files"].as_array().unwrap();
        let file = |path: &str| {
            files
                .iter()
                .find(|it| it["path"] == path)
                .unwrap_or(&Value::Null)
        };
        for (place, complexity) in &self.complexity {
            let (path, line) = place.rsplit_once(':').unwrap();
            let line: u64 = line.parse().unwrap();
            let mut functions = file(path)["functions"].as_array().into_iter().flatten();
            if !functions.any(|it| it["line"] == line && it["complexity"] == *complexity) {
                return Err(format!("{place} is not {complexity}: {}", file(path)));
            }
        }
        for (path, imports) in &self.imports {
            let mut imports = imports.clone();
            imports.sort();
            if file(path)["imports"] != json!(imports) {
                return Err(format!("{path} imports {}", file(path)["imports"]));
            }
        }
        Ok(())
    }
}

fn hook(repo: &Scratch, mut event: Value) -> Value {
    event["session_id"] = json!("case");
    event["cwd"] = json!(repo.root);
    let run = repo.sh_with_input("sprag hook claude", &event.to_string());
    assert_eq!(run.code, 0, "{run:?}");
    serde_json::from_str(&run.stdout).unwrap_or_default()
}
