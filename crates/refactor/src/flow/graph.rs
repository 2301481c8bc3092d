//! The paths through one function, and what they do to its variables.

use std::ops::Range;

use rustc_hash::FxHashMap;
use sprag_syntax::Node;

use super::shape::JumpKind;
use crate::bindings::Access;

/// A moment in the function. Those of one statement have consecutive numbers.
#[derive(Default)]
pub struct Point {
    pub event: Option<(usize, Access)>,
    pub next: Vec<usize>,
    /// Where an exception that is raised here goes.
    pub handler: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Jump<'t> {
    pub node: Node<'t>,
    pub kind: JumpKind,
    pub point: usize,
    /// The function, loop, switch or label that it ends or goes on with.
    pub target: Node<'t>,
}

#[derive(Default)]
pub struct Flow<'t> {
    /// The first is the function's entry.
    pub points: Vec<Point>,
    pub jumps: Vec<Jump<'t>>,
    /// The points of each statement by its node's index, from just before it to just after it.
    pub statements: FxHashMap<u32, Range<usize>>,
}

impl Flow<'_> {
    pub fn everywhere(&self) -> Range<usize> {
        0..self.points.len()
    }

    /// The points `within` that control can come to from `start`. It passes only those that `passes`.
    pub fn reach(
        &self,
        start: usize,
        within: &Range<usize>,
        passes: impl Fn(&Point) -> bool,
    ) -> Vec<usize> {
        let mut seen = vec![false; within.len()];
        let (mut pending, mut reached) = (vec![start], Vec::new());
        while let Some(at) = pending.pop() {
            if !within.contains(&at) || std::mem::replace(&mut seen[at - within.start], true) {
                continue;
            }
            reached.push(at);
            let point = &self.points[at];
            if passes(point) {
                pending.extend(point.next.iter().chain(&point.handler));
            }
        }
        reached
    }

    /// The points that see the value which `variable` has at `start`.
    pub fn keeping(&self, variable: usize, start: usize, within: &Range<usize>) -> Vec<usize> {
        self.reach(start, within, |point| {
            point.event != Some((variable, Access::Write))
        })
    }

    /// Whether the value that `variable` has at `start` may be read.
    pub fn is_live(&self, variable: usize, start: usize, within: &Range<usize>) -> bool {
        let reads = |&at: &usize| {
            self.points[at]
                .event
                .is_some_and(|it| it.0 == variable && it.1.reads())
        };
        self.keeping(variable, start, within).iter().any(reads)
    }

    /// Whether `variable` has a value on every path to `point`.
    pub fn is_set(&self, variable: usize, point: usize) -> bool {
        let unsets = |&at: &usize| {
            let event = self.points[at].event;
            at == 0
                || event.is_some_and(|it| {
                    it.0 == variable && matches!(it.1, Access::Delete | Access::Declare)
                })
        };
        let mut starts = self.everywhere().filter(unsets);
        !starts.any(|start| {
            self.keeping(variable, start, &self.everywhere())
                .contains(&point)
        })
    }
}
