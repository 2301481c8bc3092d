//! One tree for code and for the values that it stands for.

use std::fmt;
use std::ops::{Deref, RangeInclusive};
use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use sprag_grammars::testing::{Builtin, Op};
use triomphe::Arc;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A deeper term keeps only its hash, which bounds every recursion over terms.
const MAX_DEPTH: u8 = 120;
/// In characters, for display.
const MAX_WIDTH: usize = 160;

/// Cheap to clone and to compare. Layout, the order of a map, the path by which a symbol was
/// imported and whether a value was awaited make no difference to equality.
#[derive(Clone)]
pub struct Term(Arc<TermData>);

/// Most labels and lists of parts lie in the term itself, which is then one allocation.
pub type Label = compact_str::CompactString;
pub(super) type Parts = SmallVec<[Term; 2]>;

pub struct TermData {
    pub op: Op,
    pub label: Label,
    pub parts: Parts,
    pub hash: u64,
    first_line: u32,
    last_line: u32,
    /// It is written out in full, with no name or call in it.
    pub is_data: bool,
    /// How many terms it has, with a shared part counted each time.
    pub size: u32,
    depth: u8,
    /// The [`sign`] of its own kind and of each kind below it.
    signs: u8,
}

impl TermData {
    /// Where it is written; both ends are 0 for a value.
    pub fn lines(&self) -> RangeInclusive<u32> {
        self.first_line..=self.last_line
    }

    /// Whether it is, or holds, a term of this kind. A kind without a [`sign`] may be anywhere.
    pub fn may_hold(&self, op: Op) -> bool {
        self.signs & sign(op) == sign(op)
    }
}

/// Joins two hashes, in order.
pub fn mix(first: u64, second: u64) -> u64 {
    xxh3_64_with_seed(&second.to_le_bytes(), first)
}

impl Term {
    pub fn new(op: Op, label: &str, parts: Vec<Self>) -> Self {
        Self::value(op, label, parts.into())
    }

    pub(super) fn value(op: Op, label: &str, parts: Parts) -> Self {
        Self::written(op, label, parts, 0..=0)
    }

    pub fn plain(op: Op, parts: Vec<Self>) -> Self {
        Self::new(op, "", parts)
    }

    pub fn leaf(op: Op, label: &str) -> Self {
        Self::value(op, label, Parts::new())
    }

    pub fn nothing() -> &'static Self {
        static NOTHING: LazyLock<Term> = LazyLock::new(|| Term::leaf(Op::Nothing, ""));
        &NOTHING
    }

    pub(super) fn written(
        op: Op,
        label: &str,
        mut parts: Parts,
        lines: RangeInclusive<u32>,
    ) -> Self {
        let hash = hash(op, label, &parts);
        let depth = parts.iter().map(|part| part.depth + 1).max().unwrap_or(0);
        if depth > MAX_DEPTH {
            let statements = if *lines.end() > 0 {
                shallow_statements(&parts)
            } else {
                Parts::new()
            };
            return Self::written(Op::Other, &format!("{hash:x}"), statements, lines);
        }
        if parts.len() <= parts.inline_size() {
            parts.shrink_to_fit();
        }
        Self(Arc::new(TermData {
            op,
            label: label.into(),
            is_data: is_data(op, label) && parts.iter().all(|part| part.is_data),
            size: parts
                .iter()
                .map(|part| part.size)
                .fold(1, u32::saturating_add),
            signs: parts.iter().fold(sign(op), |all, part| all | part.signs),
            parts,
            hash,
            first_line: *lines.start(),
            last_line: *lines.end(),
            depth,
        }))
    }

    /// [`Op::Nothing`] where there is none.
    pub(crate) fn part(&self, index: usize) -> &Self {
        self.parts.get(index).unwrap_or_else(|| Self::nothing())
    }

    pub fn is(&self, op: Op, label: &str) -> bool {
        self.op == op && *self.label == *label
    }

    pub fn exists(&self) -> bool {
        self.op != Op::Nothing
    }

    /// This very term, not an equal one.
    pub fn is_identical(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// This term and all below it, in source order. A shared part comes once.
    pub fn walk(&self) -> Walk<'_> {
        Walk::over([self])
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.walk().toward(other.op).any(|term| term == other)
    }

    pub fn number(&self) -> Option<f64> {
        match self.op {
            Op::Number => self.label.parse().ok(),
            _ => None,
        }
    }
}

pub struct Walk<'t> {
    stack: SmallVec<[&'t Term; 24]>,
    seen: FxHashSet<*const TermData>,
    skips_data: bool,
    /// The signs without which a part is left out.
    needs: u8,
}

impl<'t> Walk<'t> {
    /// Several terms, the last first, and all below them.
    pub fn over(terms: impl IntoIterator<Item = &'t Term>) -> Self {
        Self {
            stack: terms.into_iter().collect(),
            seen: FxHashSet::default(),
            skips_data: false,
            needs: 0,
        }
    }

    /// The terms of this kind, without a look into the parts that have none.
    pub fn of_kind(self, op: Op) -> impl Iterator<Item = &'t Term> {
        self.toward(op).filter(move |it| it.op == op)
    }

    fn toward(mut self, op: Op) -> Self {
        self.needs = sign(op);
        self
    }

    /// Leaves out the parts that are plain data.
    pub fn without_data(mut self) -> Self {
        self.skips_data = true;
        self
    }
}

