//! What one `.sprag.toml` allows that another does not, for any path that may ever exist.

use super::strictness::runs_all_of;
use super::witness::witness;
use super::{Globs, LIMITS, Layer, Limit};
use crate::{Policy, Rule, Severity};

pub struct Loosening {
    /// The key or table of the config.
    pub key: String,
    pub message: String,
}

fn loosening(key: &str, message: String) -> Loosening {
    Loosening {
        key: key.to_owned(),
        message,
    }
}

pub fn between(base: &Policy, new: &Policy) -> Vec<Loosening> {
    let excluded = new.exclude.each().filter(|glob| !base.exclude.covers(glob));
    let excluded =
        excluded.map(|glob| loosening("exclude", format!("{glob} is now excluded from the gate")));
    let limits = LIMITS
        .iter()
        .filter(|limit| base.is_on(limit.rule))
        .flat_map(|limit| raised(limit, base, new));
    let rules = [
        (Rule::Layer, layers(base, new)),
        (Rule::AlsoUpdate, pairs(base, new)),
        (Rule::Pattern, patterns(base, new)),
        (Rule::Evidence, commands(base, new)),
    ];
    let rules = rules
        .into_iter()
        .filter(|(rule, _)| base.is_on(*rule))
        .flat_map(|(_, found)| found);
    let unlocked = base.tests.read_only && !new.tests.read_only;
    let unlocked = unlocked.then(|| {
        loosening(
            "read_only",
            "existing tests are no longer read-only".to_owned(),
        )
    });
    excluded
        .chain(limits)
        .chain(severities(base, new))
        .chain(rules)
        .chain(unlocked)
        .chain(venue(base, new))
        .collect()
}

fn venue(base: &Policy, new: &Policy) -> Option<Loosening> {
    let message = "an agent's request now passes commit and Stop, and only CI holds it back";
    (new.approval.venue > base.approval.venue).then(|| loosening("approval", message.to_owned()))
}

/// The paths for which one line of the config decides a limit.
struct Region<'p> {
    value: Option<u32>,
    within: Option<&'p Globs>,
    outside: Vec<&'p Globs>,
}

fn regions<'p>(limit: &Limit, policy: &'p Policy) -> Vec<Region<'p>> {
    let overrides = policy
        .overrides
        .iter()
        .rev()
        .filter_map(|it| Some((Some((limit.overridden)(it)?), Some(&it.paths))));
    let mut outside = vec![&policy.exclude];
    let region = |(value, within): (Option<u32>, Option<&'p Globs>)| {
        let region = Region {
            value,
            within,
            outside: outside.clone(),
        };
        outside.extend(within);
        region
    };
    overrides
        .chain([((limit.global)(&policy.limits), None)])
        .map(region)
        .collect()
}

fn raised(limit: &Limit, base: &Policy, new: &Policy) -> Vec<Loosening> {
    let before = regions(limit, base);
    let rise = |old: &Region, new: &Region| {
        let old_value = old
            .value
            .filter(|old| new.value.is_none_or(|new| new > *old))?;
        let within: Vec<&Globs> = new.within.into_iter().chain(old.within).collect();
        witness(&within, &[&old.outside[..], &new.outside].concat())?;
        let place = within
            .first()
            .map(|paths| format!(" in {paths}"))
            .unwrap_or_default();
        let value = new
            .value
            .map_or("no limit".to_owned(), |value| value.to_string());
        Some(loosening(
            limit.key,
            format!("`{}` goes from {old_value} to {value}{place}", limit.key),
        ))
    };
    regions(limit, new)
        .iter()
        .filter_map(|new| before.iter().rev().find_map(|old| rise(old, new)))
        .collect()
}

fn severities(base: &Policy, new: &Policy) -> Vec<Loosening> {
    let asked = |policy: &Policy, rule| {
        policy
            .severity
            .get(&rule)
            .copied()
            .unwrap_or(policy.severity(rule))
    };
    let word = |severity: Severity| format!("{severity:?}").to_lowercase();
    let lowered = Rule::ALL
        .iter()
        .filter(|&&rule| asked(new, rule) < asked(base, rule));
    let describe = |&rule: &Rule| match rule {
        Rule::Policy => "the rule `policy` has no off switch: it always blocks".to_owned(),
        _ => format!(
            "the rule `{rule}` goes from \"{}\" to \"{}\"",
            word(asked(base, rule)),
            word(asked(new, rule))
        ),
    };
    lowered
        .map(|rule| loosening(rule.name(), describe(rule)))
        .collect()
}

