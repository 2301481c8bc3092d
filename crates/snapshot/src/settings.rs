//! Reads values out of a manifest, whatever its format.

use jsonc_parser::ParseOptions;
use serde_json::Value;

/// Takes comments and trailing commas, as TypeScript does.
pub fn json(text: &str) -> Result<Value, String> {
    let value: Option<Value> = jsonc_parser::parse_to_serde_value(text, &ParseOptions::default())
        .map_err(|error| error.to_string())?;
    Ok(value.unwrap_or_default())
}

pub fn toml(text: &str) -> Result<Value, String> {
    toml::from_str(text).map_err(|error| {
        let before = text.get(..error.span().map_or(0, |span| span.start));
        let line = before.unwrap_or_default().split('\n').count();
        format!("{} on line {line}", error.message())
    })
}

pub fn yaml(text: &str) -> Result<Value, String> {
    let first_line = |error: serde_saphyr::Error| error.to_string().lines().take(1).collect();
    serde_saphyr::from_str(text).map_err(first_line)
}

/// The values at a dotted path, in which `*` is any key or element.
pub fn values<'v>(root: &'v Value, path: &str) -> Vec<&'v Value> {
    path.split('.').fold(vec![root], |values, key| {
        let below = |value: &'v Value| match key {
            "*" => children(value),
            key => Vec::from_iter(value.get(key)),
        };
        values.into_iter().flat_map(below).collect()
    })
}

/// Every string at or below these paths.
pub fn strings<'v>(root: &'v Value, paths: &[&str]) -> Vec<&'v str> {
    let mut values: Vec<_> = paths.iter().flat_map(|path| values(root, path)).collect();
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
