//! The words of code and text: names, keys, the pieces of strings, and separators.
//!
//! A change of the code explains a change of a test when the same words left and entered both.

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_grammars::testing::Op;
use sprag_syntax::suite::{Term, mix};

/// Shorter names turn up everywhere by chance.
const MIN_LETTERS: usize = 2;

/// `dry_run`, `dryRun` and `--dry-run` are one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Word {
    Name(u64),
    Separator(u64),
}

pub type Words = FxHashSet<Word>;

impl Word {
    pub fn of(name: &str) -> Self {
        let letters = name.bytes().filter(|byte| !b"_-".contains(byte));
        Self::Name(hash(letters.map(|byte| byte.to_ascii_lowercase())))
    }

    pub fn is_name(&self) -> bool {
        matches!(self, Self::Name(_))
    }
}

fn hash(bytes: impl Iterator<Item = u8>) -> u64 {
    let fold = |sum: u64, byte| sum.wrapping_mul(1_000_003).wrapping_add(u64::from(byte));
    mix(bytes.fold(0, fold), 0)
}

fn is_letter(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// A number is no word: any two may be equal by chance.
fn is_name(piece: &&str) -> bool {
    piece.len() >= MIN_LETTERS && piece.contains(char::is_alphabetic)
}

pub fn names_in_text(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it| !is_letter(it)).filter(is_name)
}

/// Whether `name` stands in `text` as a whole word.
pub fn mentions(text: &str, name: &str) -> bool {
    let mut places = text.match_indices(name).map(|(at, _)| at);
    places.any(|at| {
        !text[..at].ends_with(is_letter) && !text[at + name.len()..].starts_with(is_letter)
    })
}

/// The runs of letters and digits in `text`, in lower case.
pub fn tokens(text: &str) -> impl Iterator<Item = String> {
    let pieces = text.split(|it: char| !it.is_alphanumeric());
    pieces.filter(|it| !it.is_empty()).map(str::to_lowercase)
}

/// The lower-case parts of the names in `text`: `readOnly_hint` has three.
pub fn syllables(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    for character in text.chars() {
        if character.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(character);
    }
    let parts = spaced.split(|it: char| !it.is_alphanumeric());
    parts.filter(is_name).map(str::to_lowercase).collect()
}

pub fn in_text(text: &str) -> impl Iterator<Item = Word> {
    let compounds = text.split(|it| !is_letter(it) && it != '-').filter(is_name);
    let compounds = compounds.filter(|it| it.trim_matches('-').contains('-'));
    let separators = text.split(|it: char| is_letter(it) || it.is_whitespace());
    let separators = separators.filter(|it| !it.is_empty());
    let names = names_in_text(text)
        .chain(compounds)
        .chain(versions(text))
        .map(Word::of);
    names.chain(separators.map(|it| Word::Separator(hash(it.bytes()))))
}

/// Such as `1.4.2` or `gpt-5.1`. A bare `5.1` is a number.
fn versions(text: &str) -> impl Iterator<Item = &str> {
    let is_version = |piece: &&str| {
        let is_dot = |it: &&[u8]| matches!(it, [b'0'..=b'9', b'.', b'0'..=b'9']);
        let dots = piece.as_bytes().windows(3).filter(is_dot).count();
        dots > 1 || dots == 1 && piece.starts_with(char::is_alphabetic)
    };
    let pieces = text.split(|it| !is_letter(it) && it != '-' && it != '.');
    pieces.map(|it| it.trim_matches('.')).filter(is_version)
}

/// The words of the label of `term`, without those of its parts.
pub fn in_label(term: &Term) -> impl Iterator<Item = Word> {
    use Op::{Class, Function, Map, Member, Name, Namespace, Regex, Symbol, Text};
    let label = &*term.label;
    let (text, name) = match term.op {
        Text | Regex => (Some(label), None),
        Name | Namespace | Symbol | Member | Map | Function | Class => (None, Some(label)),
        _ => (None, None),
    };
    let name = name.filter(is_name).map(Word::of);
    text.into_iter().flat_map(in_text).chain(name)
}

