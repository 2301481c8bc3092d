//! Grammars whose parse table is spread out to one full row for each state.
//!
//! tree-sitter packs most states into lists, and searches one at each step. Indexing a row instead
//! gives the same tree in a sixth less time.

use std::ffi::c_void;
use std::slice;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use sprag_grammars::Language;

/// Spreading a table takes a few milliseconds and megabytes, which this much source repays.
const WORTH_BYTES: usize = 256 << 10;

type Pointer = *const c_void;

/// `TSLanguage` of `parser.h`, in ABI 14.
#[derive(Clone, Copy)]
#[repr(C)]
struct Grammar {
    abi_version: u32,
    symbol_count: u32,
    alias_and_token_counts: [u32; 3],
    state_count: u32,
    large_state_count: u32,
    production_and_field_counts: [u32; 2],
    max_alias_sequence_length: u16,
    parse_table: *const u16,
    small_parse_table: *const u16,
    small_parse_table_map: *const u32,
    other_tables_and_lexers: [Pointer; 12],
    keyword_capture_token: u16,
    external_scanner: [Pointer; 7],
    primary_state_ids: Pointer,
}

/// The same, in ABI 15.
#[derive(Clone, Copy)]
#[repr(C)]
struct NamedGrammar {
    grammar: Grammar,
    name_and_reserved_words: [Pointer; 2],
    max_reserved_word_set_size: u16,
    supertype_count: u32,
    supertype_tables: [Pointer; 3],
    version: [u8; 3],
}

/// The grammar with which to parse `bytes` more of `language`.
pub(super) fn grammar_for(language: Language, bytes: usize) -> tree_sitter::Language {
    const COUNT: usize = Language::ALL.len();
    static PARSED: [AtomicUsize; COUNT] = [const { AtomicUsize::new(0) }; _];
    static DENSE: [OnceLock<tree_sitter::Language>; COUNT] = [const { OnceLock::new() }; _];
    let at = language as usize;
    if PARSED[at].fetch_add(bytes, Ordering::Relaxed) + bytes < WORTH_BYTES {
        return language.grammar();
    }
    DENSE[at].get_or_init(|| dense(language)).clone()
}

fn dense(language: Language) -> tree_sitter::Language {
    let packed = language.grammar();
    let abi = packed.abi_version();
    let raw = packed.into_raw();
    // SAFETY: a bundled grammar is a static `TSLanguage` in the ABI that it states. So is its copy.
    unsafe {
        tree_sitter::Language::from_raw(match abi {
            14 => leaked(raw.cast::<Grammar>().read().spread()),
            15 => {
                let mut copy = raw.cast::<NamedGrammar>().read();
                copy.grammar = copy.grammar.spread();
                leaked(copy)
            }
            _ => raw,
        })
    }
}

fn leaked<T>(grammar: T) -> *const tree_sitter::ffi::TSLanguage {
    /// Every thread reads it at each step, so it shares no cache line with what one of them writes.
    #[repr(C, align(128))]
    struct Apart<T>(T);
    Box::into_raw(Box::new(Apart(grammar))).cast()
}

impl Grammar {
    /// # Safety
    ///
    /// The tables are those of a generated parser.
    unsafe fn spread(self) -> Self {
        let (width, large) = (self.symbol_count as usize, self.large_state_count as usize);
        let table = vec![0; self.state_count as usize * width].leak();
        let (full_rows, listed_rows) = table.split_at_mut(large * width);
        // SAFETY: the parser has a row for each large state, and a list for each other one.
        unsafe {
            full_rows.copy_from_slice(slice::from_raw_parts(self.parse_table, large * width));
            for (state, row) in listed_rows.chunks_mut(width).enumerate() {
                let start = self.small_parse_table_map.add(state).read();
                unpack(self.small_parse_table.add(start as usize), row);
            }
        }
        Self {
            large_state_count: self.state_count,
            parse_table: table.as_ptr(),
            ..self
        }
    }
}

/// # Safety
///
/// `list` holds a count of groups, then for each its value, its count of symbols, and the symbols.
unsafe fn unpack(mut list: *const u16, row: &mut [u16]) {
    // SAFETY: only the numbers that the counts announce are read.
    let mut next = || unsafe {
        list = list.add(1);
        list.sub(1).read()
    };
    for _ in 0..next() {
        let value = next();
        for _ in 0..next() {
            row[usize::from(next())] = value;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_bundled_grammar_is_spread_and_keeps_every_step() {
        for language in Language::ALL {
            let (packed, dense) = (language.grammar(), dense(language));
            assert_ne!(packed, dense, "{language:?} has an unknown ABI");
            assert_eq!(packed.name(), dense.name());
            assert_eq!(packed.supertypes(), dense.supertypes());
            let symbols = |grammar: &tree_sitter::Language, state| {
                let mut symbols: Vec<_> = grammar.lookahead_iterator(state).unwrap().collect();
                symbols.sort_unstable();
                let step = |symbol| (symbol, grammar.next_state(state, symbol));
                symbols.into_iter().map(step).collect::<Vec<_>>()
            };
            for state in 0..packed.parse_state_count() as u16 {
                assert_eq!(symbols(&packed, state), symbols(&dense, state));
            }
        }
    }
}
