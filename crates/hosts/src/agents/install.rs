//! Puts sprag's hooks into an agent's settings, and takes them out.

mod layout;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::wiring::user_settings;
use super::{Agent, CLAUDE_LOCAL, CLAUDE_SHARED, Settings};

/// An agent's hooks as they really stand in a repository.
#[derive(Debug, PartialEq)]
pub struct Status {
    pub start_command: Option<String>,
    pub stop_command: Option<String>,
    /// What keeps the hooks from running, always or at times: a sentence each, with its mend.
    pub faults: Vec<String>,
}

/// Gives the files that changed. None does unless all can be parsed.
pub fn install(root: &Path, agent: Agent) -> Result<Vec<&'static str>> {
    let mut edited: Vec<(&str, String, Settings)> = Vec::new();
    for &path in agent.host().settings {
        let settings = Settings::read(&root.join(path))?;
        let before = settings.text();
        let twin = edited.first().map(|(_, _, first)| first);
        settings
            .add(&Settings::parse(agent.host().template)?, twin)
            .with_context(|| format!("cannot add hooks to {path}"))?;
        edited.push((path, before, settings));
    }
    save(root, edited)
}

/// Gives the files that changed. One that held nothing else is deleted.
pub fn uninstall(root: &Path, agent: Agent) -> Result<Vec<&'static str>> {
    let mut edited = Vec::new();
    for &path in agent.host().settings {
        let settings = Settings::read(&root.join(path))?;
        let before = settings.text();
        settings.remove();
        edited.push((path, before, settings));
    }
    save(root, edited)
}

