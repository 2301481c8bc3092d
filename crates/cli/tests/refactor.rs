//! `sprag extract`, `sprag move`, and the advice that gives them.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::Deserialize;
use sprag_gate::Side;
use sprag_refactor::{Extraction, extract};
use sprag_snapshot::MemorySnapshot;

use crate::support::{Scratch, python_function};

#[derive(Deserialize)]
struct Program {
    file: String,
    least: usize,
    text: String,
}

/// The program itself, then what each range that is not refused makes of it, named by its lines.
fn variants(language: &str) -> Vec<(String, String)> {
    let programs = include_str!("../../../fixtures/refactor/programs.toml");
    let programs: BTreeMap<String, Program> = toml::from_str(programs).unwrap();
    let Program { file, least, text } = &programs[language];
    let snapshot = MemorySnapshot::new([(file, text)]);
    let side = Side::new(&snapshot);
    let indents = Vec::from_iter(text.lines().map(|it| it.find(|c: char| !c.is_whitespace())));
    let mut variants = vec![("whole".to_owned(), text.clone())];
    for (from, indent) in (1..).zip(&indents).filter(|it| *it.1 > Some(0)) {
        let block = (from..).zip(&indents[from as usize - 1..]);
        for (to, _) in block
            .filter(|it| it.1.is_some())
            .take_while(|it| it.1 >= indent)
        {
            let extraction = Extraction {
                path: file,
                lines: from..=to,
                name: "piece",
                as_function: false,
            };
            let after = extract(&side, &extraction).map(|mut it| it.files.remove(0).after);
            variants.extend(
                after.map(|it| (format!("lines_{from}_{to}"), String::from_utf8(it).unwrap())),
            );
        }
    }
    assert!(
        variants.len() > *least,
        "only {} ranges work",
        variants.len()
    );
    variants
}

/// Each variant goes to `path`. The `driver` file is `frame` round a `call` of each, and `run` runs it.
fn check_variants(
    language: &str,
    path: &str,
    driver: &str,
    frame: [&str; 3],
    call: &str,
    run: &str,
) {
    let repo = Scratch::new();
    let (mut heading, mut calls) = (String::new(), String::new());
    let variants = variants(language);
    for (name, text) in &variants {
        repo.write(&path.replace('@', name), text);
        heading += &frame[0].replace('@', name);
        let _ = writeln!(calls, "{}", call.replace('@', name));
    }
    let package = if language == "go" {
        "package main\nimport \"fmt\"\n"
    } else {
        ""
    };
    repo.write(
        driver,
        [package, &heading, frame[1], &calls, frame[2]].concat(),
    );
    let printed = repo.must(run);
    let outputs = Vec::from_iter(printed.split("===\n").skip(1));
    assert_eq!(outputs.len(), variants.len());
    for (output, (name, text)) in outputs.iter().zip(&variants) {
        assert_eq!(*output, outputs[0], "{name}:\n{text}");
    }
}

const NODE_FRAME: [&str; 3] = ["", "(async () => {\n", "})();\n"];
const NODE_CALL: &str = "console.log('==='); await require('./@').main();";

#[test]
fn no_range_changes_what_python_does() {
    check_variants(
        "python",
        "@.py",
        "all.py",
        ["import @\n", "", ""],
        "print('==='); @.main()",
        "python3 all.py",
    );
}

#[test]
fn no_range_changes_what_javascript_does() {
    check_variants(
        "javascript",
        "@.js",
        "all.js",
        NODE_FRAME,
        NODE_CALL,
        "node all.js",
    );
}

#[test]
fn no_range_changes_what_rust_does() {
    let rustc = std::path::Path::new(env!("CARGO")).with_file_name("rustc");
    let run = format!(
        "{} --edition 2021 -D warnings all.rs && ./all",
        rustc.display()
    );
    check_variants(
        "rust",
        "@.rs",
        "all.rs",
        ["mod @;\n", "fn main() {\n", "}\n"],
        "println!(\"===\"); @::main();",
        &run,
    );
}

#[test]
#[ignore = "needs tsc"]
fn no_range_changes_what_typescript_does() {
    let run = "tsc --strict --noUnusedLocals --module commonjs --target es2022 *.ts && node all.js";
    check_variants("typescript", "@.ts", "all.js", NODE_FRAME, NODE_CALL, run);
}

#[test]
#[ignore = "needs go"]
fn no_range_changes_what_go_does() {
    let frame = ["import @ \"variants/@\"\n", "func main() {\n", "}\n"];
    check_variants(
        "go",
        "@/program.go",
        "all.go",
        frame,
        "fmt.Println(\"===\"); @.Main()",
        "go mod init variants && CGO_ENABLED=0 go run .",
    );
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    command: String,
    files: BTreeMap<String, String>,
    refused: Option<String>,
    run: Option<String>,
    #[serde(default)]
    holds: BTreeMap<String, String>,
}

#[test]
fn commands_keep_behaviour_or_touch_nothing() {
    let cases = include_str!("../../../fixtures/refactor/commands.toml");
    let mut cases: BTreeMap<String, Vec<Case>> = toml::from_str(cases).unwrap();
    cases.remove("case").unwrap().iter().for_each(check_case);
}

