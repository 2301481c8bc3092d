//! Debt in a tree that neither the baseline nor a waiver holds.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::superseded::retired;
use super::{Baseline, Scope};
use crate::ratchet::{Breach, Debt, FROM_RECORD, Matcher, Neighbours, RatchetRule, Standing};
use crate::waiver::Waiver;
use crate::{Finding, Policy, Rule, Severity, Side};

#[derive(Default, Serialize, Deserialize)]
pub struct Unheld {
    pub findings: Vec<Finding>,
    /// Those that hold debt.
    pub waivers: Vec<Waiver>,
}

pub fn unheld(side: &Side, policy: &Policy, waivers: &[Waiver]) -> Result<Unheld> {
    let baseline = Baseline::open(side.files, &[])?;
    let records = baseline.all_records()?;
    let current = Scope::current(side.files).policy;
    let is_stale = baseline
        .scope
        .as_ref()
        .is_none_or(|it| it.policy != current);
    let sources = policy.sources(side);
    let mut unheld = Unheld::default();
    for scale in RatchetRule::all(policy, Severity::Block) {
        let mut paths = sources.clone();
        paths.retain(|path| !baseline.exists() || baseline.accounts_for(scale, side, path));
        let debts = scale.debts(side, &paths);
        let (approved, mut allowances) = approved_debt(scale, waivers);
        allowances.extend(baseline.allowances(scale, records));
        let settled = Settled::of(scale, side, &debts, &allowances, approved.len());
        let used = approved.into_iter().enumerate();
        let used = used.filter(|(at, _)| settled.is_used[*at]);
        unheld.waivers.extend(used.map(|(_, it)| it.clone()));
        let breaches = breaches(&settled, &allowances);
        unheld
            .findings
            .extend(scale.findings(side, &debts, &breaches));
    }
    // A record may grow, and a split raises fan-out: neither is debt that came past the gate.
    unheld
        .findings
        .retain(|it| it.blocks() && it.rule != Rule::FanOut);
    unheld
        .findings
        .retain(|it| !baseline.may_have_misread(side, &it.path));
    for finding in &mut unheld.findings {
        finding
            .message
            .push_str(" The baseline does not hold this.");
        if is_stale {
            finding.fix.push_str(
                " The baseline was not taken under today's policy: `sprag baseline` records the \
                 committed debt that a stricter policy brought to light.",
            );
        }
    }
    Ok(unheld)
}

/// The waivers of this rule, and the allowance of each.
pub(super) fn approved_debt<'w>(
    scale: RatchetRule,
    waivers: &'w [Waiver],
) -> (Vec<&'w Waiver>, Vec<Debt<'static>>) {
    let own = waivers.iter().filter(|waiver| waiver.rule == scale.rule);
    own.filter_map(|waiver| Some((waiver, waiver.record()?.to_debt(scale.policy))))
        .unzip()
}

/// How the debts of a tree stand against their allowances.
pub(super) struct Settled {
    pub standings: Vec<Standing>,
    /// For each allowance, whether it covers anything.
    pub is_used: Vec<bool>,
}

impl Settled {
    /// The first `waivers` of the `allowances` are those of waivers.
    pub fn of(
        scale: RatchetRule,
        side: &Side,
        debts: &[Debt],
        allowances: &[Debt],
        waivers: usize,
    ) -> Self {
        let retired = retired(scale, side, debts, allowances, waivers);
        let neighbours = Neighbours::new(scale, side, allowances, &[]);
        let mut matcher = Matcher::among(Some(&neighbours), debts, allowances, &retired);
        matcher.free(|debt| scale.frees(side, debt));
        matcher.follow(FROM_RECORD, |_| true);
        matcher.follow_rewritten(|record| scale.lacks(side, record));
        Self {
            is_used: Vec::from_iter((0..allowances.len()).map(|at| matcher.is_used(at))),
            standings: matcher.standings,
        }
    }
}

fn breaches(settled: &Settled, allowances: &[Debt]) -> Vec<Breach> {
    let breach = |(at, standing): (usize, &Standing)| {
        let Standing::Open(nearest) = *standing else {
            return None;
        };
        let own = nearest.filter(|&record| !settled.is_used[record]);
        let before = own.map(|record| allowances[record].item.value);
        let allowed = before.unwrap_or(0);
        Some(Breach {
            at,
            before,
            allowed,
        })
    };
    let standings = settled.standings.iter();
    standings.enumerate().filter_map(breach).collect()
}
