//! A cursor that only goes forward, through a node and its descendants in pre-order.
//!
//! tree-sitter's own can turn in any direction and tracks rows and columns, at four times the cost.

use std::ffi::c_void;
use std::marker::PhantomData;

use tree_sitter::Node;
use tree_sitter::ffi::TSNode;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub(super) struct Visit {
    pub kind: u16,
    pub field: u16,
    pub start: u32,
    pub end: u32,
    /// Below the first node.
    pub depth: u32,
    pub has_children: bool,
}

unsafe extern "C" {
    fn sprag_cursor_new(top: TSNode) -> *mut c_void;
    fn sprag_cursor_next(cursor: *mut c_void, visit: &mut Visit) -> bool;
    fn sprag_cursor_delete(cursor: *mut c_void);
}

pub(super) struct Cursor<'tree>(*mut c_void, PhantomData<Node<'tree>>);

impl<'tree> Cursor<'tree> {
    /// `top` must not owe its kind to an alias.
    pub(super) fn new(top: Node<'tree>) -> Self {
        // SAFETY: a node points into its tree, which outlives the cursor.
        Self(unsafe { sprag_cursor_new(top.into_raw()) }, PhantomData)
    }
}

impl Iterator for Cursor<'_> {
    type Item = Visit;

    fn next(&mut self) -> Option<Visit> {
        let mut visit = Visit::default();
        // SAFETY: the cursor and its tree are alive.
        unsafe { sprag_cursor_next(self.0, &mut visit) }.then_some(visit)
    }
}

impl Drop for Cursor<'_> {
    fn drop(&mut self) {
        // SAFETY: it is not used again.
        unsafe { sprag_cursor_delete(self.0) }
    }
}

#[cfg(test)]
mod tests {
    use sprag_grammars::Language;
    use tree_sitter::TreeCursor;

    use super::*;

    fn visit_all(cursor: &mut TreeCursor, visits: &mut Vec<Visit>) {
        let node = cursor.node();
        visits.push(Visit {
            kind: node.kind_id(),
            field: cursor.field_id().map_or(0, u16::from),
            start: node.start_byte() as u32,
            end: node.end_byte() as u32,
            depth: cursor.depth(),
            has_children: node.child_count() > 0,
        });
        if cursor.goto_first_child() {
            visit_all(cursor, visits);
            while cursor.goto_next_sibling() {
                visit_all(cursor, visits);
            }
            cursor.goto_parent();
        }
    }

    /// Each grammar reads its own code, and recovers from that of all the others.
    #[test]
    fn it_visits_what_tree_sitters_cursor_visits() {
        let sources = [
            "",
            "\n  # é\nwith a as b:  # c\n    x = f'{y!r}' if z not in w else [*v]\n",
            "class A<T> { /* b */ m(x?: T) { return `${x}` ?? <p q={1}>r</p> } }",
            "package p\n// c\nfunc (t T) f(a, b int) { for i := range a { go g(i) } }\n",
            include_str!("cursor.rs"),
        ];
        for language in Language::ALL {
            let mut parser = crate::tree::new_parser(&language.grammar());
            for source in sources {
                let (tree, mut expected) = (parser.parse(source, None).unwrap(), Vec::new());
                visit_all(&mut tree.walk(), &mut expected);
                assert_eq!(Vec::from_iter(Cursor::new(tree.root_node())), expected);
            }
        }
    }
}
