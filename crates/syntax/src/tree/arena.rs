//! Memory for tree-sitter that is given back in one step.
//!
//! A syntax tree is millions of small blocks that die together. Laying them side by side, and
//! not visiting each again to free it, saves about a quarter of the time of a cold audit.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::{self, null_mut};
use std::sync::Once;

use libmimalloc_sys::{mi_calloc, mi_collect, mi_free, mi_malloc, mi_realloc};

type Word = u64;

/// Aligned as C's `malloc` aligns.
#[repr(align(16))]
struct Pair {
    _words: [Word; 2],
}

const CHUNK_PAIRS: usize = 4 << 10;
/// Up to this size each number of pairs is a class. Above it each power of two is.
const EXACT_PAIRS: usize = 32;
const CLASSES: usize = EXACT_PAIRS + usize::BITS as usize;
/// A larger arena goes back to the system at once, or the peaks of all threads would add up.
const RETURNED_BYTES: u64 = 16 << 20;

thread_local!(static OPEN: Cell<*mut Arena> = const { Cell::new(null_mut()) });

/// Each block follows a header, one word that holds its size in bytes. The two fill a whole
/// number of pairs, and start in the middle of one.
struct Arena {
    chunks: Vec<Vec<Pair>>,
    unused: *mut Word,
    unused_pairs: usize,
    /// For each class, a list of freed blocks, linked through their first words.
    freed: [*mut Word; CLASSES],
    usage: Usage,
}

/// In bytes.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub held: u64,
    /// Counts a block each time that it is used again.
    pub handed_out: u64,
}

/// That of the thread's arena, if it has one.
pub(super) fn usage() -> Usage {
    // SAFETY: an open arena is alive, and nothing else is using it.
    unsafe { OPEN.get().as_ref() }.map_or_else(Usage::default, |arena| arena.usage)
}

/// Makes tree-sitter allocate in the thread's arena while it has one, and else with mimalloc.
/// It must precede whatever makes tree-sitter allocate, so [`super::parser::new`] calls it.
pub(super) fn install() {
    static INSTALLED: Once = Once::new();
    let allocator = tree_sitter::Allocator {
        malloc,
        calloc,
        realloc,
        free,
    };
    // SAFETY: the four functions are of one family. Every parser is made after this has returned,
    // so tree-sitter holds no block yet, and no other thread is inside it.
    INSTALLED.call_once(|| unsafe { tree_sitter::set_allocator(Some(allocator)) });
}

/// Runs `work`, and disposes of the tree that it gives along with its result.
///
/// # Safety
///
/// `work` must use only the tree-sitter objects that it makes, and let no other out.
pub(super) unsafe fn scope<T>(work: impl FnOnce() -> (T, Option<tree_sitter::Tree>)) -> T {
    struct Close(*mut Arena);
    impl Drop for Close {
        fn drop(&mut self) {
            OPEN.set(self.0);
        }
    }
    let mut arena = Arena {
        chunks: Vec::new(),
        unused: null_mut(),
        unused_pairs: 0,
        freed: [null_mut(); CLASSES],
        usage: Usage::default(),
    };
    let close = Close(OPEN.replace(&raw mut arena));
    let (result, tree) = work();
    drop(close);
    // Its blocks go with the arena.
    std::mem::forget(tree);
    if arena.usage.held > RETURNED_BYTES {
        drop(arena);
        // SAFETY: it may be called at any time.
        unsafe { mi_collect(true) };
    }
    result
}

/// The class of a block of `bytes`, and the pairs that it takes with its header.
fn class_of(bytes: usize) -> (usize, usize) {
    match bytes
        .strict_add(size_of::<Word>())
        .div_ceil(size_of::<Pair>())
    {
        pairs @ ..=EXACT_PAIRS => (pairs, pairs),
        more => {
            let pairs = more.next_power_of_two();
            (EXACT_PAIRS + pairs.ilog2() as usize, pairs)
        }
    }
}

impl Arena {
    fn take(&mut self, bytes: usize) -> *mut Word {
        let (class, pairs) = class_of(bytes);
        self.usage.handed_out += bytes as u64;
        let reused = self.freed[class];
        if !reused.is_null() {
            // SAFETY: `give_back` left the next link in the block.
            self.freed[class] = unsafe { reused.cast::<*mut Word>().read() };
            return reused;
        }
        if self.unused_pairs < pairs {
            self.grow(pairs);
        }
        let header = self.unused;
        self.unused_pairs -= pairs;
        // SAFETY: the chunk had room for the header and the block.
        unsafe {
            self.unused = header.add(2 * pairs);
            header.write((pairs * size_of::<Pair>() - size_of::<Word>()) as Word);
            header.add(1)
        }
    }

