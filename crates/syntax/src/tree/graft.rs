//! Parses another version of a file without reading again the bodies that both have.
//!
//! The parser sees the text with an empty body in place of each. If that parses cleanly, and each
//! empty body stands in nodes of the same kinds as the real one did, the old nodes are put back, and
//! the result is that of a full parse.

use std::ops::Range;

use memchr::memmem;
use sprag_grammars::roles::Role;

use super::{Node, Slot, Tree, reading};

/// Of the budget. Below this a full parse cannot run out, so both ways give the same.
const MOST_EFFORT: f32 = 0.5;
/// A shorter body is not worth the search.
const LEAST_BYTES: usize = 48;
/// A failed search may read the rest of the file.
const MOST_FAILURES: u32 = 256;

/// A body of the earlier tree that the new text holds too.
struct Cut<'t> {
    body: Node<'t>,
    /// Where it starts in the new text.
    start: u32,
    /// Where the empty body is in the rest.
    gap: Range<u32>,
}

/// `None` where a full parse is needed.
pub(super) fn parse(earlier: &Tree, text: String) -> Option<Tree> {
    if !is_clean(earlier) {
        return None;
    }
    let (cuts, rest) = cut_out(earlier, &text);
    cuts.first()?;
    let mut rest = Tree::empty(earlier.language, rest);
    reading::fill(&mut rest).ok()?;
    let effort = earlier.effort + rest.effort;
    if !is_clean(&rest) || effort > MOST_EFFORT {
        return None;
    }
    Some(Tree {
        slots: join(&rest, &cuts)?,
        effort,
        ..Tree::empty(earlier.language, text)
    })
}

/// The parser neither skipped a token nor made one up. Where it does either depends on all the text.
fn is_clean(tree: &Tree) -> bool {
    let mut made_up = tree.root().subtree().filter(|it| it.span().is_empty());
    !tree.has_errors && made_up.all(is_before_template)
}

/// The grammar reads ``sql<Row>`…` `` only with a `!` before the template, and always supplies it.
fn is_before_template(token: Node) -> bool {
    let rest = &token.tree().text[token.span().end as usize..];
    token.kind() == "!" && rest.starts_with('`')
}

fn cut_out<'t>(earlier: &'t Tree, text: &str) -> (Vec<Cut<'t>>, String) {
    let mut search = Search {
        text: text.as_bytes(),
        found: Vec::new(),
        failures: 0,
    };
    search.inside(earlier.root(), 0..text.len());
    let empty = earlier.language.roles().empty_body;
    let (mut cuts, mut rest, mut done) = (Vec::new(), String::new(), 0);
    for (body, place) in search.found {
        rest.push_str(&text[done..place.start]);
        let gap = rest.len() as u32..(rest.len() + empty.len()) as u32;
        rest.push_str(empty);
        let start = place.start as u32;
        cuts.push(Cut { body, start, gap });
        done = place.end;
    }
    (cuts, rest + &text[done..])
}

struct Search<'t, 'n> {
    text: &'n [u8],
    /// In order, each with its place in the text.
    found: Vec<(Node<'t>, Range<usize>)>,
    failures: u32,
}

impl<'t> Search<'t, '_> {
    /// The outermost bodies come first, so that an inner one is not taken for its like elsewhere.
    fn inside(&mut self, outer: Node<'t>, room: Range<usize>) {
        let is_long = |node: Node| node.span().len() >= LEAST_BYTES;
        let is_body = |node: Node| node.index() != outer.index() && node.is(Role::Detachable);
        let nodes = outer.walk(|node| is_long(node) && !is_body(node));
        let (mut done, mut edited) = (room.start, Vec::new());
        for body in nodes.filter(|&node| is_long(node) && is_body(node)) {
            let Some(place) = self.find(body, done..room.end) else {
                edited.push(body);
                continue;
            };
            self.inside_each(std::mem::take(&mut edited), done..place.start);
            done = place.end;
            self.found.push((body, place));
        }
        self.inside_each(edited, done..room.end);
    }

    fn inside_each(&mut self, edited: Vec<Node<'t>>, room: Range<usize>) {
        for body in edited {
            let done = self.found.last().map_or(0, |(_, place)| place.end);
            self.inside(body, room.start.max(done)..room.end);
        }
    }

    fn find(&mut self, body: Node, room: Range<usize>) -> Option<Range<usize>> {
        let around = setting(body).filter(|_| self.failures < MOST_FAILURES)?;
        let head = body.span().start as usize - around.start;
        let tail = around.end - body.span().end as usize;
        let from = room.start.saturating_sub(head);
        let searched = &self.text[from..self.text.len().min(room.end + tail)];
        let found = position(searched, &body.tree().text.as_bytes()[around]);
        self.failures += u32::from(found.is_none());
        let start = from + found? + head;
        Some(start..start + body.span().len())
    }
}

