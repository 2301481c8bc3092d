//! Parses a new version of a file without reading again the items that it kept.
//!
//! The parser sees the text with those items cut out. If that parses cleanly and each cut falls
//! between the items of a list, the old nodes are put back, and the result is that of a full parse.

use memchr::memmem;
use sprag_grammars::roles::Role;

use super::{Node, Slot, Tree};

/// No budget can run out below this size, so cutting cannot change what is measurable.
const MOST_BYTES: usize = 256 << 10;
/// Shorter text is likely to turn up elsewhere, so it is looked for only where it is due.
const TELLING_BYTES: usize = 64;
const MOST_SEARCHES: u32 = 256;

/// An item of the earlier tree that the new text holds too.
struct Cut<'t> {
    node: Node<'t>,
    /// Where it starts in the new text.
    start: u32,
    /// Where it is missing from the rest.
    gap: u32,
}

/// `None` where a full parse is needed.
pub(super) fn parse(earlier: &Tree, text: &str) -> Option<Vec<Slot>> {
    let is_suited = !earlier.has_errors && text.len() <= MOST_BYTES;
    let (cuts, rest) = is_suited.then(|| cut_out(earlier, text))?;
    cuts.first()?;
    let mut rest = Tree::empty(earlier.language, rest);
    rest.fill().ok().filter(|()| !rest.has_errors)?;
    Grafter::default().join(&rest, &cuts)
}

fn is_item(node: Node) -> bool {
    node.is(Role::Detachable) && node.parent().is_some_and(|list| list.is(Role::Items))
}

fn cut_out<'t>(earlier: &'t Tree, text: &str) -> (Vec<Cut<'t>>, String) {
    let (mut cuts, mut rest) = (Vec::new(), String::new());
    let (mut done, mut searches) = (0, 0);
    let enter = |node: Node<'t>| {
        let Some(start) = is_item(node)
            .then(|| find(node, text, done, &mut searches))
            .flatten()
        else {
            return !node.is(Role::Function);
        };
        rest.push_str(&text[done..start]);
        done = start + node.text().len();
        let (start, gap) = (start as u32, rest.len() as u32);
        cuts.push(Cut { node, start, gap });
        false
    };
    earlier.root().walk(enter).for_each(drop);
    (cuts, rest + &text[done..])
}

/// Where `text` next has the item, at the start of a line and with the same byte after it.
fn find(item: Node, text: &str, from: usize, searches: &mut u32) -> Option<usize> {
    let span = item.span();
    let wanted = (item.tree().text.as_bytes()).get(span.start as usize..=span.end as usize)?;
    let due = text.len() - text[from..].trim_ascii_start().len();
    let start = if text.as_bytes()[due..].starts_with(wanted) {
        due
    } else {
        let is_worth_it = wanted.len() >= TELLING_BYTES && *searches < MOST_SEARCHES;
        *searches += u32::from(is_worth_it);
        due + memmem::find(is_worth_it.then(|| &text.as_bytes()[due..])?, wanted)?
    };
    let before = text[..start].trim_end_matches([' ', '\t']);
    (before.is_empty() || before.ends_with('\n')).then_some(start)
}

#[derive(Default)]
struct Grafter<'t> {
    slots: Vec<Slot>,
    /// The nodes of the rest that are not yet complete, each with its place in `slots`.
    open: Vec<(Node<'t>, u32)>,
    /// Where in the rest the last complete node ended.
    read: u32,
    /// The bytes that have been put back.
    shift: u32,
}

impl<'t> Grafter<'t> {
    fn join(mut self, rest: &'t Tree, cuts: &[Cut]) -> Option<Vec<Slot>> {
        let mut cuts = cuts.iter().peekable();
        for node in rest.root().subtree() {
            self.close_before(node.index());
            let is_due = |cut: &&Cut| node.index() > 0 && cut.gap <= node.span().start;
            while let Some(cut) = cuts.next_if(is_due) {
                self.put_back(cut)?;
            }
            self.copy(node);
        }
        self.close_before(u32::MAX);
        cuts.try_for_each(|cut| self.put_back(cut))?;
        self.slots[0] = Slot {
            start: self.slots[1].start,
            end: rest.text.len() as u32 + self.shift,
            after: self.slots.len() as u32,
            ..self.slots[0]
        };
        Some(self.slots)
    }

    fn copy(&mut self, node: Node<'t>) {
        let slot = node.tree().slots[node.index() as usize];
        let parent = self.open.last().map_or(0, |open| open.1);
        self.open.push((node, self.slots.len() as u32));
        self.slots.push(Slot {
            start: slot.start + self.shift,
            parent,
            ..slot
        });
    }

    /// All but the root.
    fn close_before(&mut self, index: u32) {
        let is_complete = |(node, at): &mut (Node, u32)| *at > 0 && node.indices().end <= index;
        while let Some((node, at)) = self.open.pop_if(is_complete) {
            self.read = node.span().end;
            let after = self.slots.len() as u32;
            let slot = &mut self.slots[at as usize];
            (slot.end, slot.after) = (self.read + self.shift, after);
        }
    }

    fn put_back(&mut self, cut: &Cut) -> Option<()> {
        let fits = |(list, _): &&(Node, u32)| list.is(Role::Items) && self.read <= cut.gap;
        let &(_, list) = self.open.last().filter(fits)?;
        let (old, span, first) = (cut.node.indices(), cut.node.span(), self.slots.len() as u32);
        let moved = |slot: &Slot| Slot {
            start: slot.start - span.start + cut.start,
            end: slot.end - span.start + cut.start,
            parent: (slot.parent.checked_sub(old.start)).map_or(list, |inner| first + inner),
            after: slot.after - old.start + first,
            ..*slot
        };
        let slots = &cut.node.tree().slots[old.start as usize..old.end as usize];
        self.slots.extend(slots.iter().map(moved));
        self.shift += span.end - span.start;
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::{Index, select};

    use super::*;
    use crate::Language;

    const SOURCE: &str = include_str!("graft.rs");
    const LINES: &[&str] = &[
        "",
        "/*",
        "*/",
        "// ",
        "r#\"",
        "pub",
        "}",
        "fn added() {}",
        "m! {",
        "mod inner {",
        "a!(b)",
        "#[test]",
        "/// More.",
        "let value = 1;",
    ];

    #[test]
    fn an_edit_of_one_function_leaves_little_to_parse() {
        let earlier = Tree::parse(Language::Rust, SOURCE.as_bytes());
        let text = SOURCE.replacen("self.shift += ", "self.shift -= ", 1);
        assert!(cut_out(&earlier, &text).1.len() < text.len() / 5);
        assert!(parse(&earlier, &text).is_some());
    }

    proptest! {
        #[test]
        fn the_result_is_that_of_a_full_parse(
            edits in prop::collection::vec((any::<Index>(), 0..3_usize, select(LINES)), 0..3),
        ) {
            let mut lines: Vec<_> = SOURCE.lines().collect();
            for (at, dropped, added) in edits {
                let at = at.index(lines.len());
                lines.splice(at..lines.len().min(at + dropped), [added]);
            }
            let text = lines.join("\n");
            let earlier = Tree::parse(Language::Rust, SOURCE.as_bytes());
            let grafted = Tree::parse_after(&earlier, text.as_bytes());
            prop_assert!(grafted.slots == Tree::parse(Language::Rust, text.as_bytes()).slots);
        }
    }
}
