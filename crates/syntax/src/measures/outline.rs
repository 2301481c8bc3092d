//! Where each decision and each logical line of a file stands, and whose it is.

use std::ops::Range;

use sprag_grammars::roles::Role;

use super::tokens::Tokens;
use super::{Function, Measures, copies, shape, signs, silencers, types, walk};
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

impl<'t> Unit<'t> {
    pub fn is_named(&self) -> bool {
        self.kind == UnitKind::Function
    }

    pub fn body(&self) -> Option<Node<'t>> {
        self.node.child("body").filter(|_| !self.function.top_level)
    }

    /// The name that it declares, or that of the variable or member that it is given to.
    pub fn name_node(&self) -> Option<Node<'t>> {
        let holder = self.node.parent().filter(|it| it.is(Role::Scope));
        self.node.child("name").or_else(|| holder?.child("name"))
    }

    /// The last part of its name.
    pub fn own_name(&self) -> &str {
        let name = &self.function.name;
        name.rsplit(['.', ':']).next().unwrap_or(name)
    }

    /// Whether it is a function of which no trait or decorator dictates the signature.
    pub fn has_own_signature(&self) -> bool {
        let mut around = self.node.ancestors().take(2);
        let is_dictated = |it: Node| it.is(Role::Extension) && it.child("trait").is_some();
        let marks = self.node.parent().into_iter().flat_map(Node::children);
        let mut marks = marks.take_while(|it| it.kind() == "decorator");
        self.is_named()
            && !around.any(is_dictated)
            && marks.all(|it| matches!(it.text(), "@staticmethod" | "@classmethod"))
    }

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

    /// The line on which each logical line of production code starts, sorted.
    pub fn logical_lines(&self) -> Vec<u32> {
        let marks = self.lines.iter();
        let marks = marks.filter(|mark| !self.units[mark.unit].function.test_only);
        marks.map(|mark| mark.node.line()).collect()
    }

    pub(super) fn unit_of(&self, function: &Function) -> Option<usize> {
        let mut all = self.units.iter().map(|unit| &unit.function);
        all.position(|it| it.span == function.span && it.name == function.name)
    }

    /// The innermost unit that holds `node`.
    pub(super) fn unit_around(&self, node: Node) -> usize {
        let started = self
            .units
            .partition_point(|it| it.node.index() <= node.index());
        let mut at = started.saturating_sub(1);
        while at > 0 && self.units[at].function.span.end <= node.span().start {
            at = self.units[at].parent;
        }
        at
    }

    /// The logical lines that start among these nodes.
    pub(super) fn lines_among(&self, nodes: Range<u32>) -> usize {
        let before = |index| self.lines.partition_point(|it| it.node.index() < index);
        before(nodes.end) - before(nodes.start)
    }

    pub(super) fn into_measures(mut self) -> Measures {
        let tokens = Tokens::of(self.units[0].node.tree());
        shape::measure(&mut self, &tokens);
        signs::classify(&mut self, &tokens);
        let is_generated = signs::is_generated(&tokens);
        let passages = match is_generated {
            true => Vec::new(),
            false => copies::passages(&self, &tokens),
        };
        let signs = signs::all(&self, &tokens);
        let has_doubtful_tests = signs::has_doubtful_tests(&self, &tokens, &signs);
        let in_production = |mark: &&Mark| !self.units[mark.unit].function.test_only;
        let lines = self.lines.iter().filter(in_production).count() as u32;
        let unmeasured = self.units[0].node.tree().unmeasured();
        let (types, silencers) = (types::parts(&self), silencers::all(&self));
        let listed = self.units.into_iter().filter(Unit::is_listed);
        let mut functions = Vec::from_iter(listed.map(|unit| unit.function));
        functions.shrink_to_fit();
        Measures {
            lines,
            functions,
            unparsed: self.unparsed,
            types,
            silencers,
            signs,
            passages,
            is_generated,
            has_doubtful_tests,
            unmeasured,
        }
    }
}
