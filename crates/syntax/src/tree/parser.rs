//! Runs tree-sitter within a budget.
//!
//! The budget is counted in work, never in time, so that a busy machine gives the same verdict.

use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;

use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};
use sprag_grammars::Language;
use tree_sitter::{Allocator, ParseOptions, ParseState, Parser};

use super::Unmeasured;

/// The parser reports once in every hundred steps.
const MAX_REPORTS: u32 = 50_000;
/// The lexer asks for text again each time that it leaves a chunk, as when it backtracks.
const CHUNK_BYTES: usize = 16 << 10;
const MAX_CHUNKS: u32 = 20_000;

/// Makes tree-sitter allocate with mimalloc.
///
/// # Safety
///
/// Nothing may have been parsed yet, and no other thread may be running.
pub unsafe fn parse_with_mimalloc() {
    let allocator = Allocator {
        malloc: mi_malloc,
        calloc: mi_calloc,
        realloc: mi_realloc,
        free: mi_free,
    };
    // SAFETY: the four functions are of one family, and the caller vouches for the moment.
    unsafe { tree_sitter::set_allocator(Some(allocator)) }
}

/// Shared by all the parses of one file.
#[derive(Default)]
pub(super) struct Budget {
    reports: Cell<u32>,
    chunks: Cell<u32>,
}

impl Budget {
    fn is_spent(&self) -> bool {
        self.reports.get() > MAX_REPORTS || self.chunks.get() > MAX_CHUNKS
    }

    pub(super) fn parse(
        &self,
        language: Language,
        text: &[u8],
    ) -> Result<tree_sitter::Tree, Unmeasured> {
        thread_local!(static PARSER: RefCell<Parser> = RefCell::default());
        let mut read = |at: usize, _| {
            let rest = text
                .get(at..)
                .filter(|_| !self.is_spent())
                .unwrap_or_default();
            self.chunks
                .update(|count| count + u32::from(rest.len() > CHUNK_BYTES));
            &rest[..rest.len().min(CHUNK_BYTES)]
        };
        let mut report = |_: &ParseState| {
            self.reports.update(|count| count + 1);
            match self.is_spent() {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        };
        let options = ParseOptions::new().progress_callback(&mut report);
        let tree = PARSER.with_borrow_mut(|parser| {
            let grammar = language.grammar();
            parser.set_language(&grammar).expect("a bundled grammar");
            parser.parse_with_options(&mut read, None, Some(options))
        });
        tree.filter(|_| !self.is_spent())
            .ok_or(Unmeasured::TooTangled)
    }
}
