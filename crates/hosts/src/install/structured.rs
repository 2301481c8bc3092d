//! Adds an entry to a YAML or TOML config as text, so that its comments and layout stay.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value};

use super::editor::{Editor, read, untouched};
use super::marked::{COMMENT, lines};

/// One entry, in both syntaxes.
pub struct Entry<'a> {
    /// The keys that lead to it. The first is the section in which a sprag entry may already be.
    pub keys: &'a [&'a str],
    pub yaml: &'a str,
    /// Whole tables, to append.
    pub toml: &'a str,
}

/// Whether the entry had to be added.
pub fn add(editor: &mut Editor, path: &Path, entry: &Entry) -> Result<bool> {
    let text = read(path)?.unwrap_or_default();
    let before = parse(path, &text).with_context(|| untouched(path))?;
    if runs_sprag(&before[entry.keys[0]]) {
        return Ok(false);
    }
    let edited = if is_toml(path) {
        COMMENT.insert(&text, text.len(), 0, entry.toml)
    } else {
        insert_yaml(&text, entry)
    };
    let after = parse(path, &edited).unwrap_or_default();
    ensure!(
        runs_sprag(&after[entry.keys[0]]) && keeps(&after, &before),
        "{}: sprag cannot edit its layout. Add this under `{}`:\n{}",
        untouched(path),
        entry.keys.join("."),
        entry.yaml.trim_end()
    );
    editor.write(path, &edited)?;
    Ok(true)
}

/// Leaves the config alone where somebody's own entry has come to rest on sprag's lines.
pub fn remove(editor: &mut Editor, path: &Path) -> Result<()> {
    let text = read(path).ok().flatten().unwrap_or_default();
    if !COMMENT.is_in(&text) {
        return Ok(());
    }
    let before = parse(path, &text).with_context(|| untouched(path))?;
    let after = parse(path, &COMMENT.strip(&text)).unwrap_or_default();
    ensure!(
        keeps(&after, &without_sprag(before).unwrap_or_default()),
        "{}: other entries share sprag's block, so take sprag's out by hand",
        untouched(path)
    );
    // sprag writes no comments of its own between its marks.
    let strip = |text: &str| COMMENT.strip(&COMMENT.release(text, |line| !line.starts_with('#')));
    editor.unmark(path, strip, "")
}

/// `None` for sprag's entry, and for what held nothing else.
fn without_sprag(value: Value) -> Option<Value> {
    if !runs_sprag(&value) {
        return Some(value);
    }
    let is_entry = value["id"] == "sprag" || value["run"] == super::CHECK;
    match value {
        Value::Array(items) => {
            let rest: Vec<_> = items.into_iter().filter_map(without_sprag).collect();
            (!rest.is_empty()).then(|| rest.into())
        }
        Value::Object(map) if !is_entry => {
            let keep = |(key, value)| Some((key, without_sprag(value)?));
            let rest: Map<_, _> = map.into_iter().filter_map(keep).collect();
            rest.keys().any(|key| key != "repo").then(|| rest.into())
        }
        _ => None,
    }
}

fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|suffix| suffix == "toml")
}

fn parse(path: &Path, text: &str) -> Result<Value> {
    let text = text.trim_start_matches('\u{feff}');
    Ok(if is_toml(path) {
        toml::from_str(text)?
    } else {
        serde_saphyr::from_str(text)?
    })
}

fn runs_sprag(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains(super::CHECK),
        Value::Array(items) => items.iter().any(runs_sprag),
        Value::Object(map) => is_published_hook(value) || map.values().any(runs_sprag),
        _ => false,
    }
}

/// One of the hooks of `.pre-commit-hooks.yaml`.
fn is_published_hook(value: &Value) -> bool {
    matches!(value["id"].as_str(), Some("sprag" | "sprag-system"))
}

/// Whether all that `before` says is still said.
fn keeps(after: &Value, before: &Value) -> bool {
    match (before, after) {
        (Value::Object(old), _) => old.iter().all(|(key, old)| keeps(&after[key], old)),
        (Value::Array(old), Value::Array(new)) => old.iter().all(|item| new.contains(item)),
        _ => before.is_null() || before == after,
    }
}

/// Follows the keys through block mappings as far as they exist, and writes the rest.
fn insert_yaml(text: &str, entry: &Entry) -> String {
    let is_content = |line: &str| !matches!(line.trim().chars().next(), None | Some('#'));
    let content: Vec<_> = lines(text).filter(|(_, line)| is_content(line)).collect();
    let (mut scope, mut keys) = (&content[..], entry.keys);
    let (mut at, mut indent) = (text.len(), 0);
    while let Some(found) = find_key(scope, keys, indent) {
        let (start, line) = scope[found];
        let below = &scope[found + 1..];
        let inside = |(_, line): &&(usize, &str)| indent_of(line) > indent || is_item(line);
        scope = &below[..below.iter().take_while(inside).count()];
        indent = scope
            .first()
            .map_or(indent + 2, |(_, line)| indent_of(line));
        (at, keys) = (start + line.len(), &keys[1..]);
    }
    let nest = |body: String, key: &&str| format!("{key}:\n  {}", body.replace('\n', "\n  "));
    let body = keys.iter().rev().fold(entry.yaml.trim_end().into(), nest);
    COMMENT.insert(text, at, indent, &body)
}

fn find_key(scope: &[(usize, &str)], keys: &[&str], indent: usize) -> Option<usize> {
    let key = keys.first()?;
    scope.iter().position(|(_, line)| {
        let name = line.split_once(':').map(|(name, _)| name.trim());
        indent_of(line) == indent && name.is_some_and(|name| name.trim_matches(['"', '\'']) == *key)
    })
}

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// A list may stand at the depth of its key.
fn is_item(line: &str) -> bool {
    line.split_whitespace().next() == Some("-")
}