    #[cold]
    fn grow(&mut self, pairs: usize) {
        self.unused_pairs = pairs.max(CHUNK_PAIRS - 1);
        let mut chunk = Vec::<Pair>::with_capacity(self.unused_pairs + 1);
        self.unused = chunk.as_mut_ptr().cast::<Word>().wrapping_add(1);
        self.usage.held += (chunk.capacity() * size_of::<Pair>()) as u64;
        self.chunks.push(chunk);
    }

    /// # Safety
    ///
    /// `block` came from [`Self::take`], and is not used again.
    unsafe fn give_back(&mut self, block: *mut Word) {
        // SAFETY: such a block has its header, and at least one word.
        unsafe {
            let (class, _) = class_of(block.sub(1).read() as usize);
            block.cast::<*mut Word>().write(self.freed[class]);
            self.freed[class] = block;
        }
    }
}

unsafe extern "C" fn malloc(bytes: usize) -> *mut c_void {
    // SAFETY: an open arena is alive, and only these functions reach it, one at a time.
    unsafe {
        match OPEN.get().as_mut() {
            Some(arena) => arena.take(bytes).cast(),
            None => mi_malloc(bytes),
        }
    }
}

unsafe extern "C" fn calloc(count: usize, size: usize) -> *mut c_void {
    // SAFETY: `malloc` gives as many bytes as are cleared.
    unsafe {
        if OPEN.get().is_null() {
            return mi_calloc(count, size);
        }
        let bytes = count.strict_mul(size);
        let block = malloc(bytes);
        block.cast::<u8>().write_bytes(0, bytes);
        block
    }
}

unsafe extern "C" fn realloc(block: *mut c_void, bytes: usize) -> *mut c_void {
    // SAFETY: by the terms of `scope`, a block is from the open arena if there is one.
    unsafe {
        if OPEN.get().is_null() {
            return mi_realloc(block, bytes);
        }
        if block.is_null() {
            return malloc(bytes);
        }
        let held = block.cast::<Word>().sub(1).read() as usize;
        if bytes <= held {
            return block;
        }
        let larger = malloc(bytes);
        ptr::copy_nonoverlapping(block.cast::<u8>(), larger.cast(), held);
        free(block);
        larger
    }
}

unsafe extern "C" fn free(block: *mut c_void) {
    // SAFETY: as in `realloc`.
    unsafe {
        match OPEN.get().as_mut() {
            Some(_) if block.is_null() => {}
            Some(arena) => arena.give_back(block.cast()),
            None => mi_free(block),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_parse_takes_its_memory_from_the_arena() {
        let work = || {
            let tree =
                super::super::parser::new(&crate::Language::Go.grammar()).parse("package a", None);
            (usage().handed_out, tree)
        };
        // SAFETY: the parser is made and dropped inside the scope.
        assert!(unsafe { scope(work) } > 0);
    }

    proptest! {
        #[test]
        fn blocks_keep_their_bytes_while_others_come_grow_and_go(
            steps in prop::collection::vec((0..8_usize, prop_oneof![0..600_usize, 0..200_000_usize]), 0..60),
        ) {
            // SAFETY: each block is used within its size, and only inside the scope.
            let is_intact = unsafe { scope(|| {
                let mut blocks = [(null_mut::<u8>(), 0); 8];
                let mut is_intact = true;
                for &(at, size) in &steps {
                    let (old, held) = blocks[at];
                    let (new, kept, filler) = if size % 3 == 0 {
                        free(old.cast());
                        (calloc(size, 1), size, 0)
                    } else {
                        (realloc(old.cast(), size), held.min(size), at as u8 + 1)
                    };
                    let new = new.cast::<u8>();
                    is_intact &= new.addr() % 16 == 0;
                    is_intact &= (0..kept).all(|offset| new.add(offset).read() == filler);
                    new.write_bytes(at as u8 + 1, size);
                    blocks[at] = (new, size);
                }
                (is_intact, None)
            }) };
            prop_assert!(is_intact);
        }
    }
}
