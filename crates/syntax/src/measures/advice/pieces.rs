//! The pieces of a function that could become functions of their own.

use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::FxHashSet;
use sprag_grammars::roles::Role;

use super::exits::{self, Jump};
use super::{Extraction, Metric, Share};
use crate::Node;
use crate::measures::Outline;
use crate::measures::outline::{Mark, UnitKind};

const OPENING_CHARS: usize = 32;
const COSTLIEST: usize = 3;
/// No step of a function is longer, and the search stays linear.
const LONGEST_RUN: usize = 100;

/// One expression, or a run of statements.
#[derive(Clone, Copy)]
pub(super) struct Piece<'t> {
    pub first: Node<'t>,
    pub last: Node<'t>,
    pub is_expression: bool,
    /// Its decisions or its lines.
    pub weight: u32,
    pub checks: u32,
}

impl Piece<'_> {
    pub(super) fn nodes(&self) -> Range<u32> {
        self.first.index()..self.last.indices().end
    }

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.nodes().start < other.nodes().end && other.nodes().start < self.nodes().end
    }

    pub(super) fn extraction(&self) -> Extraction {
        let words: Vec<_> = self
            .first
            .text()
            .split_whitespace()
            .take(OPENING_CHARS)
            .collect();
        let mut opening = words
            .join(" ")
            .replace(|c: char| c.is_control() || c == '`', "'");
        if let Some((cut, _)) = opening.char_indices().nth(OPENING_CHARS) {
            opening.replace_range(cut.., "…");
        }
        Extraction {
            opening,
            span: self.first.span().start..self.last.span().end,
            lines: self.first.line()..=self.last.end_line(),
            is_expression: self.is_expression,
            value: self.weight + 1,
            checks: self.checks,
        }
    }
}

/// The function to be mended. Each list is in source order.
pub(super) struct Subject<'t> {
    pub metric: Metric,
    pub value: u32,
    pub node: Node<'t>,
    marks: Vec<Mark<'t>>,
    jumps: Vec<(Node<'t>, Jump<'t>)>,
    anchors: Vec<Node<'t>>,
}

impl<'t> Subject<'t> {
    pub(super) fn new(outline: &Outline<'t>, unit: usize, metric: Metric) -> Self {
        let (node, function) = (outline.units[unit].node, &outline.units[unit].function);
        let mut owners = FxHashSet::from_iter([unit]);
        let later = outline.units.iter().enumerate().skip(unit + 1);
        for (at, inner) in later.take_while(|(_, inner)| inner.node.index() < node.indices().end) {
            let counts = metric == Metric::Lines && inner.kind == UnitKind::Callback;
            owners.extend((counts && owners.contains(&inner.parent)).then_some(at));
        }
        let (value, marks) = match metric {
            Metric::Complexity => (function.complexity, &outline.decisions),
            Metric::Lines => (function.lines, &outline.lines),
        };
        let marks = within(marks, node.indices(), |mark| mark.node).iter();
        let marks = marks.filter(|mark| owners.contains(&mark.unit));
        let jumps = node.subtree().filter_map(|it| Some((it, Jump::of(it)?)));
        Self {
            metric,
            value,
            node,
            marks: marks.copied().collect(),
            jumps: jumps.collect(),
            anchors: node.subtree().filter(|&it| is_anchor(it)).collect(),
        }
    }

    pub(super) fn marks_in(&self, nodes: Range<u32>) -> &[Mark<'t>] {
        within(&self.marks, nodes, |mark| mark.node)
    }

    fn weight(&self, node: Node) -> u32 {
        self.marks_in(node.indices()).len() as u32
    }

    /// `None` if the code cannot leave its function.
    pub(super) fn piece(
        &self,
        first: Node<'t>,
        last: Node<'t>,
        is_expression: bool,
    ) -> Option<Piece<'t>> {
        let nodes = first.index()..last.indices().end;
        let jumps = within(&self.jumps, nodes.clone(), |jump| jump.0).iter();
        let piece = Piece {
            first,
            last,
            is_expression,
            weight: self.marks_in(nodes.clone()).len() as u32,
            checks: exits::checks(first, last, jumps.map(|jump| jump.1)),
        };
        let anchored = !within(&self.anchors, nodes, |&node| node).is_empty();
        let jumps_out_of_value = is_expression && piece.checks > 0;
        (!anchored && !jumps_out_of_value).then_some(piece)
    }

    fn weighty(&self) -> impl Iterator<Item = Node<'t>> {
        let heavy = |node| self.weight(node) > 0;
        self.node.walk(heavy).filter(move |&node| heavy(node))
    }

    /// Every piece that would make a function of at most `limit`.
    pub(super) fn pieces(&self, limit: u32) -> Vec<Piece<'t>> {
        let mut pieces = Vec::new();
        for node in self.weighty() {
            if node.is(Role::Expression) && node != self.node {
                pieces.extend(self.piece(node, node, true));
            }
            if is_statement(node) {
                pieces.extend(self.runs_from(node, limit));
            }
        }
        pieces.retain(|piece| piece.weight < limit);
        pieces
    }

    /// A run ends where it gains weight, or where its block does.
    fn runs_from(&self, first: Node<'t>, limit: u32) -> impl Iterator<Item = Piece<'t>> {
        let later = |node: Node<'t>| node.later_siblings().find(|&it| is_statement(it));
        let lasts = std::iter::successors(Some(first), move |&node| later(node));
        let ends = lasts.take(LONGEST_RUN);
        let ends = ends.filter(move |&last| self.weight(last) > 0 || later(last).is_none());
        let runs = ends.map_while(move |last| self.piece(first, last, false));
        runs.take_while(move |run| run.weight < limit)
    }

    /// The heaviest statements, short of those that are most of the function.
    pub(super) fn costliest(&self) -> Vec<Share> {
        let parts = self
            .weighty()
            .filter(|&it| it.is(Role::Line) || it.is(Role::Expression));
        let mut parts: Vec<_> = parts.map(|node| (node, self.weight(node))).collect();
        parts.retain(|&(_, weight)| weight * 3 <= self.value * 2);
        parts.sort_by_key(|&(_, weight)| Reverse(weight));
        let mut chosen: Vec<(Node, u32)> = Vec::new();
        for (node, weight) in parts {
            if chosen.len() < COSTLIEST
                && !chosen
                    .iter()
                    .any(|other| other.0.indices().contains(&node.index()))
            {
                chosen.push((node, weight));
            }
        }
        chosen.sort_by_key(|part| part.0.index());
        let share = |(node, value): (Node, u32)| Share {
            lines: node.line()..=node.end_line(),
            value,
        };
        chosen.into_iter().map(share).collect()
    }
}

fn is_statement(node: Node) -> bool {
    let in_block = node.parent().is_some_and(|up| up.is(Role::Block));
    in_block && node.is(Role::Line) && !node.is(Role::Inert) && !node.is(Role::Case)
}

/// A function that is declared in a block may be used anywhere in it.
fn is_anchor(node: Node) -> bool {
    let declares = node.is(Role::Function) || node.is(Role::ClassBody);
    node.is(Role::Anchored) || declares && node.is(Role::Line) && node.child("name").is_some()
}

/// The part of a list in source order that lies among `nodes`.
pub(super) fn within<'l, 't, T>(
    list: &'l [T],
    nodes: Range<u32>,
    node: fn(&T) -> Node<'t>,
) -> &'l [T] {
    let position = |index| list.partition_point(|item| node(item).index() < index);
    &list[position(nodes.start)..position(nodes.end)]
}
