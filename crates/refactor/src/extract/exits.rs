//! The ways in which control leaves the selected statements.

use sprag_syntax::Node;

use super::selection::Selection;
use crate::edit::Splices;
use crate::flow::{BLOCKS, Jump, JumpKind};
use crate::nodes::NodeExt;

/// When one of their blocks has run, so have they.
const BRANCHES: &[&str] = &[
    "if_statement",
    "elif_clause",
    "else_clause",
    "with_statement",
    "case_clause",
    "match_statement",
    "if_expression",
    "match_arm",
    "match_block",
    "match_expression",
    "expression_statement",
    "expression_case",
    "type_case",
    "default_case",
    "expression_switch_statement",
    "type_switch_statement",
    "except_clause",
    "catch_clause",
];
const CONSTANTS: &[&str] = &[
    "None",
    "True",
    "False",
    "null",
    "undefined",
    "nil",
    "true",
    "false",
    "0",
    "1",
    "-1",
    "\"\"",
    "''",
    "[]",
    "Ok(())",
];

/// Jumps that all go to one place, which the caller has to go to in their stead.
pub struct Exit<'t> {
    pub kind: JumpKind,
    pub jumps: Vec<Jump<'t>>,
}

impl<'t> Exit<'t> {
    /// What tells it from the other exits: `return`, `continue` or `break outer`.
    pub fn word(&self) -> &'t str {
        match self.kind {
            JumpKind::Return => "return",
            JumpKind::Break | JumpKind::Continue => self.jumps[0].node.code(),
        }
    }

    /// The statement that the caller makes, unless it needs a value from the new function.
    pub fn statement(&self) -> Option<&'t str> {
        let text = |jump: &Jump<'t>| jump.node.code();
        let first = text(&self.jumps[0]);
        let values = first
            .strip_prefix("return")
            .unwrap_or_default()
            .split(',')
            .map(str::trim);
        let is_constant = values
            .filter(|it| !it.is_empty())
            .all(|it| CONSTANTS.contains(&it));
        let is_same =
            self.kind != JumpKind::Return || self.jumps.iter().all(|it| text(it) == first);
        (is_constant && is_same).then_some(first)
    }
}

pub struct Exits<'t> {
    pub taken: Vec<Exit<'t>>,
    /// Jumps that go where running off the end goes.
    pub free: Vec<Jump<'t>>,
    pub reaches_end: bool,
    /// The caller returns whatever the new function does.
    pub is_tail: bool,
}

/// One place in the new function at which it returns.
#[derive(Clone, Copy)]
pub struct Way<'t> {
    /// `None` at the end.
    pub jump: Option<Jump<'t>>,
    /// An index into [`Exits::taken`].
    pub exit: Option<usize>,
}

impl<'t> Exits<'t> {
    pub fn of(selection: &Selection<'_, 't>) -> Self {
        let (flow, points) = (&selection.host.flow, &selection.points);
        let leaving = flow
            .jumps
            .iter()
            .filter(|it| selection.holds(it.node) && !selection.holds(it.target));
        let leaving = leaving.filter(|it| !returns_error(it.node));
        let (free, others): (Vec<Jump>, Vec<Jump>) =
            leaving.partition(|it| is_free(it, selection.last));
        let taken = by_target(others);
        let reaches_end = flow
            .reach(points.start, points, |_| true)
            .contains(&(points.end - 1));
        let only_returns = taken.iter().all(|it| it.kind == JumpKind::Return);
        let is_tail = match reaches_end || !free.is_empty() {
            true => !taken.is_empty() && ends(selection.last, selection.host.function),
            false => true,
        };
        Self {
            is_tail: is_tail && only_returns,
            taken,
            free,
            reaches_end,
        }
    }

    /// Whether the caller may go on after the call.
    pub fn goes_on(&self) -> bool {
        self.reaches_end || !self.free.is_empty()
    }

    /// The `if`s that the caller needs.
    pub fn checks(&self) -> usize {
        match self.is_tail {
            true => 0,
            false => (self.taken.len() + usize::from(self.goes_on())).saturating_sub(1),
        }
    }

    /// Whether the caller has to be given a value to return.
    pub fn passes_value(&self) -> bool {
        self.taken.iter().any(|it| it.statement().is_none())
    }

    /// Those that have to be written or rewritten.
    pub fn ways(&self) -> Vec<Way<'t>> {
        let of_exit = |(at, exit): (usize, &Exit<'t>)| {
            Vec::from_iter(exit.jumps.iter().map(|&it| Way {
                jump: Some(it),
                exit: Some(at),
            }))
        };
        let free = self
            .free
            .iter()
            .map(|&it| Some(it))
            .chain(self.reaches_end.then_some(None));
        let all = self.taken.iter().enumerate().flat_map(of_exit);
        all.chain(free.map(|jump| Way { jump, exit: None }))
            .filter(|_| !self.is_tail)
            .collect()
    }

    /// What `way` returns, if the caller has to be given it.
    pub fn value(&self, way: Way<'t>) -> Option<Node<'t>> {
        let exit = &self.taken[way.exit?];
        way.jump?
            .node
            .first()
            .filter(|_| exit.statement().is_none())
    }

    /// Puts `before` and `after` round the value of a jump, or in its place if it has none to pass.
    pub fn rewrite(&self, way: Way<'t>, before: &str, after: &str, changes: &mut Splices) {
        let Some(jump) = way.jump else { return };
        let whole = jump.node.bytes();
        let end = whole.start + jump.node.code().len();
        match self.value(way).map(NodeExt::bytes) {
            Some(value) => {
                changes.replace(whole.start..value.start, before);
                changes.insert(value.end, after);
            }
            None => changes.replace(whole.start..end, [before, after].concat().trim_end()),
        }
    }
}

/// Rust's `return Err(…)`, which the caller passes on with `?`.
pub fn returns_error(node: Node) -> bool {
    node.kind() == "return_expression"
        && node
            .first()
            .is_some_and(|it| it.text_of("function") == "Err")
}

fn is_free(jump: &Jump, last: Node) -> bool {
    let is_plain = match jump.kind {
        JumpKind::Return => jump.node.first().is_none(),
        JumpKind::Continue => true,
        JumpKind::Break => false,
    };
    is_plain && ends(last, jump.target)
}

/// Whether the body of a function or a loop has run to its end when `last` has.
pub fn ends(last: Node, owner: Node) -> bool {
    let ends_holder = |node: Node| match node.parent() {
        Some(holder) if holder != owner => is_last_of(node, holder),
        _ => node.field() == "body",
    };
    last.outward()
        .take_while(|&it| it != owner)
        .all(ends_holder)
}

fn is_last_of(node: Node, holder: Node) -> bool {
    match node.place() {
        ("switch_case" | "switch_default", _)
        | (_, "condition")
        | ("match_expression", "value") => false,
        ("try_statement", "body") => !holder.has("else_clause"),
        ("try_statement", _) | ("block", "alternative") => true,
        (kind, _) if BLOCKS.contains(&kind) => node.next_named().is_none(),
        (kind, _) => BRANCHES.contains(&kind),
    }
}

fn by_target(jumps: Vec<Jump<'_>>) -> Vec<Exit<'_>> {
    let mut taken: Vec<Exit> = Vec::new();
    for jump in jumps {
        match taken
            .iter_mut()
            .find(|it| it.kind == jump.kind && it.jumps[0].target == jump.target)
        {
            Some(exit) => exit.jumps.push(jump),
            None => taken.push(Exit {
                kind: jump.kind,
                jumps: vec![jump],
            }),
        }
    }
    taken
}
