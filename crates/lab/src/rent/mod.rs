//! Prices each rule from the ledger: what it cost, and what it caught.

mod blocks;
mod text;

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::Serialize;
use sprag_gate::Rule;

use blocks::{Block, Fate};
use sprag_engine::ledger::{Contents, Door, Entry, Event, Gate};

#[derive(Debug, Serialize)]
pub struct Rent {
    pub version: u32,
    pub since: Option<Timestamp>,
    pub work_trees: usize,
    pub unreadable_lines: usize,
    /// The rules that blocked, were edited or made somebody wait.
    pub rules: Vec<RuleRent>,
    /// The rules that caught nothing, yet took approvals, edits or test runs.
    pub only_cost: Vec<Rule>,
    pub doors: Vec<DoorRent>,
    pub loops: Loops,
}

#[derive(Debug, Serialize)]
pub struct RuleRent {
    pub rule: Rule,
    pub blocks: usize,
    pub fixed: usize,
    pub approved: usize,
    pub open: usize,
    pub edits: usize,
    /// The time of the gate runs that the rule blocked, and for `evidence` of the test runs.
    pub waiting_seconds: f64,
    /// The median time from a block to its fix or approval.
    pub held_seconds: Option<f64>,
}

#[derive(Debug, Serialize)]
pub struct DoorRent {
    pub door: Door,
    pub runs: usize,
    pub blocked: usize,
    pub waiting_seconds: f64,
    pub median_seconds: Option<f64>,
}

#[derive(Debug, Default, Serialize)]
pub struct Loops {
    pub runs: usize,
    pub clean: usize,
    pub rounds: usize,
    pub cost_usd: Option<f64>,
}

impl Rent {
    pub fn of(ledger: &Contents) -> Self {
        let entries = &ledger.entries;
        let mut histories = BTreeMap::<_, Vec<_>>::new();
        for entry in entries {
            histories.entry(&entry.work_tree).or_default().push(entry);
        }
        let histories: Vec<_> = histories.into_values().collect();
        let blocks: Vec<_> = histories
            .iter()
            .flat_map(|history| blocks::follow(history))
            .collect();
        let rules = Rule::ALL
            .iter()
            .map(|&rule| RuleRent::of(rule, &histories, &blocks));
        let rules: Vec<_> = rules
            .filter(|rent| rent.blocks > 0 || rent.costs())
            .collect();
        let only_cost = rules.iter().filter(|rent| rent.fixed == 0 && rent.costs());
        let doors: BTreeSet<_> = entries
            .iter()
            .filter_map(gate)
            .map(|gate| gate.door)
            .collect();
        Self {
            version: 1,
            since: entries.first().map(|entry| entry.at),
            work_trees: histories.len(),
            unreadable_lines: ledger.unreadable_lines,
            only_cost: only_cost.map(|rent| rent.rule).collect(),
            rules,
            doors: doors
                .into_iter()
                .map(|door| DoorRent::of(door, entries))
                .collect(),
            loops: Loops::of(entries),
        }
    }
}

impl RuleRent {
    fn of(rule: Rule, histories: &[Vec<&Entry>], blocks: &[Block]) -> Self {
        let own = || blocks.iter().filter(|block| block.rule == rule);
        let count = |fate| own().filter(|block| block.fate == fate).count();
        let ended = own().filter(|block| block.fate != Fate::Open);
        let waits = histories
            .iter()
            .flatten()
            .filter(|entry| match &entry.event {
                Event::Gate(gate) => gate.blocking.iter().any(|mark| mark.rule == rule),
                Event::Tests { .. } => rule == Rule::Evidence,
                _ => false,
            });
        Self {
            rule,
            blocks: own().count(),
            fixed: count(Fate::Fixed),
            approved: count(Fate::Approved),
            open: count(Fate::Open),
            edits: edits(rule, histories),
            waiting_seconds: total_seconds(waits.copied()),
            held_seconds: median(ended.map(|block| block.seconds)),
        }
    }

    /// A block that is still open is neither a catch nor a cost yet.
    fn costs(&self) -> bool {
        self.approved + self.edits > 0
            || (self.rule == Rule::Evidence && self.waiting_seconds > 0.0)
    }
}

/// An edit counts once, however many clones pull it or switch branches across it.
fn edits(rule: Rule, histories: &[Vec<&Entry>]) -> usize {
    let mut steps = BTreeSet::new();
    for history in histories {
        let gates = history.iter().copied().filter_map(gate);
        let mut settings: Vec<_> = gates.map(|gate| gate.settings.get(&rule)).collect();
        settings.dedup();
        steps.extend(settings.windows(2).map(|step| (step[0], step[1])));
    }
    steps.len()
}

impl DoorRent {
    fn of(door: Door, entries: &[Entry]) -> Self {
        let runs = || {
            entries
                .iter()
                .filter(|entry| gate(entry).is_some_and(|gate| gate.door == door))
        };
        Self {
            door,
            runs: runs().count(),
            blocked: runs()
                .filter_map(gate)
                .filter(|gate| !gate.blocking.is_empty())
                .count(),
            waiting_seconds: total_seconds(runs()),
            median_seconds: median(runs().map(|entry| total_seconds([entry]))),
        }
    }
}

impl Loops {
    fn of(entries: &[Entry]) -> Self {
        let mut loops = Self::default();
        for entry in entries {
            if let Event::Loop {
                rounds,
                clean,
                cost_usd,
            } = entry.event
            {
                loops.runs += 1;
                loops.clean += usize::from(clean);
                loops.rounds += rounds;
                loops.cost_usd = crate::agent::total([loops.cost_usd, cost_usd]);
            }
        }
        loops
    }
}

fn gate(entry: &Entry) -> Option<&Gate> {
    match &entry.event {
        Event::Gate(gate) => Some(gate),
        _ => None,
    }
}

fn total_seconds<'e>(entries: impl IntoIterator<Item = &'e Entry>) -> f64 {
    entries
        .into_iter()
        .map(|entry| entry.milliseconds)
        .sum::<u64>() as f64
        / 1000.0
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    use statrs::statistics::{Data, Median};
    let values: Vec<_> = values.collect();
    (!values.is_empty()).then(|| Data::new(values).median())
}
