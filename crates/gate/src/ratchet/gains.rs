//! What a change made better.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{FROM_ANCESTOR, Item, Matcher, RatchetRule, Standing};
use crate::{Change, Rule, Severity};

/// Debt that a change paid, in whole or in part.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Gain {
    pub rule: Rule,
    /// Where the debt was.
    pub path: String,
    /// Empty for a whole file.
    pub name: String,
    pub before: u32,
    /// `None` where no item of that name or descent is left.
    pub after: Option<u32>,
    /// 0 for what should not exist at all.
    pub limit: u32,
}

/// Largest first. Debt that only moved or changed its name is no gain.
pub fn gains(change: &Change) -> Vec<Gain> {
    let rules = RatchetRule::all(change.policy, Severity::Warn);
    let mut gains = Vec::from_iter(rules.flat_map(|rule| gains_under(rule, change)));
    let percent =
        |it: &Gain| u64::from(it.before - it.after.unwrap_or(0)) * 100 / u64::from(it.limit.max(1));
    gains.sort_by_key(|it| (it.limit == 0, Reverse(percent(it))));
    gains
}

fn gains_under(rule: RatchetRule, change: &Change) -> Vec<Gain> {
    let paths = rule.measure.scope(change);
    let mut ancestors = rule.debts(change.base, &paths);
    ancestors.retain(|debt| !rule.frees(change.base, debt));
    if ancestors.is_empty() {
        return Vec::new();
    }
    let debts = rule.debts(change.new, &paths);
    let mut matcher = Matcher::new(&debts, &ancestors);
    matcher.follow(FROM_ANCESTOR, |_| true);
    let mut largest_heirs = vec![None; ancestors.len()];
    for (debt, standing) in debts.iter().zip(&matcher.standings) {
        if let Standing::Held(at) | Standing::Open(Some(at)) = *standing {
            largest_heirs[at] = largest_heirs[at].max(Some(debt.item.value));
        }
    }
    let items = rule.items(change.new, &paths);
    let namesakes: FxHashMap<_, _> = items.iter().map(|it| (it.key(), it.value)).collect();
    let gain = |(was, heir): (&Item, Option<u32>)| {
        let after = heir.or(namesakes.get(&was.key()).copied());
        after.is_none_or(|it| it < was.value).then(|| Gain {
            rule: rule.rule,
            path: was.place.path.to_string(),
            name: was.place.name.clone(),
            before: was.value,
            after,
            limit: was.limit,
        })
    };
    let earlier = ancestors.iter().map(|debt| &debt.item);
    earlier.zip(largest_heirs).filter_map(gain).collect()
}
