//! Rules on the work of an unattended agent, for `loop` and `trial`. It runs the tests itself.

use std::cell::RefCell;
use std::fmt::Write;
use std::time::Instant;

use crate::evidence;
use crate::ledger::Door;
use crate::process::{Echo, Interrupted};
use crate::ruling::{Ruling, Standing};
use anyhow::Result;
use sprag_gate::policy::CONFIG_PATH;
use sprag_gate::rules::evidence::TestCommand;
use sprag_gate::{Finding, Policy, Rule, Severity};
use sprag_report::{check, plain};

use crate::approval::{Attempts, Request};
use crate::doors::Comparison;
use crate::test_run::TestRun;
use crate::workspace::{View, Workspace};

pub struct UnattendedCheck<'w> {
    workspace: &'w Workspace,
    base: View,
    base_name: String,
    /// Where the policy comes from, if not from the base.
    pub policy_from: Option<View>,
    test_output: Echo,
    attempts: RefCell<Attempts>,
}

impl<'w> UnattendedCheck<'w> {
    /// With no commit, the base is the empty tree.
    pub fn new(workspace: &'w Workspace, commit: Option<&str>, test_output: Echo) -> Result<Self> {
        Ok(Self {
            workspace,
            base: commit.map_or(Ok(workspace.empty()), |id| workspace.commit(id))?,
            base_name: commit.map_or("the empty tree".to_owned(), |id| format!("HEAD ({id:.7})")),
            policy_from: None,
            test_output,
            attempts: RefCell::default(),
        })
    }

    /// As [`Self::test_and_judge`], but a tree that the agent left unfit to judge is its to mend.
    pub fn rule_on_work(&self) -> Result<Ruling> {
        self.test_and_judge().or_else(|error| {
            if error.is::<Interrupted>() {
                return Err(error);
            }
            let message = format!(
                "The change cannot be judged: {}",
                plain(&format!("{error:#}"))
            );
            Ok(Ruling {
                fix_prompt: format!(
                    "sprag blocked this change. {message}\nPut back what was damaged.\n"
                ),
                defects: vec![Finding {
                    message,
                    ..Finding::new(Rule::Policy, CONFIG_PATH, "", "unfit")
                }],
                asked: Vec::new(),
            })
        })
    }

    pub fn judge(&self) -> Result<Ruling> {
        self.ruling(&self.comparison()?, "")
    }

    pub fn test_and_judge(&self) -> Result<Ruling> {
        let mut comparison = self.comparison()?;
        let policy = comparison.policy()?;
        let test_output = match policy.severity(Rule::Evidence) {
            Severity::Off => String::new(),
            _ => self.test(&mut comparison, &policy)?,
        };
        self.ruling(&comparison, &test_output)
    }

    fn comparison(&self) -> Result<Comparison> {
        let new = self.workspace.work_tree()?;
        let mut comparison = Comparison::between(self.base.clone(), new, &self.base_name);
        comparison.policy_from = self.policy_from.clone();
        Ok(comparison)
    }

    /// Adds the failures to the comparison, and gives the end of their output.
    fn test(&self, comparison: &mut Comparison, policy: &Policy) -> Result<String> {
        let changed = comparison.base.changed_paths(&comparison.new);
        let mut commands = TestCommand::all(policy);
        commands.retain(|it| it.scope.is_none() || it.wanted_by(&changed).is_some());
        let mut output = String::new();
        if commands.is_empty() {
            return Ok(output);
        }
        let mut tests = TestRun::new(self.workspace, policy, &comparison.new);
        let mut failures = Vec::new();
        for command in commands {
            if let (finished, Some(lack)) = tests.run(command, self.test_output)? {
                let lines = evidence::last_lines(&finished)
                    .into_iter()
                    .map(|line| format!("> {}\n", plain(&line.replace('\t', "    "))));
                write!(
                    output,
                    "\n`{}` ended with:\n{}",
                    plain(command.line),
                    String::from_iter(lines)
                )?;
                failures.push((command, lack));
            }
        }
        let (record, after) = tests.finish()?;
        for (command, lack) in failures {
            let work = record.work(&command, &after);
            comparison
                .observed
                .push(command.finding(lack, &changed, &work, policy));
        }
        comparison.new = after;
        Ok(output)
    }

    fn ruling(&self, comparison: &Comparison, test_output: &str) -> Result<Ruling> {
        let started = Instant::now();
        let mut judgement = comparison.judge(self.workspace)?;
        crate::ledger::record(self.workspace, Door::Loop, started, &judgement);
        let verdict = &mut judgement.verdict;
        Request::set_aside(self.workspace, None, verdict);
        verdict.findings.retain(Finding::blocks);
        self.attempts
            .replace_with(|it| it.note_in(&mut verdict.findings));
        let mut ruling = Ruling {
            defects: verdict.findings.clone(),
            asked: verdict.asked.iter().map(|it| it.finding.clone()).collect(),
            fix_prompt: String::new(),
        };
        if ruling.standing() == Standing::Blocked {
            ruling.fix_prompt = check::prompt(&judgement) + test_output;
        }
        Ok(ruling)
    }
}
