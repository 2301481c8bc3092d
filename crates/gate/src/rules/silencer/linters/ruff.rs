//! ruff.

use serde_json::Value;
use sprag_snapshot::document::{entries, texts};

use super::{ALL, Level, Linter, Settings};

pub(super) const RUFF: Linter = Linter {
    files: "pyproject.toml ruff.toml .ruff.toml",
    read,
    covers,
};

/// What is on without a `select`.
const DEFAULT: [&str; 4] = ["E4", "E7", "E9", "F"];

/// `E` and `E5` stand for `E501`, but `F` not for `FBT001`.
fn covers(prefix: &str, code: &str) -> bool {
    let is_family = prefix == "PL";
    let rest = code.strip_prefix(prefix);
    rest.is_some_and(|rest| is_family || !rest.starts_with(char::is_alphabetic))
}

fn read(settings: &mut Settings, name: &str, config: &Value) -> bool {
    let ruff = match name {
        "pyproject.toml" => &config["tool"]["ruff"],
        _ => config,
    };
    if !ruff.is_object() {
        return false;
    }
    let listed = |keys: [&str; 2]| {
        let values = [ruff, &ruff["lint"]].map(|table| keys.map(|key| &table[key]));
        values.into_iter().flatten()
    };
    let codes = |value| {
        texts(value)
            .into_iter()
            .map(|code| code.replace("ALL", ALL))
    };
    settings.set(ALL, ALL, Level::Off);
    if listed(["select", "extend"]).all(Value::is_null) {
        DEFAULT
            .iter()
            .for_each(|code| settings.set(ALL, code, Level::Error));
    }
    for (keys, level) in [
        (["select", "extend-select"], Level::Error),
        (["ignore", "extend-ignore"], Level::Off),
    ] {
        listed(keys)
            .flat_map(codes)
            .for_each(|code| settings.set(ALL, &code, level));
    }
    for (files, ignored) in
        listed(["per-file-ignores", "extend-per-file-ignores"]).flat_map(entries)
    {
        codes(ignored).for_each(|code| settings.set(files, &code, Level::Off));
    }
    settings
        .ignored
        .extend(listed(["exclude", "extend-exclude"]).flat_map(texts));
    true
}
