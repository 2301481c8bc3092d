//! One place from which sprag is started.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use sprag_grammars::tools::listed;
use sprag_tooling::runners::Condition;
use sprag_tooling::runners::invocation::{launched, program};

use sprag_tooling::ci::Job;
use sprag_tooling::commands::Step;

const COSMETIC_OPTIONS: &str = "--format --output -o --color --token --github-token";
/// Git commands after which another tree or history would be judged.
const REWRITES: &str =
    "checkout switch reset restore stash commit revert rm update-ref replace branch clean apply";

/// The tracer ends the name of a GitHub expression with four digits of a hash.
static EVENT_BASE: LazyLock<Regex> = LazyLock::new(|| {
    let names =
        "github_base_ref|github_event_pull_request_base_(sha|ref)|CI_MERGE_REQUEST_DIFF_BASE_SHA";
    Regex::new(&format!(
        r"(?i-u)^--base (origin/)?\$\{{?({names})(_[0-9a-f]{{4}})?\}}?$"
    ))
    .expect("a valid pattern")
});

#[derive(Clone)]
pub struct Wire {
    /// Completes "sprag runs in …". Wires at one door can stand in for each other.
    pub door: String,
    pub conditions: Vec<Condition>,
    /// What it would check less without.
    pub strengths: BTreeSet<String>,
    /// Time-outs and the like: the name, the value, and a value that is always enough.
    pub allowances: Vec<(&'static str, f64, f64)>,
    /// The version of sprag that it asks for.
    pub pin: Option<String>,
    pub redirected: bool,
    pub trail: Vec<String>,
}

impl Wire {
    pub fn new(door: &str, step: &Step) -> Self {
        Self {
            door: door.to_owned(),
            conditions: step.conditions.clone(),
            strengths: BTreeSet::new(),
            allowances: Vec::new(),
            pin: None,
            redirected: step.redirected,
            trail: step.trail.clone(),
        }
    }

    /// One for each step that starts sprag, and for each way in which the job starts.
    pub fn all_in(door: &str, job: &Job) -> Vec<Self> {
        let wire = |(at, step): (usize, &Step)| {
            let mut wire = Self::of_action(door, step).or_else(|| Self::of_command(door, step))?;
            wire.conditions
                .extend(job.steps[..at].iter().filter_map(tampering));
            wire.conditions.extend(environment(step));
            let is_elsewhere = !step.folder.is_empty();
            wire.conditions.extend(is_elsewhere.then(|| {
                Condition::new(format!("runs in `{}`", step.folder.trim_end_matches('/')))
            }));
            Some(wire)
        };
        let triggered = |wire: Self| {
            job.triggers
                .iter()
                .map(move |trigger| wire.clone().provided(trigger.clone()))
        };
        job.steps
            .iter()
            .enumerate()
            .filter_map(wire)
            .flat_map(triggered)
            .collect()
    }

    fn of_command(door: &str, step: &Step) -> Option<Self> {
        let (name, arguments) = launched(&step.words).find_map(|words| {
            let (name, rest) = words.split_first()?;
            let at = rest.iter().position(|word| word != "--")?;
            (names_sprag(name) && listed("check hook", &rest[at])).then_some((name, &rest[at..]))
        })?;
        let is_tracked = name.contains('/')
            && !["bin/", "target/", "$"]
                .iter()
                .any(|place| name.contains(place));
        let other = is_tracked.then(|| Condition::new(format!("is the program `{name}`")));
        Some(Self::new(door, step).provided(other).given(arguments))
    }

    fn of_action(door: &str, step: &Step) -> Option<Self> {
        let [uses, action, inputs @ ..] = &step.words[..] else {
            return None;
        };
        let (name, pin) = action
            .split_once('@')
            .filter(|(name, _)| uses == "uses" && name.contains("sprag"))?;
        let (versions, inputs): (Vec<String>, Vec<String>) = inputs
            .iter()
            .cloned()
            .partition(|it| it.starts_with("--version="));
        let wire = Self::new(door, step)
            .provided([Condition::new(format!("is run by the action `{name}`"))]);
        let pin = versions
            .first()
            .map_or(pin, |input| input.trim_start_matches("--version="));
        Some(Self {
            pin: Some(pin.to_owned()),
            ..wire.given(&[vec!["check".to_owned()], inputs].concat())
        })
    }

