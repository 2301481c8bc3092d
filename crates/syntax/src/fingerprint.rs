//! Recognises code after a rename, a move, a reformat or a modest edit.
//!
//! Baselines store samples of these hashes, so a change to them is a change of that format.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use sprag_grammars::identity;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::tree::Kind;
use crate::{Node, Tree};

const RUN_LENGTH: usize = 4;
const HEX_DIGITS: usize = 6;

/// The hashes of a piece of code's names and of its short runs of tokens. Local names are
/// blank within a run, so renaming them changes few of the hashes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Fingerprint {
    /// Sorted and distinct.
    hashes: Vec<u32>,
    /// Only the lowest hashes are known.
    sampled: bool,
}

impl Fingerprint {
    /// Of the code within `span`, or of the whole file.
    pub fn of(tree: &Tree, span: Option<&Range<u32>>) -> Self {
        let span = span.cloned().unwrap_or(0..u32::MAX);
        let overlaps = |node: &Node| node.span().start < span.end && span.start < node.span().end;
        let mut reader = Reader::default();
        let nodes = tree.root().walk(|node| overlaps(&node) && !is_opaque(node));
        nodes.filter(overlaps).for_each(|node| reader.read(node));
        reader.finish()
    }

    pub fn hashes(&self) -> &[u32] {
        &self.hashes
    }

    /// The lowest hashes, which stand for all of them.
    pub fn sample(&self, size: usize) -> Self {
        Self {
            hashes: self.hashes.iter().copied().take(size).collect(),
            sampled: true,
        }
    }

    /// The share of this code that is also in `whole`, from 0 to 1.
    pub fn share_in(&self, whole: &Self) -> f32 {
        let known = match whole.hashes.last() {
            Some(last) if whole.sampled => self.hashes.partition_point(|hash| hash <= last),
            _ => self.hashes.len(),
        };
        if known == 0 {
            return f32::from(self.hashes == whole.hashes);
        }
        let shared = self.hashes[..known].iter();
        let shared = shared.filter(|hash| whole.hashes.binary_search(hash).is_ok());
        shared.count() as f32 / known as f32
    }
}

fn is_opaque(node: Node) -> bool {
    node.is_comment() || Kind::at(node).is_import || is_docstring(node)
}

fn is_docstring(node: Node) -> bool {
    node.kind() == identity::EXPRESSION_STATEMENT
        && node.named_children().all(|child| child.kind() == "string")
}

#[derive(Default)]
struct Reader {
    tokens: Vec<u64>,
    names: Vec<u64>,
}

impl Reader {
    fn read(&mut self, node: Node) {
        if Kind::at(node).is_import {
            let words = node
                .text()
                .split(|c: char| !c.is_alphanumeric() && c != '_');
            let words = words.filter(|word| !word.is_empty());
            self.names.extend(words.map(hash_words));
        } else if node.is_leaf() && !node.is_comment() {
            self.read_token(node);
        }
    }

    fn read_token(&mut self, token: Node) {
        if Kind::at(token).is_layout {
            return;
        }
        let hash = hash_words(token.text());
        if token.is_named() {
            self.names.push(hash);
        }
        let is_local = token.kind() == identity::PLAIN_NAME
            && !identity::OUTSIDE_NAME_FIELDS.contains(&token.field());
        self.tokens.push(if is_local { 0 } else { hash });
    }

    fn finish(self) -> Fingerprint {
        let runs = self.tokens.windows(RUN_LENGTH).map(|run| {
            run.iter().fold(0, |seed, token| {
                xxh3_64_with_seed(&token.to_le_bytes(), seed)
            })
        });
        let shorten = |hash: u64| (hash >> (64 - 4 * HEX_DIGITS)) as u32;
        let mut hashes: Vec<_> = runs.chain(self.names).map(shorten).collect();
        hashes.sort_unstable();
        hashes.dedup();
        hashes.shrink_to_fit();
        Fingerprint {
            hashes,
            sampled: false,
        }
    }
}

/// Blind to the indentation and line ends inside a long literal.
fn hash_words(text: &str) -> u64 {
    text.split_whitespace().fold(1, |hash, word| {
        hash.rotate_left(5) ^ xxh3_64(word.as_bytes())
    })
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.hashes
            .iter()
            .try_for_each(|hash| write!(f, "{hash:0HEX_DIGITS$x}"))
    }
}

impl FromStr for Fingerprint {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = |at| u32::from_str_radix(text.get(at..at + HEX_DIGITS)?, 16).ok();
        let hashes: Option<Vec<_>> = (0..text.len()).step_by(HEX_DIGITS).map(read).collect();
        let hashes = hashes.filter(|hashes| hashes.is_sorted());
        Ok(Self {
            hashes: hashes.ok_or("not a fingerprint that sprag wrote")?,
            sampled: true,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Language;

    const PRICE: &str = "def price(cart, zone):\n    total = sum(item.cost for item in cart.items)\n    if zone == 'north':\n        total += freight(cart.weight, 3)\n    return round(total, 2)\n";

    fn of(source: &str) -> Fingerprint {
        Fingerprint::of(&Tree::parse(Language::Python, source.as_bytes()), None)
    }

    #[test]
    fn layout_comments_and_docstrings_change_nothing() {
        let restyled = PRICE
            .replace("zone):", "zone,\n):\n    '''Doc.'''  # note")
            .replace("zone == 'north'", "(zone == \"north\")")
            .replace('\n', "\r\n");
        assert_eq!(of(&restyled), of(PRICE));
    }

    #[test]
    fn renamed_locals_stay_close_and_other_code_does_not() {
        let renamed = PRICE.replace("total", "due").replace("cart", "basket");
        let other = "def words(text):\n    return [part.strip() for part in text.split(',')]\n";
        assert!(of(&renamed).share_in(&of(PRICE)) > 0.9);
        assert!(of(other).share_in(&of(PRICE)) < 0.2);
    }

    #[test]
    fn a_stored_sample_keeps_its_spelling_and_finds_its_code() {
        let stored = of(PRICE).sample(3).to_string();
        assert_eq!(stored, "04345915d59720a818");
        assert_eq!(of(PRICE).share_in(&stored.parse().unwrap()), 1.0);
        assert!("12345".parse::<Fingerprint>().is_err());
    }
}
