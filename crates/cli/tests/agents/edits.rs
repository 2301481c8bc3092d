//! What an agent is told right after an edit.

use serde_json::{Value, json};

use super::{CODE, TEST, assert_blocks, god, project, started};
use crate::support::{Scratch, python_function};

impl Scratch {
    /// Writes a file as Claude Code's tool does, and gives what the agent is then told.
    #[track_caller]
    fn edit(&self, path: &str, content: &str) -> String {
        let file = self.root.join(path);
        let original = std::fs::read_to_string(&file).ok();
        self.write(path, content);
        let fields = json!({
            "tool_name": "Write",
            "tool_input": {"file_path": file, "content": content},
            "tool_response": {"originalFile": original},
        });
        let answer = self.hook("PostToolUse", fields);
        if answer.is_null() {
            return String::new();
        }
        assert_eq!(answer.as_object().unwrap().len(), 1, "{answer}");
        let context = &answer["hookSpecificOutput"]["additionalContext"];
        context.as_str().unwrap().to_owned()
    }
}

#[track_caller]
fn assert_told(told: String, subject: &str) {
    assert!(told.contains(subject), "{told:?}");
}

fn started_with(files: &[(&str, &str)]) -> Scratch {
    let repo = Scratch::adopted(files);
    repo.start("startup");
    repo
}

#[test]
fn a_regression_is_told_once_and_the_stop_still_blocks() {
    let repo = started();
    assert_eq!(repo.edit("route.py", &python_function("route", 10)), "");
    assert_told(
        repo.edit("route.py", &god("route")),
        "route.py:1 [complexity] `route`",
    );
    assert_eq!(repo.edit("route.py", &python_function("route", 13)), "");
    let told = repo.edit("route.py", &(god("route") + &god("other")));
    assert!(
        told.contains("`other`") && !told.contains("`route`"),
        "{told}"
    );
    assert_blocks(repo.stop(), "`route`");
}

#[test]
fn only_that_edit_is_judged() {
    let repo = project();
    repo.write_god("draft");
    repo.start("startup");
    repo.write_god("route");
    assert_eq!(repo.edit("app.py", &format!("{CODE}LIMIT = 3\n")), "");
    for name in ["draft", "route"] {
        let longer = god(name) + "LIMIT = 3\n";
        assert_eq!(repo.edit(&format!("{name}.py"), &longer), "");
    }
}

#[test]
fn what_the_stop_would_pass_is_not_told() {
    let repo = started_with(&[("old.py", &god("old")), (".gitignore", "build/\n")]);
    assert_eq!(repo.edit("old.py", &python_function("old", 3)), "");
    assert_eq!(repo.edit("old.py", &python_function("old", 11)), "");
    for path in ["build/made.py", "../outside.py", "tests/test_many.py"] {
        assert_eq!(repo.edit(path, &god("test_many")), "", "{path}");
    }
    assert_told(repo.edit("old.py", &python_function("old", 13)), "12 to 13");
}

#[test]
fn warnings_are_told_as_such_and_many_findings_take_few_lines() {
    let config = "version = 1\n[severity]\ncomplexity = \"warn\"\n";
    let repo = started_with(&[(".sprag.toml", config)]);
    let told = repo.edit(
        "many.py",
        &String::from_iter((0..9).map(|n| god(&format!("f{n}")))),
    );
    assert!(
        told.contains("will not block") && told.contains("warning[complexity]"),
        "{told}"
    );
    assert!(told.lines().count() <= 6 && told.contains("more"), "{told}");
}

#[test]
fn unfinished_work_is_not_told() {
    let two_checks = format!("{TEST}    assert double(3) == 6\n");
    let repo = started_with(&[
        ("app.py", CODE),
        ("old.py", &god("old")),
        ("tests/test_app.py", &two_checks),
    ]);
    for (what, path, content) in [
        ("old debt half moved", "moved.py", &*god("old")),
        ("a check half moved", "tests/test_app.py", TEST),
        (
            "a test before its code",
            "tests/test_app.py",
            &TEST.replace('4', "5"),
        ),
        ("a test half moved", "tests/test_app.py", ""),
        (
            "a function not yet called",
            "app.py",
            &format!("{CODE}def _half(value):\n    return value / 2\n"),
        ),
        (
            "a function not yet written",
            "later.py",
            "def later():\n    raise NotImplementedError\n",
        ),
        ("a broken line", "app.py", &format!("{CODE}def half(\n")),
    ] {
        assert_eq!(repo.edit(path, content), "", "{what}");
    }
}

