//! Compares path patterns by every path that they could match, whether it exists or not.

use std::collections::VecDeque;

use globset::Glob;
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;
use regex_automata::util::{start, syntax};
use regex_automata::{Anchored, MatchKind};
use rustc_hash::FxHashSet;

use super::Globs;

const ANY_PATH: &str = r"(?-u)^[^/]+(?:/[^/]+)*$";
const MOST_STATES: usize = 20_000;

/// A path that matches every one of `all` and none of `none`. Where the patterns are too
/// intricate to tell, one of them stands in for the path.
pub(crate) fn witness(all: &[&Globs], none: &[&Globs]) -> Option<String> {
    let none: Vec<&Glob> = none.iter().flat_map(|list| &list.globs).collect();
    let mut choices: Vec<Vec<&Glob>> = vec![Vec::new()];
    for list in all {
        let open = list.globs.iter().filter(|glob| !none.contains(glob));
        let extended = |glob| {
            choices
                .iter()
                .map(move |chosen| [chosen, &[glob][..]].concat())
        };
        choices = open.flat_map(extended).collect();
    }
    // A folder's contents come after its bare name, and make the better example.
    choices.iter().rev().find_map(|chosen| {
        let untold = || chosen.first().map_or("**", |glob| glob.glob()).to_owned();
        let found = Search::new(chosen, &none).and_then(Search::run);
        found.unwrap_or_else(|| Some(untold()))
    })
}

impl Globs {
    /// Whether this matches every path that `other` can.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        witness(&[other], &[self]).is_none()
    }
}

/// A breadth-first walk over the automaton of all the patterns. Its methods give `None` when
/// they run out of room.
struct Search<'g> {
    automaton: DFA,
    cache: Cache,
    /// The patterns numbered below this must match; `unwanted` follow them.
    wanted: usize,
    unwanted: &'g [&'g Glob],
}

enum Outlook {
    Found,
    Open,
    Hopeless,
}

impl<'g> Search<'g> {
    fn new(wanted: &[&Glob], unwanted: &'g [&'g Glob]) -> Option<Self> {
        let globs = wanted.iter().chain(unwanted).map(|glob| glob.regex());
        let patterns: Vec<&str> = [ANY_PATH].into_iter().chain(globs).collect();
        let config = DFA::config().match_kind(MatchKind::All);
        let automaton = DFA::builder()
            .configure(
                config
                    .cache_capacity(32 << 20)
                    .minimum_cache_clear_count(Some(0)),
            )
            .syntax(syntax::Config::new().utf8(false).dot_matches_new_line(true))
            .thompson(thompson::Config::new().utf8(false))
            .build_many(&patterns)
            .ok()?;
        Some(Self {
            cache: automaton.create_cache(),
            automaton,
            wanted: wanted.len() + 1,
            unwanted,
        })
    }

    fn run(mut self) -> Option<Option<String>> {
        let alphabet = self.alphabet();
        let anchored = start::Config::new().anchored(Anchored::Yes);
        let first = self
            .automaton
            .start_state(&mut self.cache, &anchored)
            .ok()?;
        let mut seen = FxHashSet::from_iter([first]);
        let mut queue = VecDeque::from([(first, Vec::new())]);
        while let Some((state, path)) = queue.pop_front() {
            match self.outlook(state).filter(|_| seen.len() < MOST_STATES)? {
                Outlook::Found => return Some(Some(String::from_utf8_lossy(&path).into_owned())),
                Outlook::Hopeless => continue,
                Outlook::Open => {}
            }
            for &byte in &alphabet {
                let next = self
                    .automaton
                    .next_state(&mut self.cache, state, byte)
                    .ok()?;
                if seen.insert(next) {
                    queue.push_back((next, [&path[..], &[byte]].concat()));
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

    fn outlook(&mut self, state: LazyStateID) -> Option<Outlook> {
        let end = self.automaton.next_eoi_state(&mut self.cache, state).ok()?;
        if !end.is_match() {
            return Some(Outlook::Open);
        }
        let matched = (0..self.automaton.match_len(&self.cache, end)).map(|at| {
            self.automaton
                .match_pattern(&self.cache, end, at)
                .as_usize()
        });
        let (wanted, unwanted): (Vec<_>, Vec<_>) = matched.partition(|&id| id < self.wanted);
        // What ends in `/**` goes on matching, so nothing below is worth a look.
        let for_good = |id: &usize| self.unwanted[id - self.wanted].glob().ends_with("/**");
        Some(if unwanted.iter().any(for_good) {
            Outlook::Hopeless
        } else if unwanted.is_empty() && wanted.len() == self.wanted {
            Outlook::Found
        } else {
            Outlook::Open
        })
    }
}
