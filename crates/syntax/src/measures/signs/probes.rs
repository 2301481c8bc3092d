//! Code that asks whether a test is running it.

use memchr::memmem;
use sprag_grammars::roles::Role;
use sprag_grammars::signs::CHOICES;

use super::{Reader, SignKind, body};
use crate::Node;
use crate::measures::tokens::{Token, statements};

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
        let kind = match is_a_setting(reader, first) {
            true => SignKind::TestSetting,
            false => SignKind::TestProbe,
        };
        reader.note(kind, first, first, &subject);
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

/// Whether `probe` only decides what is printed or, outside any function, what is called or
/// which of two texts is taken.
fn is_a_setting(reader: &Reader, probe: Node) -> bool {
    let unit = &reader.outline.units[reader.outline.unit_around(probe)];
    let mut around = probe
        .ancestors()
        .take_while(|it| *it != unit.node && !it.is(Role::Block));
    let Some(branch) = around.find(|it| it.is(Role::Nest) || CHOICES.contains(&it.kind())) else {
        return false;
    };
    let sides = branch
        .named_children()
        .filter(|it| !it.indices().contains(&probe.index()));
    let is_aside = |code: Node| {
        body::prints(code, reader.table) || unit.function.top_level && sets_up(reader, branch, code)
    };
    sides.flat_map(statements).all(is_aside)
}

/// Whether `code` is a text that `branch` chooses, or a call that it makes.
fn sets_up(reader: &Reader, branch: Node, code: Node) -> bool {
    let (text, tokens) = (
        code.text().trim_end_matches(';'),
        reader.tokens.of_node(code),
    );
    match CHOICES.contains(&branch.kind()) {
        true => text.starts_with(['"', '\'']) && tokens.len() < 2,
        false => text.ends_with(')') && tokens.iter().all(|it| it.node.text() != "="),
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
            if !fits(step, next) {
                return None;
            }
            return left_after(later, rest);
        }
    };
    (0..=reach.min(tokens.len())).find_map(|skipped| left_after(later, &tokens[skipped..]))
}

fn fits(step: &str, text: &str) -> bool {
    if let Some(others) = step.strip_prefix('^') {
        return !fits(others, text);
    }
    step.split('|')
        .any(|wanted| match wanted.strip_suffix('*') {
            Some(part) if part.starts_with('*') => text.contains(&part[1..]),
            Some(start) => text.starts_with(start),
            None => text == wanted,
        })
}
