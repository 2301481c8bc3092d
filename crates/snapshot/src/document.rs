//! Config files of every syntax, read into one kind of value.

use std::sync::Arc;

use serde_json::{Map, Value};
use sprag_syntax::{Kept, Language, script};

use crate::paths::{folder, join, name};
use crate::{ContentId, Snapshot};

pub const SCRIPT_EXTENSIONS: [&str; 6] = ["ts", "js", "mts", "mjs", "cts", "cjs"];
const DEEPEST_IMPORT: u32 = 3;

/// `None` if the file is missing or broken.
pub fn read(files: &dyn Snapshot, path: &str) -> Option<Value> {
    read_at_depth(files, path, 0)
}

/// Null if the file is missing or broken. Snapshots that hold the same data share one reading.
pub fn shared(files: &dyn Snapshot, path: &str) -> Arc<Value> {
    thread_local!(static KEPT: Kept<(String, ContentId), Arc<Value>, 64> = Kept::default());
    let read = || Arc::new(read(files, path).unwrap_or_default());
    let is_data = Language::of_path(path).is_none();
    match files.id(path).filter(|_| is_data) {
        Some(id) => KEPT.with(|kept| kept.get((path.to_owned(), id), read)),
        None => read(),
    }
}

fn read_at_depth(files: &dyn Snapshot, path: &str, depth: u32) -> Option<Value> {
    let extension = name(path).rsplit('.').next()?;
    if SCRIPT_EXTENSIONS.contains(&extension) {
        let import = |written: &str| imported(files, path, written, depth);
        return Some(script::exported(&*files.tree(path)?, &import));
    }
    let text = files.text(path)?;
    match extension {
        "toml" | "config" => toml::from_str(&text).ok(),
        "yml" | "yaml" => serde_saphyr::from_str(&text).ok(),
        "ini" | "cfg" | "coveragerc" => Some(ini(&text)),
        _ => jsonc_parser::parse_to_serde_value(&text, &Default::default()).ok(),
    }
}

fn imported(files: &dyn Snapshot, from: &str, written: &str, depth: u32) -> Option<Value> {
    if !written.starts_with('.') || depth == DEEPEST_IMPORT {
        return None;
    }
    let path = join(folder(from), written)?;
    let stem = path.strip_suffix(".js").unwrap_or(&path);
    let guesses = SCRIPT_EXTENSIONS.map(|extension| format!("{stem}.{extension}"));
    let found = [&path]
        .into_iter()
        .chain(&guesses)
        .find(|path| files.contains(path))?;
    read_at_depth(files, found, depth + 1)
}

/// As Python reads it: an indented line continues the value above.
fn ini(text: &str) -> Value {
    let mut sections = Map::new();
    let (mut section, mut key) = ("", "");
    let lines = text
        .lines()
        .filter(|line| !line.trim_start().starts_with(['#', ';']));
    for line in lines.filter(|line| !line.trim().is_empty()) {
        let mut value = line;
        if let Some(header) = line.strip_prefix('[') {
            (section, key) = (header.split(']').next().unwrap_or(header), "");
        } else if key.is_empty() || !line.starts_with([' ', '\t']) {
            (key, value) = line.split_once(['=', ':']).unwrap_or((line, ""));
        }
        let slot = &mut sections.entry(section).or_insert_with(|| Map::new().into())[key.trim()];
        *slot = format!("{}\n{}", slot.as_str().unwrap_or_default(), value.trim())
            .trim()
            .into();
    }
    sections.into()
}

/// The values at a dotted key, in which `*` is every key of a table.
pub fn select<'v>(document: &'v Value, key: &str) -> Vec<&'v Value> {
    let step = |values: Vec<&'v Value>, part: &str| {
        let members = values.into_iter().flat_map(entries);
        members
            .filter(|(name, _)| part == "*" || *name == part)
            .map(|(_, value)| value)
            .collect()
    };
    key.split_terminator('.').fold(vec![document], step)
}

/// The members of a table; nothing for any other value.
pub fn entries(table: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let members = table.as_object().into_iter().flatten();
    members.map(|(key, value)| (key.as_str(), value))
}

/// The items of a list, or a lone value as a list of one.
pub fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        lone => std::slice::from_ref(lone),
    }
}

/// A string as it is, and any other value as JSON.
pub fn text(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

pub fn texts(value: &Value) -> Vec<String> {
    items(value).iter().map(text).collect()
}
