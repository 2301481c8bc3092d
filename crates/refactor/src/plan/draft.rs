//! A file as the commands so far would leave it.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use sprag_graph::Side;
use sprag_syntax::measures::{Function, Outline};
use sprag_syntax::{Measures, Node, Tree};

use crate::moving::Users;
use crate::trees::Trees;

/// What new code has to keep to.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub complexity: u32,
    pub function_lines: u32,
    pub file_lines: u32,
    pub parameters: usize,
}

/// A command, in which words such as `NAME_1` hold the place of names.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// The words after `sprag`.
    pub arguments: Vec<String>,
    /// What it takes out, for whoever chooses the name.
    pub note: String,
}

pub struct Draft<'s> {
    pub(super) side: &'s Side<'s>,
    pub(super) path: &'s str,
    pub(super) bounds: Bounds,
    pub(super) tree: Arc<Tree>,
    pub(super) trees: Trees,
    pub(super) users: Users,
    /// The lines that the file had before the change, trimmed.
    old_lines: FxHashSet<&'s str>,
    /// The placeholders given out, those of earlier drafts included.
    pub names: u32,
    pub steps: Vec<Step>,
    /// How many more methods the file's types may get.
    pub spare_methods: u32,
    pub new_methods: u32,
}

/// What the lines of a file weigh, as sums from its start.
pub(super) struct Scale {
    /// The line of each logical line, sorted.
    logical: Vec<u32>,
    /// For each line, how many up to it are old.
    old: Vec<u32>,
}

impl<'s> Draft<'s> {
    /// `None` if the file cannot be edited. `old_text` is the file before the change.
    pub fn of(
        side: &'s Side<'s>,
        path: &'s str,
        old_text: &'s str,
        bounds: Bounds,
    ) -> Option<Self> {
        let source = crate::edit::Source::read(side, path).ok()?;
        let is_plain =
            std::str::from_utf8(&source.bytes).is_ok() && !path.contains(char::is_control);
        is_plain.then(|| Self {
            side,
            path,
            bounds,
            tree: source.tree,
            trees: Trees::default(),
            users: Users::default(),
            old_lines: old_text.lines().map(str::trim).collect(),
            names: 0,
            steps: Vec::new(),
            spare_methods: u32::MAX,
            new_methods: 0,
        })
    }

    pub fn measures(&self) -> Measures {
        Measures::of(&self.tree)
    }

    pub(super) fn next_name(&self) -> String {
        format!("NAME_{}", self.names + 1)
    }

    /// So that a command does not take it for an option.
    pub(super) fn argument(path: &str) -> String {
        [if path.starts_with('-') { "./" } else { "" }, path].concat()
    }

    pub(super) fn record(&mut self, tree: Tree, step: Step) {
        self.tree = tree.into();
        self.names += 1;
        self.steps.push(step);
    }

    pub(super) fn scale(&self, tree: &Tree, outline: &Outline) -> Scale {
        let lines = tree
            .text()
            .lines()
            .map(|it| u32::from(self.old_lines.contains(it.trim())));
        let sums = lines.scan(0, |sum, it| {
            *sum += it;
            Some(*sum)
        });
        Scale {
            logical: outline.logical_lines(),
            old: std::iter::once(0).chain(sums).collect(),
        }
    }
}

impl Scale {
    pub fn logical(&self, first: u32, last: u32) -> u32 {
        count_between(&self.logical, first, last)
    }

    /// What it costs a reader to see these lines move: a line of the change itself costs little.
    pub fn cost(&self, first: u32, last: u32) -> u32 {
        let up_to = |line: u32| {
            self.old
                .get(line as usize)
                .or(self.old.last())
                .copied()
                .unwrap_or(0)
        };
        (last + 1 - first) + 3 * (up_to(last) - up_to(first - 1))
    }
}

pub(super) fn count_between(sorted: &[u32], first: u32, last: u32) -> u32 {
    (sorted.partition_point(|&it| it <= last) - sorted.partition_point(|&it| it < first)) as u32
}

/// Finds a function again after lines have moved.
#[derive(Clone, PartialEq)]
pub struct Identity {
    name: String,
    /// Among those of its name.
    ordinal: usize,
    twins: usize,
}

impl Identity {
    pub fn of(function: &Function, measures: &Measures) -> Self {
        let twins = || {
            measures
                .functions
                .iter()
                .filter(|it| it.name == function.name)
        };
        Self {
            name: function.name.clone(),
            ordinal: twins().take_while(|it| it.span != function.span).count(),
            twins: twins().count(),
        }
    }

    pub fn find<'f>(
        &self,
        functions: impl IntoIterator<Item = &'f Function>,
    ) -> Option<&'f Function> {
        let twins = Vec::from_iter(functions.into_iter().filter(|it| it.name == self.name));
        twins
            .get(self.ordinal)
            .copied()
            .filter(|_| twins.len() == self.twins)
    }
}

pub(super) fn nodes_in<'t>(
    tree: &'t Tree,
    function: &Function,
) -> impl Iterator<Item = Node<'t>> + use<'t> {
    let (start, end) = (function.span.start, function.span.end);
    let nodes = tree
        .root()
        .walk(move |it| it.span().start < end && start < it.span().end);
    nodes.filter(move |it| start < it.span().start && it.span().end <= end)
}
