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
    let mut found = Vec::new();
    for probe in reader.table.test_probes {
        let steps: Vec<_> = probe.split(' ').collect();
        let places = steps[0].split('|');
        for byte in places.flat_map(|word| memmem::find_iter(text.as_bytes(), word)) {
            let at = tokens.partition_point(|it| (it.node.span().start as usize) < byte);
            let end = left_after(&steps, &tokens[at..]).map(|left| tokens.len() - left);
            found.extend(end.map(|end| (at, end)));
        }
    }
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
    assigned_equalities(reader);
}

/// `__eq__ = lambda self, other: True`, in a class or in the map that makes one.
fn assigned_equalities(reader: &mut Reader) {
    let (tokens, text) = (
        &reader.tokens.all,
        reader.outline.units[0].node.tree().text(),
    );
    for name in reader.table.equalities[0]
        .iter()
        .filter(|it| it.starts_with("__"))
    {
        for byte in memmem::find_iter(text.as_bytes(), name) {
            let at = tokens.partition_point(|it| (it.node.span().start as usize) < byte);
            let steps = [name, "..", "lambda", "..", "True", "^if|and"];
            let is_noted = |line| reader.signs.iter().any(|it| it.line == line);
            if left_after(&steps, &tokens[at..]).is_some() && !is_noted(tokens[at].node.line()) {
                reader.note(
                    SignKind::AlwaysEqual,
                    tokens[at].node,
                    tokens[at].node,
                    name,
                );
            }
        }
    }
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
