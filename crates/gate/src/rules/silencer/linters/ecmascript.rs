//! ESLint, oxlint and Biome.

use serde_json::Value;
use sprag_snapshot::document::{entries, items, text, texts};

use super::{ALL, Level, Linter, Settings};

pub(super) const ESLINT: Linter = Linter {
    files: "package.json .eslintrc .eslintrc.json .eslintrc.yml .eslintrc.yaml .eslintrc.js \
            .eslintrc.cjs eslint.config.js eslint.config.mjs eslint.config.cjs eslint.config.ts \
            eslint.config.mts eslint.config.cts",
    read: read_eslint,
    covers: |name, rule| name == rule,
};

pub(super) const OXLINT: Linter = Linter {
    files: ".oxlintrc.json .oxlintrc.jsonc oxlint.config.ts",
    read: read_oxlint,
    covers: |name, rule| name == rule,
};

pub(super) const BIOME: Linter = Linter {
    files: "biome.json biome.jsonc",
    read: read_biome,
    covers: |name, rule| name == rule || rule.split('/').next() == Some(name),
};

/// Of `"warn"`, `1`, `["warn", options]` or `{ "level": "warn" }`.
fn level(setting: &Value) -> Option<Level> {
    match text(setting.get("level").or(setting.get(0)).unwrap_or(setting)).as_str() {
        "off" | "0" | "allow" => Some(Level::Off),
        "warn" | "1" | "info" => Some(Level::Warn),
        "error" | "2" | "deny" | "on" => Some(Level::Error),
        _ => None,
    }
}

/// The patterns under `key`, or else all files.
fn scopes(block: &Value, key: &str) -> Vec<String> {
    let patterns = Some(texts(&block[key])).filter(|it| !it.is_empty());
    patterns.unwrap_or_else(|| vec![ALL.to_owned()])
}

fn read_eslint(settings: &mut Settings, name: &str, config: &Value) -> bool {
    let config = match name {
        "package.json" => &config["eslintConfig"],
        _ => config,
    };
    // The presets that a script passes to a call cannot be seen.
    if name.starts_with("eslint.config") && config.is_object() {
        settings.presets.insert("presets".to_owned());
    }
    read_blocks(settings, config);
    !config.is_null()
}

fn read_oxlint(settings: &mut Settings, _: &str, config: &Value) -> bool {
    settings.presets.insert("the default rules".to_owned());
    settings.set(ALL, "correctness", Level::Warn);
    for (category, setting) in entries(&config["categories"]) {
        level(setting).inspect(|&level| settings.set(ALL, category, level));
    }
    let is_on = |(_, setting): &(&str, &Value)| level(setting) > Some(Level::Off);
    let further = entries(&config["categories"]).filter(is_on);
    let further = further
        .map(|it| it.0.to_owned())
        .filter(|it| it != "correctness");
    settings
        .presets
        .extend(further.chain(texts(&config["plugins"])));
    read_blocks(settings, config);
    true
}

/// One config object, or a list of them and of presets.
fn read_blocks(settings: &mut Settings, blocks: &Value) {
    for block in items(blocks) {
        settings.presets.extend(block.as_str().map(str::to_owned));
        read_blocks(settings, &block["extends"]);
        for (rule, setting) in entries(&block["rules"]) {
            for files in scopes(block, "files") {
                level(setting).inspect(|&level| settings.set(&files, rule, level));
            }
        }
        settings.ignored.extend(texts(&block["ignores"]));
        settings.ignored.extend(texts(&block["ignorePatterns"]));
        read_blocks(settings, &block["overrides"]);
    }
}

fn read_biome(settings: &mut Settings, _: &str, config: &Value) -> bool {
    let linter = &config["linter"];
    if linter["enabled"] != false && linter["rules"]["recommended"] != false {
        settings.presets.insert("recommended".to_owned());
    }
    read_biome_rules(settings, ALL, linter);
    for block in items(&config["overrides"]) {
        for files in [&block["include"], &block["includes"]]
            .into_iter()
            .flat_map(texts)
        {
            read_biome_rules(settings, &files, &block["linter"]);
        }
    }
    for section in [linter, &config["files"]] {
        let patterns = texts(&section["includes"]);
        let excluded = patterns.iter().filter_map(|it| it.strip_prefix('!'));
        settings.ignored.extend(excluded.map(str::to_owned));
        settings.ignored.extend(texts(&section["ignore"]));
    }
    true
}

fn read_biome_rules(settings: &mut Settings, files: &str, linter: &Value) {
    if linter["enabled"] == false {
        return settings.set(files, ALL, Level::Off);
    }
    for (group, rules) in entries(&linter["rules"]) {
        level(rules).inspect(|&level| settings.set(files, group, level));
        for (rule, setting) in entries(rules) {
            let rule = format!("{group}/{rule}");
            level(setting).inspect(|&level| settings.set(files, &rule, level));
        }
    }
}
