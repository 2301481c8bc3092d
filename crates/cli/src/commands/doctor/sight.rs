//! Whether the gate sees this repository's own code and tests.

use anyhow::Result;
use sprag_engine::workspace::{View, Workspace};
use sprag_gate::audit::Unseen;
use sprag_gate::baseline::Baseline;
use sprag_gate::{Policy, Rule, Severity, Side};
use sprag_report::{audit, counted};

use super::line;
use super::weakening::{self, Trial};
use crate::output;

/// Says what it finds, and whether all is well.
pub fn examine(workspace: &Workspace, tree: &View, policy: &Policy) -> Result<bool> {
    let side = Side::new(tree);
    let sources = policy.sources(&side);
    tree.prefetch(&sources);
    let fault = why_nothing_is_gated(sources.len(), policy);
    output::print(&match fault {
        Some(fault) => line("BLIND", &"code", fault),
        None => line(
            "ok",
            &"code",
            &format!("{} gated", counted(sources.len(), "source file")),
        ),
    })?;
    let unseen = Unseen::of(&side, policy, |_| true);
    let trials = weakening::try_packages(workspace, tree, policy, &unseen)?;
    output::print(&report(&trials))?;
    for text in audit::unseen(&unseen) {
        output::print(&line("note", &"unseen", &text))?;
    }
    if !Baseline::open(tree, &[])?.is_current() {
        let text = "it does not cover all that this sprag measures: run `sprag baseline`.";
        output::print(&line("note", &"baseline", text))?;
    }
    Ok(fault.is_none() && trials.iter().all(|trial| !trial.blocked.is_empty()))
}

fn why_nothing_is_gated(sources: usize, policy: &Policy) -> Option<&'static str> {
    let blocks = |rule: &Rule| *rule != Rule::Policy && policy.severity(*rule) == Severity::Block;
    if sources == 0 {
        Some("nothing is gated: each file is excluded, or in no language that sprag reads.")
    } else if !Rule::ALL.iter().any(blocks) {
        Some("nothing is gated: .sprag.toml lets no rule block.")
    } else {
        None
    }
}

fn report(trials: &[Trial]) -> String {
    let guarded = trials.iter().filter(|it| !it.blocked.is_empty()).count();
    let summary = match (trials.len(), guarded) {
        (0, _) => line("note", &"tests", "found none in which to plant a weakening"),
        (_, 0) => String::new(),
        _ => {
            let text = format!(
                "a planted weakening is blocked in {}",
                counted(guarded, "package")
            );
            line("ok", &"tests", &text)
        }
    };
    let doubts = trials.iter().filter(|it| !it.passed.is_empty());
    summary + &doubts.map(doubt).collect::<String>()
}

fn doubt(trial: &Trial) -> String {
    let place = format!("tests of {}", trial.package);
    let passed = format!(
        "every assertion can be taken out of {}.",
        trial.passed.join(", ")
    );
    if !trial.blocked.is_empty() {
        return line("note", &place, &passed);
    }
    let mend = "See that a runner runs them, and that .sprag.toml neither excludes them nor keeps the \
                test rules from blocking.\n`sprag explain FILE` shows what sprag makes of one. If \
                the package is not the team's, exclude all of it.";
    line("BLIND", &place, &format!("{passed}\n{mend}"))
}
