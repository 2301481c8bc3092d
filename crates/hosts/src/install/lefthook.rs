//! An entry in lefthook's config.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::structured::{self, Entry};
use super::{CHECK, Editor};

pub fn config(root: &Path) -> Option<PathBuf> {
    let stems = ["lefthook", ".lefthook", ".config/lefthook"];
    let suffixes = ["yml", "yaml", "toml", "json", "jsonc"];
    let names = suffixes.map(|suffix| stems.map(|stem| root.join(format!("{stem}.{suffix}"))));
    names.into_iter().flatten().find(|path| path.is_file())
}

pub fn wrote(hook: &str) -> bool {
    hook.contains("call_lefthook")
}

pub fn join(editor: &mut Editor, config: &Path, hook: &str) -> Result<()> {
    // Every version of lefthook runs `commands`, also beside `jobs`.
    let entry = Entry {
        keys: &[hook, "commands"],
        yaml: &format!("sprag:\n  run: {CHECK}"),
        toml: &format!("[{hook}.commands.sprag]\nrun = \"{CHECK}\""),
    };
    structured::add(editor, config, &entry).map(drop)
}
