//! Config files of every syntax, read into one kind of value.

use std::sync::{Arc, LazyLock};

use serde_json::{Map, Value};
use sprag_syntax::{Kept, Language, script};

use crate::paths::{child, extension, folder, join, name};
use crate::{ContentId, Snapshot};

pub const SCRIPT_EXTENSIONS: [&str; 6] = ["ts", "js", "mts", "mjs", "cts", "cjs"];
const DEEPEST_IMPORT: u32 = 3;
/// How the names start of packages that configs import all the time, and no repository holds.
const TOOL_PACKAGES: [&str; 5] = ["node:", "vite", "jest", "@playwright/", "path"];

/// `None` if the file is missing or broken.
pub fn read(files: &dyn Snapshot, path: &str) -> Option<Value> {
    read_export(files, path, script::DEFAULT_EXPORT, 0)
}

/// Null if the file is missing or broken.
pub fn shared(files: &dyn Snapshot, path: &str) -> Arc<Value> {
    match Language::of_path(path) {
        Some(_) => Arc::new(read(files, path).unwrap_or_default()),
        None => data(files, path).unwrap_or_default(),
    }
}

/// A file of data, or what is wrong with it. Snapshots that hold the same data share one reading.
pub fn data(files: &dyn Snapshot, path: &str) -> Result<Arc<Value>, String> {
    type Readings = Kept<(String, ContentId), Result<Arc<Value>, String>>;
    static KEPT: LazyLock<Readings> = LazyLock::new(Kept::default);
    let Some(key) = files.id(path).map(|id| (path.to_owned(), id)) else {
        return Ok(Arc::default());
    };
    KEPT.known(&key).unwrap_or_else(|| {
        let text = files.text(path).ok_or("it cannot be read")?;
        KEPT.keep(key, parse(path, &text).map(Arc::new))
    })
}

fn read_export(files: &dyn Snapshot, path: &str, export: &str, depth: u32) -> Option<Value> {
    if SCRIPT_EXTENSIONS.contains(&extension(path)) {
        let import = |written: &str, export: &str| {
            let file = imported(files, path, written).filter(|_| depth < DEEPEST_IMPORT)?;
            read_export(files, &file, export, depth + 1)
        };
        return Some(script::exported(&*files.tree(path)?, path, export, &import));
    }
    parse(path, &files.text(path)?).ok()
}

/// Reads data in the syntax that its path implies, or says what is wrong with it.
pub fn parse(path: &str, text: &str) -> Result<Value, String> {
    match extension(path) {
        "toml" | "config" => toml(text),
        "yml" | "yaml" => yaml(text),
        "ini" | "cfg" | "coveragerc" => Ok(ini(text)),
        _ => json(text),
    }
}

/// Takes comments and trailing commas, as TypeScript does.
pub fn json(text: &str) -> Result<Value, String> {
    let value: Option<Value> = jsonc_parser::parse_to_serde_value(text, &Default::default())
        .map_err(|error| error.to_string())?;
    Ok(value.unwrap_or_default())
}

fn toml(text: &str) -> Result<Value, String> {
    toml::from_str(text).map_err(|error| {
        let before = text.get(..error.span().map_or(0, |span| span.start));
        let line = before.unwrap_or_default().split('\n').count();
        format!("{} on line {line}", error.message())
    })
}

fn yaml(text: &str) -> Result<Value, String> {
    let first_line = |error: serde_saphyr::Error| error.to_string().lines().take(1).collect();
    serde_saphyr::from_str(text).map_err(first_line)
}

/// The file that a config means by a specifier. Configs are read before there is an import
/// graph, and need only relative paths and the repository's own packages.
fn imported(files: &dyn Snapshot, from: &str, written: &str) -> Option<String> {
    let path = if written.starts_with('.') {
        join(folder(from), written)?
    } else {
        in_own_package(files, written)?
    };
    let stem = path.strip_suffix(".js").unwrap_or(&path);
    let guesses = [".", "/index."]
        .into_iter()
        .flat_map(|joint| SCRIPT_EXTENSIONS.map(|extension| [stem, joint, extension].concat()));
    [path.clone()]
        .into_iter()
        .chain(guesses)
        .find(|path| files.contains(path))
}

fn in_own_package(files: &dyn Snapshot, specifier: &str) -> Option<String> {
    if TOOL_PACKAGES
        .iter()
        .any(|start| specifier.starts_with(start))
    {
        return None;
    }
    let (package, rest) = split_specifier(specifier);
    let mut manifests = Vec::from_iter(
        files
            .paths()
            .iter()
            .filter(|path| path.ends_with("/package.json")),
    );
    // A package is most often in a folder of its own name.
    manifests.sort_by_key(|path| !path.contains(name(package)));
    let (home, manifest) = manifests
        .into_iter()
        .map(|path| (folder(path), shared(files, path)))
        .find(|(_, manifest)| manifest["name"] == package)?;
    let exports = &manifest["exports"];
    let entry = match exports.get(format!(".{rest}")) {
        Some(entry) => entry,
        None if !rest.is_empty() => return Some(child(home, &rest[1..])),
        None if exports.is_null() => &manifest["main"],
        None => exports,
    };
    let mut targets = strings(entry, &[""]).into_iter();
    join(
        home,
        targets.find(|it| !it.contains(".d.")).unwrap_or("index"),
    )
}

/// A bare specifier's package, and the rest of it from the `/` on.
pub fn split_specifier(specifier: &str) -> (&str, &str) {
    let slash = specifier
        .match_indices('/')
        .nth(usize::from(specifier.starts_with('@')));
    specifier.split_at(slash.map_or(specifier.len(), |(at, _)| at))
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

/// The values at a dotted key, in which `*` is any key or element. No key is the document itself.
pub fn select<'v>(document: &'v Value, key: &str) -> Vec<&'v Value> {
    let parts = key.split('.').filter(|_| !key.is_empty());
    parts.fold(vec![document], |values, part| {
        let below = |value: &'v Value| match part {
            "*" => children(value),
            part => Vec::from_iter(value.get(part)),
        };
        values.into_iter().flat_map(below).collect()
    })
}

/// Every string at or below these keys.
pub fn strings<'v>(root: &'v Value, keys: &[&str]) -> Vec<&'v str> {
    let mut values: Vec<_> = keys.iter().flat_map(|key| select(root, key)).collect();
    let mut next = 0;
    while let Some(value) = values.get(next) {
        values.extend(children(value));
        next += 1;
    }
    values.into_iter().filter_map(Value::as_str).collect()
}

fn children(value: &Value) -> Vec<&Value> {
    match value {
        Value::Array(elements) => elements.iter().collect(),
        Value::Object(members) => members.values().collect(),
        _ => Vec::new(),
    }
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
