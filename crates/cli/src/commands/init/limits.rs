//! What each choice of a limit would cost: today's debt, and the recent commits it would block.

use std::sync::Arc;

use sprag_gate::policy::Limits;
use sprag_gate::rules::Method;
use sprag_gate::{Finding, Policy, Rule, Severity, Side};

use super::history::History;
use sprag_engine::workspace::View;

pub struct Limit {
    pub rule: Rule,
    pub title: &'static str,
    /// Strict, default and lenient.
    pub choices: [u32; 3],
    pub setting: fn(&mut Limits) -> &mut u32,
}

pub const LIMITS: [Limit; 5] = [
    Limit {
        rule: Rule::Complexity,
        title: "Complexity of a function",
        choices: [8, 10, 15],
        setting: |limits| &mut limits.complexity,
    },
    Limit {
        rule: Rule::FunctionSize,
        title: "Lines of a function",
        choices: [60, 100, 150],
        setting: |limits| &mut limits.function_lines,
    },
    Limit {
        rule: Rule::FileSize,
        title: "Lines of a file",
        choices: [300, 500, 1000],
        setting: |limits| &mut limits.file_lines,
    },
    Limit {
        rule: Rule::TypeSize,
        title: "Fields and methods of a type",
        choices: [15, 25, 40],
        setting: |limits| &mut limits.type_members,
    },
    Limit {
        rule: Rule::FanOut,
        title: "Files that one file imports",
        choices: [12, 20, 30],
        setting: |limits| &mut limits.fan_out,
    },
];

/// Measured once under the strict choices, which shows what any looser one would do.
pub struct Costs {
    pub debt: Vec<(Rule, u32)>,
    pub history: History,
}

/// `policy` with the strict choice of each limit, and no other rule.
pub fn strictest(mut policy: Policy) -> Policy {
    let off = Rule::ALL.iter().map(|&rule| (rule, Severity::Off));
    policy.severity = off.collect();
    for limit in &LIMITS {
        *(limit.setting)(&mut policy.limits) = limit.choices[0];
        policy.severity.insert(limit.rule, Severity::Block);
    }
    policy
}

impl Costs {
    pub fn debt(&self, rule: Rule, limit: u32) -> usize {
        let over = |&&(of, value): &&(Rule, u32)| of == rule && value > limit;
        self.debt.iter().filter(over).count()
    }

    /// The commits in which something grew to more than `limit`, from more than `floor`.
    pub fn blocked(&self, rule: Rule, limit: u32, floor: Option<u32>) -> usize {
        let blocks = |finding: &Finding| {
            let growth = finding.growth.filter(|_| finding.rule == rule);
            growth.is_some_and(|to| to.after > limit && (floor.is_none() || to.before > floor))
        };
        let commits = self.history.commits.iter();
        commits.filter(|found| found.iter().any(blocks)).count()
    }
}

pub fn debt(tree: &View, policy: &Policy) -> Vec<(Rule, u32)> {
    let side = Side::new(tree);
    let mut production: Vec<Arc<str>> = policy.sources(&side);
    production.retain(|path| !side.graph.is_test_code(path));
    let mut debt = Vec::new();
    for Limit { rule, .. } in LIMITS {
        if let Method::Ratchet(measure) = rule.definition().method {
            let items = measure.items(&side, policy, &production);
            debt.extend(items.iter().map(|item| (rule, item.value)));
        }
    }
    debt
}
