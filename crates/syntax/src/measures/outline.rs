//! Where each decision and each logical line of a file stands, and whose it is.

use super::{Function, Measures, silencers, types, walk};
use crate::{Node, Tree};

/// One point of complexity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decision {
    pub line: u32,
    pub label: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum UnitKind {
    Function,
    /// A function with no name of its own, whose lines also count for the one around it.
    Callback,
    /// Code outside any function that is always listed.
    Initializer,
    /// Code outside any function that is listed if it holds a decision.
    Body,
}

/// A piece of code that is measured on its own. The first is the file's top level.
pub(super) struct Unit<'t> {
    pub node: Node<'t>,
    pub kind: UnitKind,
    pub parent: usize,
    pub function: Function,
}

impl Unit<'_> {
    fn is_listed(&self) -> bool {
        self.kind != UnitKind::Body || self.function.complexity > 1
    }
}

/// A node of interest, with the unit that it counts for.
#[derive(Clone, Copy)]
pub(super) struct Mark<'t> {
    pub node: Node<'t>,
    pub unit: usize,
    pub label: &'static str,
}

pub struct Outline<'t> {
    pub(super) units: Vec<Unit<'t>>,
    /// In source order.
    pub(super) decisions: Vec<Mark<'t>>,
    /// In source order.
    pub(super) lines: Vec<Mark<'t>>,
    /// What may be a type, a member or a silencer, outside test code and in source order.
    pub(super) notes: Vec<Mark<'t>>,
    pub(super) unparsed: Vec<u32>,
}

impl<'t> Outline<'t> {
    pub fn of(tree: &'t Tree) -> Self {
        let mut outline = walk::walk(tree);
        outline.decisions.sort_by_key(|mark| mark.node.index());
        outline.add_up();
        outline
    }

    fn add_up(&mut self) {
        for mark in &self.decisions {
            self.units[mark.unit].function.complexity += 1;
        }
        for mark in &self.lines {
            self.units[mark.unit].function.lines += 1;
        }
        for at in (1..self.units.len()).rev() {
            let unit = &mut self.units[at];
            let (parent, lines) = (unit.parent, unit.function.lines);
            unit.function.lines = lines.max(1);
            if unit.kind == UnitKind::Callback {
                self.units[parent].function.lines += lines;
            }
        }
        if let Some(first) = self.decisions.iter().find(|mark| mark.unit == 0) {
            self.units[0].function.line = first.node.line();
        }
    }

    pub fn functions(&self) -> impl Iterator<Item = &Function> {
        let listed = self.units.iter().filter(|unit| unit.is_listed());
        listed.map(|unit| &unit.function)
    }

    /// The decisions of one of this file's functions, in source order.
    pub fn decisions(&self, function: &Function) -> Vec<Decision> {
        let unit = self.unit_of(function);
        let marks = self.decisions.iter().filter(|it| Some(it.unit) == unit);
        let decision = |mark: &Mark| Decision {
            line: mark.node.line(),
            label: mark.label,
        };
        marks.map(decision).collect()
    }

    pub(super) fn unit_of(&self, function: &Function) -> Option<usize> {
        let mut all = self.units.iter().map(|unit| &unit.function);
        all.position(|it| it.span == function.span && it.name == function.name)
    }

    pub(super) fn into_measures(self) -> Measures {
        let in_production = |mark: &&Mark| !self.units[mark.unit].function.test_only;
        let lines = self.lines.iter().filter(in_production).count() as u32;
        let unmeasured = self.units[0].node.tree().unmeasured();
        let (types, silencers) = (types::parts(&self), silencers::all(&self));
        let listed = self.units.into_iter().filter(Unit::is_listed);
        Measures {
            lines,
            functions: listed.map(|unit| unit.function).collect(),
            unparsed: self.unparsed,
            types,
            silencers,
            unmeasured,
        }
    }
}
