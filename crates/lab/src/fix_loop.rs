//! Hands the gate's findings back to an agent until its work is clean.

use anyhow::Result;
use sprag_engine::ruling::{Ruling, Standing};

/// Plays up to `max_rounds` rounds. A round gives the agent a prompt and then judges the tree.
/// The first prompt is the task, or else the fix prompt of `start`. That is empty on a clean
/// tree, and the agent still runs, since its own command may hold a task.
pub fn run(
    task: &str,
    start: Ruling,
    max_rounds: u32,
    mut round: impl FnMut(&str) -> Result<Ruling>,
) -> Result<Ruling> {
    if task.is_empty() && start.standing() == Standing::Waiting {
        return Ok(start);
    }
    let mut ruling = round(if task.is_empty() {
        &start.fix_prompt
    } else {
        task
    })?;
    for _ in 1..max_rounds {
        if ruling.standing() != Standing::Blocked {
            break;
        }
        ruling = round(&ruling.prompt_after(task))?;
    }
    Ok(ruling)
}
