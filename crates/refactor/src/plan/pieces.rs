//! The runs of statements that could leave a function, and which of them is best.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use sprag_syntax::measures::advice::Metric;
use sprag_syntax::measures::{Function, Outline};
use sprag_syntax::{Node, Tree};

use super::draft::{Draft, Scale, Step, count_between, nodes_in};
use crate::edit::reparsed;
use crate::extract::{self, Host, Request, Selection, Signature, is_statement};
use crate::flow::is_closure;
use crate::nodes::NodeExt;
use crate::refusal::{Refusal, Result, require};

/// No step of a function is longer, and the search stays linear.
const LONGEST_RUN: usize = 40;
/// Of the pieces that are enough, and of the others.
const MOST_TRIED: usize = 120;
const MOST_OUTPUTS: usize = 3;
/// Fewer logical lines do not deserve a name.
const FEWEST_LINES: u32 = 2;
const OPENING_CHARS: usize = 48;

#[derive(Clone, Copy)]
struct Piece<'t> {
    first: Node<'t>,
    last: Node<'t>,
    /// Its decisions or its logical lines.
    weight: u32,
    cost: u32,
}

/// An extraction that has been worked out.
pub(super) struct Cut {
    /// The smaller, the better.
    pub rank: (u32, u32),
    pub is_method: bool,
    pub step: Step,
    text: String,
}

/// Lines that would do, although no command can take them.
pub struct ByHand {
    pub first: u32,
    pub last: u32,
    /// "takes … and gives back …".
    pub signature: String,
    pub cause: Refusal,
}

pub(super) struct Search<'d, 's> {
    pub draft: &'d Draft<'s>,
    pub metric: Metric,
    /// By how much the function has to shrink.
    pub excess: u32,
    pub prefers_function: bool,
}

#[derive(Default)]
pub(super) struct Found {
    /// Best first.
    pub cuts: Vec<Cut>,
    pub by_hand: Option<((u32, u32), ByHand)>,
}

impl Cut {
    pub fn tree(&self, draft: &Draft) -> Option<Tree> {
        reparsed(&draft.tree, &self.text).ok()
    }
}