/// The first place of `wanted`. It is mostly near, and a search for all of a long text is slow to
/// set up.
fn position(text: &[u8], wanted: &[u8]) -> Option<usize> {
    let opening = &wanted[..wanted.len().min(LEAST_BYTES)];
    let first = memmem::find(text, opening)?;
    match text[first..].starts_with(wanted) {
        true => Some(first),
        false => Some(first + memmem::find(&text[first..], wanted)?),
    }
}

/// The lines of what owns `body`, with the nearest code on each side. Where all that is kept, the
/// body seldom has another place in the tree, or more to it.
fn setting(body: Node) -> Option<Range<usize>> {
    let text = body.tree().text.as_bytes();
    let before = &text[..body.parent()?.span().start as usize];
    let line = memchr::memrchr(b'\n', before).unwrap_or(0);
    let start = text[..line].trim_ascii_end().len().saturating_sub(1);
    let after = text[body.span().end as usize..].trim_ascii_start();
    Some(start..text.len() - after.len().saturating_sub(1))
}

/// The node that the parser made of each cut's empty body.
fn stand_ins<'t>(rest: &'t Tree, cuts: &[Cut]) -> Option<Vec<Node<'t>>> {
    let way = |node: Node| Vec::from_iter(node.ancestors().map(|it| it.symbol().kind));
    let mut nodes = rest.root().subtree();
    let stand_in = |cut: &Cut| {
        let kind = cut.body.symbol().kind;
        let found = nodes.find(|it| it.span() == cut.gap && it.symbol().kind == kind);
        found.filter(|it| it.field() == cut.body.field() && way(*it) == way(cut.body))
    };
    cuts.iter().map(stand_in).collect()
}

/// How far things have moved, after each of some sorted places.
struct Shifts(Vec<(u32, u32)>);

impl Shifts {
    /// From each place, with what stood there and what takes its place.
    fn of(swaps: impl Iterator<Item = [Range<u32>; 2]>) -> Self {
        let mut shift = 0_u32;
        let shifts = swaps.map(|[short, long]| {
            shift = shift
                .wrapping_add(long.len() as u32)
                .wrapping_sub(short.len() as u32);
            (short.start, shift)
        });
        Self(shifts.collect())
    }

    fn moved(&self, at: u32) -> u32 {
        let passed = &self.0[..self.0.partition_point(|(place, _)| *place < at)];
        at.wrapping_add(passed.last().map_or(0, |(_, shift)| *shift))
    }
}

fn join(rest: &Tree, cuts: &[Cut]) -> Option<Vec<Slot>> {
    let stand_ins = stand_ins(rest, cuts)?;
    let pairs = || stand_ins.iter().zip(cuts);
    let bytes = Shifts::of(pairs().map(|(short, cut)| [short.span(), cut.body.span()]));
    let places = Shifts::of(pairs().map(|(short, cut)| [short.indices(), cut.body.indices()]));
    let moved = |slot: &Slot| Slot {
        start: bytes.moved(slot.start),
        end: bytes.moved(slot.end),
        parent: places.moved(slot.parent),
        after: places.moved(slot.after),
        ..*slot
    };
    let mut slots = Vec::with_capacity(places.moved(rest.slots.len() as u32) as usize);
    let mut copied = 0;
    for (stand_in, cut) in pairs() {
        let at = stand_in.index() as usize;
        slots.extend(rest.slots[copied..at].iter().map(moved));
        put_back(&mut slots, cut, places.moved(rest.slots[at].parent));
        copied = stand_in.indices().end as usize;
    }
    slots.extend(rest.slots[copied..].iter().map(moved));
    Some(slots)
}

fn put_back(slots: &mut Vec<Slot>, cut: &Cut, owner: u32) {
    let (old, span, first) = (cut.body.indices(), cut.body.span(), slots.len() as u32);
    let moved = |slot: &Slot| Slot {
        start: slot.start - span.start + cut.start,
        end: slot.end - span.start + cut.start,
        parent: (slot.parent.checked_sub(old.start)).map_or(owner, |inner| first + inner),
        after: slot.after - old.start + first,
        ..*slot
    };
    let earlier = &cut.body.tree().slots[old.start as usize..old.end as usize];
    slots.extend(earlier.iter().map(moved));
}

#[cfg(test)]
mod tests;
