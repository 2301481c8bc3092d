//! A scratch repository with a scratch home, cut off from the caller's configuration.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use tempfile::TempDir;

pub const SPRAG: &str = env!("CARGO_BIN_EXE_sprag");

pub struct Scratch {
    pub home: TempDir,
    pub root: PathBuf,
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

impl Scratch {
    /// A repository with no commit.
    pub fn new() -> Self {
        let home = TempDir::new().unwrap();
        let root = home.path().join("repo");
        fs::create_dir(&root).unwrap();
        fs::create_dir(home.path().join("tmp")).unwrap();
        let config =
            "[user]\nname = Case\nemail = case@example.com\n[init]\ndefaultBranch = main\n";
        fs::write(home.path().join(".gitconfig"), config).unwrap();
        let scratch = Self { home, root };
        scratch.must("git init -q");
        scratch
    }

    /// A repository that holds `files` and has adopted sprag, without hooks, in one commit.
    pub fn adopted(files: &[(&str, &str)]) -> Self {
        let scratch = Self::new();
        scratch.write(".sprag.toml", "version = 1\n");
        for (path, content) in files {
            scratch.write(path, content);
        }
        scratch.must("git add -A && sprag init --yes --no-hooks");
        scratch.commit();
        scratch
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// A shell at the root, with the binary under test first on its `PATH`.
    pub fn command(&self, line: &str) -> Command {
        let inherited = env::var_os("PATH").unwrap();
        let mut path = vec![Path::new(SPRAG).parent().unwrap().to_owned()];
        path.extend(env::split_paths(&inherited));
        let mut command = Command::new("sh");
        command
            .args(["-c", line])
            .current_dir(&self.root)
            .env_clear();
        // No program starts on Windows without it.
        command.envs(env::var_os("SYSTEMROOT").map(|root| ("SYSTEMROOT", root)));
        command
            .env("PATH", env::join_paths(path).unwrap())
            .env("HOME", self.home.path())
            .env("TMPDIR", self.home.path().join("tmp"))
            .env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    pub fn sh_with_input(&self, line: &str, input: &str) -> Run {
        let mut command = self.command(line);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        // A command may exit without reading its input.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        Run {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    pub fn sh(&self, line: &str) -> Run {
        self.sh_with_input(line, "")
    }

    /// Runs a line that must succeed, and gives its output.
    #[track_caller]
    pub fn must(&self, line: &str) -> String {
        let run = self.sh(line);
        assert_eq!(run.code, 0, "`{line}`: {run:?}");
        run.stdout
    }

    /// Commits everything, past any hook, and gives the commit's id.
    #[track_caller]
    pub fn commit(&self) -> String {
        let line =
            "git add -A && git commit -q --no-verify --allow-empty -m step && git rev-parse HEAD";
        self.must(line).trim().to_owned()
    }

    /// The sorted rules of the findings that block `sprag check` with these flags.
    #[track_caller]
    pub fn blocking_rules(&self, flags: &str) -> Vec<String> {
        let run = self.sh(&format!("sprag check --format json {flags}"));
        let report = run.json();
        let findings = report["findings"].as_array().unwrap().iter();
        let mut rules: Vec<_> = findings
            .filter(|finding| finding["severity"] == "block")
            .map(|finding| finding["rule"].as_str().unwrap().to_owned())
            .collect();
        rules.sort();
        assert_eq!(run.code, i32::from(!rules.is_empty()), "{run:?}");
        rules
    }
}

/// A Python function of exactly this complexity.
pub fn python_function(name: &str, complexity: u32) -> String {
    let branches: String = (1..complexity)
        .map(|n| format!("    if value == \"{name}{n}\":\n        return {n}\n"))
        .collect();
    format!("def {name}(value):\n{branches}    return 0\n")
}

/// What [`python_function`] gives for this complexity, as a table with a complexity of 1.
pub fn python_table(name: &str, complexity: u32) -> String {
    let rows: String = (1..complexity)
        .map(|n| format!("\"{name}{n}\": {n}, "))
        .collect();
    format!("NUMBERS = {{{rows}}}\n\n\ndef {name}(value):\n    return NUMBERS.get(value, 0)\n")
}
