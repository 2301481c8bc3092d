//! Puts the gate at each door of a clone, takes it away, and tells what that changed.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use sprag_gate::Policy;
use sprag_gate::policy::CONFIG_PATH;
use sprag_hosts::agents::{self, Agent, CLAUDE_LOCAL, Hook, Settings};
use sprag_hosts::install::{Editor, Site, Step, git_hooks, ignored, instructions};
use sprag_report::plain;

use crate::output;
use sprag_engine::workspace::Workspace;

/// The agents that get hooks unasked.
pub fn is_expected(agent: Agent, root: &Path) -> bool {
    agent == Agent::Claude || agent.is_used_in(root)
}

pub fn install(
    workspace: &Workspace,
    editor: &mut Editor,
    policy: &Policy,
    asked: &[Agent],
) -> Result<()> {
    let site = Site::of(workspace.repo()?)?;
    let binary = env::current_exe()?;
    git_hooks::install(editor, &site, binary.parent().unwrap_or(&binary));
    for agent in Agent::ALL {
        if asked.contains(&agent) || is_expected(agent, &site.root) {
            editor.attempt(|editor| note(editor, agents::install(&site.root, agent)));
            let untrusted = agents::missing_trust(agent, &site.root);
            (editor.steps).extend(untrusted.map(|text| Step::Advice(text.to_owned())));
        }
    }
    editor.attempt(|editor| ignored::install(editor, &site, CLAUDE_LOCAL));
    instructions::install(editor, &policy.instructions());
    if !is_on_path() {
        editor.advise("sprag is not on your PATH, where agents and hook managers look for it.");
    }
    Ok(())
}

pub fn uninstall(workspace: &Workspace, editor: &mut Editor) -> Result<()> {
    let site = Site::of(workspace.repo()?)?;
    git_hooks::uninstall(editor, &site);
    for agent in Agent::ALL {
        editor.attempt(|editor| {
            require_sprag_alone(&site.root, agent)?;
            note(editor, agents::uninstall(&site.root, agent))
        });
    }
    editor.attempt(|editor| ignored::uninstall(editor, &site, CLAUDE_LOCAL));
    remove_instructions(editor);
    Ok(())
}

/// Taking out a hook that also runs a person's commands would lose them.
fn require_sprag_alone(root: &Path, agent: Agent) -> Result<()> {
    for name in agent.host().settings {
        let hooks = Settings::read(&root.join(name))?.hooks();
        ensure!(
            !hooks.iter().any(Hook::runs_more_than_sprag),
            "{name} was left untouched: a hook runs sprag among other commands, so take it out by hand"
        );
    }
    Ok(())
}

pub fn remove_instructions(editor: &mut Editor) {
    // A config that is gone or broken must not keep sprag in the repository.
    let config = std::fs::read_to_string(editor.root.join(CONFIG_PATH)).unwrap_or_default();
    let policy = Policy::parse(&config).unwrap_or_default();
    instructions::uninstall(editor, &policy.instructions());
}

fn note(editor: &mut Editor, changed: Result<Vec<&str>>) -> Result<()> {
    for path in changed?.into_iter().map(|name| editor.root.join(name)) {
        let step = if path.exists() {
            Step::Wrote
        } else {
            Step::Removed
        };
        editor.steps.push(step(path));
    }
    Ok(())
}

/// `PATH` as an agent or a hook will have it: without what `npx` has lent to this one run.
pub fn lasting_path() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let is_lent = |folder: &PathBuf| folder.ends_with("node_modules/.bin");
    let by_npm = env::var_os("npm_execpath").is_some();
    env::split_paths(&path)
        .filter(|folder| !(by_npm && is_lent(folder)))
        .collect()
}

fn is_on_path() -> bool {
    let names = ["sprag", "sprag.exe", "sprag.cmd"];
    let holds_sprag = |folder: &PathBuf| names.iter().any(|name| folder.join(name).is_file());
    lasting_path().iter().any(holds_sprag)
}

/// Lists the files, then the advice. Fails if any part did.
pub fn report(editor: Editor) -> Result<()> {
    let root = format!("{}{}", editor.root.display(), std::path::MAIN_SEPARATOR);
    let (mut files, mut advice, mut failures) = (Vec::new(), Vec::new(), Vec::new());
    for step in editor.steps {
        let (list, text) = match step {
            Step::Wrote(path) => (&mut files, format!("wrote    {}", path.display())),
            Step::Removed(path) => (&mut files, format!("removed  {}", path.display())),
            Step::Advice(text) => (&mut advice, text),
            Step::Failed(error) => (&mut failures, format!("{error:#}")),
        };
        let text = text.replacen(&format!(" {root}"), " ", 1);
        if !list.contains(&text) {
            list.push(text);
        }
    }
    if files.is_empty() {
        files.push("No file had to change.".to_owned());
    }
    let lines = files.iter().chain(&advice).flat_map(|text| text.lines());
    output::print(&lines.map(|line| plain(line) + "\n").collect::<String>())?;
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}
