//! Notes how things stand when an agent begins, and tells it the rules.

use anyhow::Result;
use sprag_engine::session::{Session, Start, Work};
use sprag_engine::workspace::Workspace;
use sprag_hosts::agents::{Answer, Wiring};
use sprag_hosts::install::fresh_clone::ensure_git_hooks;
use sprag_report::plain;

use super::{Hook, PROJECT_HOOKS_FILE};

impl Hook {
    /// A session keeps its first start, whatever is said later.
    pub(super) fn start(&self, workspace: &Workspace, is_fresh: bool) -> Result<Answer> {
        let speaker = self.speaker(workspace);
        // Where nothing can be written the agent still gets the rules, and is judged from HEAD.
        if is_fresh && !speaker.has_begun() {
            Session::forget_old_ones(workspace);
            let _ = speaker.begin(&Start::observed(workspace, self.event.subagent.is_none())?);
        }
        let _ = speaker.become_latest(workspace);
        if !self.args.plugin {
            let _ = self.session(workspace).file(PROJECT_HOOKS_FILE).write("");
        } else if Wiring::read(workspace.root()).answers(&self.event.name) {
            return Ok(Answer::Pass);
        }
        let comparison = Work::since(&self.known_start(workspace)?, workspace)?.comparison;
        let mut text = comparison.policy()?.instructions();
        if comparison.is_adopted() && self.event.subagent.is_none() {
            text.extend(missing_git_hook(workspace));
        }
        Ok(Answer::Context(text))
    }
}

/// Puts the git hook in place, or else says that it is missing.
fn missing_git_hook(workspace: &Workspace) -> Option<String> {
    let ensure = || {
        let binary = std::env::current_exe()?;
        ensure_git_hooks(workspace.repo()?, binary.parent().unwrap_or(&binary))
    };
    let cause = ensure().unwrap_or_else(|error| Some(format!("{error:#}")))?;
    Some(format!(
        "\nsprag's git hook is missing in this clone, so run `sprag check` before each commit, and \
         tell the person: {}\n",
        plain(&cause)
    ))
}