impl<'t> Iterator for Walk<'t> {
    type Item = &'t Term;

    #[inline]
    fn next(&mut self) -> Option<&'t Term> {
        let term = self.stack.pop()?;
        let parts = term.parts.iter().rev();
        let is_wanted =
            |it: &&Term| !(self.skips_data && it.is_data) && it.signs & self.needs == self.needs;
        for part in parts.filter(is_wanted) {
            let is_shared = !part.parts.is_empty() && Arc::count(&part.0) > 1;
            if !is_shared || self.seen.insert(Arc::as_ptr(&part.0)) {
                self.stack.push(part);
            }
        }
        Some(term)
    }
}

/// What is kept of code that nests too deeply, so that its assertions are still seen.
fn shallow_statements(parts: &[Term]) -> Parts {
    let (mut kept, mut pending) = (Parts::new(), Vec::from_iter(parts.iter().rev()));
    while let Some(part) = pending.pop() {
        if part.depth > MAX_DEPTH / 4 {
            pending.extend(part.parts.iter().rev());
        } else if part.exists() {
            kept.push(part.clone());
        }
    }
    kept
}

/// A bit for each kind that is often searched for, and none for the others.
fn sign(op: Op) -> u8 {
    match op {
        Op::Any => 1,
        Op::Builtin => 1 << 1,
        Op::Call => 1 << 2,
        Op::Closure => 1 << 3,
        Op::Function => 1 << 4,
        Op::Map => 1 << 5,
        Op::Symbol => 1 << 6,
        _ => 0,
    }
}

fn is_data(op: Op, label: &str) -> bool {
    use Op::{Any, Constant, List, Map, Nothing, Number, Pair, Regex, Text};
    match op {
        Op::Builtin => matches!(
            Builtin::named(label),
            Some(Builtin::Ok | Builtin::Err | Builtin::Range)
        ),
        _ => matches!(
            op,
            Nothing | Text | Number | Regex | Constant | Any | List | Map | Pair
        ),
    }
}

fn hash(op: Op, label: &str, parts: &[Term]) -> u64 {
    let own = xxh3_64_with_seed(label.as_bytes(), op as u64);
    let hashes = parts.iter().map(|part| part.hash);
    let is_type = |owner: &&Term| owner.op == op && owner.label.starts_with(char::is_uppercase);
    match op {
        Op::Await if label.is_empty() => hashes.fold(0, u64::wrapping_add),
        Op::Closure => hashes.fold(0, mix),
        Op::Map => mix(own, hashes.fold(0, u64::wrapping_add)),
        Op::Symbol => parts
            .iter()
            .filter(is_type)
            .map(|owner| owner.hash)
            .fold(own, mix),
        _ => hashes.fold(own, mix),
    }
}

impl Deref for Term {
    type Target = TermData;

    #[inline]
    fn deref(&self) -> &TermData {
        &self.0
    }
}

impl Default for Term {
    fn default() -> Self {
        // Threads that shared one would fight over its count.
        thread_local!(static NOTHING: Term = Term::leaf(Op::Nothing, ""));
        NOTHING.with(Self::clone)
    }
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

/// A short reading in no particular language.
impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        draw(self, &mut text);
        match text.char_indices().nth(MAX_WIDTH) {
            Some((end, _)) => write!(f, "{}…", &text[..end]),
            None => f.write_str(&text),
        }
    }
}

fn draw(term: &Term, text: &mut String) {
    let (open, between, close) = punctuation(term);
    let mut parts = term
        .parts
        .iter()
        .filter(|part| part.exists() && term.op != Op::Symbol);
    if matches!(term.op, Op::Call | Op::Index)
        && let Some(callee) = parts.next()
    {
        draw(callee, text);
    }
    text.push_str(&open);
    for (index, part) in parts.enumerate() {
        if text.len() <= 4 * MAX_WIDTH {
            text.push_str(if index == 0 { "" } else { &between });
            draw(part, text);
        }
    }
    text.push_str(&close);
}

/// What stands before, between and after the parts.
fn punctuation(term: &Term) -> (String, String, String) {
    let label = &*term.label;
    let around = |open: &str, close: &str| (open.to_owned(), ", ".to_owned(), close.to_owned());
    let between = |text: String| (String::new(), text, String::new());
    match term.op {
        Op::Text => around(&format!("{label:?}"), ""),
        Op::Regex => around(&format!("/{label}/"), ""),
        Op::List | Op::Index => around("[", "]"),
        Op::Map => around(&format!("{label}{{"), "}"),
        Op::Pair => between(": ".to_owned()),
        Op::Member => around("", &format!(".{label}")),
        Op::Binary => between(format!(" {label} ")),
        Op::Unary => around(&format!("{label} "), ""),
        Op::Await => around("await ", ""),
        Op::Closure => around("function", ""),
        Op::Symbol | Op::Name | Op::Number | Op::Constant | Op::Nothing => around(label, ""),
        _ => around(&format!("{label}("), ")"),
    }
}