#[test]
fn a_weaker_test_a_silencer_and_a_looser_rule_are_told() {
    let skipped = format!(
        "import pytest\n{}",
        TEST.replace("def ", "@pytest.mark.skip\ndef ")
    );
    for (path, content, rule) in [
        (
            "tests/test_app.py",
            &*TEST.replace("== 4", "is not None"),
            "[test-weakened]",
        ),
        ("tests/test_app.py", &skipped, "[test-disabled]"),
        (
            "app.py",
            &CODE.replace("* 2", "* 2  # type: ignore"),
            "[silencer]",
        ),
        (
            ".sprag.toml",
            "version = 1\n[limits]\ncomplexity = 50\n",
            "[policy]",
        ),
    ] {
        assert_told(started().edit(path, content), rule);
    }
}

#[test]
fn rot_is_told_unless_the_next_edit_may_settle_it() {
    let gutted = "def double(value):\n    raise NotImplementedError\n";
    assert_told(started().edit("app.py", gutted), "[stub]");
    let dropped = "def load():\n    try:\n        read()\n    except Exception:\n        pass\n";
    assert_told(started().edit("load.py", dropped), "[swallowed-error]");
    let skeleton = format!("{TEST}\n\ndef test_half():\n    pass\n");
    assert_eq!(started().edit("tests/test_app.py", &skeleton), "");
}

#[test]
fn a_skipped_test_is_told_in_each_language() {
    let cargo = (
        "Cargo.toml",
        "[package]\nname = \"shop\"\nversion = \"0.1.0\"\n",
    );
    let npm = ("package.json", r#"{"scripts": {"test": "jest"}}"#);
    let rust = "#[test]\nfn adds() {\n    assert_eq!(shop::add(1, 2), 3);\n}\n";
    let inline = format!("#[cfg(test)]\nmod tests {{\n{rust}}}\n");
    let script = "test('adds', () => {\n  expect(add(1, 2)).toBe(3);\n});\n";
    let go = "package shop\nimport \"testing\"\nfunc TestAdd(t *testing.T) {\nif Add(1, 2) != 3 {\nt.Fatal()\n}\n}\n";
    for (manifest, path, test, old, new) in [
        (cargo, "tests/add.rs", rust, "fn ", "#[ignore]\nfn "),
        (cargo, "src/add.rs", &inline, "fn ", "#[ignore]\nfn "),
        (npm, "add.test.ts", script, "test(", "test.skip("),
        (
            ("go.mod", "module shop\n"),
            "add_test.go",
            go,
            "if ",
            "t.Skip()\nif ",
        ),
    ] {
        let repo = started_with(&[manifest, ("src/lib.rs", "mod add;\n"), (path, test)]);
        let told = repo.edit(path, &test.replace(old, new));
        assert!(told.contains("[test-disabled]"), "{path}: {told:?}");
    }
}

#[test]
fn a_cycle_through_new_files_is_told_unless_it_was_opened_meanwhile() {
    for is_opened in [false, true] {
        let repo = started_with(&[("a.py", "import b\n"), ("b.py", "")]);
        assert_eq!(repo.edit("c.py", "import a\n"), "");
        if is_opened {
            repo.write("a.py", "");
        }
        let told = repo.edit("b.py", "import c\n");
        assert_eq!(told.contains("[cycle]"), !is_opened, "{told}");
    }
}

#[test]
fn every_agent_is_told_in_its_own_terms() {
    let nested = "/hookSpecificOutput/additionalContext";
    let patch = "*** Begin Patch\n*** Add File: route.py\n+…\n*** End Patch\n";
    let (at, camel) = (
        json!({"file_path": "route.py"}),
        json!({"filePath": "route.py"}),
    );
    for (agent, event, tool, input, field) in [
        (
            "codex",
            "PostToolUse",
            "apply_patch",
            json!({"command": patch}),
            nested,
        ),
        ("gemini", "AfterTool", "write_file", at.clone(), nested),
        ("cursor", "postToolUse", "Write", at, "/additional_context"),
        (
            "copilot",
            "PostToolUse",
            "create",
            json!({"path": "route.py"}),
            "/additionalContext",
        ),
        ("copilot", "PostToolUse", "create_file", camel, nested),
    ] {
        let repo = project();
        repo.write_god("route");
        let input = json!({"hook_event_name": event, "tool_name": tool, "tool_input": input});
        let answer = repo.answer(&format!("sprag hook {agent}"), &input.to_string());
        let told = answer.pointer(field).and_then(Value::as_str);
        assert_told(told.unwrap_or_default().to_owned(), "[complexity]");
    }
}

#[test]
fn an_edit_that_cannot_be_judged_is_left_to_the_stop() {
    let repo = started();
    assert_eq!(repo.edit(".sprag.toml", "version = "), "");
    assert_blocks(repo.stop(), ".sprag.toml");
}
