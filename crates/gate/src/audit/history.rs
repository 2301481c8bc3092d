//! How the debt in complexity and size came about, commit by commit.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Offender;
use crate::ratchet::{Debt, FROM_ANCESTOR, Item, Matcher, RatchetRule, Standing};
use crate::{Change, Rule, Severity, Side};

/// The rules that need only the changed files.
const TRACED: [Rule; 3] = [Rule::Complexity, Rule::FunctionSize, Rule::FileSize];

type Name = (Rule, Arc<str>, String);

/// What one commit did to the debt.
#[derive(Default)]
pub struct Step {
    offenders_gained: i64,
    /// The earlier name of each offender in a changed file; `None` if it crossed its limit here.
    origins: FxHashMap<Name, Option<Name>>,
}

pub struct History {
    /// The number of offenders after each step, newest first.
    pub offenders: Vec<i64>,
    /// For each of today's offenders, the step at which it crossed its limit, if among these.
    pub crossed_at: Vec<Option<usize>>,
}

fn name(rule: Rule, item: &Item) -> Name {
    (rule, item.place.path.clone(), item.place.name.clone())
}

impl Step {
    /// A file that still exists is test code if it is so `today`, which spares a graph a commit.
    pub fn of(change: &Change, today: &Side) -> Self {
        let is_kept = |path: &str| today.files.contains(path);
        let mut paths = change.sources();
        paths.retain(|path| !is_kept(path) || !today.graph.is_test_code(path));
        let mut step = Self::default();
        let scales = RatchetRule::all(change.policy, Severity::Warn);
        for scale in scales.filter(|scale| TRACED.contains(&scale.rule)) {
            let [before, after] = [change.base, change.new].map(|side| {
                let mut debts = scale.debts(side, &paths);
                debts.retain(|debt| is_kept(&debt.item.place.path) || !scale.frees(side, debt));
                debts
            });
            step.offenders_gained += after.len() as i64 - before.len() as i64;
            step.trace(scale.rule, &before, &after);
        }
        step
    }

    fn trace(&mut self, rule: Rule, before: &[Debt], after: &[Debt]) {
        // Growth does not matter here, so each ancestor is given room for any.
        let mut before = before.to_vec();
        before
            .iter_mut()
            .for_each(|was| was.item.value = u32::MAX - 1);
        let mut matcher = Matcher::new(after, &before);
        matcher.follow(FROM_ANCESTOR, |_| true);
        for (debt, standing) in after.iter().zip(matcher.standings) {
            let origin = match standing {
                Standing::Held(at) => Some(name(rule, &before[at].item)),
                _ => None,
            };
            self.origins.insert(name(rule, &debt.item), origin);
        }
    }
}

impl History {
    pub fn traces(rule: Rule) -> bool {
        TRACED.contains(&rule)
    }

    /// `steps` lead back from the snapshot that has these offenders.
    pub fn of(today: &[Offender], steps: &[Step]) -> Self {
        let traced = today.iter().filter(|it| TRACED.contains(&it.rule));
        let counts = steps.iter().scan(traced.count() as i64, |count, step| {
            Some(std::mem::replace(count, *count - step.offenders_gained))
        });
        let crossings = today
            .iter()
            .map(|it| crossing(name(it.rule, &it.item), steps));
        Self {
            offenders: counts.collect(),
            crossed_at: crossings.collect(),
        }
    }
}

fn crossing(mut name: Name, steps: &[Step]) -> Option<usize> {
    for (at, step) in steps.iter().enumerate() {
        match step.origins.get(&name) {
            Some(Some(earlier)) => name = earlier.clone(),
            Some(None) => return Some(at),
            None => {}
        }
    }
    None
}
