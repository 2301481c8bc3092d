//! Derives the version of cached facts from all that decides them, so that it cannot go stale.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::{fs, io};

/// A packaged crate has only the lock file, which then holds the analyser's checksum.
const ANALYSER: [&str; 8] = [
    "Cargo.lock",
    "../../Cargo.lock",
    "src/workspace/facts.rs",
    "../syntax/src",
    "../snapshot/src",
    "../tooling/src",
    "../suite/src",
    "../../grammars/src",
];

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    env!("CARGO_PKG_VERSION").hash(&mut hasher);
    for path in ANALYSER
        .map(PathBuf::from)
        .into_iter()
        .filter(|path| path.exists())
    {
        println!("cargo::rerun-if-changed={}", path.display());
        add(path, &mut hasher)?;
    }
    println!("cargo::rustc-env=SPRAG_ANALYSER={:016x}", hasher.finish());
    Ok(())
}

fn add(path: PathBuf, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        fs::read(path)?.hash(hasher);
        return Ok(());
    }
    let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    paths.into_iter().try_for_each(|path| add(path, hasher))
}
