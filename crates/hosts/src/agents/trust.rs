//! Agents that skip a project's hooks until the person has trusted them.

use std::env;
use std::path::{Path, PathBuf};

use sprag_snapshot::document::{self, entries};

use super::Agent;

/// What the person must still do on this machine, as far as the agent's own records show.
pub fn missing_trust(agent: Agent, root: &Path) -> Option<&'static str> {
    let root = root.canonicalize().ok()?;
    match agent {
        Agent::Codex if !codex_trusts(&root) => Some(
            "Codex skips these hooks until you trust the project, and then each hook in `/hooks`.",
        ),
        Agent::Gemini if !gemini_trusts(&root) => Some(
            "Gemini CLI skips these hooks until you trust this folder: start `gemini` here once, or \
             set GEMINI_CLI_TRUST_WORKSPACE=true. Under `--skip-trust` it runs without them.",
        ),
        _ => None,
    }
}

fn text_of(file: Option<PathBuf>) -> String {
    let text = file.and_then(|file| std::fs::read_to_string(file).ok());
    text.unwrap_or_default()
}

/// Codex keys its record of a hook by the file, the event and the hook's place.
fn codex_trusts(root: &Path) -> bool {
    let home = env::var_os("CODEX_HOME").map(PathBuf::from);
    let home = home.or_else(|| Some(env::home_dir()?.join(".codex")));
    let config = text_of(home.map(|home| home.join("config.toml")));
    let config: serde_json::Value = toml::from_str(&config).unwrap_or_default();
    entries(&config["hooks"]["state"]).any(|(key, state)| {
        let file = key.split_once(":stop:").map(|(file, _)| Path::new(file));
        let is_here = |file: &Path| file.canonicalize().is_ok_and(|it| it.starts_with(root));
        file.is_some_and(is_here) && state["trusted_hash"].is_string() && state["enabled"] != false
    })
}

/// Of the entries that cover the folder, the longest decides.
fn gemini_trusts(root: &Path) -> bool {
    let home = env::var_os("GEMINI_CLI_HOME").map(PathBuf::from);
    let folder = home.or_else(env::home_dir).map(|it| it.join(".gemini"));
    let read = |name: &str| {
        document::json(&text_of(folder.as_ref().map(|it| it.join(name)))).unwrap_or_default()
    };
    let is_unguarded = read("settings.json")["security"]["folderTrust"]["enabled"] == false;
    if is_unguarded || env::var_os("GEMINI_CLI_TRUST_WORKSPACE").is_some_and(|it| it == "true") {
        return true;
    }
    let folders = read("trustedFolders.json");
    let covering = entries(&folders).filter(|(path, level)| {
        let mut folders = Path::new(path).ancestors();
        let folder = folders.nth(usize::from(*level == "TRUST_PARENT"));
        folder.is_some_and(|it| it.canonicalize().is_ok_and(|it| root.starts_with(it)))
    });
    let nearest = covering.max_by_key(|(path, _)| path.len());
    nearest.is_some_and(|(_, level)| level != "DO_NOT_TRUST")
}
