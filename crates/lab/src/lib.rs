//! What runs other programs or keeps accounts: test evidence, the fix loop, the ledger, trials.

pub mod agent;
pub mod evidence;
pub mod fix_loop;
mod interrupt;
pub mod ledger;
pub mod process;
pub mod rent;
pub mod table;
pub mod trial;

/// Reads a file that a person may have saved with a byte-order mark.
fn read_text(path: &std::path::Path) -> std::io::Result<String> {
    Ok(sprag_syntax::decode(&std::fs::read(path)?).into_owned())
}
