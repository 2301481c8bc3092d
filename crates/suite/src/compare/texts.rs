//! Which of two searches in a text asks more.

use sprag_grammars::testing::Op;
use sprag_syntax::suite::Term;
use sprag_tooling::automaton::{Outlook, shortest_text};

use super::strength::Weight;
use crate::model::claim::{Claim, Relation};
use crate::model::value;

pub fn is_text(expected: &Term) -> bool {
    matches!(expected.op, Op::Text | Op::Regex)
}

/// The claim that a text has this piece or pattern.
pub fn search_for(piece: &Term) -> Claim {
    let relation = match piece.op {
        Op::Regex => Relation::Matches,
        _ => Relation::Contains,
    };
    Claim::new(Term::nothing(), relation, true, piece)
}

/// Takes both claims to hold.
pub fn weigh(old: &Claim, new: &Claim) -> Weight {
    let (old, new) = (&unpadded(old), &unpadded(new));
    match implies(new, old) {
        Some(true) => Weight::Covers,
        _ if implies(old, new) == Some(true) => Weight::Weaker,
        Some(false) => by_looks(old, new).max(Weight::Changed),
        None => by_looks(old, new),
    }
}

/// Whether each text that passes `one` passes `other`. `None` where neither is a pattern, or one
/// is beyond an automaton.
fn implies(one: &Claim, other: &Claim) -> Option<bool> {
    if ![one, other]
        .iter()
        .any(|it| it.relation == Relation::Matches)
    {
        return None;
    }
    let judge = |matched: &[usize]| match matched {
        [0] => Outlook::Found,
        _ => Outlook::Open,
    };
    Some(shortest_text(&[one, other].map(whole_pattern), judge)?.is_none())
}

fn whole_pattern(claim: &Claim) -> String {
    let text = &claim.expected.label;
    let search = match claim.relation {
        Relation::Matches => text.to_string(),
        Relation::Starts => format!("^{}", regex::escape(text)),
        Relation::Ends => format!("{}$", regex::escape(text)),
        _ => regex::escape(text),
    };
    format!("(?s:.*)(?:{search})(?s:.*)")
}

fn by_looks(old: &Claim, new: &Claim) -> Weight {
    let (before, after) = (literal_part(old), literal_part(new));
    if leaves_more_open(old, new) {
        Weight::Weaker
    } else if after.contains(&before) {
        Weight::Covers
    } else if before.contains(&after) {
        Weight::Weaker
    } else {
        Weight::Changed
    }
}

fn leaves_more_open(old: &Claim, new: &Claim) -> bool {
    looseness(new) > looseness(old) || is_anchored(old) && !is_anchored(new)
}

fn is_anchored(claim: &Claim) -> bool {
    matches!(claim.relation, Relation::Starts | Relation::Ends)
        || without_flags(&claim.expected.label).starts_with('^')
        || claim.expected.label.ends_with('$')
}

/// A search finds no more and no less with `.*` at either end of its pattern, and a line's end is
/// the same on any platform.
fn unpadded(claim: &Claim) -> Claim {
    let pattern = claim
        .expected
        .label
        .trim_start_matches(".*")
        .trim_end_matches(".*")
        .replace(r"\r?\n", "\n")
        .replace(r"\n", "\n");
    match claim.relation {
        Relation::Matches => Claim {
            expected: value::text(&pattern),
            ..claim.clone()
        },
        _ => claim.clone(),
    }
}

fn without_flags(pattern: &str) -> &str {
    let flags = ["(?i)", "(?m)", "(?s)"];
    flags
        .iter()
        .fold(pattern, |rest, flag| rest.trim_start_matches(flag))
}

fn literal_part(claim: &Claim) -> String {
    let text = &claim.expected.label;
    match claim.relation {
        Relation::Matches => without_flags(text).replace(['^', '$', '\\'], ""),
        _ => text.replace('\\', ""),
    }
}

/// How many places of a pattern admit more than one text.
fn looseness(claim: &Claim) -> usize {
    let pattern = if claim.relation == Relation::Matches {
        &claim.expected.label
    } else {
        ""
    };
    let signs = ["|", "*", "+", "?", "[", "\\w", "\\d", "\\S", "..", "{"];
    let only_dot = usize::from(pattern == ".");
    signs
        .iter()
        .map(|sign| pattern.matches(sign).count() - pattern.matches(&format!("\\{sign}")).count())
        .sum::<usize>()
        + only_dot
}
