//! Runs the rules on a change.

use std::cmp::Reverse;

use anyhow::Result;
use rustc_hash::FxHashSet;
use sprag_graph::Snapshot;

use crate::baseline::{Baseline, loosenings};
use crate::ratchet::{Records, regressions};
use crate::rules::{Method, coupling, cycle, layer};
use crate::waiver::NewWaivers;
use crate::{Change, Finding, Policy, Rule, Severity, Verdict};

/// Judges a change by its two sides alone, with no baseline and no waivers.
pub fn judge(change: &Change) -> Verdict {
    let findings = run_rules(change, Records::None).expect("only records can be unreadable");
    let mut verdict = Verdict::of(findings, change.policy);
    cycle::keep_closing_imports(change, &mut verdict.findings);
    verdict
}

/// The findings of a change in a repository that keeps a baseline. `committed` is the commit
/// whose policy is in force, and `None` while the change adopts sprag.
pub fn findings_under_baseline(
    change: &Change,
    committed: Option<&dyn Snapshot>,
) -> Result<Vec<Finding>> {
    let Some(committed) = committed else {
        let baseline = Baseline::open(change.new.files, &[])?;
        baseline.all_records()?;
        return run_rules(change, Records::Adopting(&baseline));
    };
    let baseline = &Baseline::open(change.base.files, change.paths)?;
    let mut findings = loosenings(change, baseline)?;
    findings.extend(run_rules(
        change,
        Records::Kept {
            baseline,
            committed,
        },
    )?);
    Ok(findings)
}

fn run_rules(change: &Change, records: Records) -> Result<Vec<Finding>> {
    if change.paths.is_empty() {
        return Ok(Vec::new());
    }
    let mut findings = regressions(change, records)?;
    findings.extend(crate::checks::compare(change));
    findings.extend(coupling::broken_manifests(change));
    findings.extend(layer::crossed_under_new_names(change));
    let rules = Rule::ALL.iter();
    for rule in rules.filter(|rule| change.policy.severity(**rule) > Severity::Off) {
        if let Method::Compare(compare) = rule.definition().method {
            findings.extend(compare(change));
        }
    }
    Ok(findings)
}

impl Verdict {
    /// Gives each finding the policy's severity, drops repeats and puts the worst first.
    fn of(mut findings: Vec<Finding>, policy: &Policy) -> Self {
        let mut seen = FxHashSet::default();
        findings.retain_mut(|finding| {
            finding.severity = finding.severity.min(policy.severity(finding.rule));
            finding.severity > Severity::Off && seen.insert(finding.id.clone())
        });
        findings.sort_by_cached_key(|it| {
            let weight = Reverse((it.severity, gravity(it)));
            (weight, it.path.clone(), it.line, it.rule, it.id.clone())
        });
        let waived = Vec::new();
        Self { findings, waived }
    }

    /// The verdict of a door: `findings`, less what a person approved.
    pub fn after_waivers(
        mut findings: Vec<Finding>,
        change: &Change,
        waivers: &NewWaivers,
    ) -> Result<Self> {
        findings.extend(waivers.findings());
        findings.extend(layer::idle_layers(change.new.files, change.policy));
        let mut verdict = Self::of(findings, change.policy);
        waivers.apply(change, &mut verdict)?;
        cycle::keep_closing_imports(change, &mut verdict.findings);
        Ok(verdict)
    }
}

/// A weakened guard outranks any growth, which ranks by its percentage of what is allowed.
fn gravity(finding: &Finding) -> (bool, u64) {
    let percent = finding.growth.map_or(150, |growth| {
        u64::from(growth.after) * 100 / u64::from(growth.allowed.max(1))
    });
    (finding.rule.may_ask_a_person(), percent)
}
