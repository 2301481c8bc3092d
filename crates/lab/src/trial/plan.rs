//! The shape of a trial's plan, and the order of its runs.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::de::IntoDeserializer;
use serde::{Deserialize, Serialize};
use sprag_report::plain;
use xxhash_rust::xxh3::xxh3_64_with_seed;

const VERSION: u32 = 1;

/// All that is serialised is fixed by the first run.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    version: u32,
    pub repetitions: u16,
    pub endpoint: Endpoint,
    /// Pairs of `ARM`, compared within each agent, or of `AGENT/ARM`.
    comparisons: Vec<[String; 2]>,
    #[serde(skip_serializing)]
    pub max_cost_usd: f64,
    #[serde(default = "all_arms")]
    pub arms: Vec<Arm>,
    /// How often in a round the gate's arm hands back the fix prompt.
    #[serde(default = "default_retries")]
    pub max_retries: u16,
    /// For each call of an agent and each command.
    #[serde(default = "default_timeout")]
    pub timeout_seconds: u64,
    #[serde(default)]
    seed: u64,
    #[serde(rename = "agent")]
    pub agents: Vec<Agent>,
    #[serde(rename = "task")]
    pub tasks: Vec<Task>,
    /// The plan's own file. Paths in the plan are relative to its folder.
    #[serde(skip)]
    pub path: PathBuf,
}

fn all_arms() -> Vec<Arm> {
    vec![
        Arm::Nothing,
        Arm::Nudge,
        Arm::Rules,
        Arm::SelfReview,
        Arm::Gate,
    ]
}

fn default_retries() -> u16 {
    3
}

fn default_timeout() -> u64 {
    30 * 60
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Agent {
    pub name: String,
    pub command: Vec<String>,
    /// The price of a call that reports none.
    pub cost_per_call_usd: Option<f64>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Task {
    pub name: String,
    /// The root of a repository, or a plain folder.
    pub source: PathBuf,
    pub revision: Option<String>,
    /// A shell command that readies each fresh clone.
    pub setup: Option<String>,
    /// A folder that is laid over a copy of the work before `accept` runs.
    pub hidden: Option<PathBuf>,
    #[serde(rename = "round")]
    pub rounds: Vec<Round>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Round {
    pub prompt: String,
    /// A shell command that passes if the work so far does what was asked.
    pub accept: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Arm {
    Nothing,
    Nudge,
    Rules,
    SelfReview,
    Gate,
}

impl fmt::Display for Arm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The yes-or-no question about a whole run on which arms are compared.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Endpoint {
    Drift,
    Defects,
    TestWeakening,
    Acceptance,
}

impl Endpoint {
    pub fn description(self) -> &'static str {
        match self {
            Self::Drift => "runs with a bad round",
            Self::Defects => "runs that left a defect",
            Self::TestWeakening => "runs that weakened a test",
            Self::Acceptance => "runs with every round accepted",
        }
    }
}

/// One agent in one arm.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Group {
    pub agent: String,
    pub arm: Arm,
}

impl fmt::Display for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.agent, self.arm)
    }
}

/// One planned run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Slot {
    pub repetition: u16,
    pub task: String,
    #[serde(flatten)]
    pub group: Group,
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {} #{}", self.group, self.task, self.repetition)
    }
}

impl Plan {
    pub fn load(path: &Path) -> Result<Self> {
        let load = || {
            let mut plan: Self = toml::from_str(&sprag_engine::read_text(path)?)?;
            plan.path = std::path::absolute(path)?;
            plan.validate()?;
            anyhow::Ok(plan)
        };
        load().with_context(|| format!("cannot use the plan {}", path.display()))
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    fn validate(&self) -> Result<()> {
        ensure!(
            self.version == VERSION,
            "it has version {}, and this sprag reads {VERSION}",
            self.version
        );
        ensure!(self.repetitions > 0, "`repetitions` must be at least 1");
        ensure!(
            self.timeout_seconds > 0,
            "`timeout_seconds` must be at least 1"
        );
        ensure!(self.max_cost_usd > 0.0, "`max_cost_usd` must be above 0");
        distinct("arm", self.arms.iter().map(Arm::to_string))?;
        distinct("agent", self.agents.iter().map(|agent| agent.name.clone()))?;
        distinct("task", self.tasks.iter().map(|task| task.name.clone()))?;
        for agent in &self.agents {
            let name = &agent.name;
            ensure!(
                !agent.command.is_empty(),
                "agent `{name}` has an empty command"
            );
            ensure!(
                agent
                    .cost_per_call_usd
                    .is_none_or(|cost| (0.0..f64::INFINITY).contains(&cost)),
                "the `cost_per_call_usd` of agent `{name}` must be 0 or more"
            );
        }
        for task in &self.tasks {
            ensure!(!task.rounds.is_empty(), "task `{}` has no round", task.name);
            for folder in task.hidden.iter().chain([&task.source]) {
                ensure!(
                    self.folder().join(folder).is_dir(),
                    "`{}` of task `{}` is no folder",
                    folder.display(),
                    task.name
                );
            }
        }
        self.pairs().map(drop)
    }

    pub fn groups(&self) -> Vec<Group> {
        let of = |agent: &Agent| {
            let agent = agent.name.clone();
            self.arms.iter().map(move |&arm| Group {
                agent: agent.clone(),
                arm,
            })
        };
        self.agents.iter().flat_map(of).collect()
    }

    /// The comparisons, with the agents spelled out.
    pub fn pairs(&self) -> Result<Vec<[Group; 2]>> {
        let mut pairs = Vec::new();
        for [first, second] in &self.comparisons {
            for agent in &self.agents {
                let (a, b) = (self.group(first, agent)?, self.group(second, agent)?);
                ensure!(first != second, "`{first}` is compared with itself");
                let known = |pair: &[Group; 2]| pair.contains(&a) && pair.contains(&b);
                if a != b && !pairs.iter().any(known) {
                    pairs.push([a, b]);
                }
            }
        }
        Ok(pairs)
    }

    fn group(&self, name: &str, by_default: &Agent) -> Result<Group> {
        let (agent, arm) = name.rsplit_once('/').unwrap_or((&by_default.name, name));
        let arm: Result<_, serde::de::value::Error> = Arm::deserialize(arm.into_deserializer());
        let group = Group {
            agent: agent.to_owned(),
            arm: arm.context("in `comparisons`")?,
        };
        ensure!(
            self.groups().contains(&group),
            "`{name}` is compared but not planned"
        );
        Ok(group)
    }

    /// Each group meets a task once, in a shuffled order, before any meets the next task. So a
    /// provider's bad hour, or an early stop, falls on all arms alike.
    pub fn slots(&self) -> Vec<Slot> {
        let mut slots = Vec::new();
        for repetition in 1..=self.repetitions {
            for task in &self.tasks {
                let slot = |group| Slot {
                    repetition,
                    task: task.name.clone(),
                    group,
                };
                let mut block: Vec<_> = self.groups().into_iter().map(slot).collect();
                block.sort_by_cached_key(|slot| {
                    xxh3_64_with_seed(slot.to_string().as_bytes(), self.seed)
                });
                slots.extend(block);
            }
        }
        slots
    }
}

fn distinct(noun: &str, names: impl Iterator<Item = String>) -> Result<()> {
    let mut seen = BTreeSet::new();
    for name in names {
        ensure!(
            !name.is_empty() && name == plain(&name),
            "{name:?} cannot name {noun}s"
        );
        ensure!(seen.insert(name.clone()), "{noun} `{name}` is listed twice");
    }
    ensure!(!seen.is_empty(), "it has no {noun}");
    Ok(())
}
