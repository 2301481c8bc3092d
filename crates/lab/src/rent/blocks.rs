//! Follows each finding from the run that first blocked on it to its end.

use std::collections::BTreeMap;

use jiff::Timestamp;
use sprag_gate::Rule;
use sprag_gate::rules::Method;

use sprag_engine::ledger::{Door, Entry, Event, Gate, Mark};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    Fixed,
    /// A person waived the finding, or changed the rule so that it went away.
    Approved,
    Open,
}

/// One finding, however many runs repeated it.
pub struct Block {
    pub rule: Rule,
    pub fate: Fate,
    /// From the first block to the end; 0 while open.
    pub seconds: f64,
}

/// `entries` are those of one work tree, oldest first.
pub fn follow(entries: &[&Entry]) -> Vec<Block> {
    let mut book = Book::default();
    for entry in entries {
        match &entry.event {
            Event::Gate(gate) => book.judged(gate, entry.at),
            Event::Approval { findings } => findings
                .iter()
                .for_each(|mark| book.end(mark, Fate::Approved, entry.at)),
            Event::Tests { .. } | Event::Loop { .. } => (),
        }
    }
    let open = book.open.into_values().map(|open| Block {
        rule: open.mark.rule,
        fate: Fate::Open,
        seconds: 0.0,
    });
    book.ended.into_iter().chain(open).collect()
}

#[derive(Default)]
struct Book<'e> {
    open: BTreeMap<Key<'e>, Open<'e>>,
    ended: Vec<Block>,
}

type Key<'e> = (Rule, &'e str, &'e str);

fn key(mark: &Mark) -> Key<'_> {
    (mark.rule, &mark.path, &mark.name)
}

struct Open<'e> {
    mark: &'e Mark,
    since: Timestamp,
    last_blocked: &'e Gate,
}

impl<'e> Book<'e> {
    fn judged(&mut self, gate: &'e Gate, at: Timestamp) {
        for mark in &gate.blocking {
            let since = self.open.get(&key(mark)).map_or(at, |open| open.since);
            self.open.insert(
                key(mark),
                Open {
                    mark,
                    since,
                    last_blocked: gate,
                },
            );
        }
        let fates = self
            .open
            .values()
            .filter_map(|open| Some((open.mark, open.fate(gate)?)));
        for (mark, fate) in fates.collect::<Vec<_>>() {
            self.end(mark, fate, at);
        }
    }

    fn end(&mut self, mark: &'e Mark, fate: Fate, at: Timestamp) {
        let since = self.open.remove(&key(mark)).map_or(at, |open| open.since);
        let seconds = at.duration_since(since).as_secs_f64();
        self.ended.push(Block {
            rule: mark.rule,
            fate,
            seconds,
        });
    }
}

impl Open<'_> {
    /// What `gate` shows to have become of the finding, if anything.
    fn fate(&self, gate: &Gate) -> Option<Fate> {
        let (mark, last) = (self.mark, self.last_blocked);
        if std::ptr::eq(gate, last) {
            return None;
        }
        let was_edited = gate.settings.get(&mark.rule) != last.settings.get(&mark.rule);
        if was_edited || gate.waived.contains(&mark.id) {
            return Some(Fate::Approved);
        }
        let would_show = match mark.rule.definition().method {
            Method::Observed => gate.door == last.door,
            Method::Ratchet(_) if gate.door == Door::Check => true,
            _ => compares_the_same_work(gate, last, mark),
        };
        would_show.then_some(Fate::Fixed)
    }
}

/// A finding also vanishes when it is committed past the gate, or left out of the index.
fn compares_the_same_work(gate: &Gate, last: &Gate, mark: &Mark) -> bool {
    let sees_as_much = gate.door == last.door || gate.door.judges_the_work_tree();
    let saw_the_file = gate.head == last.head && gate.changed.contains(&mark.path);
    (gate.base == last.base && sees_as_much) || saw_the_file
}