fn check_case(case: &Case) {
    let (repo, name) = (Scratch::new(), &case.name);
    case.files
        .iter()
        .for_each(|(path, text)| repo.write(path, text));
    repo.commit();
    let rustc = std::path::Path::new(env!("CARGO")).with_file_name("rustc");
    let program = case
        .run
        .as_deref()
        .unwrap_or("true")
        .replace("rustc", rustc.to_str().unwrap());
    let before = repo.must(&program);
    let shown = repo.sh(&format!("sprag {} --diff", case.command));
    assert_eq!(repo.must("git status --porcelain"), "", "{name}");
    let run = repo.sh(&format!("sprag {}", case.command));
    if let Some(cause) = &case.refused {
        assert!(
            run.code == 1 && run.stderr.contains(cause),
            "{name}: {run:?}"
        );
        return assert_eq!(repo.must("git status --porcelain"), "", "{name}");
    }
    assert_eq!(run.code, 0, "{name}: {run:?}");
    assert_eq!(repo.must(&program), before, "{name}");
    for (path, text) in &case.holds {
        assert!(
            repo.read(path).contains(text),
            "{name}:\n{}",
            repo.read(path)
        );
    }
    assert_eq!(
        repo.sh_with_input("git apply --reverse --check", &shown.stdout)
            .code,
        0,
        "{name}"
    );
}

#[test]
fn a_path_cannot_lead_out_of_the_repository_or_over_an_ignored_file() {
    let repo = Scratch::new();
    repo.write("sums.py", "def one():\n    return 1\n");
    repo.write(".gitignore", "local.py\n");
    repo.write("local.py", "precious = 1\n");
    repo.must("ln -s .. up");
    for to in ["../out.py", "up/out.py", ".git/out.py", "local.py"] {
        assert_ne!(
            repo.sh(&format!("sprag move sums.py one --to {to}")).code,
            0,
            "{to}"
        );
    }
    assert_eq!(repo.read("local.py"), "precious = 1\n");
    assert!(!repo.home.path().join("out.py").exists());
}

/// Runs the commands of the prompt as they are printed, and gives the prompt.
fn follow_the_prompt(repo: &Scratch) -> String {
    let prompt = repo.sh("sprag check --format prompt").stdout;
    let is_command = |it: &&str| it.starts_with("sprag extract ") || it.starts_with("sprag move ");
    for command in prompt.split('`').filter(is_command) {
        repo.must(&command.replace("NAME_", "chosen_name_"));
    }
    prompt
}

#[test]
fn the_prompt_takes_out_the_new_lines_and_keeps_the_file_from_growing() {
    let old = python_function("route", 12) + "\n\n" + &python_function("other", 3);
    let repo = Scratch::new();
    repo.write(".sprag.toml", "version = 1\n[limits]\nfile_lines = 20\n");
    repo.write("routes.py", &old);
    repo.must("git add -A && sprag init --yes --no-hooks");
    repo.commit();
    let added =
        "    for part in value.split():\n        if part.isdigit():\n            print(part)\n";
    repo.write("routes.py", old.replacen("\n", &format!("\n{added}"), 1));
    let prompt = follow_the_prompt(&repo);
    assert!(
        prompt.contains("`sprag extract routes.py:2-4 --name NAME_1`"),
        "{prompt}"
    );
    assert!(
        prompt.contains("It also settles the size of the file."),
        "{prompt}"
    );
    assert_eq!(repo.blocking_rules(""), [""; 0], "{prompt}");
}

#[test]
fn branches_that_differ_in_data_are_a_table() {
    let repo = Scratch::adopted(&[]);
    repo.write("routes.py", python_function("route", 12));
    let prompt = follow_the_prompt(&repo);
    assert!(
        prompt.contains("Use a table: the 11 branches in lines 2-23"),
        "{prompt}"
    );
    assert_eq!(repo.blocking_rules(""), [""; 0], "{prompt}");
}

#[test]
fn without_a_command_the_prompt_names_inputs_and_outputs() {
    let repo = Scratch::adopted(&[]);
    let tests = String::from_iter(
        (0..11).map(|n| format!("  if (row.size > {n}) {{\n    row.add({n});\n  }}\n")),
    );
    repo.write(
        "rows.ts",
        format!("export function fill(load) {{\n  const row = load();\n{tests}  return row;\n}}\n"),
    );
    let prompt = follow_the_prompt(&repo);
    assert!(
        prompt.contains("by hand into a new function that takes `row` and gives back nothing"),
        "{prompt}"
    );
}

#[test]
fn members_that_share_state_by_destructuring_are_not_called_apart() {
    let repo = Scratch::new();
    repo.write(".sprag.toml", "version = 1\n[limits]\ntype_members = 3\n");
    let class = |reads: &str| {
        format!(
            "export class Request {{\n  raw = 1;\n  cache = 2;\n  url() {{ return this.raw; }}\n  body() {{ {reads} return this.cache; }}\n}}\n"
        )
    };
    repo.write("request.js", class(""));
    assert!(
        repo.must("sprag audit --format advice")
            .contains("These groups of members share no state")
    );
    for sharing in ["const { raw } = this;", "parse(this);"] {
        repo.write("request.js", class(sharing));
        assert!(
            !repo
                .must("sprag audit --format advice")
                .contains("These groups"),
            "{sharing}"
        );
    }
}
