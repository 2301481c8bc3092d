//! The one pass over a file that finds its units, decisions and logical lines.

use sprag_grammars::roles::{Role, Table};

use super::macros::{self, Meaning};
use super::outline::{Mark, Outline, Unit, UnitKind};
use super::{Function, cases, cfg, naming, size};
use crate::tree::Roles;
use crate::{Node, Tree};

const UNITS: Roles = Roles::of(&[
    Role::Function,
    Role::Closure,
    Role::Initializer,
    Role::ClassBody,
]);
const NOTED: Roles = Roles::of(&[
    Role::Type,
    Role::Extension,
    Role::Alias,
    Role::Member,
    Role::Positional,
    Role::Target,
    Role::Promotion,
    Role::Directive,
]);
const SKIPPABLE: Roles = Roles::of(&[Role::Inert, Role::Attribute, Role::Docstring]);
const REGIONS: Roles = Roles::of(&[
    Role::Muted,
    Role::Outside,
    Role::Arms,
    Role::MacroToken,
    Role::Guarded,
    Role::Import,
]);

/// What holds for the nodes before the index `end`.
#[derive(Clone, Copy, Default)]
struct Region {
    end: u32,
    unit: usize,
    /// The open logical line, as an index into `Walker::words`.
    line: usize,
    muted: bool,
    damaged: bool,
    weightless: bool,
    test_only: bool,
}

struct Walker<'t> {
    table: &'static Table,
    outline: Outline<'t>,
    here: Region,
    /// The regions around this one, each with the arms to be scored on coming back to it.
    around: Vec<(Region, Option<Node<'t>>)>,
    /// The names and literals so far on each logical line.
    words: Vec<u32>,
}

pub(super) fn walk(tree: &Tree) -> Outline<'_> {
    let root = tree.root();
    let mut walker = Walker {
        table: tree.language().roles(),
        outline: Outline {
            units: Vec::new(),
            decisions: Vec::new(),
            lines: Vec::new(),
            notes: Vec::new(),
            unparsed: Vec::new(),
        },
        here: Region::default(),
        around: Vec::new(),
        words: vec![0],
    };
    walker.here.end = u32::MAX;
    walker.open_unit(root, root, UnitKind::Body, naming::TOP_LEVEL.to_owned());
    let mut index = 0;
    while index < root.indices().end {
        index = walker.visit(tree.node(index));
        walker.leave_regions(index);
    }
    walker.outline
}

impl<'t> Walker<'t> {
    /// Returns the index of the next node to visit.
    fn visit(&mut self, node: Node<'t>) -> u32 {
        let roles = Roles::at(node);
        if roles.overlaps(NOTED) {
            self.note(node);
        }
        if roles.overlaps(SKIPPABLE) && self.skips(node, roles) {
            return node.indices().end;
        }
        if roles.overlaps(UNITS) {
            self.visit_unit(node, roles);
        }
        if roles.overlaps(REGIONS) {
            self.visit_region(node, roles);
        }
        self.count_decision(node, roles);
        self.count_size(node, roles);
        node.index() + 1
    }

    fn note(&mut self, node: Node<'t>) {
        let (unit, label) = (self.here.unit, "");
        let mark = (!self.here.test_only).then_some(Mark { node, unit, label });
        self.outline.notes.extend(mark);
    }

    fn count_decision(&mut self, node: Node<'t>, roles: Roles) {
        if node.tree().has_errors() {
            self.visit_damage(node);
        }
        if let Some(label) = roles.decision(self.table)
            && !cases::is_free(node, roles)
        {
            self.decide(node, label);
        }
    }

    fn skips(&mut self, node: Node<'t>, roles: Roles) -> bool {
        if roles.has(Role::Attribute)
            && let Some(last) = cfg::reserved_for_tests(node)
        {
            self.enter(last).test_only = true;
        }
        !roles.has(Role::Docstring) || size::is_docstring(node)
    }

    fn visit_unit(&mut self, node: Node<'t>, roles: Roles) {
        let outer = &self.outline.units[self.here.unit];
        let counted_by_outer = !outer.function.top_level && !self.here.muted;
        let kind = if roles.has(Role::ClassBody) {
            UnitKind::Body
        } else if roles.has(Role::Closure) && counted_by_outer {
            return;
        } else if !roles.has(Role::Function) && !roles.has(Role::Closure) {
            UnitKind::Initializer
        } else if naming::is_anonymous(node) {
            UnitKind::Callback
        } else {
            UnitKind::Function
        };
        self.open_unit(node, node, kind, naming::qualified(node, outer));
    }

