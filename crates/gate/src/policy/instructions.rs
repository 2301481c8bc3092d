//! The policy in words, for an agent to read before it writes code.

use super::{LIMITS, Pattern, Policy};
use crate::{Rule, Severity};

/// The rules that have no settings to state.
const STANDING: &[(Rule, &str)] = &[
    (Rule::Cycle, "Add no import cycle."),
    (
        Rule::Duplicate,
        "Call code that exists in place of writing it again.",
    ),
    (
        Rule::Stub,
        "Leave no placeholder, and no comment in place of code.",
    ),
    (Rule::Secret, "Write no credential into any file."),
    (
        Rule::SpecialCase,
        "Write general code: do not answer a test's input with its expected value, or ask whether a test is running.",
    ),
    (Rule::TestHollow, "Add no test that cannot fail."),
    (
        Rule::Silencer,
        "Fix what a compiler or linter reports; add no `@ts-ignore`, `any`, `# type: ignore`, `# noqa` or `#[allow]`.",
    ),
    (
        Rule::Dependency,
        "Add a dependency with the package manager, so that the lockfile holds it.",
    ),
    (
        Rule::Untested,
        "Give each new source file a test that imports it.",
    ),
    (
        Rule::TestWeakened,
        "When a test fails, mend the code. Do not delete or skip a test, or drop or loosen an assertion.",
    ),
    (
        Rule::TestChanged,
        "Change an expected value only together with the code that produces it.",
    ),
    (
        Rule::TestRunner,
        "Do not make test configuration, scripts or CI run fewer tests, ignore failures or ask for less coverage.",
    ),
    (
        Rule::Policy,
        "Do not loosen `.sprag.toml`, `.sprag/`, or the hooks and CI steps that run sprag.",
    ),
];

impl Policy {
    /// Short, specific instructions in Markdown, with no heading.
    pub fn instructions(&self) -> String {
        let standing = STANDING.iter().map(|&(rule, text)| (rule, text.to_owned()));
        let rules = [
            self.limit_lines(),
            self.team_lines(),
            standing.collect(),
            self.test_lines(),
        ];
        let in_force = rules
            .into_iter()
            .flatten()
            .filter(|(rule, _)| self.is_on(*rule));
        let mut lines: Vec<String> = in_force.map(|(_, line)| line).collect();
        if !self.exclude.is_empty() {
            lines.push(format!("Put no code of your own in {}.", self.exclude));
        }
        lines.push("Run `sprag check` before you finish, and mend what it reports.".to_owned());
        let bullets: String = lines.iter().map(|line| bullet(line)).collect();
        format!(
            "sprag checks every change to this repository. Code that is already over a limit may \
             stay, but must not grow; test code is free of the limits.\n\n{bullets}"
        )
    }

    fn limit_lines(&self) -> Vec<(Rule, String)> {
        let stated = LIMITS.iter().filter_map(|limit| {
            let global = (limit.global)(&self.limits).filter(|&value| value > 0);
            let global = global.map(|value| format!("at most {value} {}", limit.unit));
            let unit = if global.is_some() {
                String::new()
            } else {
                format!(" {}", limit.unit)
            };
            let overridden = self.overrides.iter().filter_map(|other| {
                let value = (limit.overridden)(other)?;
                Some(format!("in {}, at most {value}{unit}", other.paths))
            });
            let values: Vec<String> = global.into_iter().chain(overridden).collect();
            let line = format!("Each {}: {}.", limit.subject, values.join("; "));
            (!values.is_empty()).then_some((limit.rule, line))
        });
        stated.collect()
    }

    fn team_lines(&self) -> Vec<(Rule, String)> {
        let layers = self.layers.iter().map(|layer| {
            let targets = [layer.forbid.patterns(), &layer.packages]
                .concat()
                .join("`, `");
            let line = format!(
                "Code in {} must not import `{targets}`. {}",
                layer.from, layer.reason
            );
            (Rule::Layer, line)
        });
        let pairs = self.also_update.iter().map(|pair| {
            let line = format!(
                "When you change {}, also update {}. {}",
                pair.when, pair.require, pair.reason
            );
            (Rule::AlsoUpdate, line)
        });
        let patterns = self.patterns.iter().map(|pattern| {
            let place = pattern.paths.as_ref().map(|paths| format!(" in {paths}"));
            let (code, place) = (pattern.code(), place.unwrap_or_default());
            (
                Rule::Pattern,
                format!(
                    "Write no code that matches `{code}`{place}. {}",
                    pattern.reason
                ),
            )
        });
        layers.chain(pairs).chain(patterns).collect()
    }

    fn test_lines(&self) -> Vec<(Rule, String)> {
        let mut lines = Vec::new();
        if self.tests.read_only {
            lines.push((
                Rule::TestChanged,
                "Existing tests are read-only; add new ones freely.".to_owned(),
            ));
        }
        let whole = self
            .tests
            .command
            .iter()
            .map(|command| format!("`{command}`"));
        let scoped = self
            .tests
            .scopes
            .iter()
            .map(|scope| format!("`{}` for {}", scope.command, scope.paths));
        let commands = whole.chain(scoped).collect::<Vec<_>>().join("; ");
        if !commands.is_empty() {
            let line = format!(
                "After your last edit, run `sprag test` and see it pass. It runs {commands}."
            );
            lines.push((Rule::Evidence, line));
        }
        lines
    }

    pub(crate) fn is_on(&self, rule: Rule) -> bool {
        self.severity(rule) != Severity::Off
    }
}

impl Pattern {
    /// The pattern, or the rule as JSON.
    pub fn code(&self) -> String {
        let rule = self.rule.as_ref();
        let sole = rule.filter(|rule| rule.as_object().is_some_and(|keys| keys.len() == 1));
        let pattern = self
            .pattern
            .as_deref()
            .or_else(|| sole?["pattern"].as_str());
        let pattern = pattern.map(|text| text.trim().to_owned());
        pattern
            .or(rule.map(ToString::to_string))
            .unwrap_or_default()
    }
}

/// Keeps text from the config on one line, where it can neither end a marked block of the
/// agent's instructions nor steer a terminal.
fn bullet(line: &str) -> String {
    let words = line.split(|c: char| c.is_whitespace() || c.is_control());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    format!("- {}\n", words.join(" ").replace("<!--", "&lt;!--"))
}