fn save(root: &Path, edited: Vec<(&'static str, String, Settings)>) -> Result<Vec<&'static str>> {
    let mut changed = Vec::new();
    for (name, before, settings) in edited {
        let path = root.join(name);
        if settings.text() == before {
            continue;
        }
        // Deleting a link would leave the hooks in the file that it leads to.
        if settings.is_blank() && !path.is_symlink() {
            fs::remove_file(&path).with_context(|| format!("cannot delete {name}"))?;
            // Only an empty folder goes.
            let _ = path.parent().map(fs::remove_dir);
        } else {
            sprag_repo::write_atomically(&path, layout::keep_layout(&before, &settings.text()))?;
        }
        changed.push(name);
    }
    Ok(changed)
}

pub fn status(root: &Path, agent: Agent) -> Result<Status> {
    let host = agent.host();
    let files = host
        .settings
        .iter()
        .map(|path| Settings::read(&root.join(path)));
    let files = files.collect::<Result<Vec<_>>>()?;
    let command = |event| files.iter().find_map(|file| file.command(event));
    Ok(Status {
        start_command: command(host.start_event),
        stop_command: command(host.stop_event),
        faults: match (agent, &files[..]) {
            (Agent::Claude, [shared, local]) => faults_of_claude(shared, local),
            _ => Vec::new(),
        },
    })
}

fn faults_of_claude(shared: &Settings, local: &Settings) -> Vec<String> {
    let mut faults = Vec::new();
    if local.command("Stop").is_none() {
        faults.push(format!(
            "{CLAUDE_LOCAL} has no hooks, so none run when Claude Code starts in a subfolder: run \
             `sprag init`."
        ));
    }
    for (name, settings) in [(CLAUDE_SHARED, shared), (CLAUDE_LOCAL, local)] {
        if !settings.is_strict_json() {
            faults.push(format!(
                "Claude Code ignores {name}: remove its comments and trailing commas."
            ));
        }
        if settings.disables_all_hooks() {
            faults.push(format!("Remove `disableAllHooks` from {name}."));
        }
    }
    let is_off = |path: &PathBuf| Settings::read(path).is_ok_and(|it| it.disables_all_hooks());
    if let Some(path) = user_settings().filter(is_off) {
        faults.push(format!("Remove `disableAllHooks` from {}.", path.display()));
    }
    faults
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_settings(text: &str) -> tempfile::TempDir {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir(root.path().join(".claude")).unwrap();
        fs::write(root.path().join(CLAUDE_SHARED), text).unwrap();
        root
    }

    fn shared(root: &tempfile::TempDir) -> String {
        fs::read_to_string(root.path().join(CLAUDE_SHARED)).unwrap()
    }

    #[test]
    fn a_first_install_writes_the_template_and_uninstall_leaves_nothing() {
        for agent in Agent::ALL {
            let (root, host) = (tempfile::tempdir().unwrap(), agent.host());
            assert_eq!(install(root.path(), agent).unwrap(), host.settings);
            let written = fs::read_to_string(root.path().join(host.settings[0])).unwrap();
            assert_eq!(written, host.template);
            assert!(install(root.path(), agent).unwrap().is_empty());
            let command = status(root.path(), agent).unwrap().stop_command.unwrap();
            assert!(command.starts_with(&format!("sprag hook {} ", host.name)));
            assert_eq!(uninstall(root.path(), agent).unwrap(), host.settings);
            assert!(!root.path().join(host.settings[0]).exists());
        }
    }

    #[test]
    fn comments_line_ends_and_other_hooks_survive_a_round_trip() {
        let text = "\u{feff}{\n  // ours\n  \"hooks\": {\n    \"Stop\": [\n      {\"hooks\": [{\"command\": \"lint\"}]},\n    ],\n  },\n}\n".replace('\n', "\r\n");
        let root = with_settings(&text);
        install(root.path(), Agent::Claude).unwrap();
        let installed = shared(&root);
        assert!(installed.contains("\"lint\"") && installed.contains("sprag hook claude"));
        assert!(!installed.replace("\r\n", "").contains('\n'));
        let faults = status(root.path(), Agent::Claude).unwrap().faults;
        assert!(faults[0].contains("remove its comments"), "{faults:?}");
        uninstall(root.path(), Agent::Claude).unwrap();
        assert_eq!(shared(&root), text);
    }

    #[test]
    fn every_layout_survives_a_round_trip() {
        for text in [
            r#"{"model":"a","permissions":{"allow":["Bash(ls)"]}}"#,
            "{ \"hooks\": { \"Stop\": [{ \"hooks\": [{ \"command\": \"lint\" }] }] } }\n",
            "{\n\t\"hooks\": {\"Stop\": [{\"hooks\": [{\"command\": \"lint\"}]}]},\n\n\t\"a\": [1, 2]\n}",
        ] {
            let root = with_settings(text);
            install(root.path(), Agent::Claude).unwrap();
            assert!(
                status(root.path(), Agent::Claude)
                    .unwrap()
                    .faults
                    .is_empty()
            );
            assert!(shared(&root).contains("sprag hook claude"));
            uninstall(root.path(), Agent::Claude).unwrap();
            assert_eq!(shared(&root), text);
        }
    }

    #[test]
    fn a_hook_written_by_hand_is_kept_and_copied_for_subfolders() {
        let root = with_settings(
            r#"{"hooks":{"Stop":[{"hooks":[{"command":"bin/sprag hook claude"}]}]}}"#,
        );
        install(root.path(), Agent::Claude).unwrap();
        for path in [CLAUDE_SHARED, CLAUDE_LOCAL] {
            let mut hooks = Settings::read(&root.path().join(path)).unwrap().hooks();
            hooks.retain(|hook| hook.event == "Stop");
            assert_eq!(hooks.len(), 1);
            assert_eq!(hooks[0].command, "bin/sprag hook claude");
        }
    }

    #[test]
    fn settings_that_cannot_be_parsed_are_named_and_left_alone() {
        for text in ["{\"model\": ", "[]", r#"{"hooks":{"Stop":1}}"#] {
            let root = with_settings(text);
            let error = install(root.path(), Agent::Claude).unwrap_err();
            assert!(error.to_string().contains(CLAUDE_SHARED), "{error}");
            assert_eq!(shared(&root), text);
            assert!(!root.path().join(CLAUDE_LOCAL).exists());
        }
    }
}