    fn open_unit(&mut self, node: Node<'t>, last: Node<'t>, kind: UnitKind, name: String) {
        let function = Function {
            name,
            line: naming::start(node).line(),
            end_line: last.end_line(),
            span: node.span().start..last.span().end,
            complexity: 1,
            test_only: self.here.test_only,
            top_level: matches!(kind, UnitKind::Initializer | UnitKind::Body),
            ..Function::default()
        };
        let (parent, unit) = (self.here.unit, self.outline.units.len());
        self.outline.units.push(Unit {
            node,
            kind,
            parent,
            function,
        });
        let region = self.enter(last);
        (region.unit, region.muted) = (unit, false);
    }

    fn visit_region(&mut self, node: Node<'t>, roles: Roles) {
        if roles.has(Role::MacroToken) {
            self.visit_macro_token(node);
        } else if roles.has(Role::Arms) {
            self.enter_arms(node);
        } else if roles.has(Role::Guarded) {
            self.enter(node).test_only |= cfg::is_behind_test_condition(node);
        } else if roles.has(Role::Import) {
            self.enter(node).weightless = true;
        } else if roles.has(Role::Muted) {
            self.enter(node).muted = true;
        } else {
            self.enter(node).unit = self.outline.units[self.here.unit].parent;
        }
    }

    fn visit_macro_token(&mut self, token: Node<'t>) {
        match macros::meaning(token) {
            Some(Meaning::Decision(label)) => self.decide(token, label),
            Some(Meaning::Match { arms }) => self.enter_arms(arms),
            Some(Meaning::TestOnly { last }) => self.enter(last).test_only = true,
            Some(Meaning::Function { name, body }) => {
                let outer = &self.outline.units[self.here.unit];
                let name = naming::within(outer, token, Some(name.text().to_owned()));
                self.open_unit(token, body, UnitKind::Function, name);
            }
            None => {}
        }
    }

    /// Where the parse broke, a keyword is left bare or is taken for a name.
    fn visit_damage(&mut self, node: Node<'t>) {
        if node.symbol().is_error {
            self.enter(node).damaged = true;
        }
        let bare = !node.is_named() && node.parent().is_some_and(|up| up.symbol().is_error);
        if bare || node.kind() == "identifier" && !node.is(Role::MacroToken) {
            let mut words = self.table.branch_words.iter();
            if let Some(word) = words.find(|word| **word == node.text()) {
                self.decide(node, word);
            }
        }
    }

    fn decide(&mut self, node: Node<'t>, label: &'static str) {
        let Some(unit) = self.owner().filter(|_| !self.here.muted) else {
            return;
        };
        if unit == 0 && self.here.damaged {
            self.outline.unparsed.push(node.line());
        } else {
            self.outline.decisions.push(Mark { node, unit, label });
        }
    }

    /// The unit that code here counts for: none if it is test code in a production unit.
    fn owner(&self) -> Option<usize> {
        let unit = self.here.unit;
        (!self.here.test_only || self.outline.units[unit].function.test_only).then_some(unit)
    }

    fn count_size(&mut self, node: Node<'t>, roles: Roles) {
        if self.here.weightless {
            return;
        }
        if size::starts_line(node, roles) {
            self.enter(node).line = self.words.len();
            self.words.push(0);
            self.add_line(node);
        }
        if size::is_word(node, roles) {
            self.words[self.here.line] += 1;
            if size::wraps_at(self.words[self.here.line]) {
                self.add_line(node);
            }
        }
    }

    fn add_line(&mut self, node: Node<'t>) {
        let label = "";
        let mark = self.owner().map(|unit| Mark { node, unit, label });
        self.outline.lines.extend(mark);
    }

    /// Starts a region that lasts to the end of `last`.
    fn enter(&mut self, last: Node) -> &mut Region {
        self.around.push((self.here, None));
        self.here.end = last.indices().end.min(self.here.end);
        &mut self.here
    }

    fn enter_arms(&mut self, arms: Node<'t>) {
        self.around.push((self.here, Some(arms)));
        self.here.end = arms.indices().end.min(self.here.end);
    }

    fn leave_regions(&mut self, index: u32) {
        while index >= self.here.end
            && let Some((outer, arms)) = self.around.pop()
        {
            self.here = outer;
            if let Some(arms) = arms {
                let last = self.outline.decisions.last();
                let branches = last.is_some_and(|mark| arms.indices().contains(&mark.node.index()));
                for (node, label) in cases::arm_decisions(arms, branches) {
                    self.decide(node, label);
                }
            }
        }
    }
}