    pub fn provided(mut self, conditions: impl IntoIterator<Item = Condition>) -> Self {
        self.conditions.extend(conditions);
        self
    }

    /// Any argument may change what is judged, so it may neither come nor go. But a
    /// maintainer's word may go, and the base may become the one that the event names.
    pub fn given(mut self, arguments: &[String]) -> Self {
        let joined = arguments.join(" ").replace(" -", "\n-");
        for option in joined.lines().map(|option| option.replacen('=', " ", 1)) {
            let name = option.split(' ').next().unwrap_or_default();
            if !listed(COSMETIC_OPTIONS, name) {
                let condition = Condition::new(format!("runs with `{option}`"));
                self.conditions
                    .extend((!EVENT_BASE.is_match(&option)).then_some(condition));
                self.strengths.extend(
                    (!listed("--approved-by --override-by", name)).then(|| name.to_owned()),
                );
            }
        }
        self
    }

    pub fn is_via(&self, path: &str) -> bool {
        self.trail.iter().any(|it| it == path)
    }

    /// Whether it could ever block. One that a person must start by hand does not.
    pub fn is_binding(&self) -> bool {
        let is_manual = self
            .event()
            .is_some_and(|event| event.text.contains("workflow_dispatch"));
        !is_manual && !self.conditions.iter().any(Condition::ignores_failure)
    }

    pub fn event(&self) -> Option<&Condition> {
        self.conditions
            .iter()
            .find(|condition| condition.is_of("event"))
    }

    /// How it does less than `old`. Each completes "it now …".
    pub fn shortfalls(&self, old: &Self) -> Vec<String> {
        let conditions = self
            .conditions
            .iter()
            .filter(|it| !it.follows_from(&old.conditions))
            .map(|it| it.text.clone());
        let strengths = old
            .strengths
            .difference(&self.strengths)
            .map(|lost| format!("runs without `{lost}`"));
        let allowances = self.allowances.iter().filter(|(name, value, enough)| {
            let before = old.allowances.iter().find(|(other, ..)| other == name);
            *value < before.map_or(*enough, |(_, before, _)| before.min(*enough))
        });
        let allowances =
            allowances.map(|(name, value, _)| format!("has a `{name}` of only {value}"));
        conditions.chain(strengths).chain(allowances).collect()
    }
}

fn names_sprag(word: &str) -> bool {
    listed("sprag sprag-gate", program(word)) || word.starts_with('$') && word.contains("SPRAG")
}

/// An earlier step that changes what sprag sees, or which program answers to its name.
fn tampering(step: &Step) -> Option<Condition> {
    let (first, arguments) = step.words.split_first()?;
    let rewrites = first == "git" && arguments.iter().take(3).any(|word| listed(REWRITES, word));
    let edits = listed("rm mv cp ln sed tee alias", first)
        && arguments.iter().any(|word| word.contains("sprag"));
    (rewrites || edits).then(|| Condition::new(format!("runs after `{}`", step.words.join(" "))))
}

/// The variables from which sprag and git learn what to compare.
fn environment(step: &Step) -> impl Iterator<Item = Condition> {
    let steers = |name: &str| {
        ["GIT_", "GITHUB_", "GITLAB_", "CI_"]
            .iter()
            .any(|start| name.starts_with(start))
            && !listed("GIT_DEPTH GITHUB_TOKEN", name)
            || listed("PATH BASH_ENV", name)
    };
    let steering = step
        .variables
        .iter()
        .filter(move |(name, value)| steers(name) && !value.starts_with("$PATH:"));
    steering.map(|(name, value)| Condition::new(format!("runs with `{name}` set to `{value}`")))
}