impl<'d> Search<'d, '_> {
    pub fn run(&self, outline: &Outline, functions: &[&Function]) -> Found {
        let scale = self.draft.scale(&self.draft.tree, outline);
        let mut pieces = Vec::from_iter(
            functions
                .iter()
                .flat_map(|it| self.pieces(outline, it, &scale)),
        );
        pieces.sort_by_key(|it| (Reverse(self.saving(it, 0).min(self.excess)), it.cost));
        let (enough, others): (Vec<_>, Vec<_>) = pieces
            .into_iter()
            .partition(|it| self.saving(it, 0) >= self.excess);
        let (mut found, mut hosts) = (Found::default(), FxHashMap::default());
        for piece in enough
            .iter()
            .take(MOST_TRIED)
            .chain(others.iter().take(MOST_TRIED))
        {
            let at_best = (
                self.excess.saturating_sub(self.saving(piece, 0)),
                piece.cost,
            );
            if found.cuts.iter().filter(|it| it.rank <= at_best).count() > 2 {
                break;
            }
            let around = piece
                .first
                .ancestors()
                .find(|&it| is_closure(it))
                .map(Node::index);
            if let Ok(host) = hosts
                .entry(around)
                .or_insert_with(|| Host::around(piece.first))
            {
                self.weigh(host, piece, &mut found);
            }
        }
        found.cuts.sort_by_key(|it| it.rank);
        found
    }

    fn saving(&self, piece: &Piece, checks: u32) -> u32 {
        piece.weight.saturating_sub(match self.metric {
            Metric::Complexity => checks,
            Metric::Lines => 2 + 2 * checks,
        })
    }

    /// Those that make a function within the bounds, and hold no function that is beyond them.
    fn pieces(&self, outline: &Outline, function: &Function, scale: &Scale) -> Vec<Piece<'d>> {
        let bounds = self.draft.bounds;
        let decisions = Vec::from_iter(outline.decisions(function).iter().map(|it| it.line));
        let is_over =
            |it: &&Function| it.complexity > bounds.complexity || it.lines > bounds.function_lines;
        let debts = Vec::from_iter(outline.functions().filter(is_over).map(|it| it.line));
        let piece = |first: Node<'d>, last: Node<'d>| {
            let (from, to) = (first.line(), last.end_line());
            let (branches, lines) = (count_between(&decisions, from, to), scale.logical(from, to));
            let fits = branches < bounds.complexity
                && lines + 4 <= bounds.function_lines
                && !debts.iter().any(|it| (from..=to).contains(it));
            let weight = if self.metric == Metric::Complexity {
                branches
            } else {
                lines
            };
            fits.then(|| {
                (
                    lines,
                    Piece {
                        first,
                        last,
                        weight,
                        cost: scale.cost(from, to) + 12 * 4u32.saturating_sub(lines),
                    },
                )
            })
        };
        let runs = |first: Node<'d>| {
            let lasts = std::iter::successors(Some(first), |it| it.next_named()).take(LONGEST_RUN);
            lasts.map_while(move |last| piece(first, last))
        };
        let all = nodes_in(&self.draft.tree, function)
            .filter(|&it| is_statement(it))
            .flat_map(runs);
        all.filter(|(lines, it)| *lines >= FEWEST_LINES && self.saving(it, 0) > 0)
            .map(|it| it.1)
            .collect()
    }

    fn weigh(&self, host: &Host<'d>, piece: &Piece<'d>, found: &mut Found) {
        let run = std::iter::successors(Some(piece.first), |it| it.next_named());
        let statements = run
            .take_while(|it| it.index() <= piece.last.index())
            .collect();
        let tree = &self.draft.tree;
        let first = tree.line_at(piece.first.start_with_comments() as u32);
        let Ok(selection) = Selection::new(host, statements, first) else {
            return;
        };
        for as_function in self
            .prefers_function
            .then_some(true)
            .into_iter()
            .chain([false])
        {
            let signature = extract::signature(&selection, as_function);
            let Some(rank) = self.rank(piece, &signature) else {
                return;
            };
            match self.cut(&signature, first, as_function, rank) {
                Ok(cut) => return found.cuts.push(cut),
                Err(cause)
                    if signature.check().is_ok()
                        && found.by_hand.as_ref().is_none_or(|it| rank < it.0) =>
                {
                    let by_hand = ByHand {
                        first,
                        last: piece.last.end_line(),
                        signature: signature.describe(),
                        cause,
                    };
                    found.by_hand = Some((rank, by_hand));
                }
                Err(_) => {}
            }
        }
    }

    /// `None` if the piece saves nothing, or needs too much.
    fn rank(&self, piece: &Piece, signature: &Signature) -> Option<(u32, u32)> {
        let (inputs, outputs, checks) = (
            signature.inputs.len(),
            signature.outputs.len(),
            signature.exits.checks(),
        );
        let saving = self.saving(piece, checks as u32);
        let clutter = 4 * inputs + 12 * inputs.saturating_sub(3) + 12 * outputs + 30 * checks;
        let is_sound = saving > 0
            && outputs <= MOST_OUTPUTS
            && inputs <= self.draft.bounds.parameters + 1
            && !is_untidy(signature);
        is_sound.then(|| {
            (
                self.excess.saturating_sub(saving),
                piece.cost + clutter as u32,
            )
        })
    }

    fn cut(
        &self,
        signature: &Signature,
        first: u32,
        as_function: bool,
        rank: (u32, u32),
    ) -> Result<Cut> {
        let (draft, selection, name) = (self.draft, signature.selection, &self.draft.next_name());
        let request = Request {
            side: draft.side,
            path: draft.path,
            tree: &draft.tree,
            trees: &draft.trees,
            name,
            as_function,
        };
        let rewrite = extract::write(request, signature)?;
        require!(
            rewrite.parameters <= draft.bounds.parameters,
            "the new function would have {} parameters",
            rewrite.parameters
        );
        require!(
            !rewrite.is_method || draft.spare_methods > 0,
            "the type has no room for another method"
        );
        let place = format!(
            "{}:{first}-{}",
            Draft::argument(draft.path),
            selection.last.end_line()
        );
        let usual = || {
            extract::write(
                Request {
                    as_function: false,
                    ..request
                },
                &extract::signature(selection, false),
            )
        };
        let needs_flag = as_function && !usual().is_ok_and(|it| it.call == rewrite.call);
        let arguments = ["extract", &place, "--name", name]
            .into_iter()
            .chain(needs_flag.then_some("--function"));
        Ok(Cut {
            rank,
            is_method: rewrite.is_method,
            step: Step {
                arguments: arguments.map(str::to_owned).collect(),
                note: format!("from `{}`{}", opening(selection.first), place_of(selection)),
            },
            text: rewrite.apply(draft.tree.text(), selection.bytes.clone()),
        })
    }
}

fn opening(statement: Node) -> String {
    let line = statement.text().lines().next().unwrap_or_default();
    let mut opening = line.replace(|it: char| it.is_control() || it == '`', "'");
    if let Some((cut, _)) = opening.char_indices().nth(OPENING_CHARS) {
        opening.replace_range(cut.., "…");
    }
    opening
}

/// " in `name`", by the nearest function that has one.
fn place_of(selection: &Selection) -> String {
    let name = selection
        .host
        .function
        .outward()
        .find_map(|it| it.child("name"));
    name.map(|it| format!(" in `{}`", opening(it)))
        .unwrap_or_default()
}

/// Safe, but no gain, or something that a linter would stop.
fn is_untidy(signature: &Signature) -> bool {
    let (selection, host) = (signature.selection, signature.selection.host);
    let is_whole_body = host.body.named_children().all(|it| selection.holds(it));
    let is_stray = |it: Node| {
        it.code() == "raise"
            && !it
                .enclosing(&["except_clause"])
                .is_some_and(|up| selection.holds(up))
    };
    let is_read = |variable: usize| {
        let mut mentions = host.bindings.mentions_of(variable);
        signature.outputs.contains(&variable)
            || mentions.any(|it| it.access.reads() && selection.holds(it.node))
    };
    let is_used_elsewhere = |variable: usize| {
        host.bindings
            .mentions_of(variable)
            .any(|it| it.access.reads())
    };
    let has_idle_store = signature
        .shared
        .iter()
        .any(|&it| !is_read(it) && is_used_elsewhere(it));
    is_whole_body
        || has_idle_store
        || selection
            .own_nodes()
            .filter(|it| it.kind() == "raise_statement")
            .any(is_stray)
}
