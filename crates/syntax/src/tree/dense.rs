//! Grammars whose parse table is spread out to one full row for each state.
//!
//! tree-sitter packs most states into lists, and searches one at each step. Indexing a row instead
//! gives the same tree in a sixth less time.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use sprag_grammars::Language;
use tree_sitter::ffi::TSLanguage;

/// Spreading a table takes a few milliseconds and megabytes, which this much source repays.
const WORTH_BYTES: usize = 768 << 10;

unsafe extern "C" {
    fn sprag_grammar_spread(packed: *const TSLanguage) -> *const TSLanguage;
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
    let packed = language.grammar().into_raw();
    // SAFETY: a bundled grammar is static, and so is its copy.
    unsafe { tree_sitter::Language::from_raw(sprag_grammar_spread(packed)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_bundled_grammar_is_spread_and_keeps_every_step() {
        super::super::arena::install();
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
