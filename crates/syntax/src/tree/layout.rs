//! The nodes of a tree without its text, in a form that can be stored.
//!
//! It holds only numbers, so no credential of the file can be in it. Most are distances, which take
//! one byte: `start` from that of the node before, `end` from `start`, and `parent` and `after` from
//! the node's own place.

use sprag_grammars::Language;
use unsigned_varint::{decode, encode};

use super::{Slot, Tree};

/// `None` for a file that could not be parsed.
pub fn pack(tree: &Tree) -> Option<Vec<u8>> {
    if tree.unmeasured.is_some() {
        return None;
    }
    let mut packed = Vec::with_capacity(8 * tree.slots.len());
    let count = tree.slots.len() as u32;
    write(
        &mut packed,
        [count, tree.has_errors.into(), tree.effort.to_bits()],
    );
    let mut start = 0;
    for (at, slot) in (0_u32..).zip(&tree.slots) {
        let step = (slot.start).wrapping_sub(std::mem::replace(&mut start, slot.start));
        let (length, up, on) = (slot.end - slot.start, at - slot.parent, slot.after - at);
        write(
            &mut packed,
            [slot.kind.into(), slot.field.into(), step, length, up, on],
        );
    }
    packed.shrink_to_fit();
    Some(packed)
}

/// The tree of `bytes`, which the layout was taken from.
pub fn unpack(language: Language, bytes: &[u8], mut packed: &[u8]) -> Option<Tree> {
    let [count, errors, effort] = read(&mut packed)?;
    let (mut slots, mut start) = (Vec::with_capacity(count as usize), 0_u32);
    for at in 0..count {
        let [kind, field, step, length, up, on] = read(&mut packed)?;
        start = start.wrapping_add(step);
        slots.push(Slot {
            kind: kind as u16,
            field: field as u16,
            start,
            end: start + length,
            parent: at - up,
            after: at + on,
        });
    }
    Some(Tree {
        slots,
        has_errors: errors > 0,
        effort: f32::from_bits(effort),
        ..Tree::empty(language, crate::text::source(language, bytes))
    })
}

fn write<const N: usize>(packed: &mut Vec<u8>, numbers: [u32; N]) {
    for number in numbers {
        for &byte in encode::u32(number, &mut encode::u32_buffer()) {
            packed.push(byte);
        }
    }
}

fn read<const N: usize>(packed: &mut &[u8]) -> Option<[u32; N]> {
    let mut numbers = [0; N];
    for number in &mut numbers {
        (*number, *packed) = decode::u32(packed).ok()?;
    }
    Some(numbers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_layout_gives_the_tree_back() {
        let files = [
            (Language::Rust, include_str!("graft.rs")),
            (
                Language::Rust,
                "fn a() { m!(b(1), [2]); json!({\"c\": 3}) }",
            ),
            (Language::Python, "\r\ndef a(:\r\n    return é\r\n"),
            (Language::Vue, "<p/><script lang=\"ts\">let a: 1</script>"),
            (Language::Go, ""),
        ];
        for (language, text) in files {
            let parsed = Tree::parse(language, text.as_bytes());
            let layout = pack(&parsed).unwrap();
            let restored = unpack(language, text.as_bytes(), &layout).unwrap();
            assert!(restored.slots == parsed.slots, "{text}");
            assert_eq!(
                (restored.text, restored.language, restored.has_errors),
                (parsed.text, parsed.language, parsed.has_errors)
            );
        }
    }
}
