//! `sprag test`, and the evidence that it leaves.

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, ensure};
use sprag_engine::evidence::Record;
use sprag_engine::own_work::OwnWork;
use sprag_engine::process::Echo;
use sprag_engine::test_run::{TestRun, record_file};
use sprag_gate::rules::evidence::{Lack, TestCommand};
use sprag_report::plain;

use crate::output;
use sprag_engine::doors::Comparison;
use sprag_engine::workspace::{View, Workspace};

#[derive(clap::Args)]
pub struct Args {
    /// Run the commands that cover these files, named from the root [default: the changed files]
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// Run every command
    #[arg(long, conflicts_with = "paths")]
    all: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let workspace = Workspace::discover(".")?;
    let comparison = own_work(&workspace)?;
    let (policy, before) = (comparison.policy()?, &comparison.new);
    let earlier = Record::load(&record_file(&workspace));
    let all = TestCommand::all(&policy);
    ensure!(
        !all.is_empty(),
        "no test command is set; give `command` under `[tests]` in .sprag.toml"
    );
    let mut passed = all.clone();
    passed.retain(|command| earlier.lack(command, before).is_none());
    let commands = args.choose(all, &comparison, &passed)?;
    let mut tests = TestRun::new(&workspace, &policy, before);
    tests.keep(passed.into_iter().filter(|it| !commands.contains(it)));
    for &command in &commands {
        output::note(&format!("sprag: running `{}`", plain(command.line)));
        tests.run(command, Echo::SameStreams)?;
    }
    let (record, after) = tests.finish()?;
    Ok(u8::from(!report(&commands, &record, &after)).into())
}

/// What the caller will be judged on, so that the commands run are those that will be asked for.
fn own_work(workspace: &Workspace) -> Result<Comparison> {
    match OwnWork::of_caller(workspace)? {
        Some(own) => Ok(own.work.comparison),
        None => Comparison::tree(workspace),
    }
}

impl Args {
    /// A scope that has `passed` on this content is left out, unless nothing else is to be run.
    fn choose<'p>(
        &self,
        all: Vec<TestCommand<'p>>,
        comparison: &Comparison,
        passed: &[TestCommand],
    ) -> Result<Vec<TestCommand<'p>>> {
        let mut paths: Vec<Arc<str>> = Vec::new();
        for path in self.paths.iter().map(|path| path.trim_start_matches("./")) {
            ensure!(
                all.iter().any(|command| command.covers(path)),
                "no test command covers {path}"
            );
            paths.push(path.into());
        }
        if paths.is_empty() {
            paths = comparison.base.changed_paths(&comparison.new);
        }
        let wanted = narrow(all, |command| {
            self.all || command.wanted_by(&paths).is_some()
        });
        Ok(narrow(wanted, |command| {
            self.all || command.scope.is_none() || !passed.contains(command)
        }))
    }
}

/// The items that `keep` holds for, or all if there are none.
fn narrow<T: Copy>(items: Vec<T>, keep: impl Fn(&T) -> bool) -> Vec<T> {
    let kept: Vec<_> = items.iter().copied().filter(keep).collect();
    if kept.is_empty() { items } else { kept }
}

/// Says how each command stands, and whether all have passed.
fn report(commands: &[TestCommand], record: &Record, files: &View) -> bool {
    let lacks: Vec<_> = commands.iter().map(|it| record.lack(it, files)).collect();
    for (command, lack) in commands.iter().zip(&lacks) {
        let standing = lack.map_or("passed", Lack::predicate);
        output::note(&format!("sprag: `{}` {standing}.", plain(command.line)));
    }
    if lacks.contains(&Some(Lack::Stale)) {
        let edited = record
            .edited_meanwhile()
            .take(5)
            .collect::<Vec<_>>()
            .join(", ");
        output::note(&format!(
            "sprag: changed during the run: {}. Run it again.",
            plain(&edited)
        ));
    }
    lacks.iter().all(Option::is_none)
}
