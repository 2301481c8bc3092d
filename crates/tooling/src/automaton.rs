//! Compares regular expressions by every text that they could match.

use std::collections::VecDeque;

use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;
use regex_automata::util::{start, syntax};
use regex_automata::{Anchored, MatchKind};
use rustc_hash::FxHashSet;

const MOST_STATES: usize = 20_000;

/// What to make of a text.
pub enum Outlook {
    Found,
    Open,
    /// Nothing that starts with it will do.
    Hopeless,
}

/// The shortest text that `judge` takes, given the numbers of the patterns that match all of it.
/// The outer `None` is for patterns that cannot be read, or are too intricate to tell.
pub fn shortest_text(
    patterns: &[String],
    judge: impl Fn(&[usize]) -> Outlook,
) -> Option<Option<String>> {
    let config = DFA::config().match_kind(MatchKind::All);
    let automaton = DFA::builder()
        .configure(
            config
                .cache_capacity(32 << 20)
                .minimum_cache_clear_count(Some(0)),
        )
        .syntax(syntax::Config::new().utf8(false).unicode(false))
        .thompson(thompson::Config::new().utf8(false))
        .build_many(patterns)
        .ok()?;
    let cache = automaton.create_cache();
    Search { automaton, cache }.run(judge)
}

/// A breadth-first walk over the automaton of all the patterns.
struct Search {
    automaton: DFA,
    cache: Cache,
}

impl Search {
    fn run(mut self, judge: impl Fn(&[usize]) -> Outlook) -> Option<Option<String>> {
        let alphabet = self.alphabet();
        let anchored = start::Config::new().anchored(Anchored::Yes);
        let first = self
            .automaton
            .start_state(&mut self.cache, &anchored)
            .ok()?;
        let mut seen = FxHashSet::from_iter([first]);
        let mut queue = VecDeque::from([(first, Vec::new())]);
        while let Some((state, text)) = queue.pop_front() {
            match judge(&self.matched(state).filter(|_| seen.len() < MOST_STATES)?) {
                Outlook::Found => return Some(Some(String::from_utf8_lossy(&text).into_owned())),
                Outlook::Hopeless => continue,
                Outlook::Open => {}
            }
            for &byte in &alphabet {
                let next = self
                    .automaton
                    .next_state(&mut self.cache, state, byte)
                    .ok()?;
                if seen.insert(next) {
                    queue.push_back((next, [&text[..], &[byte]].concat()));
                }
            }
        }
        Some(None)
    }

    /// One byte for each class that the patterns tell apart, the most readable first.
    fn alphabet(&self) -> Vec<u8> {
        let classes = self.automaton.byte_classes();
        let mut seen = FxHashSet::default();
        let bytes = [b'x']
            .into_iter()
            .chain(b'a'..=b'z')
            .chain(b'!'..=u8::MAX)
            .chain(1..b'!');
        bytes
            .filter(|&byte| seen.insert(classes.get(byte)))
            .collect()
    }

    fn matched(&mut self, state: LazyStateID) -> Option<Vec<usize>> {
        let end = self.automaton.next_eoi_state(&mut self.cache, state).ok()?;
        if !end.is_match() {
            return Some(Vec::new());
        }
        let pattern = |at| {
            self.automaton
                .match_pattern(&self.cache, end, at)
                .as_usize()
        };
        Some(
            (0..self.automaton.match_len(&self.cache, end))
                .map(pattern)
                .collect(),
        )
    }
}