/// Whether the lists leave out some of `paths`.
fn leave_out<'p>(lists: impl IntoIterator<Item = &'p Globs>, paths: &Globs) -> bool {
    witness(&[paths], &lists.into_iter().collect::<Vec<_>>()).is_some()
}

fn layers(base: &Policy, new: &Policy) -> Vec<Loosening> {
    let binding = |test: &dyn Fn(&Layer) -> bool| {
        new.layers
            .iter()
            .filter(|layer| test(layer))
            .collect::<Vec<_>>()
    };
    let opens_files = |from: &Globs, to: &Globs| {
        leave_out(
            binding(&|layer| layer.forbid.covers(to))
                .iter()
                .map(|layer| &layer.from),
            from,
        ) && leave_out(
            binding(&|layer| layer.from.covers(from))
                .iter()
                .map(|layer| &layer.forbid),
            to,
        )
    };
    let opens_package = |from: &Globs, name: &String| {
        leave_out(
            binding(&|layer| layer.packages.contains(name))
                .iter()
                .map(|layer| &layer.from),
            from,
        )
    };
    let mut found = Vec::new();
    for (layer, from) in base
        .layers
        .iter()
        .flat_map(|layer| layer.from.each().map(move |from| (layer, from)))
    {
        let files = layer
            .forbid
            .each()
            .filter(|to| opens_files(&from, to))
            .map(|to| to.to_string());
        let packages = layer
            .packages
            .iter()
            .filter(|name| opens_package(&from, name))
            .map(|name| format!("`{name}`"));
        found.extend(files.chain(packages).map(|to| {
            loosening(
                "layer",
                format!("{from} is no longer wholly forbidden to import {to}"),
            )
        }));
    }
    found
}

fn pairs(base: &Policy, new: &Policy) -> Vec<Loosening> {
    let lost = base.also_update.iter().filter(|old| {
        let as_strict = new
            .also_update
            .iter()
            .filter(|new| old.require.covers(&new.require));
        leave_out(as_strict.map(|new| &new.when), &old.when)
    });
    lost.map(|old| {
        loosening(
            "also_update",
            format!(
                "a change in {} no longer always needs one in {}",
                old.when, old.require
            ),
        )
    })
    .collect()
}

fn patterns(base: &Policy, new: &Policy) -> Vec<Loosening> {
    let lost = base.patterns.iter().filter(|old| {
        let places: Vec<Globs> = new
            .patterns
            .iter()
            .filter(|new| new.finds_all_of(old))
            .map(|new| new.place())
            .collect();
        leave_out(&places, &old.place())
    });
    lost.map(|old| {
        loosening(
            "pattern",
            format!(
                "the pattern `{}` is no longer forbidden in all of {}",
                old.code(),
                old.place()
            ),
        )
    })
    .collect()
}

fn commands(base: &Policy, new: &Policy) -> Vec<Loosening> {
    let is_always_run = |old: &str| {
        new.tests
            .command
            .as_ref()
            .is_some_and(|new| runs_all_of(new, old))
    };
    let dropped = base.tests.command.iter().filter(|old| !is_always_run(old));
    let instead = new
        .tests
        .command
        .as_ref()
        .map(|new| format!("; `{new}` may check less"))
        .unwrap_or_default();
    let dropped = dropped.map(|old| {
        loosening(
            "command",
            format!("the test command is no longer `{old}`{instead}"),
        )
    });
    let narrowed = base.tests.scopes.iter().filter(|old| {
        let running = new
            .tests
            .scopes
            .iter()
            .filter(|new| runs_all_of(&new.command, &old.command));
        !is_always_run(&old.command) && leave_out(running.map(|new| &new.paths), &old.paths)
    });
    let narrowed = narrowed.map(|old| {
        loosening(
            "scope",
            format!(
                "`{}` is no longer wanted for all of {}",
                old.command, old.paths
            ),
        )
    });
    dropped.chain(narrowed).collect()
}
