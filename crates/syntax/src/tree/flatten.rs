//! The one cursor walk.
//!
//! The Rust grammar leaves the body of a macro call as a `token_tree`. Where that body is
//! ordinary code, its place is taken by an `array_expression` (a list of arguments, whatever
//! its brackets) or a `block` (statements and items).

use sprag_grammars::Language;
use tree_sitter::TreeCursor;

use super::names::Names;
use super::parser::Budget;
use super::{MAX_DEPTH, Slot, Unmeasured};

/// Each level parses its body again, so the depth bounds the work.
const MAX_MACRO_DEPTH: u32 = 8;

pub(super) fn flatten(
    language: Language,
    input: &[u8],
    budget: &Budget,
) -> Result<Vec<Slot>, Unmeasured> {
    let tree = budget.parse(language, input)?;
    let names = Names::of(language);
    let kind = |name| names.select(name).next();
    let mut flattener = Flattener {
        language,
        names,
        input,
        budget,
        macro_body: kind("macro_invocation").zip(kind("token_tree")),
        slots: Vec::with_capacity(tree.root_node().descendant_count()),
        depth: 0,
    };
    flattener.copy(tree.root_node(), 0, 0, 0)?;
    Ok(flattener.slots)
}

struct Flattener<'a> {
    language: Language,
    names: &'static Names,
    input: &'a [u8],
    budget: &'a Budget,
    /// The kinds of a macro call and of its body, in a language that has them.
    macro_body: Option<(u16, u16)>,
    slots: Vec<Slot>,
    depth: u32,
}

impl Flattener<'_> {
    fn copy(
        &mut self,
        top: tree_sitter::Node,
        mut parent: u32,
        shift: u32,
        macros: u32,
    ) -> Result<(), Unmeasured> {
        let mut cursor = top.walk();
        loop {
            let slot = self.slot(&cursor, parent, shift);
            if !self.copy_macro_body(slot, macros)? {
                self.slots.push(slot);
                if cursor.goto_first_child() {
                    parent = self.descend()?;
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return Ok(());
                }
                parent = self.ascend(parent);
            }
        }
    }

    fn descend(&mut self) -> Result<u32, Unmeasured> {
        self.depth += 1;
        let parent = (self.depth <= MAX_DEPTH).then_some(self.slots.len() as u32 - 1);
        parent.ok_or(Unmeasured::TooDeep)
    }

    fn ascend(&mut self, parent: u32) -> u32 {
        self.depth -= 1;
        let after = self.slots.len() as u32;
        let closed = &mut self.slots[parent as usize];
        closed.after = after;
        closed.parent
    }

    fn slot(&self, cursor: &TreeCursor, parent: u32, shift: u32) -> Slot {
        let node = cursor.node();
        Slot {
            kind: node.kind_id().min(self.names.error()),
            field: cursor.field_id().map_or(0, |id| id.get()),
            start: node.start_byte() as u32 + shift,
            end: node.end_byte() as u32 + shift,
            parent,
            after: self.slots.len() as u32 + 1,
        }
    }

    fn is_macro_body(&self, slot: Slot) -> bool {
        self.macro_body.is_some_and(|(call, body)| {
            slot.kind == body && self.slots[slot.parent as usize].kind == call
        })
    }

    fn copy_macro_body(&mut self, slot: Slot, macros: u32) -> Result<bool, Unmeasured> {
        if !self.is_macro_body(slot) || macros == MAX_MACRO_DEPTH {
            return Ok(false);
        }
        let [bracket, body @ .., _] = &self.input[slot.start as usize..slot.end as usize] else {
            return Ok(false);
        };
        let mut readings = [("[", "];"), ("{", "}")];
        readings.rotate_left(usize::from(*bracket == b'{'));
        for (open, close) in readings {
            let input = [open.as_bytes(), body, close.as_bytes()].concat();
            let tree = self.budget.parse(self.language, &input)?;
            let root = tree.root_node();
            let code = root.child(0).and_then(|statement| statement.child(0));
            if let Some(code) = code.filter(|_| !root.has_error()) {
                self.copy(code, slot.parent, slot.start, macros + 1)?;
                return Ok(true);
            }
        }
        Ok(false)
    }
}