/// Each of `terms` and all in them once, without the modules that symbols come from.
pub fn parts<'t>(terms: impl IntoIterator<Item = &'t Term>) -> impl Iterator<Item = &'t Term> {
    let (mut stack, mut seen) = (Vec::from_iter(terms), FxHashSet::default());
    stack.reverse();
    std::iter::from_fn(move || {
        let term = stack.pop()?;
        let is_module = |part: &Term| term.op == Op::Symbol && part.op == Op::Text;
        // An `await` is equal to what it awaits.
        if term.op == Op::Await || !term.parts.is_empty() && seen.insert(term.hash) {
            stack.extend(term.parts.iter().rev().filter(|part| !is_module(part)));
        }
        Some(term)
    })
}

pub fn in_terms<'t>(terms: impl IntoIterator<Item = &'t Term>) -> Words {
    parts(terms).flat_map(in_label).collect()
}

/// The words that an edit made rarer, and those that it made commoner.
#[derive(Default)]
pub struct WordChange {
    pub left: Words,
    pub entered: Words,
}

impl WordChange {
    pub fn between(
        before: impl IntoIterator<Item = Word>,
        after: impl IntoIterator<Item = Word>,
    ) -> Self {
        let mut change = Self::default();
        change.add(
            before.into_iter().map(|it| (it, ())),
            after.into_iter().map(|it| (it, ())),
        );
        change
    }

    pub fn of_terms(before: &Term, after: &Term) -> Self {
        Self::of_sets(&in_terms([before]), &in_terms([after]))
    }

    pub fn of_sets(before: &Words, after: &Words) -> Self {
        let (left, entered) = (before - after, after - before);
        Self { left, entered }.telling()
    }

    pub fn of_texts(before: &str, after: &str) -> Self {
        Self::between(in_text(before), in_text(after))
    }

    /// Counts a word apart in each role, so that a key which becomes a value has left as a key.
    pub fn add<Role: Eq + std::hash::Hash>(
        &mut self,
        before: impl Iterator<Item = (Word, Role)>,
        after: impl Iterator<Item = (Word, Role)>,
    ) {
        let mut growth = FxHashMap::<_, i32>::default();
        for (word, step) in before.map(|it| (it, -1)).chain(after.map(|it| (it, 1))) {
            *growth.entry(word).or_default() += step;
        }
        for ((word, _), growth) in growth {
            match growth.signum() {
                -1 => self.left.insert(word),
                1 => self.entered.insert(word),
                _ => false,
            };
        }
    }

    /// Separators count only where no name differs, since nearly every edit moves some.
    pub fn telling(mut self) -> Self {
        if self.left.iter().chain(&self.entered).any(Word::is_name) {
            self.left.retain(Word::is_name);
            self.entered.retain(Word::is_name);
        }
        self
    }

    /// Without the words of `before` among those that left, nor those of `after` among the others.
    pub fn without(mut self, before: &Words, after: &Words) -> Self {
        self.left.retain(|word| !before.contains(word));
        self.entered.retain(|word| !after.contains(word));
        self
    }

    /// How many names left or entered.
    pub fn size(&self) -> usize {
        let words = self.left.iter().chain(&self.entered);
        words.filter(|it| it.is_name()).count()
    }

    pub fn is_empty(&self) -> bool {
        self.left.is_empty() && self.entered.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_one_word_in_every_convention() {
        assert_eq!(Word::of("dry_run"), Word::of("dryRun"));
        assert!(in_text("sync --dry-run").any(|word| word == Word::of("dry_run")));
    }

    #[test]
    fn numbers_and_spacing_are_no_words() {
        assert!(WordChange::of_texts("leap  2000", "leap 2004").is_empty());
    }

    #[test]
    fn a_version_is_a_word_and_a_fraction_is_none() {
        let change = WordChange::of_texts("acp@1.1.2 on gpt-5.1.", "acp@1.1.7 on gpt-5.4.");
        assert_eq!(
            change.left,
            ["1.1.2", "gpt-5.1"].map(Word::of).into_iter().collect()
        );
        assert!(WordChange::of_texts("costs 1.5", "costs 2.5").is_empty());
    }

    #[test]
    fn a_separator_tells_only_where_no_name_differs() {
        let alone = WordChange::of_texts("1->2", "1|2").telling();
        assert_eq!(alone.left, in_text("->").collect());
        let beside_a_name = WordChange::of_texts("low->high", "low|top").telling();
        assert_eq!(beside_a_name.left, in_text("high").collect());
    }
}
