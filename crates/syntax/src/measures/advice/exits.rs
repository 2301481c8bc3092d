//! The jumps that would leave a piece of code once it is a function of its own.

use sprag_grammars::roles::Role;

use crate::Node;
use crate::tree::Roles;

const JUMPS: [Role; 3] = [Role::Return, Role::Break, Role::Continue];
const FUNCTIONS: Roles = Roles::of(&[Role::Function, Role::Closure]);

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Jump<'t> {
    role: Role,
    /// The function, loop or switch that it ends or goes on with.
    target: Node<'t>,
}

impl<'t> Jump<'t> {
    pub(super) fn of(node: Node<'t>) -> Option<Self> {
        let role = JUMPS.into_iter().find(|&role| node.is(role))?;
        let label = node.named_children().find(|&it| is_label(it));
        let target = node.ancestors().find(|&up| match (role, label) {
            (Role::Return, _) => Roles::at(up).overlaps(FUNCTIONS),
            (_, Some(label)) => up
                .children()
                .any(|it| is_label(it) && it.text() == label.text()),
            _ => up.is(Role::Loop) || role == Role::Break && up.is(Role::Switch),
        })?;
        Some(Self { role, target })
    }

    /// Whether control that runs off the end of `last` goes where this jump goes.
    fn follows(self, last: Node) -> bool {
        let inner = last.named_children().next();
        let statement = inner.filter(|_| last.kind() == "expression_statement");
        if Jump::of(statement.unwrap_or(last)) == Some(self) {
            return true;
        }
        let outward = [last].into_iter().chain(last.ancestors());
        let mut inside = outward.take_while(|&node| node != self.target);
        self.role != Role::Break && inside.all(ends_parent)
    }
}

fn is_label(node: Node) -> bool {
    matches!(node.kind(), "label" | "label_name" | "statement_identifier")
}

fn ends_parent(node: Node) -> bool {
    let is_last = || {
        !node
            .later_siblings()
            .any(|it| it.is_named() && !it.is_comment())
    };
    node.is(Role::Branch) || node.parent().is_some_and(|up| up.is(Role::Block)) && is_last()
}

/// How many `if`s a caller needs after the code from `first` to `last`, which holds `jumps`.
pub(super) fn checks<'t>(first: Node, last: Node, jumps: impl Iterator<Item = Jump<'t>>) -> u32 {
    let mut leaving = Vec::new();
    for jump in jumps.filter(|jump| jump.target.index() < first.index()) {
        if !leaving.contains(&jump) {
            leaving.push(jump);
        }
    }
    let free = leaving.iter().any(|jump| jump.follows(last));
    leaving.len() as u32 - u32::from(free)
}
