//! Tells, without keeping the config, when the settings of a rule were edited.

use std::collections::BTreeMap;

use sprag_gate::policy::{Globs, Limits, Override};
use sprag_gate::{Policy, Rule};

use super::entry::digest;

/// Leaves out the rules that are at their defaults.
pub fn digests(policy: &Policy) -> BTreeMap<Rule, String> {
    let default = Policy::default();
    let edited = Rule::ALL.iter().filter_map(|&rule| {
        let settings = describe(policy, rule);
        (settings != describe(&default, rule)).then(|| (rule, digest(&settings)))
    });
    edited.collect()
}

fn describe(policy: &Policy, rule: Rule) -> String {
    let tests = &policy.tests;
    let own = match rule {
        Rule::Complexity => limit(policy, |l| l.complexity, |o| o.complexity),
        Rule::FunctionSize => limit(policy, |l| l.function_lines, |o| o.function_lines),
        Rule::Nesting => limit(policy, |l| l.nesting, |o| o.nesting),
        Rule::Parameters => limit(policy, |l| l.parameters, |o| o.parameters),
        Rule::FileSize => [
            limit(policy, |l| l.file_lines, |o| o.file_lines),
            limit(policy, |l| l.file_headroom, |o| o.file_headroom),
        ]
        .concat(),
        Rule::TypeSize => limit(policy, |l| l.type_members, |o| o.type_members),
        Rule::FanOut => limit(policy, |l| l.fan_out, |o| o.fan_out),
        Rule::FanIn => limit(policy, |l| l.fan_in.unwrap_or(u32::MAX), |o| o.fan_in),
        Rule::Layer => list(&policy.layers, |l| {
            (l.from.patterns(), l.forbid.patterns(), &l.packages)
        }),
        Rule::AlsoUpdate => list(&policy.also_update, |a| {
            (a.when.patterns(), a.require.patterns())
        }),
        Rule::Pattern => list(&policy.patterns, |p| {
            (&p.pattern, &p.rule, p.paths.as_ref().map(Globs::patterns))
        }),
        Rule::Evidence => {
            list(tests.command.as_slice(), |c| c)
                + &list(&tests.scopes, |s| (s.paths.patterns(), &s.command))
        }
        Rule::TestChanged => tests.read_only.to_string(),
        Rule::Policy => list(policy.exclude.patterns(), |pattern| pattern),
        _ => String::new(),
    };
    format!("{:?} {own}", policy.severity(rule))
}

fn limit(policy: &Policy, all: fn(&Limits) -> u32, some: fn(&Override) -> Option<u32>) -> String {
    let overrides = policy.overrides.iter();
    let overrides: Vec<_> = overrides
        .filter_map(|o| Some((o.paths.patterns(), some(o)?)))
        .collect();
    format!("{} {overrides:?}", all(&policy.limits))
}

fn list<'a, T, U: std::fmt::Debug>(items: &'a [T], meaning: impl Fn(&'a T) -> U) -> String {
    format!("{:?}", items.iter().map(meaning).collect::<Vec<_>>())
}
