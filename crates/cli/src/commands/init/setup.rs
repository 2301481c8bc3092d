//! Writes the config, the baseline and the hooks.

use anyhow::{Result, ensure};
use sprag_engine::doors;
use sprag_engine::workspace::{View, Workspace};
use sprag_gate::audit::Unseen;
use sprag_gate::baseline::{BASELINE_DIR, SCOPE_PATH};
use sprag_gate::policy::CONFIG_PATH;
use sprag_gate::{Policy, Side};
use sprag_hosts::install::{Editor, Step};
use sprag_report::{audit, counted, plain};
use sprag_snapshot::Snapshot;

use super::draft::{Draft, SCHEMA_PATH};
use super::questions::meanwhile;
use super::{Args, ci, foreign, wiring};

/// Writes whatever is missing, so that it also finishes a run that was cut short.
pub fn write_all(workspace: Workspace, interviewed: Option<Draft>, args: &Args) -> Result<Policy> {
    let mut editor = Editor::new(workspace.root());
    let (tree, installed) = workspace.own_work_tree()?;
    let policy = match Policy::load(&tree)? {
        Some(policy) => policy,
        None => configure(&tree, &mut editor, interviewed)?,
    };
    if let Some(service) = args.ci {
        editor.attempt(|editor| ci::install(&workspace, editor, service, args.source.clone()));
    }
    editor.attempt(refresh_schema);
    // Once only: a second run must not record what was written since the first.
    if !tree.contains(SCOPE_PATH) {
        editor.attempt(|editor| record_debt(&workspace, editor));
    }
    if !args.no_hooks {
        editor.attempt(|editor| wiring::install(&workspace, editor, &policy, &args.agent));
    }
    for line in audit::unseen(&Unseen::of(&Side::new(&tree), &policy, |_| true)) {
        editor.advise(plain(&line));
    }
    for finding in installed {
        editor.advise(format!(
            "{}: {} {}",
            finding.path, finding.message, finding.fix
        ));
    }
    wiring::report(editor)?;
    Ok(policy)
}

/// Accepts only what can neither block honest work nor exempt the team's own code.
fn defaults(tree: &View) -> Result<Draft> {
    let mut draft = Draft {
        exclude: foreign::propose(tree),
        ..Draft::default()
    };
    draft.survey(tree)?;
    Ok(draft)
}

fn configure(tree: &View, editor: &mut Editor, interviewed: Option<Draft>) -> Result<Policy> {
    // A file that cannot be read must not pass for a missing one.
    tree.check()?;
    ensure!(
        !editor.root.join(CONFIG_PATH).exists(),
        "{CONFIG_PATH} is no file that git could commit, so it was left untouched"
    );
    let draft = match interviewed {
        Some(draft) => draft,
        None => meanwhile("Reading the code", || defaults(tree))?,
    };
    tree.check()?;
    let text = draft.text();
    let policy = Policy::parse(&text)?;
    editor.write(CONFIG_PATH, &text)?;
    Ok(policy)
}

fn refresh_schema(editor: &mut Editor) -> Result<()> {
    let config = std::fs::read(editor.root.join(CONFIG_PATH))?;
    if sprag_syntax::decode(&config).contains(SCHEMA_PATH) {
        editor.write(SCHEMA_PATH, &sprag_gate::policy::schema())?;
    }
    Ok(())
}

fn record_debt(workspace: &Workspace, editor: &mut Editor) -> Result<()> {
    let debt = meanwhile("Recording today's debt", || doors::adopt(workspace))?;
    let debt = counted(debt, "item");
    editor.steps.push(Step::Wrote(BASELINE_DIR.into()));
    editor.advise(format!(
        "The baseline holds today's debt, {debt}: it may shrink, but not grow."
    ));
    Ok(())
}
