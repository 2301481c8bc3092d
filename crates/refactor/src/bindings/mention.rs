//! What a language says of one occurrence of a name.

use sprag_syntax::Node;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    Read,
    Write,
    /// Reads, then writes.
    Update,
    /// Declares without giving a value.
    Declare,
    Delete,
}

impl Access {
    pub fn reads(self) -> bool {
        matches!(self, Self::Read | Self::Update | Self::Delete)
    }

    pub fn changes(self) -> bool {
        self != Self::Read
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Value,
    /// A value that is there from the start of its scope.
    Hoisted,
    /// A type, constant or the like, which no call can pass.
    Item,
}

#[derive(Clone, Copy)]
pub struct Declaration<'t> {
    pub scope: Node<'t>,
    /// The byte from which the name is visible.
    pub from: u32,
    pub kind: Kind,
}

#[derive(Clone, Copy)]
pub struct Mention<'t> {
    pub node: Node<'t>,
    pub name: &'t str,
    pub access: Access,
    pub declares: Option<Declaration<'t>>,
    /// An index into the variables; `None` for a name from outside the code that was read.
    pub variable: Option<usize>,
}

impl<'t> Mention<'t> {
    pub fn new(node: Node<'t>, access: Access) -> Self {
        Self {
            node,
            name: node.text(),
            access,
            declares: None,
            variable: None,
        }
    }

    /// A read of a name that stands inside a string.
    pub fn within(node: Node<'t>, name: &'t str) -> Self {
        Self {
            name,
            ..Self::new(node, Access::Read)
        }
    }

    pub fn declaring(node: Node<'t>, scope: Node<'t>, from: u32, kind: Kind) -> Self {
        Self {
            declares: Some(Declaration { scope, from, kind }),
            ..Self::new(node, Access::Write)
        }
    }

    /// The same declaration, with or without a value.
    pub fn valued(self, has_value: bool) -> Self {
        let access = if has_value {
            Access::Write
        } else {
            Access::Declare
        };
        Self { access, ..self }
    }
}
