//! How the debt in complexity and size came about, commit by commit.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Offender;
use super::namesakes;
use crate::ratchet::{Debt, FROM_ANCESTOR, Item, Key, Matcher, RatchetRule, Standing};
use crate::{Change, Rule, Severity, Side};

/// The rules that need only the changed files.
const TRACED: [Rule; 3] = [Rule::Complexity, Rule::FunctionSize, Rule::FileSize];

/// An item in one snapshot. Its line tells it from others of its name.
type Name = (Rule, Arc<str>, String, u32);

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
    (
        rule,
        item.place.path.clone(),
        item.place.name.clone(),
        item.line,
    )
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
            step.trace(change, scale, before, after);
        }
        step
    }

    /// An offender is the same item as its namesake in the base, within its limit or not. Without
    /// one, it is an offender that lost its own name there. A piece or a copy of one is new.
    fn trace<'s>(
        &mut self,
        change: &Change<'s>,
        scale: RatchetRule,
        before: Vec<Debt<'s>>,
        after: Vec<Debt<'s>>,
    ) {
        if after.is_empty() {
            return;
        }
        let paths = before
            .iter()
            .chain(&after)
            .map(|it| it.item.place.path.clone());
        let paths = Vec::from_iter(BTreeSet::from_iter(paths));
        let [old, new] = [change.base, change.new].map(|side| scale.items(side, &paths));
        let names = BTreeSet::from_iter(before.iter().chain(&after).map(|it| it.item.key()));
        let [old, new] = [&old, &new].map(|items| by_key(items, &names));
        let mut earlier = FxHashMap::default();
        for (key, now) in &new {
            let was = old.get(key).map_or(&[][..], Vec::as_slice);
            let pairs = namesakes::paired(change, was, now).into_iter();
            earlier.extend(pairs.map(|(was, now)| (name(scale.rule, now), was)));
        }
        let continued = FxHashSet::from_iter(earlier.values().map(|it| name(scale.rule, it)));
        let gone = before
            .iter()
            .filter(|it| !continued.contains(&name(scale.rule, &it.item)));
        let mut arrived = Vec::new();
        for debt in &after {
            let now = name(scale.rule, &debt.item);
            let Some(was) = earlier.get(&now) else {
                arrived.push(debt.clone());
                continue;
            };
            self.origins
                .insert(now, (was.excess() > 0).then(|| name(scale.rule, was)));
        }
        self.trace_renamed(scale.rule, &Vec::from_iter(gone.cloned()), &arrived);
    }

    fn trace_renamed(&mut self, rule: Rule, gone: &[Debt], arrived: &[Debt]) {
        let ancestors = ancestors(gone, arrived);
        for (debt, ancestor) in arrived.iter().zip(&ancestors) {
            let heirs = ancestors.iter().filter(|it| *it == ancestor).count();
            let is_same = |was: &&Debt| heirs == 1 || was.short_name() == debt.short_name();
            let was = ancestor.map(|at| &gone[at]).filter(is_same);
            let origin = was.map(|was| name(rule, &was.item));
            self.origins.insert(name(rule, &debt.item), origin);
        }
    }
}

/// For each of `arrived`, its place among `gone`. One from its own top folder comes first, since
/// a generated copy of the whole tree moves in step with it.
fn ancestors(gone: &[Debt], arrived: &[Debt]) -> Vec<Option<usize>> {
    let mut found = vec![None; arrived.len()];
    let top = |debt: &Debt| {
        debt.item
            .place
            .path
            .split_once('/')
            .map(|(it, _)| it.to_owned())
    };
    let mut follow = |is_wanted: &dyn Fn(&Debt) -> bool| {
        let from = Vec::from_iter(
            (0..gone.len()).filter(|&at| is_wanted(&gone[at]) && !found.contains(&Some(at))),
        );
        let to = Vec::from_iter(
            (0..arrived.len()).filter(|&at| is_wanted(&arrived[at]) && found[at].is_none()),
        );
        let mut before = Vec::from_iter(from.iter().map(|&at| gone[at].clone()));
        // Growth does not matter here, so each ancestor is given room for any.
        before
            .iter_mut()
            .for_each(|was| was.item.value = u32::MAX - 1);
        let after = Vec::from_iter(to.iter().map(|&at| arrived[at].clone()));
        let mut matcher = Matcher::new(&after, &before);
        matcher.follow(FROM_ANCESTOR, |_| true);
        for (at, standing) in to.into_iter().zip(matcher.standings) {
            if let Standing::Held(was) = standing {
                found[at] = Some(from[was]);
            }
        }
    };
    for folder in BTreeSet::from_iter(gone.iter().map(top)) {
        follow(&|debt| top(debt) == folder);
    }
    follow(&|_| true);
    found
}

fn by_key<'a>(items: &'a [Item], wanted: &BTreeSet<Key>) -> FxHashMap<Key<'a>, Vec<&'a Item>> {
    let mut groups = FxHashMap::<_, Vec<_>>::default();
    for item in items.iter().filter(|it| wanted.contains(&it.key())) {
        groups.entry(item.key()).or_default().push(item);
    }
    groups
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
