//! Stops that get no verdict. Each blocks and says why, but not without end.
//!
//! A stop is counted as one of these before it is judged, so that a crash counts too.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use sprag_engine::session::Streak;
use sprag_engine::state::State;
use sprag_engine::workspace::Workspace;
use sprag_hosts::agents::{Answer, Stop, time_limit};
use sprag_report::plain;

use super::stop::cannot_judge;
use super::{Hook, deadline};
use crate::output;

impl Hook {
    /// Judges each of the `repositories`, in less time than the host allows.
    pub(super) fn stop_in(&self, repositories: Result<Vec<Workspace>>, stop: &Stop) -> Answer {
        let first = repositories.iter().flatten().next();
        let count = self.count_file(first);
        let is_held = Streak::at(&count, self.args.agent, stop).holds(1, stop);
        let workspaces = match repositories {
            Err(error) if is_held => return Answer::Block(cannot_judge(&error)),
            Err(error) => return let_go(&format!("{error:#}")),
            Ok(_) if !is_held => return let_go("it ran out of time, crashed or could not write."),
            Ok(workspaces) => workspaces,
        };
        let roots = workspaces.iter().map(Workspace::root);
        let limit = |root: &Path| time_limit(self.args.agent, root, &self.event);
        let limit = roots.map(limit).min().unwrap_or(Duration::MAX);
        let late = self.encode(&Answer::Block(out_of_time(limit)));
        // The rest is for the host to start a shell, and to read the answer.
        let judged = deadline::within(limit / 4 * 3, late, || {
            let answers = workspaces.iter().map(|it| self.stop(it, stop));
            output::catching_panics(|| Ok(answers.fold(Answer::Pass, Answer::join)))
        });
        if judged.is_ok() {
            count.remove();
        }
        judged.unwrap_or_else(|error| Answer::Block(cannot_judge(&error)))
    }

    /// Each agent's hook has its own, since one may time out where another does not.
    fn count_file(&self, workspace: Option<&Workspace>) -> State {
        let name = format!("unjudged-{}", self.args.agent.host().name);
        let Some(workspace) = workspace else {
            let (event, place) = (&self.event, std::env::current_dir().ok());
            return State::temporary(&format!("{:?}", (name, &event.session, place)));
        };
        self.speaker(workspace).file(&name).or_temporary()
    }
}

fn out_of_time(limit: Duration) -> String {
    format!(
        "sprag could not judge this work within the hook's time-out of {} s, so it does not pass. \
         Run `sprag check`, which has no time limit and speeds up the next try, and mend what it \
         reports. If this happens again, tell the person to raise the hook's time-out.\n",
        limit.as_secs_f64()
    )
}

fn let_go(cause: &str) -> Answer {
    Answer::Tell(format!(
        "sprag let the agent stop, but could not judge its work: {}\nRun `sprag check` to see how \
         it stands.",
        plain(cause)
    ))
}
