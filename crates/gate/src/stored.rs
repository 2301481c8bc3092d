//! The versioned TOML files under `.sprag/`.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sprag_snapshot::Snapshot;

pub const FORMAT_VERSION: u32 = 1;

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    let Versioned { version } = toml::from_str(text)?;
    ensure!(
        version == FORMAT_VERSION,
        "its format is version {version}, and this sprag reads version {FORMAT_VERSION}; \
         upgrade sprag"
    );
    Ok(toml::from_str(text)?)
}

/// `None` if there is no such file, or if it is broken and among the sorted `mended`.
pub fn read_unless_mended<T: DeserializeOwned>(
    files: &dyn Snapshot,
    path: &str,
    mended: &[Arc<str>],
) -> Result<Option<T>> {
    match files.text(path).map(|text| parse(&text)).transpose() {
        Err(_) if mended.binary_search_by(|at| (**at).cmp(path)).is_ok() => Ok(None),
        read => read.with_context(|| format!("cannot read {path}")),
    }
}

pub fn to_text(value: &impl Serialize) -> String {
    toml::to_string(value).expect("plain data")
}
