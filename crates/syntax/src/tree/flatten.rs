//! The one cursor walk.
//!
//! The Rust grammar leaves the body of a macro call as a `token_tree`. Where that body is
//! ordinary code, its place is taken by an `array_expression` (a list of arguments, whatever
//! its brackets) or a `block` (statements and items).

use sprag_grammars::Language;
use tree_sitter::{Node, Parser};

use super::cursor::{Cursor, Visit};
use super::names::Names;
use super::parser::{self, Budget};
use super::{MAX_DEPTH, Slot, Unmeasured, arena, dense};

/// Each level parses its body again, so the depth bounds the work.
const MAX_MACRO_DEPTH: u32 = 8;

#[expect(unsafe_code, reason = "opens the arena")]
pub(super) fn flatten(
    language: Language,
    input: &[u8],
    budget: &Budget,
) -> Result<Vec<Slot>, Unmeasured> {
    let work = || {
        let mut flattener = Flattener::new(language, input, budget);
        match budget.parse(&mut flattener.parser, input) {
            Ok(tree) => (flattener.finish(tree.root_node()), Some(tree)),
            Err(reason) => (Err(reason), None),
        }
    };
    // SAFETY: the flattener makes its own parser, and slots hold only numbers.
    unsafe { arena::scope(work) }
}

/// Whether tokens start as JSON does, which no Rust can. It spares the parser a slow failure.
pub(crate) fn opens_with_key(tokens: &[u8]) -> bool {
    let is_opening = |it: &u8| b"{[".contains(it) || it.is_ascii_whitespace();
    let mut rest = tokens.iter().copied().skip_while(is_opening);
    rest.next() == Some(b'"')
        && rest.find(|it| b"\"\\".contains(it)) == Some(b'"')
        && rest.next() == Some(b':')
}

struct Flattener<'a> {
    parser: Parser,
    names: &'static Names,
    input: &'a [u8],
    budget: &'a Budget,
    /// The kinds of a macro call and of its body, in a language that has them.
    macro_body: Option<(u16, u16)>,
    slots: Vec<Slot>,
    depth: u32,
}

impl<'a> Flattener<'a> {
    fn new(language: Language, input: &'a [u8], budget: &'a Budget) -> Self {
        let names = Names::of(language);
        let kind = |name| names.select(name).next();
        Self {
            parser: parser::new(&dense::grammar_for(language, input.len())),
            names,
            input,
            budget,
            macro_body: kind("macro_invocation").zip(kind("token_tree")),
            slots: Vec::new(),
            depth: 0,
        }
    }

    fn finish(mut self, root: Node) -> Result<Vec<Slot>, Unmeasured> {
        self.slots.reserve_exact(root.descendant_count());
        self.copy(root, 0, 0, 0)?;
        self.slots.shrink_to_fit();
        Ok(self.slots)
    }

    fn copy(
        &mut self,
        top: Node,
        mut parent: u32,
        shift: u32,
        macros: u32,
    ) -> Result<(), Unmeasured> {
        let (top_depth, mut replaced) = (self.depth, None);
        for visit in Cursor::new(top) {
            if replaced.is_some_and(|depth| visit.depth > depth) {
                continue;
            }
            parent = self.ascend(parent, top_depth + visit.depth);
            let slot = self.slot(visit, parent, shift);
            replaced = self.copy_macro_body(slot, macros)?.then_some(visit.depth);
            if replaced.is_none() {
                self.slots.push(slot);
                if visit.has_children {
                    parent = self.descend()?;
                }
            }
        }
        self.ascend(parent, top_depth);
        Ok(())
    }

    fn descend(&mut self) -> Result<u32, Unmeasured> {
        self.depth += 1;
        let parent = (self.depth <= MAX_DEPTH).then_some(self.slots.len() as u32 - 1);
        parent.ok_or(Unmeasured::TooDeep)
    }

    /// Closes the nodes that are open below `depth`, and gives the parent there.
    fn ascend(&mut self, mut parent: u32, depth: u32) -> u32 {
        let after = self.slots.len() as u32;
        for _ in depth..self.depth {
            let closed = &mut self.slots[parent as usize];
            closed.after = after;
            parent = closed.parent;
        }
        self.depth = depth;
        parent
    }

    fn slot(&self, visit: Visit, parent: u32, shift: u32) -> Slot {
        Slot {
            kind: visit.kind.min(self.names.error()),
            field: visit.field,
            start: visit.start + shift,
            end: visit.end + shift,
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
        if opens_with_key(body) {
            return Ok(false);
        }
        let mut readings = [("[", "];"), ("{", "}")];
        readings.rotate_left(usize::from(*bracket == b'{'));
        for (open, close) in readings {
            let input = [open.as_bytes(), body, close.as_bytes()].concat();
            let tree = self.budget.parse(&mut self.parser, &input)?;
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
