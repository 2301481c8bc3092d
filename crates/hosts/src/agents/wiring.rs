//! The hooks of sprag in the settings that a running agent has loaded.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use sprag_tooling::agent_settings::FORMATS;

use super::{Agent, CLAUDE_LOCAL, CLAUDE_SHARED, Event, Hook, Settings};

/// Those of Claude Code.
#[derive(Default, Serialize, Deserialize)]
pub struct Wiring(BTreeMap<PathBuf, Vec<Hook>>);

impl Wiring {
    pub fn read(root: &Path) -> Self {
        let launch = launch_folder(root);
        let files = [
            launch.join(CLAUDE_SHARED),
            launch.join(CLAUDE_LOCAL),
            root.join(CLAUDE_LOCAL),
        ];
        let files = files.into_iter().chain(user_settings());
        Self(files.map(|file| (real(&file), hooks_in(&file))).collect())
    }

    /// Whether a hook from these settings runs on `event`.
    pub fn answers(&self, event: &str) -> bool {
        self.0.values().flatten().any(|hook| hook.event == event)
    }
}

/// How long the sender of `event` waits for the hook that `agent`'s settings under `root` hold.
pub fn time_limit(agent: Agent, root: &Path, event: &Event) -> Duration {
    let settings = agent.host().settings[0];
    let hooks = match agent {
        Agent::Claude => Wiring::read(root).0.into_values().flatten().collect(),
        _ => Settings::read(&root.join(settings)).map_or_else(|_| Vec::new(), |it| it.hooks()),
    };
    let format = FORMATS.iter().find(|it| settings.starts_with(it.start));
    let per_second = format.map_or(1.0, |format| format.per_second);
    let default = event.sender.host().default_seconds;
    let own = hooks
        .iter()
        .filter(|hook| hook.event.eq_ignore_ascii_case(&event.name));
    let seconds = own.map(|hook| hook.timeout().map_or(default, |it| it / per_second));
    let least = seconds.filter(|&it| it > 0.0).reduce(f64::min);
    Duration::try_from_secs_f64(least.unwrap_or(default)).unwrap_or(Duration::MAX)
}

/// What switches the gate off in the settings `file` as it is now. Where the wiring `before` is
/// unknown, the tracked settings are taken to have held the Stop hook.
pub fn loss_of_hooks(file: &Path, before: Option<&Wiring>) -> Option<String> {
    let name = file.display();
    if Settings::read(file).is_ok_and(|settings| settings.disables_all_hooks()) {
        return Some(format!("sprag: {name} would switch off all hooks."));
    }
    let now = hooks_in(file);
    let lost = match before {
        Some(before) => {
            &before
                .0
                .get(&real(file))?
                .iter()
                .find(|it| !now.contains(it))?
                .event
        }
        None => {
            let is_users = user_settings().is_some_and(|user| real(&user) == real(file));
            let is_tracked = file.ends_with(CLAUDE_SHARED) && !is_users;
            Some("Stop").filter(|stop| is_tracked && now.iter().all(|it| it.event != *stop))?
        }
    };
    Some(format!(
        "sprag: {name} would remove or alter the gate's {lost} hook."
    ))
}

pub(super) fn user_settings() -> Option<PathBuf> {
    let folder = env::var_os("CLAUDE_CONFIG_DIR").map(PathBuf::from);
    let folder = folder.or_else(|| Some(env::home_dir()?.join(".claude")))?;
    Some(folder.join("settings.json"))
}

fn launch_folder(root: &Path) -> PathBuf {
    env::var_os("CLAUDE_PROJECT_DIR").map_or(root.to_owned(), PathBuf::from)
}

fn hooks_in(file: &Path) -> Vec<Hook> {
    let settings = Settings::read(file).ok().filter(Settings::is_strict_json);
    settings.map_or_else(Vec::new, |settings| settings.hooks())
}

/// One name for a settings file, even when it and its folder are gone.
fn real(file: &Path) -> PathBuf {
    let resolved = file.ancestors().nth(2).and_then(|project| {
        Some(
            project
                .canonicalize()
                .ok()?
                .join(file.strip_prefix(project).ok()?),
        )
    });
    resolved.unwrap_or_else(|| file.to_owned())
}
