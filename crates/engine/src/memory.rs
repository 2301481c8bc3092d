//! Trades a little time for memory, in a run that has turned out to be large.

use std::ffi::c_long;
use std::sync::Once;

use mimalloc::sys::mi_option_arena_purge_immediate_size;

/// Trees come in all sizes, so the holes that they leave are seldom filled again.
const LEAST_KIB: c_long = 128;

/// From now on, each large block goes back to the system as soon as it is freed.
pub fn return_freed_blocks() {
    static ASKED: Once = Once::new();
    ASKED.call_once(|| {
        mimalloc::option_set(mi_option_arena_purge_immediate_size, LEAST_KIB);
        mimalloc::collect(true);
    });
}
