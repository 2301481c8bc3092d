//! The CI job that `init` writes, and the setting that sends requests to it.

use std::path::Path;

use anyhow::Result;
use sprag_engine::workspace::Workspace;
use sprag_gate::policy::CONFIG_PATH;
use sprag_hosts::install::{Editor, Job, Service, Source};
use sprag_snapshot::Snapshot;

const APPROVAL: &str = "
# An agent's request is committed with its work, and CI stays red until a maintainer approves it.
[approval]
in = \"ci\"
";

pub fn install(
    workspace: &Workspace,
    editor: &mut Editor,
    service: Service,
    named: Option<Source>,
) -> Result<()> {
    let job = Job {
        service,
        default_branch: default_branch(workspace)?,
        source: named.or_else(own_source),
    };
    job.install(editor)?;
    approve_in_ci(workspace, editor)
}

fn own_source() -> Option<Source> {
    let binary = std::env::current_exe().ok()?.canonicalize().ok()?;
    Source::of_binary(&binary, Path::new(env!("CARGO_MANIFEST_DIR")))
}

/// What the remote says, else a branch of a usual name, else the one that is checked out.
fn default_branch(workspace: &Workspace) -> Result<String> {
    let repo = workspace.repo()?;
    let target = |name: &str, prefix: &str| {
        let target = repo.git(["symbolic-ref", "--quiet", name]).ok()?;
        Some(target.trim().strip_prefix(prefix)?.to_owned())
    };
    let usual_under = |prefix: &str| {
        let mut names = ["main", "master", "trunk", "develop"].into_iter();
        let found = names.find(|name| workspace.resolve(&format!("{prefix}{name}")).is_ok());
        found.map(str::to_owned)
    };
    let (remote, local) = ("refs/remotes/origin/", "refs/heads/");
    let found = target("refs/remotes/origin/HEAD", remote)
        .or_else(|| usual_under(remote))
        .or_else(|| usual_under(local))
        .or_else(|| target("HEAD", local));
    Ok(found.unwrap_or_else(|| "main".to_owned()))
}

/// A config that says where approval happens keeps its word.
fn approve_in_ci(workspace: &Workspace, editor: &mut Editor) -> Result<()> {
    let text = sprag_engine::read_text(&editor.root.join(CONFIG_PATH))?;
    if text.parse::<toml::Table>()?.contains_key("approval") {
        return Ok(());
    }
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let added = format!("\n{APPROVAL}").replace('\n', line_end);
    editor.write(CONFIG_PATH, &(text.trim_end().to_owned() + &added))?;
    if workspace.head()?.contains(CONFIG_PATH) {
        editor.advise(
            "Approval in CI is a loosening of the committed config: accept it with `sprag approve \
             --reason TEXT`.",
        );
    }
    Ok(())
}
