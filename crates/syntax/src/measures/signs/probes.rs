//! Code that asks whether a test is running it.

use memchr::memmem;

use super::{Reader, SignKind};
use crate::measures::tokens::Token;

/// The tokens that `..` and `...` may skip.
const NEAR: usize = 5;
const FAR: usize = 40;

pub(super) fn read(reader: &mut Reader) {
    let (tokens, text) = (
        &reader.tokens.all,
        reader.outline.units[0].node.tree().text(),
    );
    let probes = reader.table.test_probes.iter();
    let mut found: Vec<_> = probes.flat_map(|it| matches_of(it, tokens, text)).collect();
    found.sort_unstable();
    found.dedup_by(|next, kept| next.0 < kept.1);
    for (start, end) in found {
        let [first, last] = [start, end - 1].map(|at| tokens[at].node);
        let subject = match start + 1 == end {
            true => first.text().to_owned(),
            false => format!("{} … {}", first.text(), last.text()),
        };
        reader.note(SignKind::TestProbe, first, first, &subject);
    }
    let assigned = reader.table.assigned_equalities.iter();
    for (start, end) in assigned.flat_map(|it| matches_of(it, tokens, text)) {
        let mut own = tokens[start..end].iter().map(|it| it.node);
        let name = own
            .find(|it| it.text() == "ANY")
            .unwrap_or(tokens[start].node);
        if reader.signs.iter().all(|it| it.line != name.line()) {
            reader.note(SignKind::AlwaysEqual, name, name, name.text());
        }
    }
}

/// Where each run of `tokens` that fits `pattern` starts and ends.
pub(super) fn matches_of(pattern: &str, tokens: &[Token], text: &str) -> Vec<(usize, usize)> {
    let steps: Vec<_> = pattern.split(' ').collect();
    let starts = steps[0].split('|');
    let starts = starts.flat_map(|word| memmem::find_iter(text.as_bytes(), word));
    let run = |byte| {
        let at = tokens.partition_point(|it| (it.node.span().start as usize) < byte);
        Some((at, tokens.len() - left_after(&steps, &tokens[at..])?))
    };
    starts.filter_map(run).collect()
}

/// How many of the `tokens` are left after those that the `steps` take from their start.
fn left_after(steps: &[&str], tokens: &[Token]) -> Option<usize> {
    let Some((&step, later)) = steps.split_first() else {
        return Some(tokens.len());
    };
    let reach = match step {
        ".." => NEAR,
        "..." => FAR,
        _ => {
            let next = tokens.first().map_or("", |it| it.node.text());
            let rest = tokens.get(1..).unwrap_or_default();
            return fits(step, next).then(|| left_after(later, rest))?;
        }
    };
    (0..=reach.min(tokens.len())).find_map(|skipped| left_after(later, &tokens[skipped..]))
}

fn fits(step: &str, text: &str) -> bool {
    if let Some(others) = step.strip_prefix('^') {
        return !fits(others, text);
    }
    step.split('|').any(|wanted| match wanted.starts_with('*') {
        true => text.contains(wanted.trim_matches('*')),
        false => text == wanted,
    })
}
